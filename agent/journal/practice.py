"""Practice rounds in the journal. They fit its tables as they are, so the format is the same."""

import asyncio
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from agent import clock
from agent.journal import history
from agent.journal.keeper import Batch, Keeper
from agent.journal.store import PRACTICE_PORT, DealRow, MessageRow, RoundRow
from agent.journal.writer import Journal
from agent.market.practice.entry import Ending, Enrolment, Entry, SavedLine, StoreError


class PracticeJournal:
    """The practice market's `RoundStore`, in a running agent's journal."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def save(self, entry: Entry, lines_saved: int) -> None:
        if self._journal.path:
            self._journal.write(*_rows(entry, lines_saved))

    async def flush(self) -> None:
        await self._journal.flush()

    async def load(self, round_id: str) -> Entry | None:
        await self.flush()
        path = self._journal.path
        found = await asyncio.to_thread(_entries, path, "id = ?", round_id) if path else []
        return next(iter(found), None)


class BlockingJournal:
    """For a program with no event loop."""

    def __init__(self, path: Path) -> None:
        self._keeper = Keeper(path)

    def check(self) -> str | None:
        """Takes in what waits in spares, and says why the journal cannot be written, if so."""
        self._keeper.keep(Batch(), retry=True)
        return self._keeper.problem

    def save(self, entry: Entry, lines_saved: int) -> None:
        row, messages, deals = _rows(entry, lines_saved)
        batch = Batch()
        batch.add([(row, deals)], messages)
        self._keeper.keep(batch, retry=True)

    def close(self) -> None:
        self._keeper.close()


def enrolments(path: Path, study: str) -> dict[str, Enrolment]:
    """By round id, oldest first."""
    return {entry.id: entry.enrolment for entry in _entries(path, history.IN_STUDY, study) if entry.enrolment}


def _entries(path: Path, condition: str, value: str) -> list[Entry]:
    try:
        rows = history.rows_where(path, condition, value) if path.exists() else []
    except history.HistoryError as error:
        raise StoreError(error) from None
    return [entry for row in rows if (entry := entry_of(row))]


def entry_of(row: RoundRow) -> Entry | None:
    """None for a competition round."""
    if row.port != PRACTICE_PORT:
        return None
    try:
        return _adapter().validate_python(json.loads(row.state)["practice"])
    except (ValueError, LookupError, TypeError):
        raise StoreError(f"practice round {row.id[:8]} is damaged, or is from a newer release") from None


def status_of(entry: Entry) -> str:
    """A running agent would have stored the end of a round whose time is up."""
    return entry.ending or ("running" if entry.ends > clock.now() else Ending.INTERRUPTED)


@cache
def _adapter() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)


def _rows(entry: Entry, lines_saved: int) -> tuple[RoundRow, list[MessageRow], list[DealRow]]:
    """The columns tell the round from our seller's side, as in a competition. The state has all of it."""
    ours = entry.setup.shop.sellers[0]
    state = {"host": {"revision": entry.revision}, "practice": _adapter().dump_python(entry, mode="json")}
    row = RoundRow(
        id=entry.id,
        port=PRACTICE_PORT,
        round_id=None,
        name=ours,
        created=entry.started,
        live_until=entry.ends,
        revenue=str(entry.takings[ours].revenue),
        profit=str(entry.takings[ours].profit),
        utility=None,
        state=json.dumps(state),
    )
    deals = [
        DealRow(entry.id, "booked", json.dumps(line.sale.to_json()["quantity"]), str(line.sale.price))
        for line in entry.lines
        if line.sale and line.message.speaker == ours
    ]
    return row, [each for line in entry.lines[lines_saved:] for each in _messages(entry, line)], deals


def _messages(entry: Entry, line: SavedLine) -> Iterator[MessageRow]:
    at, said = entry.started + line.time, (line.message.speaker, line.message.role, line.message.text)
    if line.message.speaker == entry.setup.shop.sellers[0]:
        sent = line.sent(entry.setup.shop.currency)
        yield MessageRow(entry.id, at, "said", *said, json.dumps(sent) if sent else None, line.reason)
    elif line.refusal is None:
        yield MessageRow(entry.id, at, "heard", *said, json.dumps(line.reading), "", line.unsure)
    if line.refusal is not None:
        yield MessageRow(entry.id, at, "refused", *said, None, line.refusal)
