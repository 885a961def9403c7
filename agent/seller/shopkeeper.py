"""The default strategy.

The buyer's budget is fixed, so profit is the share of it that we win times our margin. At the usual markups
a few percent off the price cost little margin and win much share, so every move is one that a person notices.
"""

from dataclasses import dataclass, replace
from math import floor as round_down

from agent.seller.estimates import Estimates
from agent.seller.lots import can_be_trimmed, lot_costing
from agent.seller.strategy import Alternative, Quote, Situation

_NOTICEABLE = 0.03  # a smaller step down reads as an insult
_FAIR_GAP = 0.2  # an offer further under our price earns no more than one this far under
_DEEPEST_CUT = 30  # percent under the rival
_LARGEST_LOT = 10  # times the order's price
_PRICE_STEPS = ((1, 0.01), (2, 0.05), (5, 0.1), (12, 0.25), (50, 0.5), (250, 1.0))  # under, step


def _between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def _lateness(situation: Situation) -> float:
    """It grows slowly at first, and in steps, so that seconds do not shave a price."""
    return round(situation.time_used**2, 1)


def _price_step(price: float) -> float:
    return next((step for limit, step in _PRICE_STEPS if price < limit), 5.0)


def sayable(price: float) -> float:
    """Down to a price that a person would say."""
    step = _price_step(price)
    return round(round_down(price / step + 1e-9) * step, 2)


