"""A buyer from the wide population, who is swayed by more than the last cent."""

from decimal import Decimal
from statistics import fmean
from typing import TYPE_CHECKING

from agent.market.buyers import habits
from agent.market.buyers.buyer import Buyer, Talk
from agent.market.buyers.planning import Wish
from agent.market.buyers.population import Traits
from agent.market.buyers.suggestions import Suggestion, suggestions_in
from agent.market.game import Tastes, to_cents
from agent.market.listening import HeardOffer
from agent.seller.protocol import Bundle
from agent.seller.shop import Shop
from nlu.reading import Reading

if TYPE_CHECKING:
    from nlu.reader import Reader

GRUDGE_KEPT = 0.5  # from one list to the next
BLUFF = (0.75, 0.95)  # a rival's price as reported, over the true one


class Person(Buyer):
    def __init__(self, tastes: Tastes, seed: int, traits: Traits, reader: "Reader", shop: Shop) -> None:
        self.RESERVATION_SHARE = (traits.limit, traits.limit)
        self.LIST_SHARE = (0.75 * traits.order_size, 1.25 * traits.order_size)
        self.PRICES_NAMED = tuple(range(traits.counters // 2, traits.counters + 1))
        self.FAILURES = traits.failures
        super().__init__(tastes, seed, shop)
        self.traits = traits
        self.favourite = self._rng.choice(self._shop.sellers)
        self._reader = reader
        self._cost_of = shop.typical_stock.cost_of
        self._prior_markup = self._fair_markup = self._planner.markup
        self._grudges = dict.fromkeys(self._shop.sellers, 0.0)
        # The rest lasts for one list.
        self._whims = dict.fromkeys(self._shop.sellers, 1.0)
        self._patience = traits.patience
        self._list_prices: dict[str, Decimal] = {}  # each seller's latest, for exactly what was asked
        self._new_openings: list[HeardOffer] = []
        self._suggestions: dict[str, list[Suggestion]] = {}
        self._shunned: set[str] = set()

    def hear(self, seller: str, reading: Reading) -> HeardOffer | None:
        earlier = self._quotes.get(seller)
        offer = super().hear(seller, reading)
        if offer is None:
            return None
        suggestions = list(suggestions_in(reading, offer, self._reader, self._shop))
        for gift in [each for each in suggestions if each.adds and each.price == 0]:
            offer = self._quotes[seller] = HeardOffer(seller, gift.bundle_with(offer), offer.price)
            suggestions.remove(gift)
        if suggestions or (earlier and earlier.bundle != offer.bundle):
            self._suggestions[seller] = suggestions
        if offer.bundle == self._wanted:
            self._list_prices[seller] = offer.price
        if earlier is None:
            self._new_openings.append(offer)
        return offer

    def _negotiate(self, wish: Wish) -> Talk:
        self._fair_markup = fmean((self._prior_markup, self._planner.markup))
        self._grudges = {seller: grudge * GRUDGE_KEPT for seller, grudge in self._grudges.items()}
        # One whim for the whole list, so that a choice does not flip each time it is looked at.
        whim = (1 + self.traits.indifference) ** self._rng.uniform(-1, 1)
        self._whims = dict(zip(self._shop.sellers, (whim, 1.0), strict=True))
        self._patience = self.traits.patience
        for memory in (self._list_prices, self._new_openings, self._suggestions, self._shunned):
            memory.clear()
        return super()._negotiate(wish)

    def _first_choice(self) -> str | None:
        if self._rng.random() < self.OPEN_QUESTION_CHANCE:
            return None
        return min(self._shop.sellers, key=self._bias)

    def _bargain(self) -> Talk:
        yield from self._judge_openings()
        if self._rng.random() < self.traits.compares:
            yield from self._ask_the_other()
            yield from self._judge_openings()
        if self._rng.random() >= self.traits.snap_choice:
            yield from self._ask_again()
            yield from self._haggle()
        if self._rng.random() < self.traits.curiosity:
            yield from self._take_up_suggestion()
        yield from self._insist_on_the_list()

    def _ask_again(self) -> Talk:
        """Tell the dearer seller the other's price, for as long as that brings a better one."""
        for _ in range(self.traits.asks_again):
            cheapest = max(self._open_quotes(), key=self._merit, default=None)
            if cheapest is None or cheapest.seller is None:
                return
            dearer, price = self._shop.other_seller(cheapest.seller), cheapest.price
            if dearer in self._shunned:
                return
            if self._rng.random() < self.traits.bluffs:
                price = habits.round_price(float(price) * self._rng.uniform(*BLUFF))
            yield from self._cite(dearer, cheapest.bundle, price)
            if max(self._open_quotes(), key=self._merit, default=None) == cheapest:
                return

    def _cite(self, seller: str, bundle: Bundle, price: Decimal) -> Talk:
        return self._press(seller, super()._cite(seller, bundle, price))

    def _counter(self, purpose: str, seller: str, bundle: Bundle, price: float) -> Talk:
        return self._press(seller, super()._counter(purpose, seller, bundle, price))

    def _press(self, seller: str, request: Talk) -> Talk:
        """Ask for a better deal, if patience allows. Standing firm offends as a token concession does."""
        if self._patience <= 0:
            return
        self._patience -= 1
        before = self._quotes.get(seller)
        yield from request
        enough = before and self._merit(before) / (1 - self.traits.real_concession)
        if enough and self._merit(self._quotes[seller]) < enough:
            yield from self._take_offence(seller, "stingy")
        yield from self._judge_openings()

    def _judge_openings(self) -> Talk:
        while self._new_openings:
            opening = self._new_openings.pop(0)
            fair = self._fair_markup * float(self._cost_of(opening.bundle))
            if opening.seller and opening.price > fair * (1 + self.traits.tolerance):
                yield from self._take_offence(opening.seller, "outraged")

    def _take_offence(self, seller: str, complaint: str) -> Talk:
        self._grudges[seller] += self.traits.grudge
        if seller not in self._shunned and self._rng.random() < self.traits.walks_out:
            self._shunned.add(seller)
            self._consents.clear()
            yield self._voice.say(complaint, seller)
            yield from self._ask_the_other()

    def _take_up_suggestion(self) -> Talk:
        """Order the best suggestion at its price, or ask its price, if it beats every offer."""
        options = [
            (self._as_offer(suggestion, quote), suggestion.price is not None)
            for quote in self._open_quotes()
            for suggestion in self._suggestions.get(quote.seller or "", ())
        ]
        options = [
            (terms, priced) for terms, priced in options if terms.price > 0 and self._acceptable(terms)
        ]
        if not options:
            return
        terms, priced = max(options, key=lambda option: self._appeal(option[0]))
        best = self._best()
        if best and self._acceptable(best) and self._appeal(best) >= self._appeal(terms):
            return
        if priced:
            self._consents = {terms.seller: terms}
            yield self._voice.say("offer", terms.seller, terms.bundle, terms.price)
        else:
            yield self._voice.say("ask_plainly", terms.seller, terms.bundle)

    def _as_offer(self, suggestion: Suggestion, quote: HeardOffer) -> HeardOffer:
        """A suggestion with no price is expected to come at the rate of the quote."""
        bundle, price = suggestion.bundle_with(quote), suggestion.price_with(quote)
        if price is None:
            price = to_cents(quote.price * self._cost_of(bundle) / self._cost_of(quote.bundle))
        return HeardOffer(quote.seller, bundle, price)

    def _insist_on_the_list(self) -> Talk:
        """Go back to what was asked, when the leading offer is for other goods and is the worse for it."""
        best, plain = self._best(), self._yardstick()
        if best is None or best.bundle == self._wanted or plain.price > self.budget:
            return
        if not self._acceptable(best) or self._merit(best) < self._merit(plain):
            yield self._voice.say("ask_only", best.seller, self._wanted)

    def _open_quotes(self) -> list[HeardOffer]:
        return [quote for quote in super()._open_quotes() if quote.seller not in self._shunned]

    def _appeal(self, quote: HeardOffer) -> float:
        return self._merit(quote) / self._bias(quote.seller or "")

    def _bias(self, seller: str) -> float:
        """How much dearer than they are this seller's prices feel."""
        loyalty = self.traits.loyalty * (seller != self.favourite)
        return self._whims[seller] * (1 + loyalty) * (1 + self._grudges[seller])

    def _merit(self, quote: HeardOffer) -> float:
        """Score for each dollar. Other goods than the list gain or lose what they do to the final score."""
        planner = self._planner
        if quote.bundle == self._wanted:
            return planner.worth(quote.bundle) / float(quote.price)
        plain = self._yardstick()
        worth = planner.worth(plain.bundle)
        # Money that is kept buys at this rate, or at the last one paid if that was better.
        rate = max(worth / float(plain.price), 1 / self._paid_share if self._paid_share else 0)
        offered, asked = (
            planner.prospect(terms.bundle, float(self.budget - terms.price), rate) for terms in (quote, plain)
        )
        gain = (offered - asked) / worth
        return worth / float(plain.price) * (1 + gain if gain >= 0 else 1 / (1 - gain))

    def _yardstick(self) -> HeardOffer:
        """The list at the lowest price heard for it, or else at the markup of the keenest quote."""
        prices = [price for seller, price in self._list_prices.items() if seller not in self._shunned]
        if not prices:
            cost = self._cost_of(self._wanted)
            prices = [cost * each.price / self._cost_of(each.bundle) for each in self._quotes.values()]
        return HeardOffer(None, self._wanted, min(prices))
