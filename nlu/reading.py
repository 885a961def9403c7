"""What the reader made of one message. Importing this does not load spaCy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple, Protocol

from nlu.commands import Command, PriceRole
from nlu.scene import Scene

MAX_TEXT_LENGTH = 2048
# More words and marks than English fits into that length. Such a text is not understood.
MAX_TOKENS = 800
# A larger number is not read as an amount or a price.
MAX_AMOUNT = 10**12
# Among a reading's rules when a user's correction decided it.
CORRECTED = "your correction"


class BidType(StrEnum):
    BUY_OFFER = "BuyOffer"
    SELL_OFFER = "SellOffer"
    BUY_REQUEST = "BuyRequest"
    SELL_REQUEST = "SellRequest"
    ACCEPT_OFFER = "AcceptOffer"
    REJECT_OFFER = "RejectOffer"
    INFORMATION = "Information"
    NOT_UNDERSTOOD = "NotUnderstood"


class ReadBy(StrEnum):
    CORRECTION = "your correction"
    GRAMMAR = "the strict grammar"
    NETWORK = "the network"
    NOTHING = "nothing"  # the text is empty or too long, or the network lacks its encoder


# The types that may have goods and a price.
WITH_TERMS = frozenset(BidType) - {BidType.REJECT_OFFER, BidType.INFORMATION, BidType.NOT_UNDERSTOOD}


@dataclass(frozen=True, slots=True)
class Money:
    value: Decimal
    unit: str = "USD"


# Each message makes many of the records below, and a frozen dataclass is several times slower to build.
class Intent(NamedTuple):
    name: str
    confidence: float


@dataclass(slots=True, unsafe_hash=True)
class Entity:
    """One of Watson's entities. `start` and `end` index the text as it was sent."""

    entity: str
    start: int
    end: int
    value: str
    confidence: float = 1
    numeric_value: Decimal | None = None
    unit: str | None = None
    # The span of each group of a pattern, the whole match first; (-1, -1) for one that took no part.
    groups: tuple[tuple[int, int], ...] = ()


class GoodMention(NamedTuple):
    """One naming of a good. `amount` is in base units, and None when missing or in an unclear unit."""

    good: str
    start: int
    end: int
    amount: Decimal | None = None
    negated: bool = False  # "no sugar", "drop the milk", "remove 2 eggs", "instead of flour"
    unclear_unit: str | None = None  # the unit's canonical name, never the user's own spelling


class PriceMention(NamedTuple):
    """One amount of money as spoken. A per-unit price is not multiplied out here."""

    money: Money
    role: PriceRole
    start: int
    end: int
    per_unit: bool = False
    good: str | None = None  # what a per-unit price is for, where the message says
    # How many base units a per-unit price buys: 12 for "$3 a dozen". None when its unit needs a guess.
    per_amount: Decimal | None = Decimal(1)


@dataclass(frozen=True, slots=True)
class Bid:
    type: BidType
    quantity: Mapping[str, Decimal] = field(default_factory=dict)
    price: Money | None = None
    unknown_goods: tuple[str, ...] = ()  # asked for but not on sale, in the user's words
    missing_amounts: tuple[str, ...] = ()
    unclear_units: Mapping[str, str] = field(default_factory=dict)  # good -> unit that needs a guess


class Rereading(Protocol):
    """Reads with the model and the goods that a message was read with."""

    def __call__(self, scene: Scene) -> "Reading": ...

    def sellers_line(self, text: str) -> "Reading": ...


class OwnReply(NamedTuple):
    """What a Watson skill answers to one of its intents, in the wordings that a seller may say."""

    intent: str
    wordings: tuple[str, ...]


class Reading(NamedTuple):
    text: str
    bid: Bid
    intents: tuple[Intent, ...] = ()  # best first
    entities: tuple[Entity, ...] = ()
    goods: tuple[GoodMention, ...] = ()
    prices: tuple[PriceMention, ...] = ()
    # Lower case, straight quotes, markup removed and spelling mended, with single spaces between words.
    plain_text: str = ""
    # Agreement that is conditional, hypothetical, questioning or doubtful, and so not an AcceptOffer.
    hedged: bool = False
    # True when the bid's type rests on a weak guess.
    unsure: bool = False
    # The names of the grammar's rules that matched, for explaining a reading.
    rules: tuple[str, ...] = ()
    commands: tuple[Command, ...] = ()  # what the words do, in their order
    read_by: ReadBy = ReadBy.GRAMMAR
    confidence: float = 1  # that the order, the sums and any yes are all right
    scene: Scene | None = None  # the conversation that it was read in
    reread: "Rereading | None" = None
    replies: tuple[str, ...] = ()  # of a Watson skill's dialog, in their order
    own_reply: OwnReply | None = None  # only in a conversation

    @property
    def account(self) -> str:
        """What read the message, and how surely."""
        return self.read_by + (f", {self.confidence:.1%} sure" if self.read_by is ReadBy.NETWORK else "")

    def within(self, scene: Scene) -> "Reading":
        """The same message, read in a conversation."""
        return self if self.reread is None or scene == self.scene else self.reread(scene)
