"""Barter: swap what is worth least at the margin for what is worth more, and haggle over the rate."""

from bisect import bisect_left
from decimal import Decimal

from pydantic import Field

from agent.simulation.policies.base import Policy
from agent.simulation.trader import Goods, Trader
from agent.simulation.values import Share
from exchange import Negotiation


class Haggler(Policy):
    """Holds back the share `greed` of the most that it would pay, and concedes it over `patience` moves."""

    greed: Share = Decimal("0.4")
    patience: int = Field(4, ge=1, le=100)
    lot: int = Field(4, ge=1)
    max_open: int = Field(2, ge=1)

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        gives, gets = me.terms(negotiation)
        if len(gives) == 1 and negotiation.revision < self.patience:
            [(key, asked)] = gives.items()
            bid = self._bid(me, key, gets, negotiation.revision)
            if 0 < bid < asked:
                me.counter(negotiation, {key: bid}, gets)
                return
        me.decide(negotiation, accept=me.gain(gives, gets) > 0)

    def initiate(self, me: Trader) -> None:
        for negotiation in me.negotiations():
            # Another deal may have made a standing offer a bad one.
            if negotiation.awaiting != me.name and me.gain(*me.terms(negotiation)) <= 0:
                me.withdraw(negotiation)
        partner = me.pick_partner()
        if partner is None or len(me.negotiations()) >= self.max_open:
            return
        margin = {key: me.gain({}, {key: 1}) for key in me.inventory}
        spare = min((key for key in margin if me.has(key) >= 1), key=margin.__getitem__, default=None)
        wanted = [key for key in margin if key != spare and margin[key] > 0 and partner.has(key) >= 1]
        if spare is None or not wanted:
            return
        random = me.world.random
        [key] = random.choices(wanted, [margin[key] * float(partner.has(key)) for key in wanted])
        gets = {key: random.randint(1, min(self.lot, int(partner.has(key))))}
        if bid := self._bid(me, spare, gets, 0):
            me.propose(partner, {spare: min(bid, self.lot)}, gets)

    def _bid(self, me: Trader, key: str, gets: Goods, moves: int) -> int:
        """How many units of `key` to offer for `gets`; 0 if even one is too many."""
        units = range(1, int(me.has(key)) + 1)
        most = bisect_left(units, True, key=lambda count: me.gain({key: count}, gets) <= 0)
        held_back = float(self.greed) * (1 - moves / self.patience)
        return min(most, max(1, round(most * (1 - held_back))))
