"""The conversation with one buyer, as a frozen value. Offers are not here: `Deals` holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Discriminator

from agent.seller.basket import Bake, Basket, Goods, combined
from agent.seller.protocol import Stock

BASKETS_KEPT = 8


@dataclass(frozen=True, slots=True)
class Terms:
    bundle: Goods
    price: Decimal


@dataclass(frozen=True, slots=True)
class Verdict:
    """Our last line was the standing offer."""

    queried: Decimal | None = None  # the price that the buyer had said yes at, which was not ours
    asked_whose: bool = False  # it came with "did you mean me?"
    reminder: bool = False  # it only said that the offer still stands
    kind: Literal["verdict"] = "verdict"


@dataclass(frozen=True, slots=True)
class Amounts:
    """We asked "how many?"."""

    goods: tuple[str, ...]
    price: Decimal | None = None  # named before the amounts were
    enquiry: bool = False  # the goods were asked about, not asked for
    kind: Literal["amounts"] = "amounts"


@dataclass(frozen=True, slots=True)
class Choice:
    """We asked whether a number was a count or a price."""

    number: Decimal
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True, slots=True)
class Guess:
    """We asked whether the buyer meant this order."""

    basket: Basket
    price: Decimal | None = None  # that they offered for it
    kind: Literal["guess"] = "guess"


@dataclass(frozen=True, slots=True)
class Purse:
    """We asked how much money is left."""

    kind: Literal["purse"] = "purse"


@dataclass(frozen=True, slots=True)
class Clarity:
    """Since our offer, the buyer has asked for terms that we could not follow or quote."""

    number: Decimal | None = None  # that we could not place, and that the answer may leave out
    kind: Literal["clarity"] = "clarity"


Waiting = Annotated[Verdict | Amounts | Choice | Guess | Purse | Clarity, Discriminator("kind")] | None


@dataclass(frozen=True, slots=True)
class Shared:
    """What the buyer has told us of themselves."""

    person: str = ""  # whom it is for, as we would say it: "your daughter"
    cannot_have: tuple[str, ...] = ()
    at_home: Mapping[str, Decimal | None] = field(default_factory=dict)  # None when no amount was said
    wants_little: bool = False  # they are hard up, or in a hurry


def _without(basket: Basket, goods: Goods, stock: Stock) -> Basket:
    whole = basket.bundle(stock)
    rest = {good: amount for good, amount in whole.items() if good not in goods}
    return basket if rest == whole else Basket((), rest)


@dataclass(frozen=True, slots=True)
class Conversation:
    basket: Basket = field(default_factory=Basket)
    waiting: Waiting = None
    earlier: tuple[Basket, ...] = ()  # quoted before this one and not bought, oldest first
    focus: tuple[str, ...] = ()  # the goods that were mentioned last
    topic: str = ""  # of the last message, if it was a question that "and the milk?" could carry on
    purpose: tuple[Bake, ...] = ()  # the bakes that were mentioned last
    idea: Basket = field(default_factory=Basket)  # what we last suggested on top of the basket
    queued: Basket = field(default_factory=Basket)  # asked for after a yes, and not yet quoted
    bought: Basket = field(default_factory=Basket)  # the latest purchase, from either seller
    pantry: Mapping[str, Decimal] = field(default_factory=dict)  # all of them
    told: tuple[str, ...] = ()  # the subject of every tip and aside so far, so that none is repeated
    shared: Shared = field(default_factory=Shared)
    unwelcome: tuple[str, ...] = ()  # those that the buyer has turned down, or has already
    listed_prices: Mapping[str, Decimal] = field(default_factory=dict)  # unit prices that we have told
    lots: tuple[Terms, ...] = ()  # offered beside an order since the last purchase, oldest first
    offer_turn: int = -1
    cut_in: bool = False  # our latest offer answered a message that was meant for the rival
    another: bool = False  # the buyer has plainly asked for this basket on top of one like it
    owed_budget_news: bool = False  # a short budget that we had no turn left to explain

    def with_basket(self, basket: Basket) -> "Conversation":
        if basket == self.basket:
            return self
        earlier = (each for each in (*self.earlier, self.basket) if each)
        kept, purpose = tuple(earlier)[-BASKETS_KEPT:], basket.bakes or self.purpose
        return replace(self, basket=basket, earlier=kept, purpose=purpose, idea=Basket())

    def basket_for(self, bundle: Goods, stock: Stock) -> Basket:
        """A bundle as the buyer thought of it, or as we named it when we offered it as a lot."""
        is_a_lot = any(lot.bundle == bundle for lot in self.lots)
        names = (*(bake.recipe for bake in self.purpose[:1]), *(stock.recipes if is_a_lot else ()))
        as_bakes = (Basket.of(stock.recipes[name], bundle) for name in names)
        baskets = (self.basket, *reversed(self.earlier), *(each for each in as_bakes if each.bakes))
        return next((each for each in baskets if each.bundle(stock) == bundle), Basket((), bundle))

    def is_last_lot(self, bundle: Goods) -> bool:
        """Whether these are the goods of the lot that stands beside the order."""
        return any(lot.bundle == bundle for lot in self.lots[-1:])

    def avoiding(self, *names: str) -> "Conversation":
        return replace(self, unwelcome=tuple(dict.fromkeys((*self.unwelcome, *names))))

    def after_telling(
        self, idea: Basket | None, prices: Goods, lot: Terms | None, asides: tuple[str, ...]
    ) -> "Conversation":
        tips = (*idea.extras, *(bake.recipe for bake in idea.bakes)) if idea else ()
        told = tuple(dict.fromkeys((*self.told, *tips, *asides)))
        lots = (*self.lots, lot)[-BASKETS_KEPT:] if lot else self.lots
        return replace(
            self, idea=idea or self.idea, told=told, listed_prices={**self.listed_prices, **prices}, lots=lots
        )

    def after_purchase(self, bundle: Goods, stock: Stock) -> "Conversation":
        """The basket is emptied, unless the buyer has meanwhile gone on to other goods."""
        bought = self.basket_for(bundle, stock)
        # Its earlier forms go with it, but for the goods that were dropped on the way.
        earlier = tuple(rest for each in self.earlier if (rest := _without(each, bundle, stock)))
        after = replace(
            self, bought=bought, pantry=combined(self.pantry, bundle), earlier=earlier, another=False, lots=()
        )
        moved_on = self.basket != bought and (
            bought in self.earlier or not bundle.keys() & self.basket.bundle(stock)
        )
        waiting = self.waiting if isinstance(self.waiting, Amounts) else None
        return after if moved_on else replace(after, basket=Basket(), waiting=waiting)
