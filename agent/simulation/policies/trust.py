"""Information traded for trust. No goods move: both sides of a deal are social effects."""

from pydantic import PrivateAttr

from agent.simulation.policies.base import Policy
from agent.simulation.trader import INFORMATION, TRUST, Trader
from agent.simulation.values import Number, Positive
from exchange import Amount, Event, ExchangeRejected, Negotiation


class Confidant(Policy):
    """Asks for facts that it wants, offering `opening` trust and going up to `limit`.

    It tells a fact for `price` in trust, less the trust that it already has in whoever asks.
    """

    price: Number = 2
    opening: Positive = 1
    limit: Number = 3
    # For each partner and fact that came to nothing, the trust that the partner had in this agent then.
    _too_dear: dict[tuple[str, str], Amount] = PrivateAttr(default_factory=dict)

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        gives, gets = me.terms(negotiation)
        other = negotiation.other(me.name)
        if list(gives) == [TRUST]:
            accept = gives[TRUST] <= self.limit and me.gain(gives, gets) > 0
            if not accept:
                self._give_up(me, negotiation)
            me.decide(negotiation, accept)
        elif gives and all(key.startswith(INFORMATION) for key in gives):
            due = self.price * len(gives) - me.world.memory.trust(me.name, other)
            paid = gets.get(TRUST, 0) >= due
            if paid or negotiation.revision > 1:
                me.decide(negotiation, accept=paid)
            else:
                me.counter(negotiation, gives, {TRUST: due})
        else:
            super().answer(me, negotiation)

    def initiate(self, me: Trader) -> None:
        partner = me.pick_partner()
        if partner is None or any(each.initiator_id == me.name for each in me.negotiations()):
            return
        standing = me.world.memory.trust(partner.name, me.name)
        facts = [
            key
            for key in me.wants
            if key.startswith(INFORMATION)
            and partner.has(key) > me.has(key)
            and self._too_dear.get((partner.name, key)) != standing
        ]
        if facts:
            me.propose(partner, {TRUST: self.opening}, {me.world.random.choice(facts): 1})

    def hear(self, me: Trader, event: Event) -> None:
        if isinstance(event, ExchangeRejected):
            self._give_up(me, event.negotiation)

    def _give_up(self, me: Trader, negotiation: Negotiation) -> None:
        other = negotiation.other(me.name)
        for key in negotiation.gets(me.name):
            self._too_dear[other, key] = me.world.memory.trust(other, me.name)
