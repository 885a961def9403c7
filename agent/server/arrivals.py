"""Spots calls that the orchestrator delivers twice or out of order, by their senders' timestamps."""

import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

from agent.server.wire import Json

REMEMBERED = 32
# Anything older than these is a clock that was set back rather than a call that was overtaken.
OVERTAKEN_WITHIN_MS = 600_000
ROUND_OVERTAKEN_WITHIN_MS = 3_600_000


def _stamp(body: Json) -> object:
    return body.get("timestamp", body.get("timeStamp"))


def _milliseconds(stamp: object) -> float | None:
    if isinstance(stamp, int | float):
        return stamp if abs(stamp) < 2**53 else None
    try:
        moment = datetime.fromisoformat(str(stamp))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000
    except ValueError:
        return None


def _fingerprint(*parts: object) -> int:
    return zlib.crc32(ascii(parts).encode())


def _is_overtaken(sent: float | None, newest: float | None, within: float) -> bool:
    return sent is not None and newest is not None and 0 < newest - sent < within


def _is_first(mark: int, seen: list[int]) -> bool:
    if mark in seen:
        return False
    seen[:] = [*seen[-REMEMBERED:], mark]
    return True


def _later(first: float | None, second: float | None) -> float | None:
    return max((each for each in (first, second) if each is not None), default=None)


@dataclass(frozen=True, slots=True)
class Call:
    """A `/startRound` or `/endRound`."""

    sent: float | None = None  # milliseconds, on the orchestrator's clock
    number: str | None = None  # the 2020 protocol's `roundNumber`

    @classmethod
    def of(cls, body: Json) -> "Call":
        number = body.get("roundNumber")
        return cls(_milliseconds(_stamp(body)), None if number is None else ascii(str(number))[:40])

    def ends(self, start: "Call") -> bool:
        """Whether this end is meant for the round of that start, or for a later one."""
        if self.sent is not None and start.sent is not None and self.sent > start.sent:
            return True
        same_round = self.number is None or start.number in (None, self.number)
        return same_round and not _is_overtaken(self.sent, start.sent, ROUND_OVERTAKEN_WITHIN_MS)


@dataclass(slots=True)
class Arrivals:
    """What has come under one `roundId`. Each restart of the round takes it over."""

    newest_buyer_stamp: float | None = None
    newest_call: float | None = None
    heard_back: bool = False  # whether word has come that any reply got through
    seen: list[int] = field(default_factory=list)
    buyers_seen: list[int] = field(default_factory=list)
    starts_seen: list[int] = field(default_factory=list)

    def is_new_start(self, body: Json) -> bool:
        if not _stamp(body):
            return True
        call = Call.of(body)
        is_first = _is_first(_fingerprint(_stamp(body), call.number), self.starts_seen)
        return is_first and self.is_newest(call)

    def is_newest(self, call: Call) -> bool:
        if _is_overtaken(call.sent, self.newest_call, ROUND_OVERTAKEN_WITHIN_MS):
            return False
        self.newest_call = self.newest_call if call.sent is None else call.sent
        return True

    def is_news_from_buyer(self, body: Json) -> bool:
        sent = _milliseconds(_stamp(body))
        if _is_overtaken(sent, self.newest_buyer_stamp, OVERTAKEN_WITHIN_MS):
            return False
        if not self._is_first_in(self.buyers_seen, body):
            return False
        self.newest_buyer_stamp = self.newest_buyer_stamp if sent is None else sent
        return True

    def is_first_copy(self, body: Json) -> bool:
        """For sellers' lines and rejections, whose order does not matter."""
        return self._is_first_in(self.seen, body)

    def take_over(self, earlier: "Arrivals") -> None:
        self.newest_buyer_stamp = _later(self.newest_buyer_stamp, earlier.newest_buyer_stamp)
        self.newest_call = _later(self.newest_call, earlier.newest_call)
        self.heard_back |= earlier.heard_back
        for ours, theirs in (
            (self.seen, earlier.seen),
            (self.buyers_seen, earlier.buyers_seen),
            (self.starts_seen, earlier.starts_seen),
        ):
            ours[:] = [*dict.fromkeys((*theirs, *ours))][-REMEMBERED:]

    @staticmethod
    def _is_first_in(seen: list[int], body: Json) -> bool:
        mark = _fingerprint(body.get("speaker"), body.get("text"), _stamp(body), "rationale" in body)
        return _stamp(body) is None or _is_first(mark, seen)
