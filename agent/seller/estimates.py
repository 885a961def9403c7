"""What a round's quotes and sales tell about the rival and the buyer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log, prod, tanh
from statistics import fmean

from agent.seller.strategy import Event, Party, Situation

# A buyer's lean is what they would pay us on top of the rival's price, and their blur the gap that they
# only just notice. Both are logarithms of a ratio of prices.
_LEANS = (-0.3, -0.2, -0.12, -0.06, -0.03, 0.0, 0.03, 0.06, 0.12, 0.2)
_BLURS = (0.01, 0.05)
_SLIP = 0.05  # the chance of a choice that the prices do not explain
_FIRST, _LAST = 0, -1


@dataclass(frozen=True, slots=True)
class Temper:
    """A belief about how this buyer chooses between two prices."""

    weights: dict[tuple[float, float], float]  # by lean and blur

    def chance_of_winning(self, ours: float, rivals: float) -> float:
        gap = log(rivals / ours)
        wins = sum(weight * _chance(gap + lean, blur) for (lean, blur), weight in self.weights.items())
        return wins / sum(self.weights.values())


class Estimates:
    """For one quote. The history is cut once into the talks that led to each sale, and those since."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._sales: list[list[Event]] = []
        self._unsold: list[Event] = []
        for event in situation.history:
            self._unsold.append(event)
            if event.sold:
                self._sales.append(self._unsold)
                self._unsold = []

    def temper(self, lean: float, spread: float) -> Temper:
        """Bayes' rule over the sales that both sellers quoted for, from a prior around `lean`.

        A buyer who chooses at once is judged by the first quotes, and any other by the last.
        """
        contests = [
            (gap, talks[-1].by == "us")
            for talks in self._sales
            if (gap := _gap(talks, _FIRST if self.chooses_at_once else _LAST)) is not None
        ]
        return Temper(
            {
                (each, blur): exp(-abs(each - lean) / spread)
                * prod(_chance(gap + each if won else -gap - each, blur) for gap, won in contests)
                for each in _LEANS
                for blur in _BLURS
            }
        )

    @cached_property
    def chooses_at_once(self) -> bool:
        """Whether the first quotes settled at least half of the round's sales."""
        return bool(self._sales) and fmean(map(self._settled_at_once, self._sales)) >= 0.5

    def _settled_at_once(self, talks: list[Event]) -> bool:
        """The buyer heard both sellers, named one price at most, and gave the dearer one no second word."""
        first, last, won = _gap(talks, _FIRST), _gap(talks, _LAST), talks[-1].by == "us"
        if first is None or last is None or len(set(_prices(talks, "buyer"))) > 1:
            return False
        if self._situation.rival_undercuts:  # There is then always a second word, to heed or to pass over.
            return last < 0 if won else last > 0
        came_from_behind = first < 0 < last if won else last < 0 < first
        rival_was_asked_again = won and len(set(_prices(talks, "rival"))) > 1
        return not came_from_behind and not rival_was_asked_again

    @property
    def has_haggled_and_bought(self) -> bool:
        """Whether the buyer named a price on the way to an earlier sale."""
        return any(_prices(talks, "buyer") for talks in self._sales)

    @cached_property
    def has_chosen_us(self) -> bool:
        """Whether a buyer with both quotes has stopped comparing them, and is starting to haggle with us."""
        situation = self._situation
        ours, rivals = situation.own_price, situation.rival_price
        starts_with_us = situation.addressed and situation.previous_buyer_price is None
        if not (ours and rivals and starts_with_us):
            return False
        talks = [event for event in self._unsold if event.bundle == situation.bundle]
        opened_lower = (_gap(talks, _FIRST) or 0) > 0
        if situation.buyer_price is not None:
            passed_over_second_word = opened_lower and rivals < ours
            return passed_over_second_word or self.chooses_at_once
        # A refusal may be a call to beat the rival, so it needs more proof.
        first_refusal = situation.pushed_back and len(set(_prices(talks, "us"))) == 1
        return first_refusal and opened_lower and self.chooses_at_once

    @property
    def rival_markup(self) -> float | None:
        """What the rival opens at, over our cost. Its answers to a price already named do not count."""
        openings = [
            event
            for talks in (*self._sales, self._unsold)
            for index, event in enumerate(talks)
            if event.by == "rival" and all(earlier.bundle != event.bundle for earlier in talks[:index])
        ]
        return self._markup(openings)

    @property
    def highest_rival_markup(self) -> float:
        """The most that the rival has asked, over our cost. An undercutter asks no more when left alone."""
        asked = (self._markup([event]) for event in self._situation.history if event.by == "rival")
        return max(filter(None, asked), default=0.0)

    @property
    def paid_markup(self) -> float | None:
        """What the buyer last paid either seller, over our cost."""
        return self._markup([talks[-1] for talks in self._sales[-1:]])

    def _markup(self, events: Sequence[Event]) -> float | None:
        markups = [event.price / cost for event in events if (cost := self._situation.cost_of(event.bundle))]
        return fmean(markups) if markups else None


def _chance(advantage: float, blur: float) -> float:
    return 0.5 + (0.5 - _SLIP) * tanh(advantage / blur)


def _gap(talks: list[Event], which: int) -> float | None:
    """How far our first or last price was under the rival's, if both quoted."""
    ours, rivals = _prices(talks, "us"), _prices(talks, "rival")
    return log(rivals[which] / ours[which]) if ours and rivals else None


def _prices(talks: list[Event], by: Party) -> list[float]:
    """Those that one party named for the goods that the talks ended on."""
    return [each.price for each in talks if each.by == by and each.bundle == talks[-1].bundle and each.price]
