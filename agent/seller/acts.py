"""What the seller has decided to say. Both the words and the bid are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agent.seller.basket import Basket, Goods
from agent.seller.conversation import Terms, Waiting
from agent.seller.deals import Consent
from agent.seller.protocol import OfferType, SellerBid


@dataclass(frozen=True, slots=True)
class Line:
    """A key of the wording file, with the text for its slots, or the line that fills one."""

    key: str
    slots: Mapping[str, "str | Line"] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Act:
    main: Line
    reason: str
    terms: Terms | Consent | None = None  # an offer, or a sale, which only the gate's Consent can make
    before: tuple[Line, ...] = ()
    after: tuple[Line, ...] = ()
    refuses: bool = False  # the terms are the buyer's, and are turned down
    basket: Basket | None = None  # of an offer that is not for the conversation's own
    waiting: Waiting = None  # for an answer to a question of ours
    idea: Basket | None = None  # what it suggests on top
    lot: Terms | None = None  # what it offers instead
    listed_prices: Goods = field(default_factory=dict)
    told: tuple[str, ...] = ()  # what it says that is said only once in a round

    @property
    def lines(self) -> tuple[Line, ...]:
        return (*self.before, self.main, *self.after)

    @property
    def bid(self) -> SellerBid | None:
        if isinstance(self.terms, Consent):
            return SellerBid(OfferType.ACCEPT, self.terms.terms.bundle, self.terms.terms.price)
        kind = OfferType.REJECT if self.refuses else OfferType.SELL_OFFER
        return SellerBid(kind, self.terms.bundle, self.terms.price) if self.terms else None

    def led_by(self, *lines: Line) -> "Act":
        return replace(self, before=(*lines, *self.before))

    def followed_by(self, *lines: Line) -> "Act":
        return replace(self, after=(*self.after, *lines))
