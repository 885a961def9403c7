"""Spots messages that the orchestrator delivers twice or out of order, by their senders' timestamps."""

import zlib
from dataclasses import dataclass, field

from agent.server.wire import Json

REMEMBERED = 32
# Anything older than this is a clock that was set back rather than a message that was overtaken.
OVERTAKEN_WITHIN_MS = 600_000


def _stamp(body: Json) -> object:
    return body.get("timestamp", body.get("timeStamp"))


def _fingerprint(body: Json) -> int:
    return zlib.crc32(
        ascii((body.get("speaker"), body.get("text"), _stamp(body), "rationale" in body)).encode()
    )


@dataclass(slots=True)
class Arrivals:
    newest_buyer_stamp: float | None = None
    newest_buyer_message: int | None = None
    seen: list[int] = field(default_factory=list)

    def is_news_from_buyer(self, body: Json) -> bool:
        stamp = _stamp(body)
        if stamp is None:
            return True
        if _fingerprint(body) == self.newest_buyer_message:
            return False
        if isinstance(stamp, int | float) and abs(stamp) < 2**53:
            if 0 < (self.newest_buyer_stamp or stamp) - stamp < OVERTAKEN_WITHIN_MS:
                return False
            self.newest_buyer_stamp = stamp
        self.newest_buyer_message = _fingerprint(body)
        return True

    def is_first_copy(self, body: Json) -> bool:
        """For sellers' lines and rejections, whose order does not matter."""
        if _stamp(body) is None:
            return True
        if _fingerprint(body) in self.seen:
            return False
        self.seen = [*self.seen[-REMEMBERED:], _fingerprint(body)]
        return True
