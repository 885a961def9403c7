"""Gets each write onto a disk: into the journal, or else a spare. It blocks, so it has a thread to itself."""

import logging
import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from agent import clock
from agent.journal import store
from agent.journal.spare import TROUBLE, Spares
from agent.journal.store import DealRow, MessageRow, RoundRow, SavedRound

RECALLED_SECONDS = 3600.0  # how long after its end a round is recalled, so that its calls are known again
# What waits in memory while no disk takes it. The oldest makes way.
ROUNDS_OWED = 2000
MESSAGES_OWED = 50_000
ROUNDS_TRACKED = 500  # whose written deals are remembered

log = logging.getLogger(__name__)


class Batch:
    """Writes that wait. A round's newest state replaces the one before."""

    def __init__(self) -> None:
        self.rounds: dict[str, SavedRound] = {}
        self.messages: deque[MessageRow] = deque(maxlen=MESSAGES_OWED)
        self.dropped = 0

    def add(self, rounds: Iterable[SavedRound], messages: Sequence[MessageRow]) -> None:
        for saved in rounds:
            self.rounds.pop(saved[0].id, None)
            self.rounds[saved[0].id] = saved
        self.dropped += max(0, len(self.messages) + len(messages) - MESSAGES_OWED)
        self.messages += messages
        while len(self.rounds) > ROUNDS_OWED:
            del self.rounds[next(iter(self.rounds))]
            self.dropped += 1

    def absorb(self, later: "Batch") -> None:
        self.add(list(later.rounds.values()), list(later.messages))
        self.dropped += later.dropped

    def keep_in(self, spares: Spares) -> bool:
        return not self.rounds or spares.keep(list(self.rounds.values()), list(self.messages))


class Keeper:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        self.owed = Batch()
        self._spares = Spares(path)
        self._connection: sqlite3.Connection | None = None
        self._file: os.stat_result | None = None
        self._written: dict[str, Sequence[DealRow]] = {}
        self._port: int | None = None

    def recall(self, port: int, every_port: bool) -> list[RoundRow] | None:
        """Live and recent rounds, oldest first. None while a lock hides them."""
        self._port, since = port, clock.now() - RECALLED_SECONDS
        wanted = None if every_port else port
        self.keep(Batch(), retry=True)
        rows: list[RoundRow] = []
        try:
            with closing(store.open_for_reading(self.path, store.LOCK_SECONDS)) as journal:
                rows += store.rounds_since(journal, wanted, since) if store.check_format(journal) else ()
        except TROUBLE as error:
            if store.is_lock(error):
                return None
            if store.is_damage(error):
                with suppress(OSError):
                    self._set_aside(error)
        if self._spares.may_hold_rounds:
            rows = sorted(rows + self._spares.rounds_since(wanted, since), key=store.revision)
        return sorted({row.id: row for row in rows}.values(), key=lambda row: row.created)

    def keep(self, batch: Batch, *, retry: bool = False) -> None:
        """Only `retry` does what may take a while: trying a failing journal, and completing its main file."""
        self.owed.absorb(batch)
        written = (retry or not self.problem) and self._try_journal()
        if written or self.owed.keep_in(self._spares):
            if self.owed.dropped:
                log.warning(
                    "warning: %d of the oldest records were lost while no disk worked", self.owed.dropped
                )
            self.owed = Batch()
        if retry and self._connection:
            # People copy the one file. If this fails, the `-wal` file still has everything for the next try.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        if self.owed.rounds:
            log.error(
                "no disk could be written, so the newest state of %d rounds is lost", len(self.owed.rounds)
            )
        self._spares.close()
        self._disconnect()

    def _try_journal(self) -> bool:
        try:
            try:
                self._write()
            except sqlite3.DatabaseError as error:
                if not store.is_damage(error):
                    raise
                self._set_aside(error)
                self._write()
        except TROUBLE as error:
            if str(error) != self.problem:
                log.warning("warning: cannot write the journal %s: %s. Play goes on", self.path, error)
            self.problem = str(error)
            self._disconnect()  # A file that was opened read-only would stay so.
            return False
        if self.problem:
            log.warning("the journal %s is being written again", self.path)
            self.problem = None
        return True

    def _write(self) -> None:
        if self._connection and not self._is_in_place():
            self._rescue(self._connection)
        if self._connection is None:
            self._connection = store.open_for_writing(self.path)
            self._file = self.path.stat()
        if self._spares.may_hold_rounds:
            self._written.clear()
            self._spares.move_into(self._connection)
        store.write(self._connection, self.owed.rounds.values(), self.owed.messages, self._written)
        for row, deals in self.owed.rounds.values():
            self._written.pop(row.id, None)
            self._written[row.id] = deals
        while len(self._written) > ROUNDS_TRACKED:
            del self._written[next(iter(self._written))]

    def _is_in_place(self) -> bool:
        try:
            return self._file is not None and os.path.samestat(self._file, self.path.stat())
        except FileNotFoundError:
            return False

    def _rescue(self, old: sqlite3.Connection) -> None:
        """The open connection can still read a file that has been deleted or moved."""
        log.warning(
            "warning: the journal %s is gone; starting a new one with the last hour's rounds", self.path
        )
        with suppress(sqlite3.Error):
            for port in (self._port or 0, store.PRACTICE_PORT):
                for row in store.rounds_since(old, port, clock.now() - RECALLED_SECONDS):
                    self._spares.keep([(row, store.deals_of(old, row.id))], store.messages_of(old, row.id))
            old.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # completes a file that was only moved
        self._disconnect()
        if not self.path.exists():
            for leftover in store.parts(self.path)[1:]:
                leftover.unlink(missing_ok=True)

    def _disconnect(self) -> None:
        self._written.clear()
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _set_aside(self, error: Exception) -> None:
        self._disconnect()
        aside = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}")
        for part, new_name in zip(store.parts(self.path), store.parts(aside), strict=True):
            if part.exists():
                part.rename(new_name)
        log.warning("warning: the journal is damaged (%s); set aside as %s, starting a new one", error, aside)
