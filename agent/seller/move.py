"""What a buyer's message amounts to, and the state of the conversation that it is read against."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto

from agent.seller.audience import Audience
from agent.seller.baking import Bake
from agent.seller.memory import Goods, Rival, Terms, Thread
from agent.seller.protocol import Stock

MAX_AMOUNT = Decimal(100_000)
MAX_GOODS_IN_ORDER = 14  # more would not fit the platform's 100 words


class Want(Enum):
    PRICE = auto()  # a request, an offer or a refusal: all are answered with a price
    ACCEPT = auto()
    AMOUNTS = auto()  # an order that still lacks amounts
    UNIT_PRICES = auto()
    CATALOGUE = auto()
    ADVICE = auto()
    FILL = auto()  # as many of the bundle as the stated budget buys
    LEAVE = auto()
    REMARK = auto()  # answered with a set phrase
    SHORT_BUDGET = auto()  # not the buyer's own move: the orchestrator refused our Accept


@dataclass(frozen=True, slots=True)
class Yes:
    """How an acceptance was put, which shows whom it is for when it names nobody."""

    firm: bool = False  # "I accept", rather than "ok"
    answers_question: bool = False  # "yes" or "yours", rather than "I accept"
    names_goods: bool = False


@dataclass(frozen=True, slots=True)
class Move:
    want: Want
    bundle: Goods = field(default_factory=dict)
    price: Decimal | None = None
    consents: bool = False  # the buyer has agreed to exactly this bundle at this price
    pushed_back: bool = False
    yes: Yes = field(default_factory=Yes)
    splits: bool = False  # the price is halfway between ours and the buyer's
    edits: bool = False  # the bundle is the last one, changed
    remark: str = ""  # a key of the wording file
    aside: str = ""  # the same, for something said in passing that deserves a word
    goods: list[str] = field(default_factory=list)  # those asked about, or lacking an amount
    unclear_units: dict[str, str] = field(default_factory=dict)
    unknown_goods: tuple[str, ...] = ()
    claimed_price: Decimal | None = None  # what the buyer says that someone else asks
    stated_budget: Decimal | None = None
    bakes: list[Bake] = field(default_factory=list)
    trims: bool = False  # the buyer wants as much of the bundle as their budget covers
    repeat_order: bool = False
    buyer: str = "Human"
    audience: Audience = Audience.US


@dataclass(frozen=True, slots=True)
class Order:
    """The goods that a message puts on the table."""

    bundle: Goods = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # goods that need an amount
    inferred: bool = False  # worked out by us, so the buyer has not seen these exact amounts
    used_number: bool = False  # a number that looked like a price was an amount
    edits: bool = False
    suffices: bool = False  # the buyer asked what a bake still lacks, and it lacks nothing
    bakes: list[Bake] = field(default_factory=list)  # when the bundle is just these


@dataclass(frozen=True, slots=True)
class Context:
    name: str
    audience: Audience
    thread: Thread
    rival: Rival
    stock: Stock
    standing: Terms | None  # our offer that the buyer may accept
    quotes: list[Terms]  # ours since the last sale, oldest first
    last_bid: Decimal | None  # the buyer's best price for the goods on the table

    @property
    def table_price(self) -> Decimal | None:
        """Our latest price, if it was for the goods now on the table."""
        quote = self.standing or (self.quotes[-1] if self.quotes else None)
        return quote.price if quote and quote.bundle == self.thread.table else None

    @property
    def order_so_far(self) -> Goods:
        """A question about another good clears the table, but the order before it can still be edited."""
        return self.thread.table or (self.standing.bundle if self.standing else {})
