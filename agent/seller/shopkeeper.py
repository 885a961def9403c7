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
    """Markups and floors are multiples of cost. A step is a share of our price or of the gap."""

    opening_markup: float = 3.8
    closing_markup: float = 2.2
    handsome_markup: float = 2.7  # an opening bid this high is taken before the rival can answer it
    opening_floor: float = 1.3
    closing_floor: float = 1.1
    undercut: float = 0.01
    refusal_step: float = 0.04
    gap_step: float = 0.2
    leading_share: float = 0.3  # of those steps, while ours is already the better offer
    near_enough: float = 0.05  # a gap this small is not worth another turn
    weariness: float = 0.03  # added to that for each quote that has not closed the deal
    contested_near_enough: float = 0.3  # a counter would only hand the rival the last word

    def quote(self, situation: Situation) -> Quote:
        floor = situation.cost * _between(self.opening_floor, self.closing_floor, situation.time_used**2)
        asking = self._asking(situation)
        steps = self._concession(situation, float(asking.price), floor)
        # Giving up a cent or two would read as an insult.
        options = [asking, *(step for step in steps if step.price < float(asking.price) * 0.99)]
        if situation.rival_price is not None and situation.rival_price > floor:
            under = max(floor, min(situation.rival_price * (1 - self.undercut), situation.rival_price - 0.01))
            options.append(Quote(under, "just under the rival's offer"))
        # The orchestrator's float residue can refuse the very last cent.
        if situation.budget_left - 0.01 >= floor:
            options.append(Quote(situation.budget_left - 0.01, "fitted to the budget that is left"))
        best = min(options, key=lambda option: option.price)
        price, offered = max(floor, float(best.price)), situation.buyer_price
        near = self.contested_near_enough if situation.rival_undercuts else self.near_enough
        near += self.weariness * max(0, situation.quotes_made - 1) * situation.addressed
        enough = price * (1 - near)
        if situation.own_price is None:
            enough = min(enough, situation.cost * self.handsome_markup)
        if offered is not None and max(floor, enough) <= offered < price:
            return Quote(offered, "the buyer's price is close enough to mine")
        return Quote(price, best.reason)

    def _asking(self, situation: Situation) -> Quote:
        markup = _between(self.opening_markup, self.closing_markup, situation.time_used**2)
        asking = Quote(situation.cost * markup, "my asking price at this point in the round")
        if situation.own_price is not None:
            earlier = Quote(situation.own_price, "standing by my quote")
        elif situation.related_price is not None:
            earlier = Quote(situation.related_price, "in line with my last quote")
        else:
            return asking
        # Time alone shaves a price only once the difference is worth a mention.
        return asking if asking.price < float(earlier.price) * 0.98 else earlier

    def _concession(self, situation: Situation, asking: float, floor: float) -> list[Quote]:
        """None while the buyer haggles with the rival: that would be bidding against ourselves."""
        if not situation.addressed and situation.rival_price is not None:
            return []
        leading = situation.rival_price is not None and asking < situation.rival_price
        share = self.leading_share if leading else 1.0
        offered, before = situation.buyer_price, situation.previous_buyer_price
        if situation.pushed_back:
            return [Quote(asking * (1 - self.refusal_step * share), "a step down after a refusal")]
        if offered is None or offered >= asking:
            return []
        step = max((asking - max(offered, floor)) * self.gap_step, asking * self.refusal_step) * share
        if before is not None and offered <= before:
            return [Quote(asking - step / 3, "a small step, as the buyer has not moved")]
        return [Quote(asking - step, "a step towards the buyer's price")]
