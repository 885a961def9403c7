"""Amounts, goods and money in English."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction

_COUNTED_SINGLY = {"each", "ea", "unit", "item", "count", ""}
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
_ABBREVIATIONS = {"oz", "lb", "tsp", "tbsp", "g", "kg", "ml", "l", "cm", "m", "dozen"}
_IRREGULAR = {
    "loaf": "loaves", "leaf": "leaves", "half": "halves", "knife": "knives", "shelf": "shelves",
    "scarf": "scarves", "calf": "calves", "potato": "potatoes", "tomato": "tomatoes", "mango": "mangoes",
    "foot": "feet", "goose": "geese", "mouse": "mice", "sheep": "sheep", "fish": "fish",
}  # fmt: skip
# Goods sold by a measure are named in the singular ("cups of flour") unless they come in countable pieces.
_PIECES = re.compile(
    r"(berry|cherry|nut|bean|seed|pea|chip|raisin|almond|grape|olive|apple|orange|lemon|onion|carrot|"
    r"potato|tomato|banana|cookie|oat|lentil|date|fig|egg|nail|screw|pecan|mushroom|sprinkle|noodle)$"
)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_FINEST_FRACTION = 16  # the largest denominator that the reader reads back
_SHORT_NAME = re.compile(r"[^\W\d_]{1,20}([ -][^\W\d_]{1,20}){0,2}")


def plain_name(name: str) -> str:
    """A name from outside with nothing in it that a page could take for markup."""
    return " ".join(re.sub(r"[^\w'.%-]|_", " ", name).split())


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    *front, last = head.split(" ")
    if last.lower() in _IRREGULAR:
        last = _IRREGULAR[last.lower()]
    elif re.search(r"[^aeiou]y$", last):
        last = last[:-1] + "ies"
    elif re.search(r"(ss|us|x|z|ch|sh)$", last):
        last += "es"
    elif not last.endswith("s"):
        last += "s"
    return " ".join([*front, last]) + of + rest


def number(amount: Decimal) -> str:
    return f"{amount.normalize():f}"


def as_fraction(amount: Decimal) -> Fraction | None:
    """The simple fraction that a long decimal was rounded from, if there is one."""
    if amount * 10_000 == int(amount * 10_000):
        return None
    fraction = Fraction(amount).limit_denominator(_FINEST_FRACTION)
    return fraction if fraction and abs(fraction - Fraction(amount)) < 1e-5 else None


def quantity(amount: Decimal) -> str:
    """As a recipe would give it: "4", "2.5", "1 1/3"."""
    if (fraction := as_fraction(amount)) is None:
        return number(amount)
    return " ".join(str(part) for part in divmod(fraction, 1) if part)


def money(value: Decimal, currency: str = "USD") -> str:
    digits = f"{value:,.2f}"
    return f"{_SYMBOLS[currency]}{digits}" if currency in _SYMBOLS else f"{digits} {plain_name(currency)}"


def join(parts: Iterable[str], last: str = "and") -> str:
    *front, end = [*parts] or [""]
    return f"{', '.join(front)} {last} {end}" if front else end


def is_counted_singly(unit: str) -> bool:
    return unit.lower() in _COUNTED_SINGLY


def in_general(good: str, unit: str) -> str:
    """The good with no amount: "eggs", "flour", "blueberries"."""
    name = plain_name(good)
    return plural(name) if is_counted_singly(unit) or _PIECES.search(name) else name


def counted_as(good: str, unit: str, *, many: bool = True) -> str:
    """What follows a number: "eggs", "cup of flour"."""
    if is_counted_singly(unit) or unit == good:
        return plural(plain_name(good)) if many else plain_name(good)
    measure = re.sub(r"(?<=x)es$|(?<=[cs]h|ss)es$|(?<=\w\w[^su])s$", "", plain_name(unit))
    if many and measure.lower() not in _ABBREVIATIONS:
        measure = plural(measure)
    return f"{measure} of {in_general(good, unit)}"


def describe(bundle: Mapping[str, Decimal], units: Mapping[str, str]) -> str:
    """A bundle as a list: "4 eggs, 1 cup of milk and 2.5 cups of flour"."""
    return join(
        f"{quantity(amount)} {counted_as(good, units.get(good, 'each'), many=_is_plural(amount))}"
        for good, amount in bundle.items()
    )


def spelled(amount: Decimal | int) -> str:
    """A small whole number as a word."""
    return _SMALL[int(amount)] if amount in range(len(_SMALL)) else quantity(Decimal(amount))


def difference(good: str, unit: str, was: Decimal, now: Decimal) -> str:
    """ "Two fewer eggs", "one extra cup of milk" or "no flour"."""
    if not now:
        return f"no {in_general(good, unit)}"
    step, way = abs(now - was), "fewer" if now < was else "more" if was else "extra"
    return f"{spelled(step)} {way} {counted_as(good, unit, many=_is_plural(step))}"


def _is_plural(amount: Decimal) -> bool:
    """English says "0.5 cups", but "1/3 cup"."""
    fraction = as_fraction(amount)
    return amount != 1 if fraction is None else fraction > 1


def duration(seconds: float) -> str:
    count, unit = (round(seconds / 60), "minute") if seconds >= 90 else (round(seconds), "second")
    return f"{count} {unit if count == 1 else plural(unit)}"


def repeatable(names: Iterable[str]) -> str:
    """The only words of the buyer's that we repeat: short, plain names of things."""
    safe = [name.lower() for name in names if _SHORT_NAME.fullmatch(name)]
    return join(safe[:3], "or") or "that"
