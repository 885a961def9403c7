"""Scores the reader on case files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from nlu import wire
from nlu.reading import Bid, BidType
from training.cases import OTHER, Case

if TYPE_CHECKING:
    from nlu.reader import Reader

# Half of the second decimal place, so that a case may give a third of a cup as 0.33.
TOLERANCE = Decimal("0.005")
_Z_95 = 1.959964
_NO_BID = (BidType.INFORMATION, BidType.NOT_UNDERSTOOD)
_REQUESTS = (BidType.BUY_REQUEST, BidType.SELL_REQUEST)


@dataclass(frozen=True, slots=True)
class CaseResult:
    file: str
    case: Case
    bid: Bid

    @property
    def read_as(self) -> str:
        """The bid's type, in the case's own terms."""
        kind, case = self.bid.type, self.case
        other = kind in _NO_BID or (kind in _REQUESTS and case.quantity is None)
        return OTHER if other and kind not in case.types else kind.value

    @property
    def expected(self) -> str:
        return self.read_as if self.read_as in self.case.types else self.case.types[0]

    @property
    def faults(self) -> list[str]:
        """Which of type, goods and price are wrong."""
        if self.read_as == OTHER and OTHER in self.case.types:
            # Where a case also allows an offer, its goods and price belong to that reading.
            return []
        right = {
            "type": self.read_as in self.case.types,
            "goods": _has_goods(self.bid, self.case),
            "price": _has_price(self.bid, self.case),
        }
        return [part for part, is_right in right.items() if not is_right]

    @property
    def false_acceptance(self) -> bool:
        return self.bid.type is BidType.ACCEPT_OFFER and self.bid.type not in self.case.types

    def to_json(self) -> dict[str, Any]:
        case = self.case
        expected: dict[str, Any] = {"types": list(case.types)}
        if case.quantity is not None:
            expected["quantity"] = {good: wire.json_number(amount) for good, amount in case.quantity.items()}
        if case.price is not None:
            expected["price"] = {"value": wire.json_number(case.price), "unit": case.currency}
        return {
            "file": self.file,
            "line": case.line,
            "text": case.text,
            "role": case.role,
            "tags": list(case.tags),
            "expected": expected,
            "read": wire.bid(self.bid),
            "wrong": self.faults,
            "false_acceptance": self.false_acceptance,
        }


def _has_goods(bid: Bid, case: Case) -> bool:
    if case.quantity is None:
        return True
    same_goods = case.quantity.keys() == bid.quantity.keys()
    return same_goods and all(abs(bid.quantity[good] - n) <= TOLERANCE for good, n in case.quantity.items())


def _has_price(bid: Bid, case: Case) -> bool:
    if bid.price is None or case.price is None:
        return bid.price is None and case.price is None
    return abs(bid.price.value - case.price) <= TOLERANCE and bid.price.unit == case.currency


class Checked(Protocol):
    @property
    def faults(self) -> Sequence[str]: ...


@dataclass(frozen=True, slots=True)
class Score:
    right: int
    total: int

    @classmethod
    def of(cls, outcomes: Sequence[Checked]) -> "Score":
        return cls(sum(not outcome.faults for outcome in outcomes), len(outcomes))

    @property
    def accuracy(self) -> float:
        return self.right / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible for few cases and near 100%."""
        share, weight = self.accuracy, _Z_95**2 / self.total
        middle = (share + weight / 2) / (1 + weight)
        margin = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
        return max(0.0, middle - margin), min(1.0, middle + margin)

    def to_json(self) -> dict[str, Any]:
        interval = [round(bound, 4) for bound in self.interval]
        return {"right": self.right, "cases": self.total, "accuracy": self.accuracy, "interval": interval}


@dataclass(frozen=True, slots=True)
class Evaluation:
    outcomes: Sequence[CaseResult]

    @property
    def score(self) -> Score:
        return Score.of(self.outcomes)

    @property
    def by_file(self) -> dict[str, Score]:
        return scores_by_label((outcome.file, outcome) for outcome in self.outcomes)

    @property
    def by_tag(self) -> dict[str, Score]:
        return scores_by_label((tag, each) for each in self.outcomes for tag in dict.fromkeys(each.case.tags))

    @property
    def confusion(self) -> dict[str, Counter[str]]:
        """For each expected type, how often it was read as each type."""
        table: dict[str, Counter[str]] = {}
        for outcome in self.outcomes:
            table.setdefault(outcome.expected, Counter())[outcome.read_as] += 1
        return table

    @property
    def misses(self) -> list[CaseResult]:
        return [outcome for outcome in self.outcomes if outcome.faults]

    @property
    def false_acceptances(self) -> int:
        return sum(outcome.false_acceptance for outcome in self.outcomes)

    def to_json(self) -> dict[str, Any]:
        return self.score.to_json() | {
            "false_acceptances": self.false_acceptances,
            "by_file": {name: score.to_json() for name, score in self.by_file.items()},
            "by_tag": {name: score.to_json() for name, score in self.by_tag.items()},
            "confusion": {expected: dict(row) for expected, row in self.confusion.items()},
            "misses": [miss.to_json() for miss in self.misses],
        }


def scores_by_label(labelled: Iterable[tuple[str, Checked]]) -> dict[str, Score]:
    groups: dict[str, list[Checked]] = {}
    for label, outcome in labelled:
        groups.setdefault(label, []).append(outcome)
    return {label: Score.of(outcomes) for label, outcomes in groups.items()}


def evaluate_cases(reader: "Reader", files: dict[Path, list[Case]]) -> Evaluation:
    return Evaluation(
        [
            CaseResult(str(path), case, reader.read(case.text, case.role, case.catalogue, case.scene).bid)
            for path, cases in files.items()
            for case in cases
        ]
    )