@dataclass(frozen=True, slots=True)
class Shopkeeper:
    """Markups and floors are multiples of cost. A step is a share of our price or of the gap."""

    opening_markup: float = 3.4
    closing_markup: float = 2.4
    handsome_markup: float = 2.7  # a bid this high is taken before the rival can answer it
    opening_floor: float = 1.3
    closing_floor: float = 1.1
    undercut: float = 0.04  # the least
    refusal_step: float = 0.045
    gap_step: float = 0.3
    leading_share: float = 0.8  # of those steps, while ours is already the better offer
    near_enough: float = 0.07  # a gap this small is not worth another turn
    weariness: float = 0.03  # added to that for each quote that has not closed the deal
    contested_near_enough: float = 0.3  # a counter would only hand the rival the last word
    over_market: float = 0.4  # how far over the round's going markup we open
    lean: float = 0.05  # before any sale: what a buyer who has the rival's price would pay us on top
    lean_spread: float = 0.035  # how unsure that is
    bulk_discount: float | None = 0.13  # None offers no other lot
    leading_bulk_discount: float = 0.03  # while ours is already the better offer
    bulk_floor: float = 2.0  # no bulk lot goes for less
    contested_bulk_floor: float = 1.4  # the same, against a rival that undercuts
    budget_stretch: float = 0.25  # the most that we take off to fit the budget
    under_market: float = 0.1  # how far under the going markup we open, for a buyer who chooses at once

    def quote(self, situation: Situation) -> Quote:
        floor = situation.cost * _between(self.opening_floor, self.closing_floor, _lateness(situation))
        known = Estimates(situation)
        asking = self._asking(situation, known)
        steps = self._concession(situation, known, float(asking.price), floor)
        steps += self._undercut(situation, known, floor)
        best = self._fitted(min((asking, *steps), key=lambda option: option.price), floor, situation)
        price = self._settled(float(best.price), floor, situation)
        offered = situation.buyer_price
        if offered is not None and max(floor, self._enough(situation, known, price)) <= offered < price:
            return Quote(offered, "the buyer's price is close enough to mine")
        quote = Quote(price, "standing by my quote" if price == situation.own_price else best.reason)
        return replace(quote, alternative=self._alternative(situation, price, floor))

    def _asking(self, situation: Situation, known: Estimates) -> Quote:
        markup = _between(self.opening_markup, self.closing_markup, _lateness(situation))
        asking = Quote(situation.cost * markup, "my asking price at this point in the round")
        return min((*self._precedent(situation, known), asking), key=lambda option: option.price)

    def _precedent(self, situation: Situation, known: Estimates) -> list[Quote]:
        """What our own quotes, or else the round's prices, allow us to ask."""
        if situation.own_price is not None:
            return [Quote(situation.own_price, "standing by my quote")]
        if situation.related_price is not None:
            return [Quote(situation.related_price, "in line with my last quote")]
        going = situation.cost * max(known.rival_markup or 0, known.paid_markup or 0)
        if not going:
            return []
        if situation.rival_price is not None or not known.chooses_at_once:
            return [Quote(going * (1 + self.over_market), "a little over this round's prices")]
        keen = going * (1 - self.under_market)
        if situation.rival_undercuts:  # No opening stays under this rival, so we only keep level with it.
            keen = max(going, situation.cost * known.highest_rival_markup)
        return [Quote(keen, "a keen first price, as this buyer chooses at once")]

    def _concession(self, situation: Situation, known: Estimates, asking: float, floor: float) -> list[Quote]:
        """None while the buyer haggles with the rival: that would be bidding against ourselves."""
        if not situation.addressed and situation.rival_price is not None:
            return []
        leading = situation.rival_price is not None and asking < situation.rival_price
        share = self.leading_share if leading else 1.0
        offered, before = situation.buyer_price, situation.previous_buyer_price
        if situation.pushed_back:
            return [Quote(asking * (1 - self.refusal_step * share), "a step down after a refusal")]
        if offered is None or offered >= asking or (before is not None and offered <= before):
            return []
        if known.has_chosen_us and known.chooses_at_once and known.has_haggled_and_bought:
            return []  # They will buy here anyway. A second bid earns the usual step.
        gap = min(1 - offered / asking, _FAIR_GAP) if offered >= floor else 0
        step = max(gap * self.gap_step, self.refusal_step) * share
        return [Quote(asking * (1 - step), "a step towards the buyer's price")]

    def _undercut(self, situation: Situation, known: Estimates, floor: float) -> list[Quote]:
        """The cut that earns most from each dollar of the budget, given how this buyer has chosen so far."""
        rivals = situation.rival_price
        if rivals is None or rivals <= floor or known.has_chosen_us:
            return []
        # The lean allows for a second word, which a buyer who chooses at once does not give.
        temper = known.temper(0.0 if known.chooses_at_once else self.lean, self.lean_spread)
        highest = min(rivals * (1 - self.undercut), rivals - 0.01)
        prices = (max(floor, highest * (1 - cut / 100), 0.01) for cut in range(_DEEPEST_CUT))
        best = max(
            prices, key=lambda price: temper.chance_of_winning(price, rivals) * (1 - situation.cost / price)
        )
        return [Quote(best, "far enough under the rival's offer to win this buyer")]

    def _fitted(self, quote: Quote, floor: float, situation: Situation) -> Quote:
        """An order far past the budget keeps its price, since a trimmed one takes as much money for less."""
        purse = situation.budget_left - 0.01  # The orchestrator's float residue can refuse the last cent.
        least = float(quote.price) * (1 - self.budget_stretch) if can_be_trimmed(situation) else floor
        fits = max(least, floor) <= purse < quote.price
        return Quote(purse, "fitted to the budget that is left") if fits else quote

    def _settled(self, price: float, floor: float, situation: Situation) -> float:
        """A round figure, or our last quote if the step is tiny. Both yield to the budget and the rival."""
        ours, marks = situation.own_price, (situation.budget_left, situation.rival_price or 0)
        if (price := sayable(price)) < floor:
            price = sayable(floor + _price_step(floor))
            price = floor if any(floor < mark <= price for mark in marks) else price
        if ours is None or price <= ours * (1 - _NOTICEABLE):
            return price
        return price if any(price < mark <= ours for mark in marks) else ours

    def _enough(self, situation: Situation, known: Estimates, price: float) -> float:
        """The least bid that we take. One that was put to the rival is not ours to take."""
        if not situation.addressed and situation.rival_price is not None:
            return price
        contested = situation.rival_undercuts and not known.has_chosen_us
        near = self.contested_near_enough if contested else self.near_enough
        if situation.addressed:
            near += self.weariness * max(0, situation.quotes_made - 1)
        return min(price * (1 - near), situation.cost * self.handsome_markup)

    def _alternative(self, situation: Situation, price: float, floor: float) -> Alternative | None:
        """What the rest of the budget buys at a bulk rate, or else an extra in place of our discount."""
        if self.bulk_discount is None or not situation.cost:
            return None
        leading = situation.rival_price is not None and price < situation.rival_price
        markup = (
            price / situation.cost * (1 - (self.leading_bulk_discount if leading else self.bulk_discount))
        )
        # Selling the whole budget's worth cheaply is wise only if a price war would follow.
        least = self.contested_bulk_floor if situation.rival_undercuts else self.bulk_floor
        purse = min(situation.budget_left - 0.01, price * _LARGEST_LOT)
        if markup >= max(least, floor / situation.cost) and (lot := lot_costing(purse / markup, situation)):
            return Alternative(lot, sayable(situation.cost_of(lot) * markup))
        before = situation.own_price
        if before is None or not situation.addressed or before > situation.budget_left:
            return None
        lot = lot_costing(min(situation.cost + before - price, situation.cost * before / floor), situation)
        return Alternative(lot, before) if lot else None
