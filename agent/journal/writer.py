"""Writes the journal on a thread of its own. No trouble with the file ever stops play."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agent.journal.keeper import Batch, Keeper
from agent.journal.spare import Spares
from agent.journal.store import DealRow, MessageRow, RoundRow

PATIENCE = 0.3  # seconds that play waits for a write
RETRY_SECONDS = 2.0
CLOSING_SECONDS = 3.0


class Journal:
    """With no path, it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._keeper = Keeper(path) if path else None
        self._thread = ThreadPoolExecutor(1, "journal")
        self._lock = threading.Lock()
        self._waiting: Batch | None = None  # until the thread takes it; later writes join it
        self._last_write: asyncio.Future[None] | None = None
        self._watching: asyncio.Task[None] | None = None
        self._is_stuck = False

    @property
    def status(self) -> str:
        if self.path is None:
            return "off"
        return "failing" if self._is_stuck or (self._keeper and self._keeper.problem) else "ok"

    async def recall(self, port: int, *, every_port: bool = False) -> list[RoundRow] | None:
        """Live and recent rounds, oldest first. None while a lock hides them."""
        if self._keeper is None:
            return []
        self._watching = self._watching or asyncio.create_task(self._watch(self._keeper))
        return await asyncio.wrap_future(self._thread.submit(self._keeper.recall, port, every_port))

    def write(self, row: RoundRow, messages: Sequence[MessageRow], deals: Sequence[DealRow]) -> None:
        if self._keeper is None:
            return
        with self._lock:
            is_first, self._waiting = self._waiting is None, self._waiting or Batch()
            self._waiting.add([(row, deals)], messages)
        if is_first:
            self._last_write = asyncio.wrap_future(self._thread.submit(self._keep, self._keeper))

    async def flush(self, patience: float = PATIENCE) -> None:
        if self._last_write and not self._last_write.done():
            await asyncio.wait([self._last_write], timeout=patience)

    async def close(self) -> None:
        keeper, self._keeper = self._keeper, None
        if self._watching:
            self._watching.cancel()
        if keeper:
            self._thread.submit(self._keep, keeper, retry=True)
            closed = asyncio.wrap_future(self._thread.submit(keeper.close))
            if not (await asyncio.wait([closed], timeout=CLOSING_SECONDS))[0]:
                self._save_from_stuck_thread(keeper)
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _take(self) -> Batch:
        with self._lock:
            batch, self._waiting = self._waiting, None
        return batch or Batch()

    def _keep(self, keeper: Keeper, *, retry: bool = False) -> None:
        keeper.keep(self._take(), retry=retry)

    async def _watch(self, keeper: Keeper) -> None:
        """An idle agent makes no write that would catch up, complete the file or notice that it has gone."""
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            check = asyncio.wrap_future(self._thread.submit(keeper.keep, Batch(), retry=True))
            while not (await asyncio.wait([check], timeout=RETRY_SECONDS))[0]:
                self._is_stuck = True
            self._is_stuck = False

    def _save_from_stuck_thread(self, keeper: Keeper) -> None:
        unsaved, spares = Batch(), Spares(keeper.path)
        unsaved.absorb(keeper.owed)
        unsaved.absorb(self._take())
        unsaved.keep_in(spares)
        spares.close()
