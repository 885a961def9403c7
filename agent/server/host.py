"""All the rounds of one agent process, and the model and journal that they share."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from agent.seller.protocol import Message
from agent.server import clock, limits
from agent.server.errors import RequestError
from agent.server.hosted_round import HostedRound
from agent.server.journal.store import default_path
from agent.server.journal.writer import Journal
from agent.server.logs import log
from agent.server.round_record import Record
from agent.server.settings import Settings
from agent.server.warm_up import load_warm_reader
from agent.server.wire import DEFAULT_DURATION, ChatMessage, Json, Rejection, RoundStart, Utility
from nlu.catalogue import Catalogue

if TYPE_CHECKING:
    from nlu.reader import Reader

FINISHED_ROUNDS_KEPT = 20
SHUTDOWN_GRACE = 1.0


class Host:
    def __init__(self, settings: Settings, load_reader: Callable[[], "Reader"] | None = None) -> None:
        self.settings = settings
        self.name = settings.name
        self.latest: HostedRound | None = None  # the round of the newest `/setUtility`
        self.model_error: str | None = None
        self.on_model_error: Callable[[], None] = lambda: None
        path = default_path(settings.port) if settings.journal == "default" else settings.journal
        self.journal = Journal(None if isinstance(path, str) else path)
        self._load_reader = load_reader or partial(load_warm_reader, settings.model)
        self._rounds: dict[str | None, HostedRound] = {}
        self._replaced: list[HostedRound] = []  # restarted rounds that may yet hear of a reply's fate
        self._loaded: Reader | None = None
        self._loading: asyncio.Task[None] | None = None
        self._waiting: list[tuple[HostedRound, Message, float]] = []

    @property
    def is_ready(self) -> bool:
        return self._loaded is not None

    @property
    def active_rounds(self) -> int:
        return len(self._active())

    async def open(self) -> None:
        for row in await self.journal.live_rounds(self.settings.port, clock.now()):
            try:
                hosted = HostedRound.resume(row, self.settings, self.journal)
            except Exception as error:  # One unreadable round must not cost the others.
                log.warning(
                    "warning: round %s is damaged in the journal and was not resumed: %r", row.id, error
                )
                continue
            if row.round_id in self._rounds:
                self._replaced.append(self._rounds[row.round_id])
            self._rounds[row.round_id] = hosted
            if hosted.utility:
                self.latest, self.name = hosted, hosted.record.name
            hosted.note("resumed from the journal")
        self._begin_loading()

    async def close(self) -> None:
        rounds = [*self._rounds.values(), *self._replaced]
        for hosted in rounds:
            hosted.fall_silent()
        if relays := [task for hosted in rounds for task in hosted.relays.values()]:
            _, unanswered = await asyncio.wait(relays, timeout=SHUTDOWN_GRACE)
            for task in unanswered:
                task.cancel()
            if unanswered:
                log.info("stopping with %d replies unconfirmed", len(unanswered))
                await asyncio.wait(unanswered)
        for hosted in rounds:
            hosted.save()
        if self._loading:
            self._loading.cancel()
        await self.journal.close()

    async def reader(self) -> "Reader":
        if self._loaded is None:
            await asyncio.shield(self._begin_loading())
        if self._loaded is None:
            raise RequestError(503, f"the model did not load: {self.model_error}")
        return self._loaded

    def find(self, round_id: str | int | None) -> HostedRound | None:
        key = self._key(round_id)
        if key is None and key not in self._rounds:
            active = self._active()
            return active[0] if len(active) == 1 else None
        return self._rounds.get(key)

    def catalogue(self, round_id: str | int | None) -> Catalogue | None:
        hosted = self.latest if round_id is None else self.find(round_id)
        return hosted.catalogue if hosted else None

    async def set_utility(self, utility: Utility, body: Json) -> None:
        hosted = self._rounds.get(self._key(utility.roundId))
        live = hosted is not None and (hosted.record.deadline is None or hosted.is_active(clock.now()))
        if hosted and live and hosted.utility == body:
            # A second copy, or a restart with the same costs, which its `/startRound` will show.
            hosted.record.start_stamp = None
            hosted.fall_silent()
        else:
            if not (hosted and live and (hosted.utility is None or hosted.record.started is None)):
                hosted = self._new_round(utility.roundId)
            self.name = hosted.record.name = (utility.name or "").strip() or self.name
            hosted.set_utility(body)
            hosted.note(f"selling {len(utility.utility)} goods as {self.name}")
        self.latest = hosted
        await self._keep(hosted)

    async def start_round(self, start: RoundStart, body: Json) -> None:
        hosted = self._rounds.get(self._key(start.roundId))
        duration = DEFAULT_DURATION if start.roundDuration is None else start.roundDuration
        stamp = ascii((body["timestamp"], duration))[:200] if body.get("timestamp") else None
        if hosted and hosted.is_active(clock.now()) and stamp and stamp == hosted.record.start_stamp:
            return
        if hosted is None or hosted.record.deadline is not None:
            earlier, hosted = hosted, self._new_round(start.roundId)
            if earlier and earlier.utility:
                hosted.record.name = earlier.record.name
                hosted.set_utility(earlier.utility)
                self.latest = hosted if self.latest is earlier else self.latest
        hosted.start(duration, stamp)
        await self._keep(hosted)

    async def end_round(self, round_id: str | int | None) -> None:
        if hosted := self.find(round_id):
            hosted.end("ended")
            await self._keep(hosted)

    def receive_message(self, chat: ChatMessage, body: Json) -> bool:
        """Whether the round is active. Our own echo counts even when it is not: it proves a sale."""
        hosted, message, now = self.find(chat.roundId), chat.message(), clock.now()
        if hosted is None:
            return False
        active = hosted.is_active(now)
        if len(self._waiting) >= limits.WAITING_MESSAGES:
            raise RequestError(429, f"at most {limits.WAITING_MESSAGES} messages may wait for the model")
        if (author := self._author(hosted, body)).is_echo(message):
            author.hear_echo(message, body)
        elif active and hosted.admit(chat, body):
            if self._loaded:
                hosted.hear(message, now, self._loaded)
            else:
                self._waiting.append((hosted, message, now))
                self._begin_loading()
        return active

    def receive_rejection(self, rejection: Rejection, body: Json) -> bool:
        """Whether the round is active. A refusal counts even when it is not: it undoes an Accept."""
        hosted = self.find(rejection.roundId)
        if hosted:
            self._author(hosted, body).hear_rejection(rejection, body)
        return hosted is not None and hosted.is_active(clock.now())

    def _active(self) -> list[HostedRound]:
        now = clock.now()
        return [hosted for hosted in self._rounds.values() if hosted.is_active(now)]

    def _author(self, hosted: HostedRound, body: Json) -> HostedRound:
        """Word of a reply from before a restart must not be taken for word of a like one after it."""
        earlier = (each for each in self._replaced if each.record.round_id == hosted.record.round_id)
        return next((each for each in earlier if each.was_running_at(body.get("timeStamp"))), hosted)

    def _key(self, round_id: str | int | None) -> str | None:
        return self.settings.round_id if round_id is None else str(round_id)

    async def _keep(self, hosted: HostedRound) -> None:
        hosted.save()
        await self.journal.flush()

    def _new_round(self, round_id: str | int | None) -> HostedRound:
        now, key = clock.now(), self._key(round_id)
        finished = [each for each, hosted in self._rounds.items() if hosted.live_until <= now]
        if key not in self._rounds and len(self._rounds) - len(finished) >= limits.ROUNDS:
            raise RequestError(429, f"at most {limits.ROUNDS} unfinished rounds are held", "roundId")
        leaving = [
            self._rounds.pop(each) for each in {*finished[:-FINISHED_ROUNDS_KEPT], key} & {*self._rounds}
        ]
        for hosted in leaving:
            hosted.end("restarted" if hosted.is_active(now) else "ended")
            hosted.save()
        self._replaced = [
            hosted for hosted in (*self._replaced, *leaving) if hosted.relays or hosted.live_until > now
        ]
        record = Record(key if round_id is None else round_id, self.name)
        self._rounds[key] = HostedRound(record, self.settings, self.journal)
        return self._rounds[key]

    def _begin_loading(self) -> "asyncio.Task[None]":
        if self._loading is None:
            self._loading = asyncio.create_task(self._load())
        return self._loading

    async def _load(self) -> None:
        try:
            loaded = self._loaded = await asyncio.to_thread(self._load_reader)
        except Exception as error:
            self.model_error = str(error)
            log.error("the model did not load: %s", error)
            self.on_model_error()
            return
        log.info("the model is ready")
        waiting, self._waiting = self._waiting, []
        for hosted, message, at in waiting:
            hosted.hear(message, at, loaded)
