"""What a message's words do, with their references settled. Importing this does not load spaCy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from enum import StrEnum
from typing import Self

from nlu.labels import Whom
from nlu.scene import Source


class Modifier(StrEnum):
    """What keeps words from being meant here and now."""

    NEGATED = "negated"
    CONDITIONAL = "conditional"
    DOUBTED = "doubted"  # also when it is the reader who is not sure
    DELAYED = "delayed"
    PAST = "past"
    HEARSAY = "hearsay"
    ASKED = "asked"


IN_DOUBT = frozenset({Modifier.DOUBTED})


class Verb(StrEnum):
    """What is to be done with a good or a dish."""

    ORDER = "order"  # "4 eggs"
    ADD = "add"  # "2 more eggs"
    REMOVE = "remove"  # "drop the flour", "one egg fewer"
    SET = "set"  # "make it 6 eggs"
    KEEP = "keep"  # "I'll take the eggs"
    SCALE = "scale"  # "double the eggs"; the amount is the factor


class NameUse(StrEnum):
    CALLED = "called"  # "Watson, ..."
    CHOSEN = "chosen"  # "I'll take Watson's offer"
    DISMISSED = "dismissed"  # "sorry Celia, I accept Watson's offer"
    DISCUSSED = "discussed"  # "Celia wants $9"


class PriceRole(StrEnum):
    """Why a message names an amount of money."""

    PROPOSED = "proposed"  # now offered or agreed: "I can give you 7"
    QUOTED = "quoted"  # someone else's, or a past one: "Celia wants $9"
    REFUSED = "refused"  # "I can't pay 12"
    BUDGET = "budget"  # "I have $30 in total"
    LESS = "less"  # relative to the standing price: "take a dollar off"
    MORE = "more"  # "I'll go 50 cents higher"
    WORTH = "worth"  # to be spent on the goods: "$10 worth of flour"


@dataclass(slots=True, kw_only=True)
class Command:
    """`start` and `end` index the words that it accounts for, in the text as it was sent."""

    start: int = 0
    end: int = 0
    clause: int = 0
    modifiers: frozenset[Modifier] = frozenset()

    def __str__(self) -> str:
        """As `parse --explain` shows it: "Goods(add, egg, 2), conditional"."""
        values = ((each.name, getattr(self, each.name)) for each in fields(self) if not each.kw_only)
        shown = ", ".join(_shown(name, value) for name, value in values if value)
        return ", ".join([f"{type(self).__name__}({shown})", *sorted(self.modifiers)])

    @classmethod
    def among(cls, commands: "Commands") -> list[Self]:
        return [each for each in commands if isinstance(each, cls)]


Commands = tuple[Command, ...] | list[Command]


def _shown(name: str, value: object) -> str:
    if isinstance(value, tuple):
        return " and ".join(value)
    return name.replace("_", " ") if value is True else str(value)


@dataclass(slots=True)
class Agree(Command):
    firm: bool = False  # "I accept", rather than "ok"
    answer: bool = False  # "yes", which also answers a question
    whole: bool = False  # the message does nothing else, and any terms in it only repeat the offer
    then: bool = False  # the message's goods are the next order: "deal! now 3 cups of milk"
    that_price: bool = False  # "at that price", which is the last one said


@dataclass(slots=True)
class Start(Command):
    """The order starts from these, and not from the open one. With no `sources` it starts afresh."""

    sources: tuple[Source, ...] = ()


@dataclass(slots=True)
class Goods(Command):
    """With no amount, a good is removed or kept whole, or else still needs one."""

    verb: Verb
    good: str
    amount: Decimal | None = None  # in base units
    unclear_unit: str | None = None
    inferred: bool = False  # the amount is not one that the speaker gave this good in so many words
    enough_for: tuple[str, int] | None = field(default=None, kw_only=True)  # "flour for 3 cakes"


@dataclass(slots=True)
class Dish(Command):
    """Something that is made from goods."""

    verb: Verb
    name: str
    count: Decimal | None = None
    flavour: str | None = None


@dataclass(slots=True)
class Price(Command):
    role: PriceRole
    value: Decimal
    currency: str | None = None  # None for a bare number
    per: Decimal | None = None  # the base units that a rate buys; 0 when that needs a guess
    good: str | None = None  # what a rate is for
    share: bool = False  # `value` is a share of the price under discussion
    put_forward: bool = False  # a firm offer


@dataclass(slots=True)
class Amount(Command):
    """A bare number that may be a count or a price, so that the seller must ask."""

    verb: Verb
    value: Decimal
    or_price: Price | None = None


@dataclass(slots=True)
class Say(Command):
    """A topic: a question, a stance or a remark, with what the message mentions."""

    topic: str
    goods: tuple[str, ...] = ()
    dishes: tuple[str, ...] = ()
    count: Decimal | None = None  # of the first dish
    question: bool = False
    amounts: Mapping[str, Decimal] = field(default_factory=dict, kw_only=True)  # of the goods, where said
    asks_what: bool = field(default=False, kw_only=True)  # or how, or why: a yes would be no answer
    one_list: bool = field(default=True, kw_only=True)  # the goods stand together
    person: str = field(default="", kw_only=True)  # a relation, as the listener would say it: "your son"


@dataclass(slots=True)
class Name(Command):
    use: NameUse
    name: str


@dataclass(slots=True)
class Address(Command):
    """Whom the words are for, where they show it."""

    whom: Whom


@dataclass(slots=True)
class Unstocked(Command):
    """A good or a dish that is asked for but not on sale, in the speaker's words."""

    name: str
    dish: bool = False


@dataclass(slots=True)
class Unexplained(Command):
    """What no other command accounts for: a "number", a "good", a "change", or the whole "wording"."""

    kind: str
    number: Decimal | None = field(default=None, kw_only=True)  # where it could be some good's amount


Edit = Start | Goods | Dish


def offer_in(commands: Commands) -> Price | None:
    """The price that a message proposes, or may be proposing."""
    prices = [*Price.among(commands), *(each.or_price for each in Amount.among(commands) if each.or_price)]
    return next((price for price in prices if price.role is PriceRole.PROPOSED), None)


def proposals_in(commands: Commands) -> list[Price]:
    """The sums that are offered, and the steps up or down."""
    roles = (PriceRole.PROPOSED, PriceRole.LESS, PriceRole.MORE)
    return [price for price in Price.among(commands) if price.role in roles]


def is_a_guess(commands: Commands) -> bool:
    """Whether the reader doubts its own edits."""
    return any(isinstance(each, Edit) and Modifier.DOUBTED in each.modifiers for each in commands)


def whom_of(commands: Commands) -> Whom:
    return next((each.whom for each in Address.among(commands)), Whom.ANYONE)
