"""The journal's file format, and the statements that read and write it."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from platformdirs import user_state_path

from nlu.wire import json_number

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"HUMA")
PRACTICE_PORT = -1  # marks a practice round, which no agent then takes for a round of its own
LOCK_SECONDS = 0.1  # well inside the time that a reply waits for its write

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


class RoundRow(NamedTuple):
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


class MessageRow(NamedTuple):
    round: str
    at: float
    event: str  # heard, said or refused
    speaker: str
    role: str
    text: str
    bid: str | None = None  # JSON
    note: str = ""
    unsure: bool = False


class DealRow(NamedTuple):
    round: str
    status: str  # booked or unconfirmed
    quantity: str  # JSON
    price: str

    @classmethod
    def of(cls, round_id: str, status: str, goods: Mapping[str, Decimal], price: Decimal) -> "DealRow":
        return cls(round_id, status, json.dumps(dict(goods), default=json_number), str(price))


SavedRound = tuple[RoundRow, Sequence[DealRow]]


def journal_folder() -> Path:
    return user_state_path("humaine-agent", appauthor=False)


def default_path(port: int | str) -> Path:
    """One file for each port, since two agents on one machine cannot share a port. Or for a name."""
    return journal_folder() / f"journal-{port}.sqlite3"


def parts(path: Path) -> list[Path]:
    """The database and the two files that SQLite keeps beside it."""
    return [Path(f"{path}{ending}") for ending in ("", "-wal", "-shm")]


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_lock(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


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


def open_for_reading(path: Path, timeout: float = 5.0) -> sqlite3.Connection:
    # With its slashes escaped too, a Windows share is not taken for the URI's host, which SQLite refuses.
    return sqlite3.connect(f"file:{quote(os.fsencode(path), safe='')}?mode=ro", uri=True, timeout=timeout)


def open_for_writing(path: Path, *, alone: bool = False) -> sqlite3.Connection:
    """With `alone`, nobody else can open the file until the connection is closed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # It holds our costs.
    connection = sqlite3.connect(path, timeout=LOCK_SECONDS)
    try:
        if alone:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        is_journal = check_format(connection)
        # In WAL mode a commit survives the death of the process without waiting for the disk.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if not is_journal:
            connection.executescript(_SCHEMA)
    except BaseException:
        connection.close()
        raise
    return connection


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """How many leading items agree. Deals change at the end, so it looks from there in growing steps."""
    count, step = min(len(first), len(second)), 1
    while count and first[:count] != second[:count]:
        count, step = max(0, count - step), step * 2
    return count


def write(
    connection: sqlite3.Connection,
    rounds: Iterable[SavedRound],
    messages: Iterable[MessageRow],
    written: Mapping[str, Sequence[DealRow]] | None = None,
) -> None:
    """One transaction, so that a round's state, transcript and deals always agree.

    `written` has each round's deals as they were last written, which need not be written again.
    """
    with connection:
        for row, deals in rounds:
            connection.execute("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            kept = shared_start((written or {}).get(row.id, []), deals)
            (there,) = connection.execute("SELECT count(*) FROM deals WHERE round = ?", (row.id,)).fetchone()
            if there < kept:  # The round has been pruned meanwhile.
                kept = 0
            connection.execute(
                "DELETE FROM deals WHERE rowid IN "
                "(SELECT rowid FROM deals WHERE round = ? ORDER BY rowid LIMIT -1 OFFSET ?)",
                (row.id, kept),
            )
            connection.executemany("INSERT INTO deals VALUES (?, ?, ?, ?)", deals[kept:])
        connection.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", messages)


def rounds_where(connection: sqlite3.Connection, condition: str, *values: object) -> list[RoundRow]:
    query = f"SELECT * FROM rounds WHERE {condition} ORDER BY created"
    return [RoundRow(*row) for row in connection.execute(query, values)]


def rounds_since(connection: sqlite3.Connection, port: int | None, since: float) -> list[RoundRow]:
    """Those that are live, or were at some time after `since`. With no port, those of any agent."""
    if port is None:
        return rounds_where(connection, "port > ? AND live_until > ?", PRACTICE_PORT, since)
    return rounds_where(connection, "port = ? AND live_until > ?", port, since)


def deals_of(connection: sqlite3.Connection, round_id: str) -> list[DealRow]:
    rows = connection.execute("SELECT * FROM deals WHERE round = ? ORDER BY rowid", (round_id,))
    return [DealRow(*row) for row in rows]


def messages_of(connection: sqlite3.Connection, round_id: str) -> list[MessageRow]:
    rows = connection.execute("SELECT * FROM messages WHERE round = ? ORDER BY rowid", (round_id,))
    return [MessageRow(*row) for row in rows]


def revision(row: RoundRow) -> int:
    try:
        return int(json.loads(row.state)["host"]["revision"])
    except (ValueError, LookupError, TypeError):
        return 0


def merge(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Copy one journal into another. Doing it twice, or with a copy that is out of date, changes nothing."""
    for row in rounds_where(source, "TRUE"):
        is_newer = all(revision(row) > revision(old) for old in rounds_where(target, "id = ?", row.id))
        known = set(messages_of(target, row.id))
        lines = [line for line in messages_of(source, row.id) if line not in known]
        write(target, [(row, deals_of(source, row.id))] if is_newer else [], lines)
