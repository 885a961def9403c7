"""An English auction. Each bid is a negotiation, and the bids compete for the same lot.

The auctioneer leaves the highest bid unanswered, and counters each other one with the price that would lead.
A bidder raises by countering with that price, since accepting it would close the sale at once.
"""

from pydantic import Field, PrivateAttr

from agent.simulation.policies.base import Policy
from agent.simulation.trader import Trader
from agent.simulation.values import Good, Number, Positive
from exchange import Amount, Event, ExchangeTimedOut, Negotiation


class Auctioneer(Policy):
    """Sells `good` a unit at a time, to a bid of at least `reserve` that has led alone for `wait` ticks."""

    uses_money = True
    good: Good
    reserve: Number = 0
    increment: Positive = 1
    wait: int = Field(2, ge=0)

    def act(self, me: Trader) -> None:
        lot, money = {self.good: 1}, me.world.money

        def amount(bid: Negotiation) -> Amount:
            return bid.gets(me.name).get(money, 0)

        for bid in me.to_answer():
            if bid.gives(me.name) != lot or not me.can_give(lot):
                me.decide(bid, accept=False)
        bids = me.to_answer()
        valid = [bid for bid in bids if amount(bid) >= self.reserve]
        leader = max(valid, key=lambda bid: (amount(bid), -bid.last_update_tick), default=None)
        to_lead = self.reserve if leader is None else amount(leader) + self.increment
        for bid in bids:
            if bid is not leader:
                me.counter(bid, lot, {money: to_lead})
        if leader and len(me.negotiations()) == 1 and me.world.tick - leader.last_update_tick >= self.wait:
            me.decide(leader, accept=True)


class Bidder(Policy):
    """Bids `opening` for each lot of `good`, and raises for as long as winning would be worth the price."""

    uses_money = True
    good: Good
    opening: Positive = 1
    # Each auctioneer's stock when this agent last entered, which tells one lot from the next.
    _entered: dict[str, Amount] = PrivateAttr(default_factory=dict)

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        gives, gets = me.terms(negotiation)
        is_repeat = negotiation.revision > 1 and negotiation.history[-2].gives(me.name) == gives
        if me.gain(gives, gets) <= 0:
            me.decide(negotiation, accept=False)
        elif is_repeat:
            me.decide(negotiation, accept=True)
        else:
            me.counter(negotiation, gives, gets)

    def initiate(self, me: Trader) -> None:
        house = me.pick_partner()
        lot, bid = {self.good: 1}, {me.world.money: self.opening}
        if house is None or me.negotiations() or not house.can_give(lot) or me.gain(bid, lot) <= 0:
            return
        if self._entered.get(house.name) != house.has(self.good):
            self._entered[house.name] = house.has(self.good)
            me.propose(house, bid, lot)

    def hear(self, me: Trader, event: Event) -> None:
        if isinstance(event, ExchangeTimedOut):
            self._entered.pop(event.negotiation.other(me.name), None)
