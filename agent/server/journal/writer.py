"""Writes the journal on a thread of its own. No trouble with the file ever stops play."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from agent.server.journal import store
from agent.server.journal.store import DealRow, MessageRow, RoundRow
from agent.server.logs import log

PATIENCE = 0.3  # seconds that play waits for a write
MOST_QUEUED = 2000
RETRY_SECONDS = 2.0
# What waits in memory while the file cannot be written. The oldest makes way.
ROUNDS_OWED = 500
MESSAGES_OWED = 5000

Result = TypeVar("Result")


class Journal:
    """With no path, it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.problem: str | None = None
        self._connection: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1, "journal")
        self._queued: set[asyncio.Future[None]] = set()
        self._retry: asyncio.TimerHandle | None = None
        # Only the journal's thread touches these.
        self._owed_rounds: dict[str, tuple[RoundRow, Sequence[DealRow]]] = {}
        self._owed_messages: deque[MessageRow] = deque(maxlen=MESSAGES_OWED)

    @property
    def status(self) -> str:
        return "off" if self.path is None else "failing" if self.problem else "ok"

    async def live_rounds(self, port: int, now: float) -> list[RoundRow]:
        work = self._thread.submit(self._attempt, lambda db: store.live_rounds(db, port, now))
        return await asyncio.wrap_future(work) or []

    def write(self, row: RoundRow, messages: Sequence[MessageRow], deals: Sequence[DealRow]) -> None:
        if len(self._queued) >= MOST_QUEUED:
            self._report("the disk is not keeping up")
            return
        self._queue(lambda: self._save(row, messages, deals))

    async def flush(self, patience: float = PATIENCE) -> None:
        if self._queued:
            await asyncio.wait(self._queued, timeout=patience)

    async def close(self) -> None:
        await asyncio.wait([asyncio.wrap_future(self._thread.submit(self._disconnect))], timeout=3)
        self._thread.shutdown(wait=False, cancel_futures=True)
        for work in self._queued:
            work.remove_done_callback(self._finished)
        if self._retry:
            self._retry.cancel()

    def _queue(self, job: Callable[[], None]) -> None:
        work = asyncio.get_running_loop().run_in_executor(self._thread, job)
        self._queued.add(work)
        work.add_done_callback(self._finished)

    def _finished(self, work: "asyncio.Future[None]") -> None:
        self._queued.discard(work)
        if self._retry:
            self._retry.cancel()
        # A round that has ended brings no further write to put things right.
        if self.problem and not self._queued:
            self._retry = asyncio.get_running_loop().call_later(
                RETRY_SECONDS, self._queue, lambda: self._attempt(self._write_owed)
            )

    def _save(self, row: RoundRow, messages: Sequence[MessageRow], deals: Sequence[DealRow]) -> None:
        self._owed_rounds[row.id] = row, deals
        self._owed_messages += messages
        if len(self._owed_rounds) > ROUNDS_OWED:
            del self._owed_rounds[next(iter(self._owed_rounds))]
        self._attempt(self._write_owed)

    def _write_owed(self, connection: sqlite3.Connection) -> None:
        store.write(connection, self._owed_rounds.values(), self._owed_messages)
        self._owed_rounds.clear()
        self._owed_messages.clear()

    def _attempt(self, action: Callable[[sqlite3.Connection], Result]) -> Result | None:
        if self.path is None:
            return None
        try:
            try:
                result = action(self._connected(self.path))
            except sqlite3.DatabaseError as error:
                if not store.is_damage(error):
                    raise
                self._set_aside(self.path, error)
                result = action(self._connected(self.path))
        except (sqlite3.Error, OSError, store.ForeignFileError) as error:
            self._report(str(error))
            self._disconnect()  # A file that was opened read-only would stay so.
            return None
        if self.problem:
            log.warning("the journal %s is being written again", self.path)
            self.problem = None
        return result

    def _connected(self, path: Path) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = store.open_for_writing(path)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _set_aside(self, path: Path, error: Exception) -> None:
        self._disconnect()
        aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
        for ending in ("", "-wal", "-shm"):
            if (part := Path(f"{path}{ending}")).exists():
                part.rename(f"{aside}{ending}")
        log.warning("warning: the journal is damaged (%s); set aside as %s, starting a new one", error, aside)

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning(
                "warning: cannot write the journal %s: %s. Play goes on without it", self.path, problem
            )
        self.problem = problem
