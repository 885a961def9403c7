"""Gathers what is known about a bundle and gets a safe price for it from the strategy."""

from dataclasses import dataclass
from decimal import Decimal

from agent.seller import baking
from agent.seller.audience import Audience
from agent.seller.ledger import Ledger, terms_of
from agent.seller.memory import Goods, Memory, Terms
from agent.seller.move import Move, Want
from agent.seller.protocol import Stock
from agent.seller.safety import CENT, SafeQuote, cents_down, lowest_price, safe_quote
from agent.seller.strategy import Situation, Strategy


def _float(value: Decimal | None) -> float | None:
    return None if value is None else float(value)


@dataclass(frozen=True, slots=True)
class Pricer:
    stock: Stock
    strategy: Strategy
    ledger: Ledger
    memory: Memory

    @property
    def budget_left(self) -> Decimal:
        return self.memory.budget_left(self.ledger.revenue)

    def own_price(self, buyer: str, bundle: Goods) -> Decimal | None:
        return min((q.price for q in self.ledger.own_quotes(buyer) if q.bundle == bundle), default=None)

    def rival_price(self, bundle: Goods) -> Decimal | None:
        offer = self.memory.rival.offer
        return offer.price if offer and offer.bundle == bundle else None

    def quote(self, move: Move, now: float) -> SafeQuote | None:
        bundle, cost = move.bundle, self.stock.cost_of(move.bundle)
        quotes = self.ledger.own_quotes(move.buyer)
        bids = self.ledger.buyer_prices(move.buyer, bundle)
        if bids and bids[-1] == move.price and move.audience is not Audience.RIVAL:
            bids.pop()  # this message's own
        situation = Situation(
            bundle=dict(bundle),
            cost=float(cost),
            time_used=self.memory.time_used(now),
            budget_left=float(self.budget_left),
            addressed=move.audience is Audience.US,
            own_price=_float(self.own_price(move.buyer, bundle)),
            related_price=self._scaled(self._edited_from(quotes, bundle), cost),
            buyer_price=_float(move.price),
            previous_buyer_price=_float(max(bids, default=None)),
            pushed_back=move.pushed_back,
            rival_price=_float(self.rival_price(bundle)),
            rival_estimate=self._scaled(self.memory.rival.latest, cost),
            rival_undercuts=self.memory.rival.undercuts,
            quotes_made=sum(quote.bundle == bundle for quote in quotes),
        )
        return safe_quote(self.strategy, situation, cost, self._ceiling(move))

    def unit_prices(self, buyer: str, goods: list[str], now: float) -> Goods:
        quotes = {g: self.quote(Move(Want.PRICE, {g: Decimal(1)}, buyer=buyer), now) for g in goods}
        return {good: quote.price for good, quote in quotes.items() if quote}

    def shrink(self, terms: Terms, budget: Decimal) -> Terms | None:
        """As much of an order as `budget` buys at the same rate."""
        # The orchestrator's float residue can refuse the very last cent.
        budget = cents_down(budget) - CENT
        if budget <= 0 or terms.price <= budget:
            return None
        bundle = baking.scale_down(terms.bundle, budget / terms.price, self.stock)
        cost, full_cost = self.stock.cost_of(bundle), self.stock.cost_of(terms.bundle)
        price = min(budget, cents_down(terms.price * cost / full_cost)) if full_cost else budget
        return Terms(bundle, price) if bundle and price >= lowest_price(cost) else None

    def _edited_from(self, quotes: list[Terms], bundle: Goods) -> Terms | None:
        """Our latest quote for other goods, if it covered at least half of these."""
        last = next((quote for quote in reversed(quotes) if quote.bundle != bundle), None)
        shared = (
            {good: min(n, last.bundle.get(good, Decimal(0))) for good, n in bundle.items()} if last else {}
        )
        return last if 2 * self.stock.cost_of(shared) >= self.stock.cost_of(bundle) else None

    def _scaled(self, terms: Terms | None, cost: Decimal) -> float | None:
        """Compares across bundles, with our own costs as the weights."""
        base = self.stock.cost_of(terms.bundle) if terms else 0
        return float(terms.price * cost / base) if terms and base else None

    def _ceiling(self, move: Move) -> Decimal | None:
        """The lowest price that we have given the buyer reason to expect."""
        bundle, listed = move.bundle, self.memory.thread(move.buyer).listed_prices
        promises = self.ledger.own_quotes(move.buyer)
        if move.repeat_order:
            promises += map(terms_of, self.ledger.sales[-1:])
        # Less of an order never costs more than all of it did.
        ceilings = [p.price for p in promises if all(p.bundle.get(g, 0) >= n for g, n in bundle.items())]
        if bundle.keys() <= listed.keys():
            ceilings.append(cents_down(sum((listed[good] * n for good, n in bundle.items()), Decimal(0))))
        return min(ceilings, default=None)
