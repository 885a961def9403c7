"""The ultimatum game.

A proposer offers a responder a share of the pie for one token of consent, which a bank redeems for the whole
pie. So an agreement pays them (pie - share, share), and a rejection pays neither.
"""

from decimal import Decimal

from pydantic import Field, PrivateAttr

from agent.simulation.policies.base import Policy
from agent.simulation.trader import Trader
from agent.simulation.values import Good, GroupName, Number, Positive, Share
from exchange import Amount, Event, ExchangeCompleted, ExchangeRejected, Negotiation


class Proposer(Policy):
    """Offers `share`, then `step` more after a rejection and, with chance `probe`, less after a deal."""

    uses_money = True
    token: Good
    bank: GroupName
    pie: Positive
    share: Number
    step: Number = 1
    probe: Share = Decimal("0.25")
    rounds: int = Field(20, ge=1)
    _played: int = PrivateAttr(0)

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        me.decide(negotiation, accept=False)

    def initiate(self, me: Trader) -> None:
        token, money = {self.token: 1}, me.world.money
        if me.negotiations():
            return
        if me.can_give(token):
            bank = me.world.random.choice(me.world.groups[self.bank])
            if bank is not me:
                me.propose(bank, token, {money: self.pie})
        elif self._played < self.rounds and (responder := me.pick_partner()):
            self._played += 1
            me.propose(responder, {money: min(self.share, self.pie)}, token)

    def hear(self, me: Trader, event: Event) -> None:
        if self.token not in event.negotiation.gets(me.name):
            return
        change: Amount = 0
        if isinstance(event, ExchangeRejected):
            change = self.step
        elif isinstance(event, ExchangeCompleted) and me.world.random.random() < self.probe:
            change = -self.step
        self.share = max(0, min(self.pie, self.share + change))


class Responder(Policy):
    """Takes an offer of at least `minimum` in money, and rejects any other, though that leaves it nothing."""

    uses_money = True
    minimum: Number

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        me.decide(negotiation, accept=negotiation.gets(me.name).get(me.world.money, 0) >= self.minimum)
