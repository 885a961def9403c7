"""The words that a user can teach the reader: everything in `nlu/patterns/`, as typed data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from nlu.errors import PatternError, SourceError, suggestion
from nlu.occasion import Occasion
from nlu.reading import BidType
from nlu.textfiles import read_text
from nlu.tomltext import parse_toml

DEFAULT_PATTERNS = Path(__file__).parent / "patterns"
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
    corrections: dict[str, Corrections] = {}  # by `nlu.corrections.correction_key`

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


@cache
def shipped_lexicon() -> Lexicon:
    return load_lexicon()


def load_lexicon(folder: Path = DEFAULT_PATTERNS) -> Lexicon:
    """Read a folder of pattern files. Any of them may be absent."""
    if not folder.is_dir():
        raise PatternError(f"{folder}: no such folder")
    lexicon = Lexicon()
    for path in sorted(folder.glob("[!.]*.toml")):
        try:
            # Our own files are UTF-8, so the agent need not load what detects an encoding.
            text = path.read_text(encoding="utf-8") if folder == DEFAULT_PATTERNS else None
            lexicon = lexicon.merge(load_pattern_file(path, text))
        except SourceError as error:
            raise PatternError(str(error)) from None
    return lexicon


def load_pattern_file(path: Path, text: str | None = None) -> Lexicon:
    """Read TABLE.toml or TABLE.PART.toml, whose name says what it holds. Raises SourceError."""
    table, tables = path.name.partition(".")[0], list(Lexicon.model_fields)[:-2]
    if table not in tables:
        known = ", ".join(f"{name}.toml" for name in tables)
        raise SourceError(path, f"not a pattern file; the names are {known}{suggestion(table, tables)}")
    text = read_text(path) if text is None else text
    try:
        lexicon = Lexicon.model_validate({table: parse_toml(text, path)})
    except ValidationError as error:
        first = error.errors()[0]
        keys = [key for key in first["loc"][1:] if isinstance(key, str) and key != "[key]"]
        problem = _PROBLEMS.get(first["type"], first["msg"].removeprefix("Value error, "))
        if first["type"] == "extra_forbidden":
            problem += suggestion(keys[-1], _settings_at(table, len(keys)))
        raise SourceError(path, f"{'.'.join(keys)}: {problem}", line_of(keys, text)) from None
    for name, problem in _clashes(lexicon):
        raise SourceError(path, problem, line_of([name], text))
    return lexicon


_PROBLEMS = {
    "extra_forbidden": "no such setting",
    "tuple_type": 'should be a list, such as ["one", "two"]',
    "model_type": "should be a [heading] with its settings on the lines below",
    "string_too_short": "should not be empty",
}


def _settings_at(table: str, depth: int) -> list[str]:
    """The settings that a file may have under so many keys, the setting's own included."""
    shape: Any = Lexicon.model_fields[table].annotation
    for _ in range(depth - 1):
        shape = (get_args(shape) or (shape.model_fields["values"].annotation,))[-1]
    return list(shape.model_fields)


def _clashes(lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    """Entries that claim a spelling which already stands for another entry."""
    for table in (lexicon.goods, lexicon.units, lexicon.names, lexicon.currencies):
        owners: dict[str, str] = {}
        for name, entry in table.items():
            for spelling in (name, *entry.synonyms):
                if (owner := owners.setdefault(spelling.casefold(), name)) != name:
                    yield name, f'"{spelling}" cannot stand for both {owner} and {name}'


def line_of(keys: Sequence[str], text: str) -> int:
    """The line that sets a nested key. tomllib keeps no positions, so each key is looked for in turn."""
    lines = text.splitlines()
    found = 0
    for key in keys:
        sets_key = re.compile(rf"""(?:^|[\[.{{,])\s*["']?{re.escape(key)}["']?\s*[\].=]""")
        later = (n for n in range(found, len(lines)) if sets_key.search(lines[n].partition("#")[0]))
        found = next(later, found)
    return found + 1
