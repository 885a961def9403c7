"""Reads past rounds from journals, which may be in use. It never changes them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from agent.market.game import UNITS
from agent.server.journal import store
from agent.server.journal.store import DealRow, MessageRow, RoundRow
from agent.server.wire import Json, Utility, checked


class HistoryError(Exception):
    """A journal cannot be read."""


@dataclass(frozen=True, slots=True)
class PastRound:
    journal: Path
    row: RoundRow
    deals: list[DealRow]

    def count(self, status: str) -> int:
        return sum(deal.status == status for deal in self.deals)


def default_journals() -> list[Path]:
    return sorted(store.journal_folder().glob("journal-*.sqlite3"))


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise HistoryError(f"there is no journal at {path}")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            yield connection
    except (sqlite3.Error, store.ForeignFileError) as error:
        raise HistoryError(f"cannot read the journal {path}: {error}") from None


def past_rounds(path: Path) -> list[PastRound]:
    with _reading(path) as connection:
        if not store.check_format(connection):
            return []
        deals: dict[str, list[DealRow]] = {}
        for row in connection.execute("SELECT * FROM deals ORDER BY rowid"):
            deals.setdefault(row[0], []).append(DealRow(*row))
        rows = connection.execute("SELECT * FROM rounds ORDER BY created")
        return [PastRound(path, RoundRow(*row), deals.get(row[0], [])) for row in rows]


def transcript(past: PastRound) -> list[MessageRow]:
    with _reading(past.journal) as connection:
        rows = connection.execute("SELECT * FROM messages WHERE round = ? ORDER BY rowid", (past.row.id,))
        return [MessageRow(*row) for row in rows]


def unsure_cases(rounds: Iterable[PastRound]) -> list[Json]:
    """Each distinct message that the reader was unsure of, as a case labelled with its best guess."""
    unsure = {line.text: (line, past) for past in rounds for line in transcript(past) if line.unsure}
    return [{**_case(line), **_catalogue(past)} for line, past in unsure.values() if line.text.strip()]


def _catalogue(past: PastRound) -> Json:
    """A case is read with the platform's usual goods unless it names others."""
    units = checked(Utility, json.loads(past.row.utility)).stock().units if past.row.utility else UNITS
    return {} if units == UNITS else {"catalogue": units}


def _case(line: MessageRow) -> Json:
    bid = json.loads(line.bid or "{}")
    price = bid.get("price") or {}
    case = {
        "text": line.text,
        "role": line.role,
        "types": [bid["type"]],
        "quantity": bid.get("quantity") or {},
        "price": price.get("value"),
    }
    return case if price.get("unit", "USD") == "USD" else {**case, "currency": price["unit"]}
