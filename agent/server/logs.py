"""The console log: one line for each thing heard, read and said."""

import contextlib
import logging
import queue
import sys
import threading
import time
from typing import TextIO

from agent.seller.phrasing import number
from nlu.reading import Bid

log = logging.getLogger("agent.server")

LINES_WAITING = 10_000
GATHER_SECONDS = 0.05  # Waking for each line would keep taking the interpreter from play.
LAST_WORDS_SECONDS = 1.0


class BackgroundHandler(logging.Handler):
    """Writes on a thread of its own, so that a pipe that nobody reads costs lines and never stops play."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream
        self._waiting: queue.SimpleQueue[str | threading.Event] = queue.SimpleQueue()
        self._dropped = 0
        threading.Thread(target=self._write_for_ever, name="log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._waiting.qsize() >= LINES_WAITING:
            self._dropped += 1
            return
        self._own_up()
        try:
            self._waiting.put(self.format(record))
        except Exception:
            self.handleError(record)

    def flush(self) -> None:
        """`logging` calls this as the process exits."""
        self._own_up()
        self._waiting.put(written := threading.Event())
        written.wait(LAST_WORDS_SECONDS)

    def _own_up(self) -> None:
        if self._dropped:
            self._waiting.put(f"warning: {self._dropped} log lines were dropped, as nothing was reading them")
            self._dropped = 0

    def _write_for_ever(self) -> None:
        while True:
            batch = [self._waiting.get()]
            time.sleep(GATHER_SECONDS)
            batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
            with contextlib.suppress(OSError, ValueError):
                self._stream.write("".join(f"{line}\n" for line in batch if isinstance(line, str)))
                self._stream.flush()
            for flushed in batch:
                if isinstance(flushed, threading.Event):
                    flushed.set()


def _own_stderr() -> TextIO:
    """A write that is stuck holds its stream's lock, and Python needs that of `sys.stderr` to exit."""
    try:
        return open(
            sys.stderr.fileno(), "w", encoding=sys.stderr.encoding, errors="backslashreplace", closefd=False
        )
    except (OSError, ValueError):
        return sys.stderr


def start_logging() -> None:
    """Log to standard error, unless the host program has set logging up itself."""
    ours = logging.getLogger("agent")
    if sys.stderr and not ours.hasHandlers():
        # The last resort takes the warnings of Hypercorn, asyncio and a user's strategy.
        handler = logging.lastResort = BackgroundHandler(_own_stderr())
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        handler.addFilter(lambda line: line.name.split(".")[0] == "agent" or line.levelno >= logging.WARNING)
        ours.addHandler(handler)
        ours.setLevel(logging.INFO)


def summarise(bid: Bid) -> str:
    goods = ", ".join(f"{number(amount)} {good}" for good, amount in bid.quantity.items())
    price = f"for {number(bid.price.value)} {bid.price.unit}" if bid.price else ""
    return " ".join(part for part in (bid.type.value, goods, price) if part)
