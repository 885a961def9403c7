"""What a round's quotes and sales tell about the rival and the buyer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log, prod, tanh
from statistics import fmean

from agent.seller.strategy import Event, Situation

# A buyer's lean is what they would pay us on top of the rival's price, and their blur the gap that they
# only just notice. Both are logarithms of a ratio of prices.
_LEANS = (-0.3, -0.2, -0.12, -0.06, -0.03, 0.0, 0.03, 0.06, 0.12, 0.2)
_BLURS = (0.01, 0.05)
_SLIP = 0.05  # the chance of a choice that the prices do not explain


@dataclass(frozen=True, slots=True)
class Temper:
    """A belief about how this buyer chooses between two prices."""

    weights: dict[tuple[float, float], float]  # by lean and blur

    @classmethod
    def judged(cls, history: Sequence[Event], lean: float, spread: float) -> "Temper":
        """Bayes' rule over the sales that both sellers quoted for, from a prior around `lean`."""
        contests = list(_contests(history))
        return cls(
            {
                (each, blur): exp(-abs(each - lean) / spread)
                * prod(_chance(gap + each if won else -gap - each, blur) for gap, won in contests)
                for each in _LEANS
                for blur in _BLURS
            }
        )

    def chance_of_winning(self, ours: float, rivals: float) -> float:
        gap = log(rivals / ours)
        wins = sum(weight * _chance(gap + lean, blur) for (lean, blur), weight in self.weights.items())
        return wins / sum(self.weights.values())


def _chance(advantage: float, blur: float) -> float:
    return 0.5 + (0.5 - _SLIP) * tanh(advantage / blur)


def _contests(history: Sequence[Event]) -> Iterator[tuple[float, bool]]:
    """How far under the rival we were at each contested sale, and whether we won it."""
    for talks in _talks(history):
        last = talks[-1]
        prices = {event.by: event.price for event in talks if event.bundle == last.bundle}
        if last.sold and prices.get("us") and prices.get("rival"):
            yield log(prices["rival"] / prices["us"]), last.by == "us"


def _talks(history: Sequence[Event]) -> Iterator[list[Event]]:
    """The history, cut after each sale."""
    talks: list[Event] = []
    for event in history:
        talks.append(event)
        if event.sold:
            yield talks
            talks = []
    if talks:
        yield talks


def rival_markup(situation: Situation) -> float | None:
    """What the rival opens at, over our cost. Its answers to a price already named tell nothing of that."""
    openings = [
        event
        for talks in _talks(situation.history)
        for index, event in enumerate(talks)
        if event.by == "rival" and all(earlier.bundle != event.bundle for earlier in talks[:index])
    ]
    return _markup(openings, situation)


def paid_markup(situation: Situation) -> float | None:
    """What the buyer last paid either seller, over our cost."""
    return _markup([event for event in situation.history if event.sold][-1:], situation)


def _markup(events: list[Event], situation: Situation) -> float | None:
    markups = [event.price / cost for event in events if (cost := situation.cost_of(event.bundle))]
    return fmean(markups) if markups else None
