"""The six classic kinds of buyer, and every buyer by name."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from agent.market.buyers import habits
from agent.market.buyers.buyer import Buyer, Talk
from agent.market.buyers.deciders import Canvasser, Decider
from agent.market.buyers.person import Person
from agent.market.buyers.planning import Wish
from agent.market.buyers.population import GROUPS, HELD_OUT, TUNING, draw_traits
from agent.market.game import Tastes
from agent.market.listening import HeardOffer
from agent.seller.shop import Shop

if TYPE_CHECKING:
    from nlu.reader import Reader


class Shopper(Buyer):
    """Gets both prices, tells the dearer seller the truth while that helps, and takes the cheapest."""

    OPEN_QUESTION_CHANCE = 0.5
    PRICE_FIRST_CHANCE = 0.0
    PRICES_NAMED = (0, 0, 1)

    def _bargain(self) -> Talk:
        yield from self._ask_the_other()
        for _ in range(self._rng.choice((0, 1, 1, 2, 3))):
            best = self._best()
            if best is None or best.seller is None:
                break
            yield from self._cite(self._shop.other_seller(best.seller), best.bundle, best.price)
            if self._best() == best:
                break
        yield from self._haggle()


class Haggler(Buyer):
    """Opens low, raises slowly, grumbles, and walks away from prices that others would pay."""

    RESERVATION_SHARE = (0.25, 0.45)
    PRICE_FIRST_CHANCE = 0.4
    FIRST_OFFER_QUANTILES = (0.1, 0.4)
    RAISE_QUANTILES = (0.1, 0.5)
    PRICES_NAMED = (3, 3, 4, 5)

    def _bargain(self) -> Talk:
        if (best := self._best()) and self._rng.random() < 0.5:
            yield self._voice.say("grumble", best.seller)
        if self._rng.random() < 0.3:
            yield from self._ask_the_other()
        yield from self._haggle()


class Impatient(Buyer):
    """Asks once for a lot, and takes the best offer in sight if it is bearable."""

    READING_SECONDS = (2.5, 4.5)
    LIST_SHARE = (0.5, 1.0)
    RESERVATION_SHARE = (0.5, 0.9)
    PRICE_FIRST_CHANCE = 0.2
    FIRST_OFFER_QUANTILES = (0.75, 0.9)
    PRICES_NAMED = (0,)


class Loyal(Buyer):
    """Deals with one seller, chosen by chance, unless the other is 20% cheaper or the price is too high."""

    FIRST_OFFER_QUANTILES = (0.5, 0.9)
    PRICES_NAMED = (0, 1, 1, 2)

    @cached_property
    def favourite(self) -> str:
        return self._rng.choice(self._shop.sellers)

    def _first_choice(self) -> str:
        return self._shop.other_seller(self.favourite) if self._failures % 2 else self.favourite

    def _appeal(self, quote: HeardOffer) -> float:
        favoured = quote.seller == self.favourite and self._acceptable(quote)
        return super()._appeal(quote) / (0.8 if favoured else 1.0)


class Bluffer(Buyer):
    """Invents a rival's price or an empty purse, and then buys at the best real price."""

    PRICES_NAMED = (0, 1, 2)

    def _bargain(self) -> Talk:
        for _ in range(self._rng.choice((1, 1, 2))):
            best = self._best()
            if best is None or best.seller is None:
                return
            invented = habits.round_price(best.price * Decimal(self._rng.uniform(0.55, 0.85)))
            if self._rng.random() < 0.7:
                yield from self._cite(best.seller, best.bundle, invented)
            else:
                yield self._voice.say("plead_poverty", best.seller, price=invented)
        if self._rng.random() < 0.5:
            yield from self._ask_the_other()
        yield from self._haggle()


class RecipePlanner(Buyer):
    """Thinks in recipes, leaves amounts out, and adds the flavouring as an afterthought."""

    FLAVOUR_CHANCE = 0.7
    PRICE_FIRST_CHANCE = 0.0
    FIRST_OFFER_QUANTILES = (0.4, 0.9)
    PRICES_NAMED = (0, 1, 1, 2)

    def _open(self, wish: Wish, seller: str | None) -> Talk:
        if seller in self._literal:
            yield from super()._open(wish, seller)
        elif wish.recipe is None:
            yield self._voice.say("ask_vaguely", seller, goods=self._voice.name_goods(wish.bundle))
            if not self._has_quote_for_list():
                yield self._voice.say("give_amounts", seller, wish.bundle)
        else:
            self._wanted = wish.basics
            products = f"{wish.count} {wish.recipe.singular if wish.count == 1 else wish.recipe.plural}"
            yield self._voice.say("ask_recipe", seller, products=products)
            understood, self._wanted = self._has_quote_for_list(), wish.bundle
            if seller and seller not in self._answered:
                self._literal.add(seller)
            if understood and wish.flavouring:
                yield self._voice.say("add", seller if seller in self._answered else None, wish.flavouring)
            if not self._has_quote_for_list():
                yield self._voice.say("ask_plainly", seller, wish.bundle)

    def _bargain(self) -> Talk:
        if self._rng.random() < 0.4:
            yield from self._ask_the_other()
        yield from self._haggle()

    def _has_quote_for_list(self) -> bool:
        return any(quote.bundle == self._wanted for quote in self._quotes.values())


BUYERS: dict[str, type[Buyer]] = {
    "shopper": Shopper,
    "haggler": Haggler,
    "impatient": Impatient,
    "loyal": Loyal,
    "bluffer": Bluffer,
    "planner": RecipePlanner,
}
_PEOPLE: dict[str, type[Person]] = {"decider": Decider, "canvasser": Canvasser}  # others are a plain Person
BUYER_NAMES = (*BUYERS, *GROUPS)
PARTS = {
    "classic": tuple(BUYERS),
    "tuning": tuple(TUNING),
    "held-out": tuple(HELD_OUT),
    "population": tuple(GROUPS),
}


def buyers_named(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with each part replaced by its members."""
    return tuple(dict.fromkeys(buyer for name in names for buyer in PARTS.get(name, (name,))))


def part_of(name: str) -> str:
    return next(part for part, members in PARTS.items() if name in members)


def draw_buyer(name: str, tastes: Tastes, seed: int, reader: "Reader", shop: Shop) -> Buyer:
    if name in BUYERS:
        return BUYERS[name](tastes, seed, shop)
    return _PEOPLE.get(name, Person)(tastes, seed, draw_traits(name, seed), reader, shop)
