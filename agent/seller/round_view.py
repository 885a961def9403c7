"""The round as the policy sees it for one reply, with safe prices from the strategy."""

from dataclasses import dataclass, replace
from decimal import Decimal

from agent.seller.acts import Line
from agent.seller.basket import ZERO, Goods, combined
from agent.seller.consent import Doubt
from agent.seller.conversation import Conversation, Terms
from agent.seller.deals import Deals
from agent.seller.informed import Informed
from agent.seller.lots import scaled_down
from agent.seller.memory import Memory, Rival
from agent.seller.moves import Audience, Context
from agent.seller.protocol import Stock
from agent.seller.safety import CENT, SafeQuote, cents_down, lowest_price, safe_quote
from agent.seller.strategy import Situation
from agent.seller.wording import Voice

JUST_SOLD = 3  # seconds in which the same offer again may be one message delivered twice
_PLENTY = 10  # times all the other goods


def _float(value: Decimal | None) -> float | None:
    return None if value is None else float(value)


@dataclass(frozen=True, slots=True)
class RoundView:
    buyer: str
    now: float
    context: Context
    strategy: Informed
    deals: Deals
    memory: Memory
    voice: Voice
    selling: Terms | None = None  # what this very reply sells, which its answers count as bought
    may_offer: bool = True  # False when this reply already has terms, or asks a question

    @property
    def stock(self) -> Stock:
        return self.context.stock

    @property
    def rival(self) -> Rival:
        return self.context.rival

    @property
    def conversation(self) -> Conversation:
        return self.memory.conversation(self.buyer)

    @property
    def bundle(self) -> Goods:
        return self.conversation.basket.bundle(self.stock)

    @property
    def pantry(self) -> Goods:
        return combined(self.conversation.pantry, self.selling.bundle if self.selling else {})

    @property
    def spent(self) -> Decimal:
        return self._revenue + self.rival.revenue

    @property
    def budget_left(self) -> Decimal:
        return self.memory.budget_left(self.stock.budget, self._revenue)

    @property
    def _revenue(self) -> Decimal:
        return self.deals.revenue + (self.selling.price if self.selling else 0)

    def with_own(self, goods: Goods) -> Goods:
        """With what the buyer has at home. An amount that they did not say is taken to be enough."""
        plenty = sum(goods.values(), ZERO) * _PLENTY
        return combined(goods, {good: n or plenty for good, n in self.conversation.shared.at_home.items()})

    def leaves_room(self, price: Decimal) -> bool:
        """Whether enough of the budget would remain to pay for an extra."""
        return price * 5 <= self.budget_left * 4

    def own_price(self, bundle: Goods) -> Decimal | None:
        return self.context.price_of(bundle)

    def just_sold(self, terms: Terms) -> Doubt | None:
        recent = any(
            sale.terms == terms and self.now - sale.tick <= JUST_SOLD for sale in self.deals.sales[-1:]
        )
        return Doubt("I have only just sold the same") if recent else None

    def quote(
        self, bundle: Goods, offered: Decimal | None = None, pushed_back: bool = False
    ) -> SafeQuote | None:
        return safe_quote(
            self.strategy, self._situation(bundle, offered, pushed_back), self.stock, self._ceiling
        )

    def own_reply(self, topic: str) -> Line | None:
        """The user's, which wins over any other answer: from their strategy, or else their voice."""
        words = self.strategy.answer(topic, self._situation(self.bundle)) if topic else ""
        return Line("own_words", {"words": words}) if words else self.voice.reply_to(topic)

    def _situation(
        self, bundle: Goods, offered: Decimal | None = None, pushed_back: bool = False
    ) -> Situation:
        context, cost = self.context, self.stock.cost_of(bundle)
        bids = context.bids_for(bundle)
        if bids and bids[-1] == offered and context.audience is not Audience.RIVAL:
            bids.pop()  # this message's own
        return Situation(
            bundle=dict(bundle),
            cost=float(cost),
            time_used=self.memory.time_used(self.now),
            budget_left=float(self.budget_left),
            addressed=context.audience is Audience.US,
            own_price=_float(self.own_price(bundle)),
            related_price=self._scaled(self._edited_from(bundle), cost),
            buyer_price=_float(offered),
            previous_buyer_price=_float(max(bids, default=None)),
            pushed_back=pushed_back,
            rival_price=_float(context.rival.price_for(bundle)),
            rival_estimate=self._scaled(context.rival.latest, cost),
            rival_undercuts=context.rival.undercuts,
            quotes_made=sum(quote.bundle == bundle for quote in context.quotes),
            unit_costs={good: float(each) for good, each in self.stock.costs.items()},
            recipes=dict(self.stock.recipes),
            purchases=self.pantry,
            history=tuple(replace(event, bundle=dict(event.bundle)) for event in self.memory.history),
        )

    def unit_prices(self, goods: list[str]) -> Goods:
        quotes = {good: self.quote({good: Decimal(1)}) for good in goods}
        return {good: quote.price for good, quote in quotes.items() if quote}

    def shrink(self, terms: Terms, budget: Decimal) -> Terms | None:
        """As much of an order as `budget` buys at the same rate."""
        # The orchestrator's float residue can refuse the very last cent.
        budget = cents_down(budget) - CENT
        if budget <= 0 or terms.price <= budget:
            return None
        bundle = scaled_down(terms.bundle, budget / terms.price, self.stock)
        cost, full_cost = self.stock.cost_of(bundle), self.stock.cost_of(terms.bundle)
        price = min(budget, cents_down(terms.price * cost / full_cost)) if full_cost else budget
        price = min(price, self.own_price(bundle) or price)
        return Terms(bundle, price) if bundle and price >= lowest_price(cost) else None

    def _edited_from(self, bundle: Goods) -> Terms | None:
        """Our latest quote for other goods, if it covered at least half of these."""
        last = next((quote for quote in reversed(self.context.quotes) if quote.bundle != bundle), None)
        shared = {good: min(n, last.bundle.get(good, ZERO)) for good, n in bundle.items()} if last else {}
        return last if 2 * self.stock.cost_of(shared) >= self.stock.cost_of(bundle) else None

    def _scaled(self, terms: Terms | None, cost: Decimal) -> float | None:
        """Compares across bundles, with our own costs as the weights."""
        base = self.stock.cost_of(terms.bundle) if terms else 0
        return float(terms.price * cost / base) if terms and base else None

    def _ceiling(self, bundle: Goods) -> Decimal | None:
        """The lowest price that we have given the buyer reason to expect."""
        listed, promises = self.conversation.listed_prices, [*self.context.quotes, *self.context.lots]
        if self.conversation.another:
            promises += (sale.terms for sale in self.deals.sales[-1:])
        # Less of an order never costs more than all of it did.
        ceilings = [promise.price for promise in promises if not combined(bundle, promise.bundle, -1)]
        if bundle.keys() <= listed.keys():
            ceilings.append(cents_down(sum((listed[good] * n for good, n in bundle.items()), ZERO)))
        return min(ceilings, default=None)
