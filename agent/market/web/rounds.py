"""The rounds that the page plays: those in use are in memory, and all of them in the store."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from agent.market.practice.entry import Enrolment, Entry, RoundStore, StoreError
from agent.market.practice.errors import PracticeError
from agent.market.practice.recording import Recording, reopen
from agent.market.practice.round import PracticeRound, Settings
from nlu.errors import ModelError

if TYPE_CHECKING:
    from nlu.reader import Reader

MAX_ROUNDS = 100
TICK_SECONDS = 0.5

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

log = logging.getLogger("agent.practice")


def digest(secret: str) -> str:
    """What is stored in place of a secret, so that no journal, list or table opens a round."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


class Rounds:
    """A study's round is opened only by its owner.

    Playing means reading, which is too slow for the event loop, so a round is touched only through `run`.
    """

    def __init__(
        self,
        get_reader: Callable[[], Awaitable["Reader"]],
        new_round: Callable[..., PracticeRound],
        store: RoundStore | None,
    ) -> None:
        self._get_reader = get_reader
        self._new_round = new_round
        self._store = store
        self._held: dict[str, Recording] = {}
        self._thread = ThreadPoolExecutor(1, "practice")
        self._loop = asyncio.get_running_loop()
        self._ticking: asyncio.Task[None] | None = None

    async def run(
        self, work: Callable[Arguments, Result], *given: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        return await asyncio.wrap_future(self._thread.submit(work, *given, **named))

    async def add(self, round_id: str, settings: Settings, enrolment: Enrolment | None = None) -> None:
        reader = await self.reader()
        await self.run(self._begin, round_id, reader, settings, enrolment)
        self._keep_ticking()
        await self.flush()

    async def find(self, round_id: str, owner: str | None = None) -> Recording | None:
        if (recording := self._held.get(round_id)) is None:
            entry = await self._load(round_id)
            if entry is None or _owner(entry) != owner:
                return None
            recording = await self.run(self._reopen, entry, await self.reader())
            self._keep_ticking()
        if _owner(recording) != owner:
            return None
        await self.run(recording.practice.catch_up)
        return recording

    async def flush(self) -> None:
        if self._store:
            await self._store.flush()

    async def reader(self) -> "Reader":
        try:
            return await self._get_reader()
        except ModelError as error:
            raise PracticeError(f"The language model did not load: {error}", 503) from error

    async def _load(self, round_id: str) -> Entry | None:
        try:
            return await self._store.load(round_id) if self._store else None
        except StoreError as error:
            log.warning("warning: %s", error)
            raise PracticeError(
                "That round cannot be read just now. The agent's log says why.", 503
            ) from None

    def _begin(
        self, round_id: str, reader: "Reader", settings: Settings, enrolment: Enrolment | None
    ) -> None:
        if len(self._running()) >= MAX_ROUNDS:
            raise PracticeError(f"{MAX_ROUNDS} rounds are already running. End one, or wait for it.", 429)
        practice = self._new_round(reader, settings, key=enrolment.design.key if enrolment else None)
        self._hold(Recording(round_id, practice, self._save, enrolment).begin())

    def _reopen(self, entry: Entry, reader: "Reader") -> Recording:
        if entry.id not in self._held:  # another request may have been quicker
            self._hold(reopen(entry, reader, self._new_round, self._save))
        return self._held[entry.id]

    def _save(self, entry: Entry, lines_saved: int) -> None:
        if self._store:  # It gets there before the result of the work that made the change.
            self._loop.call_soon_threadsafe(self._store.save, entry, lines_saved)
        if (who := entry.enrolment) and (entry.ending or entry.revision == 1):
            news = f"{entry.ending}, score {entry.buyer_score}" if entry.ending else "started"
            log.info("%s, round %d of %d: %s", who.participant, who.number, len(who.design.seeds), news)

    def _running(self) -> list[PracticeRound]:
        return [each.practice for each in self._held.values() if not each.practice.referee.ended]

    def _hold(self, recording: Recording) -> None:
        ended = [each.id for each in self._held.values() if each.practice.referee.ended]
        if ended and len(self._held) >= MAX_ROUNDS:
            del self._held[ended[0]]
        self._held[recording.id] = recording

    def _keep_ticking(self) -> None:
        if self._ticking is None or self._ticking.done():
            self._ticking = asyncio.create_task(self._tick())

    async def _tick(self) -> None:
        """A round whose tab was closed must still reach its end, and the store."""
        while running := await self.run(self._running):
            for practice in running:
                await self.run(practice.catch_up)
            await asyncio.sleep(TICK_SECONDS)


def _owner(kept: Entry | Recording) -> str | None:
    return kept.enrolment.owner if kept.enrolment else None
