"""Adds to a negotiation's history in constant time, and leaves earlier snapshots as they were."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar, overload

LONGEST_COPIED = 256  # Up to here a plain tuple costs no more.

Entry = TypeVar("Entry")


class LongHistory(Sequence[Entry]):
    """The first `length` entries of a list that later snapshots share and add to. It acts as a tuple."""

    __slots__ = ("_entries", "_length")

    def __init__(self, entries: list[Entry]) -> None:
        self._entries, self._length = entries, len(entries)

    def then(self, entry: Entry) -> "LongHistory[Entry]":
        entries = self._entries if len(self._entries) == self._length else list(self)
        entries.append(entry)
        return LongHistory(entries)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Entry]:
        return islice(self._entries, self._length)

    @overload
    def __getitem__(self, index: int) -> Entry: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Entry, ...]: ...

    def __getitem__(self, index: int | slice) -> Entry | tuple[Entry, ...]:
        places = range(self._length)[index]
        return self._entries[places] if isinstance(places, int) else tuple(self._entries[i] for i in places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | LongHistory) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __add__(self, other: Sequence[Entry]) -> tuple[Entry, ...]:
        return (*self, *other)

    def __radd__(self, other: Sequence[Entry]) -> tuple[Entry, ...]:
        return (*other, *self)

    def __repr__(self) -> str:
        return repr(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)


def extended(history: Sequence[Entry], entry: Entry) -> Sequence[Entry]:
    if len(history) < LONGEST_COPIED:
        return (*history, entry)
    return history.then(entry) if isinstance(history, LongHistory) else LongHistory([*history, entry])
