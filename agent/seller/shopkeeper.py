"""The default strategy.

The buyer's budget is fixed, so profit is the share of it that we win times our margin. We open high, since
we may speak again whenever the buyer turns to the rival, and give ground only when something asks for it.
"""

from dataclasses import dataclass

from agent.seller.strategy import Quote, Situation


def _between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@dataclass(frozen=True, slots=True)
class Shopkeeper:
    """Markups are multiples of cost, at the start and at the end of the round."""

    opening_markup: float = 3.6
    closing_markup: float = 2.2
    opening_floor: float = 1.45
    closing_floor: float = 1.15
    undercut: float = 0.04
    step: float = 0.08  # the share of our price given up for a plain refusal
    near_enough: float = 0.06  # a gap this small is not worth another turn

    def quote(self, situation: Situation) -> Quote:
        lateness = situation.time_used**2
        floor = situation.cost * _between(self.opening_floor, self.closing_floor, lateness)
        options = [
            Quote(
                situation.cost * _between(self.opening_markup, self.closing_markup, lateness),
                "my asking price at this point in the round",
            ),
            *self._earlier_quotes(situation),
        ]
        asking = min(float(option.price) for option in options)
        options += self._concessions(situation, asking, floor)
        options += self._against_rival(situation, floor)
        if situation.budget_left - 0.01 >= floor:
            options.append(Quote(situation.budget_left - 0.01, "fitted to the budget that is left"))
        best = min(options, key=lambda option: option.price)
        offered = situation.buyer_price
        if offered is not None and offered >= max(floor, float(best.price) * (1 - self.near_enough)):
            return Quote(min(offered, float(best.price)), "the buyer's price is close enough to mine")
        return best if best.price >= floor else Quote(floor, "holding my price")

    def _earlier_quotes(self, situation: Situation) -> list[Quote]:
        if situation.own_price is not None:
            return [Quote(situation.own_price, "standing by my quote")]
        if situation.related_price is not None:
            return [Quote(situation.related_price, "in line with my last quote")]
        return []

    def _concessions(self, situation: Situation, asking: float, floor: float) -> list[Quote]:
        offered, before = situation.buyer_price, situation.previous_buyer_price
        if situation.pushed_back:
            return [Quote(asking * (1 - self.step), "a step down after a refusal")]
        if offered is None:
            return []
        gap = asking - max(offered, floor)
        if before is None:
            return [Quote(asking - gap * 0.3, "a first move towards the buyer's price")]
        if offered > before:
            return [Quote(asking - min(gap, max(offered - before, gap * 0.25)), "matching the buyer's move")]
        return [Quote(asking - gap * 0.12, "a small step, as the buyer has not moved")]

    def _against_rival(self, situation: Situation, floor: float) -> list[Quote]:
        if situation.rival_price is not None and situation.rival_price > floor:
            return [Quote(max(floor, situation.rival_price * (1 - self.undercut)), "under the rival's offer")]
        return []
