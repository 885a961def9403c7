"""Reads a folder of pattern files, and tells each mistake with its line."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import (
    ValidationError,
)

from nlu.errors import PatternError, SourceError, suggestion
from nlu.files.text import read_text
from nlu.files.toml import line_of, parse_toml
from nlu.lexicon.entries import Lexicon

DEFAULT_PATTERNS = Path(__file__).parents[1] / "patterns"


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
