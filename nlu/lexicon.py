"""The words that a user can teach the reader: everything in `nlu/patterns/`, as typed data."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from nlu.errors import PatternError

DEFAULT_PATTERNS = Path(__file__).parent / "patterns"


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Size = Annotated[Decimal, Field(gt=0, le=10**9)]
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


class Lexicon(_Entry):
    """Each field is the TOML file of its name, keyed by canonical name."""

    goods: dict[Phrase, GoodEntry] = {}
    units: dict[Phrase, UnitEntry] = {}
    names: dict[Phrase, NameEntry] = {}
    currencies: dict[Phrase, CurrencyEntry] = {}
    unsold: UnsoldEntry = UnsoldEntry()
    entities: dict[Phrase, EntityEntry] = {}
    spellings: dict[Phrase, Phrase] = {}

    def merge(self, other: "Lexicon") -> Self:
        """This lexicon extended by `other`: lists are joined, and a setting that `other` gives wins."""
        return self.model_validate(_merged(self.to_json(), other.to_json()))

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls.model_validate(data)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return list(dict.fromkeys(old + new))
    return new


def _read_utf8(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise PatternError(f"{path}: cannot be read as UTF-8 text ({error})") from None


def load_lexicon(folder: Path = DEFAULT_PATTERNS, read_text: Callable[[Path], str] = _read_utf8) -> Lexicon:
    """Read a folder of pattern files. Any of them may be absent."""
    if not folder.is_dir():
        raise PatternError(f"{folder}: no such folder")
    lexicon = Lexicon()
    for path in sorted(folder.glob("[!.]*.toml")):
        lexicon = lexicon.merge(load_pattern_file(path, read_text))
    return lexicon


def load_pattern_file(path: Path, read_text: Callable[[Path], str] = _read_utf8) -> Lexicon:
    """Read one pattern file, whose name says what it holds."""
    if path.stem not in Lexicon.model_fields:
        known = ", ".join(f"{name}.toml" for name in Lexicon.model_fields)
        raise PatternError(f"{path}: not a pattern file; the names are {known}")
    text = read_text(path)
    try:
        lexicon = Lexicon.model_validate({path.stem: tomllib.loads(text)})
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at (?:line (\d+).*|end of document)\)$", str(error))
        line = place[1] if place and place[1] else len(text.splitlines())
        problem = str(error)[: place.start() if place else None]
        raise PatternError(f"{path}, line {line}: not valid TOML: {problem}") from None
    except ValidationError as error:
        first = error.errors()[0]
        keys = [key for key in first["loc"][1:] if isinstance(key, str)]
        problem = _PROBLEMS.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise PatternError(f"{path}, line {_line_of(keys, text)}: {'.'.join(keys)}: {problem}") from None
    for name, problem in _clashes(lexicon):
        raise PatternError(f"{path}, line {_line_of([name], text)}: {problem}")
    return lexicon


_PROBLEMS = {
    "extra_forbidden": "no such setting",
    "tuple_type": 'should be a list, such as ["one", "two"]',
    "model_type": "should be a [heading] with its settings on the lines below",
    "string_too_short": "should not be empty",
}


def _clashes(lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    """Entries that claim a spelling which already stands for another entry."""
    for table in (lexicon.goods, lexicon.units, lexicon.names, lexicon.currencies):
        owners: dict[str, str] = {}
        for name, entry in table.items():
            for spelling in (name, *entry.synonyms):
                if (owner := owners.setdefault(spelling.casefold(), name)) != name:
                    yield name, f'"{spelling}" cannot stand for both {owner} and {name}'


def _line_of(keys: Sequence[str], text: str) -> int:
    """The line that sets a nested key. tomllib keeps no positions, so each key is looked for in turn."""
    lines = text.splitlines()
    found = 0
    for key in keys:
        sets_key = re.compile(rf"""(?:^|[\[.{{,])\s*["']?{re.escape(key)}["']?\s*[\].=]""")
        later = (n for n in range(found, len(lines)) if sets_key.search(lines[n].partition("#")[0]))
        found = next(later, found)
    return found + 1
