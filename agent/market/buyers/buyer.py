"""What every simulated buyer does: plan a list, ask, bargain, then buy or walk away."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random

from agent.market.buyers import habits
from agent.market.buyers.planning import Planner, Wish
from agent.market.buyers.voice import Voice
from agent.market.game import Tastes, to_cents
from agent.market.listening import HeardOffer, offer_in
from agent.seller.protocol import Bundle, SellerBid
from agent.seller.shop import Shop
from nlu.reading import Reading

Talk = Iterator[str]
SPLIT_CHANCE = 0.1


class Buyer:
    """`shop` yields each thing that the buyer types. The host reports what happened before it asks again."""

    READING_SECONDS = (4.0, 9.0)
    LIST_SHARE = (0.25, 0.6)  # of the full budget, spent on one list
    RESERVATION_SHARE = (0.4, 0.75)  # of a bundle's worth: the most that they will pay at first
    FLAVOUR_CHANCE = 0.35
    OPEN_QUESTION_CHANCE = 0.3
    PRICE_FIRST_CHANCE = 0.15
    FIRST_OFFER_QUANTILES = (0.1, 0.9)
    RAISE_QUANTILES = (0.1, 0.9)
    PRICES_NAMED: tuple[int, ...] = (1, 1, 2, 2, 3)
    FAILURES = 4  # lists in a row that end without a purchase, before the buyer goes home

    def __init__(self, tastes: Tastes, seed: int, shop: Shop) -> None:
        self._shop = shop
        self.budget = shop.market_budget
        self.time_used = 0.0  # share of the round
        self._rng = Random(f"buyer {seed}")
        # Wording and timing draw from their own streams, so that they never change a decision.
        self._voice = Voice(Random(f"voice {seed}"), shop)
        self._pace = Random(f"pace {seed}")
        self._keys_per_second = self._pace.uniform(4, 8)
        self._planner = Planner(tastes, self._rng, shop)
        self._reservation_share = self._rng.uniform(*self.RESERVATION_SHARE)
        self._paid_share: float | None = None
        self._failures = 0
        self._wanted: Bundle = {}
        self._quotes: dict[str, HeardOffer] = {}
        self._answered: list[str] = []  # who has quoted since the buyer last spoke
        self._consents: dict[str | None, HeardOffer] = {}
        self._literal: set[str] = set()  # sellers found to need everything spelt out
        self._bought = False

    def shop(self) -> Talk:
        if self._rng.random() < 0.2:
            yield self._voice.say("greet", None)
        while self._failures < self.FAILURES and (wish := self._next_wish()):
            self._wanted, self._bought = wish.bundle, False
            self._quotes.clear()
            self._consents.clear()
            for text in self._negotiate(wish):
                self._answered.clear()
                yield text
                if self._bought:
                    break
            self._failures = 0 if self._bought else self._failures + 1

    def pause_after(self, text: str) -> float:
        """Seconds to the next message: reading the answers, plus the time that `text` took to type."""
        return self._pace.uniform(*self.READING_SECONDS) + len(text) / self._keys_per_second

    def hear(self, seller: str, reading: Reading) -> HeardOffer | None:
        """Take in a seller's line, other than a sale, and return the offer understood."""
        standing = self._quotes.get(seller)
        offer = offer_in(reading, seller, standing.bundle if standing else self._wanted)
        if offer:
            self._quotes[seller] = offer
            self._answered.append(seller)
        return offer

    def consents_to(self, seller: str, bid: SellerBid) -> bool:
        """Whether the buyer has offered or accepted exactly these terms, and not taken that back."""
        agreed = (self._consents.get(seller), self._consents.get(None))
        return any(terms and (terms.bundle, terms.price) == (bid.quantity, bid.price) for terms in agreed)

    @property
    def still_wants(self) -> bool:
        """False once the list is bought, as when both sellers take one open offer."""
        return not self._bought

    def bought(self, bid: SellerBid, pantry: Bundle, budget: Decimal) -> None:
        if (worth := self._planner.worth(bid.quantity)) > 0:
            self._paid_share = float(bid.price) / worth
            self._planner.learn(bid.quantity, bid.price)
        self._planner.stock_up(pantry)
        self.budget, self._bought = budget, True

    def _next_wish(self) -> Wish | None:
        budget = float(self.budget)
        spend = float(self._shop.market_budget) * self._rng.uniform(*self.LIST_SHARE)
        if spend > 0.7 * budget or self.time_used > 0.6:
            spend = budget
        return self._planner.next_wish(budget, spend, self.FLAVOUR_CHANCE)

    def _negotiate(self, wish: Wish) -> Talk:
        seller = self._first_choice()
        yield from self._open(wish, seller)
        first = seller or self._rng.choice(self._shop.sellers)
        for name in (first, self._shop.other_seller(first)):
            if self._best() is None:
                yield self._voice.say("ask_plainly", name, self._wanted)
        if best := self._best():
            self._planner.learn(best.bundle, best.price)
            if best.price <= self.budget * Decimal("1.35"):
                yield from self._bargain()
                yield from self._close()
            else:
                yield self._voice.say("plead_poverty", best.seller, price=self.budget)
                yield from self._accept()

    def _first_choice(self) -> str | None:
        if self._rng.random() < self.OPEN_QUESTION_CHANCE:
            return None
        return self._rng.choice(self._shop.sellers)

    def _open(self, wish: Wish, seller: str | None) -> Talk:
        if self._rng.random() < self.PRICE_FIRST_CHANCE:
            price = self._planner.expected_price(wish.bundle) * self._opening_share()
            yield self._offer("offer", seller, wish.bundle, price)
        else:
            yield self._voice.say("ask" if seller else "ask_anyone", seller, wish.bundle)

    def _bargain(self) -> Talk:
        yield from self._haggle()

    def _close(self) -> Talk:
        yield from self._accept()
        if (best := self._best()) and not self._acceptable(best):
            limit = self._reservation(best.bundle)
            purpose = "all_i_have" if limit == self.budget else "last_offer"
            yield self._offer(purpose, best.seller, best.bundle, limit)
            yield from self._accept()
        self._consents.clear()
        best = self._best()
        yield self._voice.say("walk_away", best.seller if best else None)
        yield from self._accept()  # a seller may call them back with a better price

    def _accept(self) -> Talk:
        """Take the best offer, if it is good enough. Say so more plainly when no sale follows."""
        for attempt in range(3):
            best = self._best()
            if best is None or not self._acceptable(best):
                return
            self._consents = {best.seller: best}
            if attempt == 2:
                yield self._voice.say("offer", best.seller, best.bundle, best.price)
                continue
            # With one offer just in, people often don't bother to name the seller.
            obvious = attempt == 0 and self._answered == [best.seller] and best.seller not in self._literal
            to = None if obvious and self._rng.random() < 0.25 else best.seller
            yield self._voice.say("accept_plainly" if attempt else "accept", to, best.bundle, best.price)

    def _haggle(self) -> Talk:
        """Name a few rising prices to whoever has the best offer."""
        for _ in range(self._rng.choice(self.PRICES_NAMED)):
            best = self._best()
            if best is None or best.seller is None:
                return
            asked, purpose, luck = float(best.price), "counter", self._rng.random()
            named = [float(terms.price) for terms in self._consents.values() if terms.bundle == best.bundle]
            mine, limit = max(named, default=None), self._reservation(best.bundle)
            if mine is None:
                mine = asked * self._opening_share()
            elif luck < habits.MEETS_SELLER and self._acceptable(best):
                return
            elif luck < habits.MEETS_SELLER + SPLIT_CHANCE and (mine + asked) / 2 <= limit:
                mine, purpose = (mine + asked) / 2, "split"
            elif luck < 1 - habits.REPEATS:
                mine += (asked - mine) * habits.draw(habits.RAISE, self._rng, *self.RAISE_QUANTILES)
            if mine > 0.97 * asked:
                return
            yield from self._counter(purpose, best.seller, best.bundle, mine)

    def _counter(self, purpose: str, seller: str, bundle: Bundle, price: float) -> Talk:
        if seller not in self._literal and self._rng.random() < 0.7:
            yield self._offer(purpose, seller, bundle, price)
            if seller in self._answered:
                return
            self._literal.add(seller)
        yield self._offer("offer", seller, bundle, price)

    def _ask_the_other(self) -> Talk:
        """Get a quote from a seller who has not given one."""
        for seller in self._shop.sellers:
            if seller not in self._quotes and seller not in self._literal and self._rng.random() < 0.3:
                yield self._voice.say("ask_same", seller)
                if seller not in self._quotes:
                    self._literal.add(seller)
            if seller not in self._quotes:
                yield self._voice.say("ask_too", seller, self._wanted)

    def _cite(self, seller: str, bundle: Bundle, price: Decimal) -> Talk:
        """Ask `seller` to beat a price that the other seller is said to have offered."""
        rival = self._shop.other_seller(seller)
        if seller not in self._literal:
            yield self._voice.say("beat", seller, price=price, rival=rival)
            if seller in self._answered:
                return
            self._literal.add(seller)
        yield self._voice.say("beat_plainly", seller, bundle, price, rival=rival)

    def _offer(self, purpose: str, seller: str | None, bundle: Bundle, price: float | Decimal) -> str:
        limit = self._reservation(bundle)
        is_all_they_have = price >= limit == self.budget
        named = limit if is_all_they_have else habits.round_price(min(float(price), float(limit)))
        self._consents[seller] = HeardOffer(seller, bundle, named)
        return self._voice.say(purpose, seller, bundle, named)

    def _opening_share(self) -> float:
        return habits.draw(habits.FIRST_OFFER, self._rng, *self.FIRST_OFFER_QUANTILES)

    def _best(self) -> HeardOffer | None:
        """The offer with most worth for the money, among those within budget if there are any."""
        quotes = self._open_quotes()
        return max(quotes, key=lambda quote: (quote.price <= self.budget, self._appeal(quote)), default=None)

    def _open_quotes(self) -> list[HeardOffer]:
        return [quote for quote in self._quotes.values() if self._planner.worth(quote.bundle) > 0]

    def _appeal(self, quote: HeardOffer) -> float:
        return self._planner.worth(quote.bundle) / float(quote.price)

    def _acceptable(self, quote: HeardOffer) -> bool:
        return quote.price <= self._reservation(quote.bundle)

    def _reservation(self, bundle: Bundle) -> Decimal:
        """The most that the buyer will pay.

        The last price paid anchors it. Unspent money scores nothing, so each failure and the approach of
        the end raise it, though never past what the bundle is worth.
        """
        share = self._reservation_share
        if self._paid_share is not None:
            share = min(share, 1.3 * self._paid_share)
        share = 1.0 if self.time_used > 0.85 else min(1.0, share * 1.25**self._failures)
        return min(self.budget, to_cents(share * self._planner.worth(bundle)))
