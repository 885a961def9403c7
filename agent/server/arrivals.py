"""Spots exact copies of calls. A timestamp orders nothing here, since clocks step back."""

import json
import zlib
from dataclasses import dataclass, field

from agent.server.wire import Json

REMEMBERED = 1000  # calls to each route; a ten-minute round has under 700 lines
UTILITIES_REMEMBERED = 32

Marks = dict[str, list[int]]  # by route, oldest first


def _mark(body: Json) -> int:
    return zlib.crc32(json.dumps(body, sort_keys=True).encode())


def _joined(first: list[int], second: list[int], most: int) -> list[int]:
    return [*dict.fromkeys((*first, *second))][-most:]


@dataclass(frozen=True, slots=True)
class Call:
    """A `/startRound` or `/endRound`."""

    round_number: int | None = None  # only the 2020 protocol has one

    @classmethod
    def of(cls, body: Json) -> "Call":
        number = str(body.get("roundNumber"))
        return cls(int(number) if number.isdecimal() and len(number) < 10 else None)

    def ends(self, start: "Call") -> bool:
        """Whether this end is meant for the round of that start, or for a later one."""
        ours, theirs = self.round_number, start.round_number
        return ours is None or theirs is None or ours >= theirs


@dataclass(slots=True)
class Arrivals:
    """What has come in one round, and what that round knows of earlier ones with its `roundId`."""

    heard_back: bool = False  # whether word has come that any reply got through
    calls: Marks = field(default_factory=dict)
    earlier_calls: Marks = field(default_factory=dict)  # until a `/setUtility` comes
    utilities: list[int] = field(default_factory=list)  # kept across rounds: a copy is only put off

    def is_copy(self, route: str, body: Json) -> bool:
        mark = _mark(body)
        return mark in self.calls.get(route, ()) or mark in self.earlier_calls.get(route, ())

    def admit(self, route: str, body: Json) -> bool:
        """Whether a call is no copy. One with no timestamp never is: people do say the same thing twice."""
        if self.is_copy(route, body):
            return False
        if body.get("timestamp", body.get("timeStamp")) is not None:
            marks = self.calls.setdefault(route, [])
            marks.append(_mark(body))
            del marks[:-REMEMBERED]
        return True

    def knows_utility(self, body: Json) -> bool:
        return _mark(body) in self.utilities

    def note_utility(self, body: Json) -> None:
        self.utilities = _joined(self.utilities, [_mark(body)], UTILITIES_REMEMBERED)

    def follow(self, earlier: "Arrivals", *, keeps_calls: bool) -> None:
        self.heard_back |= earlier.heard_back
        self.utilities = _joined(earlier.utilities, self.utilities, UTILITIES_REMEMBERED)
        if keeps_calls:
            self.earlier_calls = {
                route: _joined(earlier.earlier_calls.get(route, []), earlier.calls.get(route, []), REMEMBERED)
                for route in {*earlier.earlier_calls, *earlier.calls}
            }
