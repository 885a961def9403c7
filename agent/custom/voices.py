"""Reads a voice file, and reads its lines back to be sure that none misstates a bid."""

import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from string import Formatter
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from agent.custom.tomlfile import Table, TomlFile, hint, otherwise
from agent.seller.moves import MAX_GOODS_IN_ORDER
from agent.seller.phrasing import difference
from agent.seller.platform import MAX_WORDS
from agent.seller.readback import PLAIN_OFFER, ReadBack
from agent.seller.resolve.talk import BUSINESS_TOPICS
from agent.seller.shop import Shop
from agent.seller.voice_lines import VOICES, VoiceLines, shipped_voice
from agent.seller.wording import WORDINGS, Voice, is_too_long
from nlu.bid_reader import BidReader
from nlu.classifier.component import Trained
from nlu.errors import SourceError
from nlu.labels import TOPICS
from nlu.reader import Reader
from nlu.reading import MAX_TEXT_LENGTH
from nlu.watson.intents import BUILT_IN

MOST_WORDINGS = 50  # of one line
_ALWAYS = ("name", "stock", "currency")
_TERMS = ("goods", "change", "price")
_SAMPLES = {"why": "to keep your custom", "step": "a little"}
_RETIRED = ("how_to_choose",)  # lines that a released voice file may have, and that are no longer said

Wordings = Annotated[
    list[Annotated[str, Field(pattern=r"^\s*\S")]],
    Field(min_length=1, max_length=MOST_WORDINGS),
    BeforeValidator(lambda given: given if isinstance(given, list) else [given]),
    AfterValidator(lambda wordings: [" ".join(wording.split()) for wording in wordings]),
    otherwise(f'should be a list of 1 to {MOST_WORDINGS} wordings, such as ["Hello!", "Welcome!"]'),
]


class _VoiceFile(Table):
    version: object = None
    lines: dict[str, Wordings] = Field({})
    replies: dict[str, Wordings] = Field({})


def load_voice(name_or_path: str, shop: Shop, reader: Reader) -> VoiceLines:
    """A shipped voice by name, or a file. Raises SourceError."""
    if name_or_path.lower() in VOICES:
        return shipped_voice(name_or_path.lower())
    path = Path(name_or_path)
    if name_or_path.isalpha() and not path.exists():
        raise SourceError(path, f"no such file or shipped voice{hint(name_or_path, VOICES)}")
    file, proof = TomlFile(path), _Proof(shop, reader)
    file.check_known(["lines"], [*WORDINGS, *_RETIRED], "line")
    file.check_known(
        ["replies"], _answerable(reader), "intent or topic to reply to in this model (see --model)"
    )
    voice = file.validated(_VoiceFile)
    script = {
        "lines": {key: tuple(wordings) for key, wordings in voice.lines.items() if key in WORDINGS},
        "replies": {key: tuple(wordings) for key, wordings in voice.replies.items()},
    }
    for table, entries in script.items():
        for key, wordings in entries.items():
            for wording in wordings:
                if problem := proof.fault_in(wording, WORDINGS[key] if table == "lines" else []):
                    file.refuse([table, key], problem, quoting=wording)
    return VoiceLines(**script)


def _answerable(reader: Reader) -> list[str]:
    """The model's own intents and its topics, but for those that move the deal along."""
    pipes: list[object] = [pipe for _, pipe in reader.nlp.pipeline]
    labels = {label for pipe in pipes if isinstance(pipe, Trained) for label in pipe.scorer.weights.labels}
    labels.update(*(pipe.topics.names for pipe in pipes if isinstance(pipe, BidReader) and pipe.topics))
    return sorted((labels | {*TOPICS, "chat"}) - BUILT_IN - BUSINESS_TOPICS)


def _placeholders(wording: str) -> list[str]:
    """As they are written between the braces. Raises ValueError."""
    return [
        name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
        for _, name, spec, conversion in Formatter().parse(wording)
        if name is not None
    ]


class _Proof:
    """Says a line with a few of the shop's orders, and hears it as a rival or a buyer's program would."""

    def __init__(self, shop: Shop, reader: Reader) -> None:
        self._shop = shop
        read = partial(reader.read, role="seller", catalogue=shop.catalogue)
        self._read_back = ReadBack(read, shop.typical_stock)
        self._voice = Voice(shop.sellers[0], shop.typical_stock, [])

    def fault_in(self, wording: str, shipped: Sequence[str]) -> str | None:
        known = dict.fromkeys([*(name for each in shipped for name in _placeholders(each)), *_ALWAYS])
        try:
            used = _placeholders(wording)
        except ValueError:
            return "a brace is left open; write {{ and }} for braces of your own"
        if any(unicodedata.category(char) == "Cc" for char in wording):
            return "it holds a control code"
        if unknown := [name for name in used if name not in known]:
            return f"this line has no placeholder {{{unknown[0]}}}{hint(unknown[0], known)}"
        states_bid = "price" in known
        if missing := [name for name in _TERMS if states_bid and name in known and name not in used]:
            return f"a line that carries a bid needs {{{missing[0]}}}"
        for slots in self._orders([*known]):
            text = wording.format_map(slots)
            if is_too_long(text) or len(text) > MAX_TEXT_LENGTH // 2:
                return f"filled in, it is too long: the platform allows {MAX_WORDS} words"
            if fault := (
                self._read_back.misstates(text, shipped[0].format_map(slots))
                if states_bid
                else self._read_back.intrudes(text, PLAIN_OFFER.format_map(slots))
            ):
                return fault
        return None

    def _orders(self, names: list[str]) -> Iterator[dict[str, str]]:
        """The slots for an order of one thing, a small one and the largest."""
        goods, voice = list(self._shop.goods), self._voice
        recipes = [f"2 {recipe.plural}" for recipe in self._shop.recipes.values()]
        for count, amount, price in ((1, 1, "3"), (2, 4, "12.50"), (MAX_GOODS_IN_ORDER, 12, "1234.56")):
            bundle = dict.fromkeys(goods[:count], Decimal(amount))
            terms = {"goods": voice.goods(bundle), "price": voice.money(Decimal(price))}
            others = dict.fromkeys(names, "that") | _SAMPLES | {"bakes": next(iter(recipes), "that")}
            others["change"] = difference(
                goods[0], self._shop.typical_stock.units[goods[0]], Decimal(4), Decimal(2)
            )
            yield others | voice.slots | terms
