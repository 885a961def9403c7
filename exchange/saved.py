"""What every saved form shares: a version, amounts that survive JSON, and one refusal for damage."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, TypeVar

from exchange.amounts import Amount, Bundle, as_bundle
from exchange.errors import InvalidState, Refusal

VERSION = 1

T = TypeVar("T")


def dump_amounts(amounts: Mapping[str, Amount]) -> dict[str, int | str]:
    return {key: amount if isinstance(amount, int) else str(amount) for key, amount in amounts.items()}


def load_amounts(data: Mapping[str, Any]) -> Bundle:
    return as_bundle({key: Decimal(v) if isinstance(v, str) else v for key, v in data.items()}, "amounts")


def typed(data: Mapping[str, Any], name: str, kind: type[T]) -> T:
    value = data[name]
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        raise ValueError(f"{name} must be {kind.__name__}, not {reprlib.repr(value)}")
    return value


@contextmanager
def restoring(what: str, data: Mapping[str, Any]) -> Iterator[None]:
    """Check the version, and turn whatever reading `data` trips over into `InvalidState`."""
    try:
        if data["version"] != VERSION:
            raise ValueError(f"it is version {data['version']!r}, and this library reads version {VERSION}")
        yield
    except InvalidState:
        raise
    except KeyError as error:
        raise InvalidState(f"cannot restore {what}: {error} is missing") from error
    except ArithmeticError as error:
        raise InvalidState(f"cannot restore {what}: an amount is not a number") from error
    except (AttributeError, TypeError, ValueError, Refusal) as error:
        raise InvalidState(f"cannot restore {what}: {error}") from error
