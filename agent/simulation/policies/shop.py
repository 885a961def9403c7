"""A fixed-price market: shops quote one price, and shoppers look for the lowest."""

from decimal import Decimal

from pydantic import PrivateAttr

from agent.simulation.policies.base import Policy
from agent.simulation.trader import Trader
from agent.simulation.values import Good, Positive, Share
from exchange import Amount, Negotiation


class Shopkeeper(Policy):
    """Sells `good` at `price` a unit. It quotes that price once to whoever offers less, and never haggles."""

    uses_money = True
    good: Good
    price: Positive

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        gives, gets = me.terms(negotiation)
        is_order = list(gives) == [self.good]
        due = self.price * gives.get(self.good, 0)
        paid = gets.get(me.world.money, 0) >= due
        if is_order and not paid and negotiation.revision == 1:
            me.counter(negotiation, gives, {me.world.money: due})
        else:
            me.decide(negotiation, accept=is_order and paid)


class Shopper(Policy):
    """Buys a unit of `good` from the cheapest shop that it knows, or with chance `search` asks another."""

    uses_money = True
    good: Good
    search: Share = Decimal("0.3")
    _quotes: dict[str, Amount] = PrivateAttr(default_factory=dict)

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        gives, gets = me.terms(negotiation)
        best = True
        if gets == {self.good: 1} and list(gives) == [me.world.money]:
            price = self._quotes[negotiation.other(me.name)] = gives[me.world.money]
            best = all(price <= quote for quote, _ in self._known_shops(me))
        me.decide(negotiation, accept=best and me.gain(gives, gets) > 0)

    def initiate(self, me: Trader) -> None:
        if me.negotiations() or me.gain({}, {self.good: 1}) <= 0:
            return
        unit = {self.good: 1}
        cheapest = min(self._known_shops(me), default=None)
        payment = {} if cheapest is None else {me.world.money: cheapest[0]}
        can_buy = cheapest is not None and me.can_give(payment) and me.gain(payment, unit) > 0
        if not can_buy or me.world.random.random() < self.search:
            shop = me.pick_partner()
            if shop is not None and shop.name not in self._quotes and shop.can_give(unit):
                me.propose(shop, {}, unit)
                return
        if cheapest is not None and can_buy:
            me.propose(me.world.agents[cheapest[1]], payment, unit)

    def _known_shops(self, me: Trader) -> list[tuple[Amount, str]]:
        """The price and name of each that has quoted and still has stock."""
        shops = me.world.agents
        return [(price, name) for name, price in self._quotes.items() if shops[name].has(self.good) >= 1]
