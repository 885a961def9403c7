"""Settings given apart from the file, as `--set` and `--seeds` write them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from nlu.errors import UserError

MAX_RUNS = 100_000


class Change(NamedTuple):
    key: str
    value: object
    text: str  # the value as it was typed

    def __str__(self) -> str:
        return f"{self.key}={self.text}"

    @property
    def plain(self) -> int | float | str:
        """For JSON and tables: a number, or else the text."""
        if isinstance(self.value, Decimal):
            return float(self.value)
        return self.value if isinstance(self.value, int | str) else self.text


def label(changes: Iterable[Change]) -> str:
    return ", ".join(map(str, changes))


def parse_changes(option: str) -> list[Change]:
    """`KEY=VALUE[,VALUE]`. A value is written as in the file, though a word needs no quotes."""
    key, equals, values = unicodedata.normalize("NFC", option).partition("=")
    key = key.strip().replace('"', "")
    if not equals or not all(key.split(".")):
        raise UserError(f"--set {option}: write KEY=VALUE, such as ticks=200 or agents.farmer.count=2,4")
    try:
        return list({text: Change(key, value, text) for text, value in _values(values)}.values())
    except RecursionError:
        raise UserError(f"--set {key}: the value is nested too deeply") from None
    except (ValueError, ArithmeticError) as error:
        raise UserError(f"--set {key}: {error}") from None


def _values(values: str) -> Iterator[tuple[str, object]]:
    pieces: list[str] = []
    for piece in values.split(","):
        pieces.append(piece)
        text = ",".join(pieces).strip()
        if not text:
            raise ValueError("a value is missing")
        as_toml = f"0{text}" if text.startswith(".") else text
        try:
            value = tomllib.loads(f"value = {as_toml}", parse_float=Decimal)["value"]
        except tomllib.TOMLDecodeError:
            if text[0] in "[{\"'":
                continue  # the comma was inside it
            value = text
        yield text, value
        pieces = []
    if pieces:
        raise ValueError(f"{text} is not a whole TOML value")


def apply_change(data: dict[str, Any], change: Change) -> None:
    table, parts = data, change.key.split(".")
    path: list[str] = []
    while True:
        # The file may have `food.bread` as one quoted key.
        size = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in table), 1)
        key, parts = ".".join(parts[:size]), parts[size:]
        if not parts:
            table[key] = change.value
            return
        path.append(key)
        inner = table.get(key, {})
        if not isinstance(inner, dict):
            # A policy's name, or a want's value, stands for a table with just that in it.
            inner = {"name" if path[2:] == ["policy"] else "value": inner}
        # Copied, since it may be the value of an earlier change, which other runs share.
        table[key] = dict(inner)
        table = table[key]


def parse_seeds(option: str) -> list[int]:
    """`0-99`, or several seeds and ranges between commas."""
    seeds: dict[int, None] = {}
    for part in option.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:[-–]\s*([0-9]{1,18})\s*)?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span:
            raise UserError(f"--seeds {option}: write a range from low to high, such as 0-99, or 1,5,10-12")
        if len(seeds) + len(span) > MAX_RUNS:
            raise UserError(f"--seeds {option}: the limit is {MAX_RUNS:,} runs")
        seeds |= dict.fromkeys(span)
    return list(seeds)
