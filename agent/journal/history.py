"""Reads past rounds from journals, which may be in use. Only `prune` changes them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agent.journal import store
from agent.journal.store import DealRow, MessageRow, RoundRow

PRUNED_AT_ONCE = 200  # so that a running agent can write in between
IN_STUDY = (
    f"CASE WHEN port = {store.PRACTICE_PORT} AND json_valid(state) "
    "THEN json_extract(state, '$.practice.enrolment.design.name') END = ?"
)


class HistoryError(Exception):
    """A journal cannot be read."""


@dataclass(frozen=True, slots=True)
class PastRound:
    journal: Path
    row: RoundRow
    deals: list[DealRow]

    def count(self, status: str) -> int:
        return sum(deal.status == status for deal in self.deals)


@contextmanager
def _opened(path: Path, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise HistoryError(f"there is no journal at {path}")
    try:
        with closing(store.open_for_writing(path) if writing else store.open_for_reading(path)) as connection:
            connection.execute("PRAGMA busy_timeout = 5000")
            yield connection
    except (sqlite3.Error, store.ForeignFileError) as error:
        raise HistoryError(f"cannot {'change' if writing else 'read'} the journal {path}: {error}") from None


def past_rounds(
    path: Path, *, newest: int | None = None, starting: str = "", study: str | None = None
) -> list[PastRound]:
    """Oldest first: all of them or the newest few, of those whose id or roundId begins with `starting`."""
    chosen = (
        "SELECT id FROM rounds WHERE (instr(id, ?) = 1 OR instr(round_id, ?) = 1) "
        f"AND (? IS NULL OR {IN_STUDY}) ORDER BY created DESC LIMIT ?"
    )
    with _opened(path) as connection:
        connection.execute("BEGIN")  # A running agent may write between two reads.
        if not store.check_format(connection):
            return []
        rows = store.rounds_where(
            connection, f"id IN ({chosen})", starting, starting, study, study, newest or -1
        )
        return [PastRound(path, row, store.deals_of(connection, row.id)) for row in rows]


def rows_where(path: Path, condition: str, value: str) -> list[RoundRow]:
    with _opened(path) as connection:
        return store.rounds_where(connection, condition, value) if store.check_format(connection) else []


def transcript(past: PastRound) -> list[MessageRow]:
    with _opened(past.journal) as connection:
        return store.messages_of(connection, past.row.id)


def prune(path: Path, before: float) -> int:
    """Delete the rounds that were over by then, and say how many."""
    with _opened(path, writing=True) as connection:
        old = connection.execute("SELECT id FROM rounds WHERE live_until < ?", (before,)).fetchall()
        for first in range(0, len(old), PRUNED_AT_ONCE):
            with connection:
                for rows in ("messages WHERE round", "deals WHERE round", "rounds WHERE id"):
                    connection.executemany(f"DELETE FROM {rows} = ?", old[first : first + PRUNED_AT_ONCE])
        if old:
            with suppress(sqlite3.OperationalError):  # With no room to shrink in, the space is still reused.
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        return len(old)
