"""Seconds since the epoch, so that deadlines outlive the process, but never set back while it runs."""

import time
from datetime import UTC, datetime

_OFFSET = time.time() - time.monotonic()


def now() -> float:
    global _OFFSET
    wall, steady = time.time(), time.monotonic()
    # The steady clock stands still while the machine sleeps.
    _OFFSET = max(_OFFSET, wall - steady)
    return _OFFSET + steady


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
