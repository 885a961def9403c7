"""Puts an act into words, from `wording.toml` and a voice. It decides nothing."""

import random
import re
import tomllib
import zlib
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from importlib.resources import files
from statistics import fmean
from typing import Any

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket
from agent.seller.platform import MAX_WORDS
from agent.seller.protocol import Bundle, Stock
from agent.seller.voice_lines import VoiceLines, wordings_in


def _shipped(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


WORDINGS = wordings_in(_shipped("wording.toml"))
_BAKING = _shipped("wording.baking.toml")
_BAKING_WORDINGS = WORDINGS | wordings_in(_BAKING["lines"])
# A voice that has only the general line says that in place of the particular one.
_GENERAL = {
    "changed": "revised",
    "bigger_lot": "other_lot",
    "lot_with_extras": "other_lot",
    "occasion_for": "occasion",
    "cannot_have": "dislikes",
}
_LISTS = ("goods", "list", "sold", "stock", "prices", "pairs", "lacking")
_REPLY = "reply to "
_GOODS_LISTED = 12
_SENTENCES_KEPT = 120
_SLOT = re.compile(r"{(\w+)}")


def _sentences(wording: str) -> list[str]:
    return re.split(r"(?<=[.!?]) ", wording.lower())


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _mark(sentence: str) -> int:
    return zlib.crc32(sentence.encode(errors="replace"))


class Voice:
    """`said` holds a mark for each sentence of the round, oldest first, and is kept up to date.

    So as not to sound like a copy of itself across the market, it avoids the wordings in what it has `heard`
    in this turn. Where both may speak at once, each keeps to its own `half` (0 or 1) of the wordings.
    """

    def __init__(
        self,
        name: str,
        stock: Stock,
        said: list[int],
        own_lines: VoiceLines | None = None,
        *,
        heard: str = "",
        half: int | None = None,
    ) -> None:
        self._stock = stock
        self._said = said
        self._own_lines = own_lines or VoiceLines()
        self._plain = _BAKING_WORDINGS if stock.recipes.keys() & _BAKING["recipes"] else WORDINGS
        self._heard, self.half = heard.lower(), half
        goods = [phrasing.in_general(good, unit) for good, unit in stock.units.items()]
        listed = [*goods[:_GOODS_LISTED], "more"] if len(goods) > _GOODS_LISTED else goods
        self.slots = {
            "name": phrasing.plain_name(name),
            "stock": phrasing.join(listed),
            "currency": phrasing.plain_name(stock.currency),
        }

    def say(self, act: Act, chance: random.Random, *, brief: bool = False) -> str:
        slots = dict(self.slots)
        if act.bid:
            slots["goods"] = self.goods(act.bid.quantity)
            slots["price"] = self.money(act.bid.price)
        # After a remark, a wording's own flourish would be a second opening.
        led = act.main if act.before and act.terms else None
        parts = [_capital(self._word(line, slots, chance, line is led)) for line in act.lines]
        # The last notes matter least.
        texts = (" ".join(parts[:end]) for end in range(len(parts), len(act.before), -1) if not brief)
        return next((text for text in texts if not is_too_long(text)), parts[len(act.before)])

    def _word(
        self, line: Line, slots: Mapping[str, str], chance: random.Random, plainly: bool = False
    ) -> str:
        wordings = self._wordings(line.key)

        def drawbacks(index: int) -> tuple[bool, bool, int, bool]:
            wording, theirs = wordings[index], self.half is not None and index % 2 != self.half
            flourish = plainly and "{price}" not in _sentences(wording)[0]
            return self._echoes(wording), flourish, self._last_said(wording), theirs

        ranks = [drawbacks(index) for index in range(len(wordings))]
        wording = chance.choice(
            [each for each, rank in zip(wordings, ranks, strict=True) if rank == min(ranks)]
        )
        marks = [_mark(sentence) for sentence in _sentences(wording)]
        self._said[:] = [*(mark for mark in self._said if mark not in marks), *marks][-_SENTENCES_KEPT:]
        own = {
            name: value if isinstance(value, str) else self._word(value, slots, chance)
            for name, value in line.slots.items()
        }
        # A slot that opens a sentence gets a capital.
        first, *later = (part.format_map({**slots, **own}) for part in re.split(r"(?<=[.!?]) (?={)", wording))
        return " ".join([first, *map(_capital, later)])

    def _wordings(self, key: str) -> Sequence[str]:
        if key.startswith(_REPLY):
            return self._own_lines.replies[key.removeprefix(_REPLY)]
        own = self._own_lines.lines
        return own.get(key) or own.get(_GENERAL.get(key, key)) or self._plain[key]

    def _last_said(self, wording: str) -> int:
        """The latest place of any of its sentences in the round, or -1."""
        marks = {_mark(sentence) for sentence in _sentences(wording)}
        return max((at for at, mark in enumerate(self._said) if mark in marks), default=-1)

    def _was_heard(self, words: str) -> bool:
        fixed = _SLOT.split(words.lower())[::2]
        return any(fixed) and all(part in self._heard for part in fixed)

    def _echoes(self, wording: str) -> bool:
        return any(map(self._was_heard, _sentences(wording)))

    def is_fresh(self, line: Line) -> bool:
        """Whether it can be said with no sentence of ours, or of the rival's last line, over again."""
        return any(self._last_said(each) < 0 and not self._echoes(each) for each in self._wordings(line.key))

    def would_echo(self, line: Line) -> bool:
        """Whether the rival has just said this, and there is no other way to put it."""
        return all(map(self._was_heard, self._wordings(line.key)))

    def was_answered(self, line: Line) -> bool:
        """Whether the rival has just told the same: these figures, or if there are none, any wording."""
        values = [value.lower() for value in line.slots.values() if isinstance(value, str)]
        if figures := [value for value in values if any(map(str.isdigit, value))]:
            return all(each in self._heard for each in figures)
        return any(map(self._was_heard, self._wordings(line.key)))

    def length(self, lines: Iterable[Line]) -> float:
        """In words, on average. A list that must be read out counts as one."""

        def words(wording: str, line: Line) -> int:
            slots = ((name, line.slots.get(name, "")) for name in _SLOT.findall(wording))
            more = (
                value.count(" ") if isinstance(value, str) else 2
                for name, value in slots
                if name not in _LISTS
            )
            return len(wording.split()) + sum(more)

        return sum(fmean(words(each, line) for each in self._wordings(line.key)) for line in lines)

    def reply_to(self, topic: str) -> Line | None:
        return Line(_REPLY + topic) if topic in self._own_lines.replies else None

    def has(self, key: str) -> bool:
        return key in WORDINGS

    def asks(self, line: Line) -> bool:
        """Whether a line hands the turn back by itself."""
        return all("?" in f"{wording}{line.slots.get('words')}" for wording in self._wordings(line.key))

    def money(self, value: Decimal) -> str:
        return phrasing.money(value, self._stock.currency)

    def goods(self, bundle: Bundle) -> str:
        return phrasing.describe(bundle, self._stock.units)

    def in_general(self, goods: Iterable[str], last: str = "and") -> str:
        return phrasing.join((phrasing.in_general(good, self._stock.units[good]) for good in goods), last)

    def bakes(self, bakes: Iterable[Bake], figures: bool = False) -> str:
        """ "A chocolate cake and 2 batches of pancakes", or with `figures` "1 cake"."""
        names = []
        for bake in bakes:
            recipe = self._stock.recipes[bake.recipe]
            *lead, noun = (recipe.singular if bake.count == 1 else recipe.plural).rpartition(" of ")
            name = f"{''.join(lead)}{phrasing.plain_name(bake.flavour or '')} {noun}".split()
            article = "an" if name[0][0] in "aeiou" else "a"
            names.append(" ".join([article if bake.count == 1 and not figures else str(bake.count), *name]))
        return phrasing.join(names)

    def in_short(self, basket: Basket) -> str | Line:
        """ "The two cakes", or "the eggs and flour", for an order that the buyer knows."""
        bundle = basket.bundle(self._stock)
        if len(bundle) == 1:
            goods = self.goods(bundle)
            return f"the {goods.removeprefix('1 ') if 1 in bundle.values() else goods}"
        if len(basket.bakes) == 1 and not (basket.extras or basket.left_out):
            count, recipe = basket.bakes[0].count, self._stock.recipes[basket.bakes[0].recipe]
            return (
                f"the {recipe.singular}" if count == 1 else f"the {phrasing.spelled(count)} {recipe.plural}"
            )
        return f"the {self.in_general(bundle)}" if len(bundle) == 2 else Line("same_order")

    def subjects(self, basket: Basket) -> str:
        """What a basket is about, with no amount that could be read as part of an offer."""
        recipes = dict.fromkeys(self._stock.recipes[bake.recipe].plural for bake in basket.bakes)
        return phrasing.join(recipes) or self.in_general(basket.extras)

    def rates(self, prices: Bundle) -> str:
        units = self._stock.units
        each = {good: phrasing.counted_as(good, units[good], many=False) for good in prices}
        return phrasing.join(f"{self.money(price)} per {each[good]}" for good, price in prices.items())

    def sold_by(self, good: str) -> str:
        return f"{self.in_general([good])} by the {self._unit(good)}"

    def amounts_line(self, key: str, goods: Iterable[str], about: str | None = None) -> Line:
        things = phrasing.join(phrasing.counted_as(good, self._stock.units[good]) for good in goods)
        slots = {"good": self.in_general([about]), "unit": self._unit(about)} if about else {}
        return Line(key, {"things": things, **slots})

    def _unit(self, good: str) -> str:
        unit = self._stock.units[good]
        return "piece" if phrasing.is_counted_singly(unit) else phrasing.plain_name(unit)


def is_too_long(text: str) -> bool:
    """As the orchestrator counts."""
    return len(text.split(" ")) > MAX_WORDS
