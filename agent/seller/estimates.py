"""What a round's quotes and sales tell about the rival and the buyer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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

    @classmethod
    def judged(cls, history: Sequence[Event], lean: float, spread: float, at_once: bool = False) -> "Temper":
        """Bayes' rule over the sales that both sellers quoted for, from a prior around `lean`.

        A buyer who chooses `at_once` is judged by the first quotes, and any other by the last.
        """
        contests = [
            (gap, talks[-1].by == "us")
            for talks in _sales(history)
            if (gap := _gap(talks, _FIRST if at_once else _LAST)) is not None
        ]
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


def chooses_at_once(situation: Situation) -> bool:
    """Whether the first quotes settled at least half of the round's sales."""
    settled = [_settled_at_once(talks, situation) for talks in _sales(situation.history)]
    return bool(settled) and fmean(settled) >= 0.5


def _settled_at_once(talks: list[Event], situation: Situation) -> bool:
    """The buyer heard both sellers, named one price at most, and gave the dearer seller no second word."""
    first, last, won = _gap(talks, _FIRST), _gap(talks, _LAST), talks[-1].by == "us"
    if first is None or last is None or len(set(_prices(talks, "buyer"))) > 1:
        return False
    if situation.rival_undercuts:  # There is then always a second word, to heed or to pass over.
        return last < 0 if won else last > 0
    came_from_behind = first < 0 < last if won else last < 0 < first
    rival_was_asked_again = won and len(set(_prices(talks, "rival"))) > 1
    return not came_from_behind and not rival_was_asked_again


def has_haggled_and_bought(situation: Situation) -> bool:
    """Whether the buyer named a price on the way to an earlier sale."""
    return any(_prices(talks, "buyer") for talks in _sales(situation.history))


def has_chosen_us(situation: Situation) -> bool:
    """Whether a buyer with both quotes has stopped comparing them, and is starting to haggle with us."""
    ours, rivals = situation.own_price, situation.rival_price
    if not (situation.addressed and ours and rivals) or situation.previous_buyer_price is not None:
        return False
    talks = [event for event in _since_last_sale(situation.history) if event.bundle == situation.bundle]
    opened_lower = (_gap(talks, _FIRST) or 0) > 0
    if situation.buyer_price is not None:
        passed_over_second_word = opened_lower and rivals < ours
        return passed_over_second_word or chooses_at_once(situation)
    # A refusal may be a call to beat the rival, so it needs more proof.
    first_refusal = situation.pushed_back and len(set(_prices(talks, "us"))) == 1
    return first_refusal and opened_lower and chooses_at_once(situation)


def _gap(talks: list[Event], which: int) -> float | None:
    """How far our first or last price was under the rival's, if both quoted."""
    ours, rivals = _prices(talks, "us"), _prices(talks, "rival")
    return log(rivals[which] / ours[which]) if ours and rivals else None


def _prices(talks: list[Event], by: Party) -> list[float]:
    """Those that one party named for the goods that the talks ended on."""
    return [each.price for each in talks if each.by == by and each.bundle == talks[-1].bundle and each.price]


def _sales(history: Sequence[Event]) -> list[list[Event]]:
    return [talks for talks in _talks(history) if talks[-1].sold]


def _since_last_sale(history: Sequence[Event]) -> list[Event]:
    return next((talks for talks in _talks(history) if not talks[-1].sold), [])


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


def highest_rival_markup(situation: Situation) -> float:
    """The most that the rival has asked, over our cost. One that undercuts asks no more when left alone."""
    asked = (_markup([event], situation) for event in situation.history if event.by == "rival")
    return max(filter(None, asked), default=0.0)


def paid_markup(situation: Situation) -> float | None:
    """What the buyer last paid either seller, over our cost."""
    return _markup([event for event in situation.history if event.sold][-1:], situation)


def _markup(events: list[Event], situation: Situation) -> float | None:
    markups = [event.price / cost for event in events if (cost := situation.cost_of(event.bundle))]
    return fmean(markups) if markups else None
