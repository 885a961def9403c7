"""The words that a user can teach the reader: everything in `nlu/patterns/`, as typed data."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import accumulate
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

from nlu.errors import suggestion
from nlu.reading import BidType
from nlu.taught.occasion import Occasion

_DEEPEST = 50


def _compiles(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


def _shallow(pattern: str) -> str:
    if max(accumulate((mark == "(") - (mark == ")") for mark in pattern)) > _DEEPEST:
        raise ValueError(f"it is nested too deeply; the limit is {_DEEPEST} brackets")
    return pattern


def _one_of(names: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names.split():
            raise ValueError(f"{name!r} is not known{suggestion(name, names.split())}")
        return name

    return AfterValidator(check)


# What a rule may tell the grammar, or mark other words as, and its traits. docs/rules.md explains each.
MARKINGS = "negated conditional doubted delayed past hearsay asked add remove set only own keep next scale"
SIGNALS = f"""{MARKINGS} commit consent approval courtesy that_price refusal complaint no notice greeting
    haggle topic clause turn chosen dismissed thanked discussed removed unwanted aside still_wanted correction
    addition count request enquiry as_much taking pointer less more share limit agreed refused scorned quoted
    side_cost budget proposed priced total plain_yes plain_order plain_addition plain_amounts"""
TRAITS = "mild answer double triple half first"
# Stored rules may have these, which do nothing.
IDLE_SIGNALS = "accepting terms"
IDLE_TRAITS = "passing idiom plain wanted bargaining paying offering confirming"

Reach = Literal["clause", "neighbour", "sentence", "message"]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Notated = Annotated[Phrase, AfterValidator(_shallow)]
Size = Annotated[Decimal, Field(gt=0, le=10**9)]
Signal = Annotated[str, _one_of(f"{SIGNALS} {IDLE_SIGNALS}")]
Regex = Annotated[str, AfterValidator(_compiles)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class GoodEntry(_Entry):
    """`conversions` says how many base units one of another unit holds, for this good alone."""

    unit: Phrase = "each"
    synonyms: tuple[Phrase, ...] = ()
    sounds_like: tuple[Phrase, ...] = ()
    conversions: dict[Phrase, Size] = {}


class UnitEntry(_Entry):
    """Units that `measure` the same thing convert by `size`; the others convert to nothing."""

    synonyms: tuple[Phrase, ...] = ()
    measures: Phrase | None = None
    size: Size = Decimal(1)


class NameEntry(_Entry):
    synonyms: tuple[Phrase, ...] = ()


class CurrencyEntry(_Entry):
    synonyms: tuple[Phrase, ...] = ()
    hundredths: tuple[Phrase, ...] = ()


class SumEntry(_Entry):
    """A word for an amount of money, which may be counted: "two sawbucks"."""

    value: Size
    currency: Phrase = "USD"


class ValueEntry(_Entry):
    synonyms: tuple[Phrase, ...] = ()
    patterns: tuple[Regex, ...] = ()


class EntityEntry(_Entry):
    """A user's own entity. A value with `patterns` is not matched by its own name."""

    fuzzy: bool = False
    values: dict[Phrase, ValueEntry] = {}

    def words(self) -> set[str]:
        phrases = (phrase for value, entry in self.values.items() for phrase in (value, *entry.synonyms))
        return {word for phrase in phrases for word in re.findall(r"[^\W\d_]+", phrase.lower())}


class UnsoldEntry(_Entry):
    goods: tuple[Phrase, ...] = ()


class RuleEntry(_Entry):
    """A match `marks` the words within its reach, `back` and `ahead`, and `says` its clause's topic."""

    patterns: tuple[Notated, ...] = Field(min_length=1)
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()
    role: Literal["buyer", "seller"] | None = None
    traits: tuple[Annotated[str, _one_of(f"{TRAITS} {IDLE_TRAITS}")], ...] = ()
    says: Phrase | None = None
    marks: Annotated[str, _one_of(MARKINGS)] | None = None
    back: Reach | None = None
    ahead: Reach | None = None


class RulerEntry(_Entry):
    """A pattern in the format of spaCy's entity ruler."""

    label: Annotated[str, _one_of("GOOD UNIT NAME CURRENCY")]
    id: Phrase
    pattern: Phrase | list[dict[str, Any]]


class Correction(_Entry):
    """What one message is to be read as. With no `quantity`, the goods are left to the rules."""

    type: BidType
    quantity: dict[str, Decimal] | None = None
    units: dict[str, str] = {}  # what each amount is in
    price: Decimal | None = None
    currency: str = "USD"
    only_when: Occasion | None = None


# Of the same words, oldest first. A model of format 2 has one, which is not in a list.
Corrections = Annotated[
    tuple[Correction, ...], BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)
]


class Lexicon(_Entry):
    """Each field but the last two is the TOML file of its name, keyed by canonical name."""

    goods: dict[Phrase, GoodEntry] = {}
    units: dict[Phrase, UnitEntry] = {}
    names: dict[Phrase, NameEntry] = {}
    currencies: dict[Phrase, CurrencyEntry] = {}
    sums: dict[Phrase, SumEntry] = {}
    unsold: UnsoldEntry = UnsoldEntry()
    entities: dict[Phrase, EntityEntry] = {}
    spellings: dict[Phrase, Phrase] = {}
    recipes: dict[Phrase, NameEntry] = {}
    phrases: dict[Phrase, Notated] = {}
    homophones: dict[Phrase, dict[Phrase, RuleEntry]] = {}
    rules: dict[Signal, dict[Phrase, RuleEntry]] = {}
    ruler: tuple[RulerEntry, ...] = ()
    corrections: dict[str, Corrections] = {}  # by `nlu.taught.corrections.correction_key`

    def merge(self, other: "Lexicon") -> Self:
        """This lexicon extended by `other`: lists are joined, and a setting that `other` gives wins."""
        return self.model_validate(_merged(self.to_json(), other.to_json()))

    def to_json(self, tables: set[str] | None = None) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True, include=tables)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls.model_validate(data)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return old + [each for each in new if each not in old]
    return new
