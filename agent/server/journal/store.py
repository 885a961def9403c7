"""The journal's file format, and the statements that read and write it."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from platformdirs import user_state_path

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"HUMA")

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS rounds (
    id TEXT PRIMARY KEY, port INTEGER NOT NULL, round_id TEXT, name TEXT NOT NULL, created REAL NOT NULL,
    live_until REAL NOT NULL, revenue TEXT NOT NULL, profit TEXT NOT NULL, utility TEXT, state TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS live_rounds ON rounds (port, live_until);
CREATE TABLE IF NOT EXISTS messages (
    round TEXT NOT NULL, at REAL NOT NULL, event TEXT NOT NULL, speaker TEXT NOT NULL, role TEXT NOT NULL,
    text TEXT NOT NULL, bid TEXT, note TEXT NOT NULL, unsure INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS messages_by_round ON messages (round);
CREATE TABLE IF NOT EXISTS deals (
    round TEXT NOT NULL, status TEXT NOT NULL, quantity TEXT NOT NULL, price TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS deals_by_round ON deals (round);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class ForeignFileError(Exception):
    """A sound database that is not a journal of this release. It is left untouched."""


@dataclass(frozen=True, slots=True)
class RoundRow:
    id: str
    port: int
    round_id: str | None
    name: str
    created: float
    live_until: float
    revenue: str
    profit: str
    utility: str | None  # JSON
    state: str  # JSON


@dataclass(frozen=True, slots=True)
class MessageRow:
    round: str
    at: float
    event: str  # heard, said or refused
    speaker: str
    role: str
    text: str
    bid: str | None = None  # JSON
    note: str = ""
    unsure: bool = False


@dataclass(frozen=True, slots=True)
class DealRow:
    round: str
    status: str  # booked or unconfirmed
    quantity: str  # JSON
    price: str


def journal_folder() -> Path:
    return user_state_path("humaine-agent", appauthor=False)


def default_path(port: int) -> Path:
    """One file for each port, since two agents on one machine cannot share a port."""
    return journal_folder() / f"journal-{port}.sqlite3"


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def check_format(connection: sqlite3.Connection) -> bool:
    """Whether the file holds a journal; False for an empty one."""
    owner, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise ForeignFileError("it is some other program's database")
    if tables and version != FORMAT_VERSION:
        raise ForeignFileError(f"it has format {version} and this release reads {FORMAT_VERSION}; upgrade")
    return bool(tables)


def open_for_writing(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # It holds our costs.
    connection = sqlite3.connect(path, timeout=0.5)
    try:
        is_journal = check_format(connection)
        # In WAL mode a commit survives the death of the process without waiting for the disk.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if not is_journal:
            connection.executescript(_SCHEMA)
    except BaseException:
        connection.close()
        raise
    return connection


def _insert(table: str, row_type: type[RoundRow | MessageRow | DealRow]) -> str:
    return f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(fields(row_type)))})"


def _values(row: RoundRow | MessageRow | DealRow) -> list[object]:
    return [getattr(row, field.name) for field in fields(row)]


def write(
    connection: sqlite3.Connection,
    rounds: Iterable[tuple[RoundRow, Sequence[DealRow]]],
    messages: Iterable[MessageRow],
) -> None:
    """One transaction, so that a round's state, transcript and deals always agree."""
    with connection:
        for row, deals in rounds:
            connection.execute(_insert("rounds", RoundRow), _values(row))
            connection.execute("DELETE FROM deals WHERE round = ?", (row.id,))
            connection.executemany(_insert("deals", DealRow), map(_values, deals))
        connection.executemany(_insert("messages", MessageRow), map(_values, messages))


def live_rounds(connection: sqlite3.Connection, port: int, now: float) -> list[RoundRow]:
    query = "SELECT * FROM rounds WHERE port = ? AND live_until > ? ORDER BY created"
    return [RoundRow(*row) for row in connection.execute(query, (port, now))]
