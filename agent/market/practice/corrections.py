"""The user's corrections: a case file that the page keeps, and that `train` and `evaluate` read too."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

from agent.market.practice.errors import PracticeError
from agent.seller.protocol import Message
from agent.seller.shop import Shop
from nlu.errors import SourceError
from nlu.files.text import read_text, write_lines
from nlu.lexicon.loading import shipped_lexicon
from nlu.reading import WITH_TERMS, Bid, BidType, Reading
from nlu.scene import Scene
from nlu.taught.occasion import Occasion, occasion_of
from nlu.wire import json_number
from training.cases import FORMAT, Case
from training.jsonfiles import entries_in, validated

MAX_FILE_BYTES = 5_000_000
_PRICED = (BidType.BUY_OFFER, BidType.SELL_OFFER)
_UNPRICED = (BidType.BUY_REQUEST, BidType.SELL_REQUEST)


class Saved(NamedTuple):
    case: Case
    id: str  # of what it says, since lines move
    span: tuple[int, int]


def default_examples_path() -> Path:
    return user_data_path("humaine-agent", appauthor=False) / "examples.jsonl"


class CorrectionsFile:
    """Whatever else the user wrote in it stays as it is. Each method raises PracticeError."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def saved(self) -> list[Saved]:
        return self._saved_in(self._text())

    def case_for(self, message: Message, scene: Scene | None) -> Case | None:
        cases = (each.case for each in reversed(self.saved()))
        return next((case for case in cases if _is_for(case, message, scene)), None)

    def save(self, message: Message, reading: Reading, right: Bid, shop: Shop) -> None:
        """In place of any for the same words at this point of a conversation."""
        right = right if right.type in WITH_TERMS else Bid(right.type)
        _check(right, message.role, shop)
        case = _case(message, right, occasion_of(reading, right), shop)
        line = json.dumps(case, ensure_ascii=False)
        self._rewrite(lambda old: _is_for(old.case, message, reading.scene), [line])

    def remove(self, case_id: str) -> None:
        if all(each.id != case_id for each in self.saved()):
            raise PracticeError("That correction is no longer in the file.", 404)
        self._rewrite(lambda old: old.id == case_id)

    def _text(self) -> str:
        try:
            if not self.path.exists():
                return ""
            if self.path.stat().st_size > MAX_FILE_BYTES:
                raise SourceError(
                    self.path, f"over {MAX_FILE_BYTES // 1_000_000} MB; move it, and start another"
                )
            return read_text(self.path)
        except OSError as error:
            raise PracticeError(f"Cannot use {self.path}: {error.strerror}.") from error
        except SourceError as error:
            raise PracticeError(f"Cannot use {error}.") from None

    def _saved_in(self, text: str) -> list[Saved]:
        try:
            cases = [(validated(Case, entry, self.path), entry.span) for entry in entries_in(text, self.path)]
        except SourceError as error:
            raise PracticeError(f"Cannot use {error}.") from None
        return [Saved(case, _id_of(text[slice(*span)]), span) for case, span in cases]

    def _rewrite(self, goes: Callable[[Saved], bool], added: Iterable[str] = ()) -> None:
        text = self._text()
        for old in filter(goes, reversed(self._saved_in(text))):
            text = _without(text, *old.span)
        kept = text.rstrip("\n").split("\n") if text.strip() else []
        try:
            write_lines(self.path, [*kept, *added])
        except OSError as error:
            raise PracticeError(f"Cannot save to {self.path}: {error.strerror}.") from error


def _id_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _without(text: str, start: int, end: int) -> str:
    """The case may be an item of a JSON list, and so take a comma with it."""
    before, after = text[:start], re.sub(r"\A(\s*,)?[ \t]*\n?", "", text[end:])
    if after.lstrip().startswith("]"):
        before = before.rstrip().removesuffix(",")
    return before + after


def _is_for(case: Case, message: Message, scene: Scene | None) -> bool:
    same_words = (case.text, case.role) == (message.text, message.role)
    return same_words and (case.only_when is None or case.only_when.holds_in(scene or Scene()))


def _check(right: Bid, role: str, shop: Shop) -> None:
    if unknown := right.quantity.keys() - shop.goods.keys():
        raise PracticeError(f"The market does not sell {min(unknown)}.")
    if right.type.startswith("Sell" if role == "buyer" else "Buy"):
        raise PracticeError(f"A {role}'s message cannot be a {right.type}.")
    if right.type in _PRICED and right.price is None:
        raise PracticeError("An offer needs a price. Without one, it is a request.")
    if right.type in _UNPRICED and right.price is not None:
        raise PracticeError("A request has no price. With one, it is an offer.")


def _case(message: Message, right: Bid, occasion: Occasion | None, shop: Shop) -> dict[str, Any]:
    case: dict[str, Any] = {
        "text": message.text,
        "role": message.role,
        "types": [right.type.value],
        "quantity": {good: json_number(amount) for good, amount in right.quantity.items()},
        "price": None if right.price is None else json_number(right.price.value),
    }
    if right.price and right.price.unit != "USD":
        case["currency"] = right.price.unit
    shipped = shipped_lexicon()
    if shop.units != {name: good.unit for name, good in shipped.goods.items()}:
        case["catalogue"] = shop.units
    if message.role == "buyer" and message.addressee and message.addressee not in shipped.names:
        case["names"] = [message.addressee]
    if occasion:
        case |= {"only_when": occasion.model_dump(mode="json", exclude_defaults=True), "format": FORMAT}
    return case
