"""Parses the TOML of a user's file, and tells a mistake with its line and its likely cause."""

import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from nlu.errors import SourceError

_CAUSES = {
    "[“”‘’]": 'the line has a curly quote, as word processors write; use straight quotes (")',
    "^```": "take out the ``` lines",
    r"[^\S \t\r]": "the line has a no-break or other special space; use plain ones",
    r"^\s*{": "this looks like JSON",
}


def parse_toml(text: str, source: Path | str) -> dict[str, Any]:
    """With exact numbers. Raises SourceError."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise SourceError(source, "not valid TOML: it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).partition(" (at ")
    except (ValueError, ArithmeticError):
        raise SourceError(source, "not valid TOML: a number has too many digits") from None
    lines, numbers = text.split("\n"), re.findall(r"\d+", place)
    line = int(numbers[0]) if numbers else len(text.splitlines())
    column = f" at column {numbers[1]}" if numbers else ""
    cause = next((f"; {why}" for sign, why in _CAUSES.items() if re.search(sign, lines[line - 1])), "")
    raise SourceError(source, f"not valid TOML: {problem}{column}{cause}", line)


def line_of(keys: Sequence[str], text: str) -> int:
    """The line that sets a nested key. tomllib keeps no positions, so each key is looked for in turn."""
    lines = text.splitlines()
    found = 0
    for key in keys:
        sets_key = re.compile(rf"""(?:^|[\[.{{,])\s*["']?{re.escape(key)}["']?\s*[\].=]""")
        later = (n for n in range(found, len(lines)) if sets_key.search(lines[n].partition("#")[0]))
        found = next(later, found)
    return found + 1
