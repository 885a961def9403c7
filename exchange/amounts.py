"""Exact amounts, and the read-only bundles of them that make up one side of a deal."""

import reprlib
from collections.abc import Mapping
from decimal import MAX_PREC, Context, Decimal
from numbers import Integral
from typing import Any, NoReturn, TypeAlias

from exchange.errors import (
    AmountOutOfRange,
    MalformedTerms,
    NegativeAmount,
    NonFiniteAmount,
    NonNumericAmount,
)

Amount: TypeAlias = int | Decimal
Amounts: TypeAlias = Mapping[str, int | float | Decimal]

# On each side of the point. Exact sums of 1e999999999 and 1 would take all the memory there is.
MAX_DIGITS = 100
_TOO_LARGE = 10**MAX_DIGITS
# The host's own context would round at 28 digits, or fewer if it has been changed.
_EXACT = Context(prec=MAX_PREC, capitals=1)


class Bundle(dict[str, Amount]):
    """Amounts by key, which cannot be edited. Unlike a mapping proxy, it can be copied and pickled."""

    __slots__ = ()

    def _read_only(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("terms are read-only: copy them with dict(), and counter to change them")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _read_only

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle, (dict(self),)


def as_number(value: object, key: str) -> Amount:
    """`value` as an int or Decimal of any sign and size. A float counts as the digits that it prints as."""
    if type(value) is int or isinstance(value, Decimal):
        return value
    if isinstance(value, float):
        return Decimal(repr(float(value)))
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    raise NonNumericAmount(f"{key!r} must be an int, float or Decimal, not {reprlib.repr(value)}")


def as_amount(value: object, key: str) -> Amount:
    """`value` as an exact amount, or the refusal that says why it is none."""
    if type(value) is int and 0 <= value < _TOO_LARGE:
        return value
    if type(value) is Decimal and value.is_finite() and not value.is_signed():
        # What prints short and without an exponent is in range, and printing is quicker than as_tuple().
        text = _EXACT.to_sci_string(value)
        if len(text) <= MAX_DIGITS and "E" not in text:
            return value
    number = as_number(value, key)
    if isinstance(number, int):
        in_range = -_TOO_LARGE < number < _TOO_LARGE
    elif number.is_finite():
        in_range = number.adjusted() < MAX_DIGITS and int(number.as_tuple().exponent) >= -MAX_DIGITS
    else:
        raise NonFiniteAmount(f"{key!r} must be finite, not {number}")
    if not in_range:
        raise AmountOutOfRange(f"{key!r} has more than {MAX_DIGITS} digits before or after the point")
    if number < 0:
        raise NegativeAmount(f"{key!r} must be zero or more, not {number}")
    return number


def as_bundle(amounts: object, name: str) -> Bundle:
    """A checked copy of `amounts`, which messages call `name`."""
    if type(amounts) is not dict and not isinstance(amounts, Mapping):
        raise MalformedTerms(f"{name} must map keys to amounts, not be {reprlib.repr(amounts)}")
    checked = {}
    for key, value in amounts.items():
        if not isinstance(key, str) or not key:
            raise MalformedTerms(f"{name} must have text for keys, not {reprlib.repr(key)}")
        checked[key] = as_amount(value, key)
    return Bundle(checked)


def add(left: Amount, right: Amount) -> Amount:
    return left + right if type(left) is int and type(right) is int else _EXACT.add(left, right)


def subtract(left: Amount, right: Amount) -> Amount:
    return left - right if type(left) is int and type(right) is int else _EXACT.subtract(left, right)
