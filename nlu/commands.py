"""What a message's words do, with no knowledge of the conversation. Importing this does not load spaCy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from enum import StrEnum


class Modifier(StrEnum):
    """What keeps words from being meant here and now."""

    NEGATED = "negated"
    CONDITIONAL = "conditional"
    DOUBTED = "doubted"
    DELAYED = "delayed"
    PAST = "past"
    HEARSAY = "hearsay"
    ASKED = "asked"


class Verb(StrEnum):
    """What is to be done with a good, a dish or an amount."""

    ORDER = "order"  # "4 eggs"
    ADD = "add"  # "2 more eggs"
    REMOVE = "remove"  # "drop the flour"
    SET = "set"  # "make it 6 eggs"
    ONLY = "only"  # "just the eggs"
    OWN = "own"  # "I have eggs at home"
    KEEP = "keep"  # "keep the eggs", "and I need 2 eggs": the rest of the order stays
    NEXT = "next"  # "now 3 cups of milk", "milk instead": the rest of the order does not
    SCALE = "scale"  # "double the eggs"; the amount is the factor


class NameUse(StrEnum):
    CALLED = "called"  # "Watson, ..."
    CHOSEN = "chosen"  # "I'll take Watson's offer"
    THANKED = "thanked"  # "thanks, Celia"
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


def _shown(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        return " or ".join(f"{amount} {good}" for good, amount in value.items())
    if isinstance(value, tuple):
        return " and ".join(value)
    return name.replace("_", " ") if value is True else str(value)


@dataclass(slots=True)
class Agree(Command):
    firm: bool = False  # "I accept", rather than "ok"
    answer: bool = False  # "yes", which also answers a question
    whole: bool = False  # the message does nothing else, and any terms in it only repeat the offer
    mild: bool = False  # "that's a good price", which a seller had better ask about
    that_price: bool = False  # "at that price"


@dataclass(slots=True)
class Goods(Command):
    verb: Verb
    good: str
    amount: Decimal | None = None  # in base units
    measured: bool = False  # with a unit, so that "one chocolate" may still be a cake
    unclear_unit: str | None = None
    same_amount: bool = False  # as that of the good before
    definite: bool = False  # "the milk", which has come up before
    taken: bool = False  # "I'll take 4 eggs", which is a yes if they are just what was offered
    each: bool = False  # for each of the dishes: "with 3 teaspoons of vanilla each"


@dataclass(slots=True)
class Dish(Command):
    """Something that is made from goods. With no `name` it is the one under discussion: "2 batches"."""

    verb: Verb
    name: str | None
    count: Decimal | None = None
    flavour: str | None = None
    purpose: bool = False  # it may only say what the goods are for: "eggs for a cake"
    taken: bool = False
    aside: bool = False  # "my cake", "I'm baking": spoken of as a plan or as known, rather than asked for


@dataclass(slots=True)
class Price(Command):
    role: PriceRole
    value: Decimal
    currency: str | None = None  # None for a bare number
    per: Decimal | None = None  # the base units that a rate buys; 0 when that needs a guess
    good: str | None = None  # what a rate is for
    share: bool = False  # `value` is a share of the price under discussion
    put_forward: bool = False  # in so many words, rather than only mentioned
    queried: bool = False  # followed by a question mark, as both offers and echoes are
    alone: bool = False  # the message says nothing else


@dataclass(slots=True)
class Amount(Command):
    """A number or a measure that stands by no good."""

    verb: Verb
    value: Decimal | None = None
    by_good: Mapping[str, Decimal] = field(default_factory=dict)  # a measure, where it converts exactly
    each: bool = False  # "2 of each"
    lots: bool = False  # "2 of those"
    or_price: Price | None = None  # its other reading, between which the conversation decides
    taken: bool = False
    place: int = (
        0  # of the good that it is for, in the order's list: 1 for "the former", -1 for "the last one"
    )


@dataclass(slots=True)
class Say(Command):
    """A clause's topic: a question, a stance or a remark, with what it mentions but does not order."""

    topic: str
    goods: tuple[str, ...] = ()
    dishes: tuple[str, ...] = ()
    count: Decimal | None = None  # of the first dish
    question: bool = False
    unsure: bool = False
    elliptic: bool = False  # only goods and dishes: "and the milk?"


@dataclass(slots=True)
class Name(Command):
    use: NameUse
    name: str | None  # None for a name that the reader does not know


@dataclass(slots=True)
class Unstocked(Command):
    """A good that is asked for but not on sale, in the speaker's words."""

    name: str


@dataclass(slots=True)
class Unexplained(Command):
    """A number, a good or a negation that no other command accounts for."""

    kind: str


Edit = Goods | Dish | Amount
