"""The kinds of value that a scenario file holds: numbers, ranges of them, names and keys."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainValidator, ValidationInfo

from exchange import Amount

MAX_NUMBER = 10**12
MAX_PLACES = 6


class Table(BaseModel):
    """A table of a scenario file. A misspelt setting is an error, and text is never taken for a number."""

    model_config = ConfigDict(extra="forbid", strict=True)


def _places(number: Amount) -> int:
    return 0 if isinstance(number, int) else max(0, -int(number.as_tuple().exponent))


def check_number(value: object) -> Amount:
    if isinstance(value, str):
        raise ValueError(f"must be a number without quotes, not {value!r}")
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise ValueError("must be a number")
    if isinstance(value, Decimal) and not value.is_finite():
        raise ValueError(f"must be finite, not {value}")
    if not 0 <= value <= MAX_NUMBER:
        raise ValueError(f"must be from 0 to {MAX_NUMBER:,}")
    if _places(value) > MAX_PLACES:
        raise ValueError(f"must have at most {MAX_PLACES} decimal places")
    # 1e3 would otherwise be reported as 1E+3.
    return value if _places(value) else int(value)


@dataclass(frozen=True)
class Spread:
    """A number, or `[low, high]`, from which each agent draws its own."""

    low: Amount
    high: Amount

    @classmethod
    def parse(cls, value: object) -> "Spread":
        ends = value if isinstance(value, list) else [value, value]
        if len(ends) != 2:
            raise ValueError("a range must be two numbers, [low, high]")
        low, high = map(check_number, ends)
        if low > high:
            raise ValueError(f"a range must start with its low end: [{high}, {low}]")
        return cls(low, high)

    def draw(self, random: Random) -> Amount:
        """Evenly, both ends included, to as many decimal places as the ends are written with."""
        if self.low == self.high:
            return self.low
        places = max(_places(self.low), _places(self.high))
        drawn = random.randint(int(self.low * 10**places), int(self.high * 10**places))
        return Decimal(drawn).scaleb(-places) if places else drawn


def suggest(wrong: str, choices: Collection[str]) -> str:
    if close := difflib.get_close_matches(wrong, choices, n=1):
        return f"did you mean {close[0]!r}?"
    shown = sorted(choices)[:12]
    return f"the choices are {', '.join(shown)}" if shown else "there is none to choose from"


def _positive(number: Amount) -> Amount:
    if not number:
        raise ValueError("must be more than 0")
    return number


def _share(number: Amount) -> Amount:
    if number > 1:
        raise ValueError(f"must be from 0 to 1, not {number}")
    return number


def _good(key: str, info: ValidationInfo) -> str:
    if info.context and key not in info.context["goods"]:
        raise ValueError(f"nobody holds a good {key!r}; {suggest(key, info.context['goods'])}")
    return key


def _group(name: str, info: ValidationInfo) -> str:
    if info.context and name not in info.context["groups"]:
        raise ValueError(f"no agents called {name!r} trade; {suggest(name, info.context['groups'])}")
    return name


Range: TypeAlias = Annotated[Spread, PlainValidator(Spread.parse)]
Number: TypeAlias = Annotated[Amount, PlainValidator(check_number)]
Positive: TypeAlias = Annotated[Number, AfterValidator(_positive)]
Share: TypeAlias = Annotated[Number, AfterValidator(_share)]
Good: TypeAlias = Annotated[str, AfterValidator(_good)]
GroupName: TypeAlias = Annotated[str, AfterValidator(_group)]
