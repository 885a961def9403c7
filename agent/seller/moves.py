"""What a buyer's message amounts to, once it has been read against the conversation."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto

from agent.seller.acts import Line
from agent.seller.basket import Bake, Basket, Goods
from agent.seller.conversation import Conversation, Terms
from agent.seller.memory import Rival
from agent.seller.protocol import Stock

MAX_AMOUNT = Decimal(100_000)
MAX_GOODS_IN_ORDER = 14  # more would not fit the platform's 100 words


class Audience(Enum):
    US = auto()
    RIVAL = auto()
    ANYONE = auto()


@dataclass(frozen=True, slots=True)
class Context:
    """What stands when a message comes, besides the conversation."""

    stock: Stock
    audience: Audience
    rival: Rival
    standing: Terms | None  # our offer that the buyer may accept
    quotes: list[Terms]  # ours since the last sale, oldest first
    bids: list[Terms]  # the buyer's
    unconfirmed: list[Goods] = field(default_factory=list)  # of our Accepts that are not yet booked
    lots: tuple[Terms, ...] = ()  # that we have offered beside those quotes
    last_price: Decimal | None = None  # of our latest quote or sale

    def price_of(self, bundle: Goods) -> Decimal | None:
        """The lowest that we have named."""
        return min((each.price for each in (*self.quotes, *self.lots) if each.bundle == bundle), default=None)

    def quoted(self, basket: Basket) -> Decimal | None:
        return self.price_of(basket.bundle(self.stock))

    def bid(self, basket: Basket) -> Decimal | None:
        return max(self.bids_for(basket.bundle(self.stock)), default=None)

    def bids_for(self, bundle: Goods) -> list[Decimal]:
        return [bid.price for bid in self.bids if bid.bundle == bundle]


# Business. A message has one of these at most, and it is about the conversation's basket.


@dataclass(frozen=True, slots=True)
class Yes:
    firm: bool  # "I accept", rather than "ok"
    answer: bool = False  # "yes" or "yours", which also answers "did you mean me?"
    price: Decimal | None = None  # as the buyer restated it
    names_goods: bool = False
    doubt: str = ""  # why it may not be meant, where the words or the conversation weaken it
    that_price: bool = False  # "at that price", which is the last one said


@dataclass(frozen=True, slots=True)
class Bid:
    price: Decimal
    in_full: bool = False  # the buyer stated the amounts too
    splits: bool = False  # halfway between our price and theirs
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class Request:
    edited: bool = False  # the basket is the last one, changed
    budget: Decimal | None = None  # that the buyer says they have
    trim: bool = False  # as much of it as their money covers
    in_full: bool = False  # the buyer stated all the amounts


@dataclass(frozen=True, slots=True)
class Pushback:
    claimed: Decimal | None = None  # what the buyer says that someone else asks


@dataclass(frozen=True, slots=True)
class Fill:
    """As many times `lot` as a sum buys, or else the money that is left."""

    lot: Basket
    money: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Incomplete:
    """The conversation waits for amounts, or for the meaning of a number."""

    unclear_units: tuple[str, ...] = ()  # goods whose amount was in a unit that needs a guess


@dataclass(frozen=True, slots=True)
class ShortBudget:
    """Not the buyer's own move: the orchestrator refused our Accept."""

    terms: Terms
    counted: Decimal  # what we had thought was left


Business = Yes | Bid | Request | Pushback | Fill | Incomplete | ShortBudget


# Talk, of which a message may have several.


@dataclass(frozen=True, slots=True)
class Talk:
    """A question, a remark, or the part of a message that we could not follow."""

    topic: str
    goods: tuple[str, ...] = ()
    bakes: tuple[Bake, ...] = ()
    money: Decimal | None = None
    names: tuple[str, ...] = ()  # of things that we do not sell or know
    given: Goods = field(default_factory=dict)  # what the buyer says that they have
    yes_or_no: bool = False  # "is that enough?", rather than "what does that make?"
    reply: Line | None = None  # the user's own, from their strategy or voice


@dataclass(frozen=True, slots=True)
class Moves:
    business: Business | None = None
    talk: tuple[Talk, ...] = ()
    audience: Audience = Audience.US
    buyer: str = "Human"
    before: Conversation = field(default_factory=Conversation)  # as it stood when the message came
    to_both: bool = False  # it calls both sellers by name
