"""All the rounds of one agent process, and the model and journal that they share."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from agent import clock
from agent.bakery import BAKERY
from agent.journal.store import default_path
from agent.journal.writer import Journal
from agent.seller.protocol import Message
from agent.server import limits
from agent.server.arrivals import Call
from agent.server.errors import RequestError
from agent.server.held_rounds import HeldRounds
from agent.server.hosted_round import HostedRound
from agent.server.logs import log
from agent.server.round_record import Record
from agent.server.settings import Settings
from agent.server.warm_up import load_warm_reader
from agent.server.wire import DEFAULT_DURATION, ChatMessage, Json, Rejection, RoundStart, Utility
from nlu.catalogue import Catalogue
from nlu.reading import Reading

if TYPE_CHECKING:
    from agent.server.ownership import Claim
    from nlu.reader import Reader

SHUTDOWN_GRACE = 1.0
RESUME_RETRY_SECONDS = 1.0
# Not the rounds' own thread, so that however many callers wait here, only one is ahead of a round's message.
_INSPECTING = ThreadPoolExecutor(1, "inspector")


class Host:
    def __init__(self, settings: Settings, load_reader: Callable[[], "Reader"] | None = None) -> None:
        self.settings = settings
        self.name = settings.name
        self.latest: HostedRound | None = None  # the round of the newest `/setUtility`
        self.model_error: str | None = None
        self.on_model_error: Callable[[], None] = lambda: None
        path = default_path(settings.port) if settings.journal == "default" else settings.journal
        self.journal = Journal(None if isinstance(path, str) else path)
        self._load_reader = load_reader or partial(load_warm_reader, settings.parts.model)
        self._own_shop = None if settings.parts.shop == BAKERY else settings.parts.shop
        self._rounds = HeldRounds(settings, self.journal)
        self._claim: Claim | None = None
        self._resuming: asyncio.Task[None] | None = None  # while a lock hides the journal's rounds
        self._put_off: deque[Callable[[], object]] = deque(maxlen=limits.WAITING_MESSAGES)  # calls for those
        self._loaded: Reader | None = None
        self._loading: asyncio.Task[None] | None = None
        self._waiting: list[tuple[HostedRound, Message, float]] = []

    @property
    def is_ready(self) -> bool:
        return self._loaded is not None

    @property
    def active_rounds(self) -> int:
        return len(self._rounds.active())

    async def open(self) -> None:
        if self.settings.round_id is not None and self.journal.path:
            from agent.server.ownership import Claim

            self._claim = Claim(self.journal.path, self.settings)
        if not await self._resume():
            log.warning("warning: the journal is locked; its rounds will be resumed once it can be read")
            self._resuming = asyncio.create_task(self._keep_trying_to_resume())
        self._begin_loading()
        await self.journal.flush()

    async def close(self) -> None:
        for task in (self._resuming, self._loading):
            if task:
                task.cancel()
        rounds = list(self._rounds)
        for hosted in rounds:
            hosted.fall_silent()
        for hosted in rounds:
            await hosted.finish_backlog()
        if relays := [task for hosted in rounds for task in hosted.relays.values()]:
            _, unanswered = await asyncio.wait(relays, timeout=SHUTDOWN_GRACE)
            for task in unanswered:
                task.cancel()
            if unanswered:
                log.info("stopping with %d replies unconfirmed", len(unanswered))
                await asyncio.wait(unanswered)
        for hosted in rounds:
            hosted.save_changes()
        await self.journal.close()
        if self._claim:
            self._claim.release()

    async def reader(self) -> "Reader":
        if self._loaded is None:
            await asyncio.shield(self._begin_loading())
        if self._loaded is None:
            raise RequestError(503, f"the model did not load: {self.model_error}")
        return self._loaded

    async def read(self, text: str, role: str = "buyer", catalogue: Catalogue | None = None) -> Reading:
        reader = await self.reader()
        return await asyncio.wrap_future(_INSPECTING.submit(reader.read, text, role, catalogue))

    def find(self, round_id: str | int | None) -> HostedRound | None:
        return self._rounds.current.get(self._key_meant(round_id))

    def catalogue(self, round_id: str | int | None) -> Catalogue | None:
        hosted = self.latest if round_id is None else self.find(round_id)
        return (hosted and hosted.catalogue) or (self._own_shop.catalogue if self._own_shop else None)

    async def set_utility(self, utility: Utility, body: Json) -> None:
        key = self._key(utility.roundId)
        hosted, is_copy = self._rounds.current.get(key), self._rounds.arrivals(key).knows_utility(body)
        if hosted and hosted.utility and is_copy and hosted.is_active(clock.now()):
            # A late copy, or a restart with those costs, which only its `/startRound` will show.
            hosted.record.next_utility = body
            hosted.fall_silent()
            hosted.note("kept a repeated /setUtility for the next /startRound; this round goes on")
        else:
            hosted = self._round_for_utility(hosted, utility.roundId)
            hosted.record.old_costs, hosted.record.name = is_copy, self.name
            hosted.set_utility(body)
            hosted.note(f"selling {len(utility.utility)} goods as {hosted.record.name}")
        hosted.record.arrivals.earlier_calls.clear()
        self.latest, self.name = hosted, hosted.record.name
        hosted.save()
        await self.journal.flush()

    async def start_round(self, start: RoundStart, body: Json) -> None:
        key = self._key(start.roundId)
        self._rounds.check_room(key)
        if self._rounds.arrivals(key).is_copy("/startRound", body):
            log.info(
                "ignored an exact copy of a /startRound; send /endRound and /setUtility to play it again"
            )
            return
        hosted = self._rounds.current.get(key)
        if hosted is None or hosted.record.deadline is not None:
            earlier, hosted = hosted, self._rounds.open(self._record(start.roundId))
            if earlier:
                hosted.take_utility_of(earlier)
                if self.latest is earlier:
                    self.latest, self.name = hosted, hosted.record.name
        hosted.record.arrivals.admit("/startRound", body)
        duration = DEFAULT_DURATION if start.roundDuration is None else start.roundDuration
        hosted.start(clock.now(), duration, Call.of(body))
        hosted.save()
        await self.journal.flush()

    async def end_round(self, round_id: str | int | None, body: Json | None = None) -> None:
        key, call = self._key_meant(round_id), Call.of(body or {})
        hosted = self._rounds.current.get(key)
        if not self._rounds.arrivals(key).admit("/endRound", body or {}):
            log.info("ignored an exact copy of an /endRound")
        elif hosted and not hosted.record.ended:
            if call.ends(hosted.record.start_call):
                hosted.record.end_call = call
                hosted.end("ended")
            else:
                hosted.note("ignored an /endRound with an earlier roundNumber")
        elif self._resuming:
            self._rounds.record_end(self._record(round_id), call)
        if hosted:
            await hosted.finish_backlog()
        await self.journal.flush()

    def receive_message(self, chat: ChatMessage, body: Json) -> bool:
        """Whether the round is active. Our own echo counts even when it is not: it proves a sale."""
        key, message, now = self._key_meant(chat.roundId), chat.message(), clock.now()
        hosted, author = self._rounds.current.get(key), self._rounds.author(key, body)
        active = hosted is not None and hosted.is_active(now)
        if self._resuming and not active and message.role != "buyer":
            self._put_off.append(partial(self.receive_message, chat, body))
        if author and author.is_echo(message):
            author.hear_echo(body)
        elif hosted and active:
            if len(self._waiting) + len(hosted.backlog) >= limits.WAITING_MESSAGES:
                raise RequestError(429, f"at most {limits.WAITING_MESSAGES} messages may wait for the model")
            if not hosted.admit(chat, body):
                return True
            if self._loaded:
                hosted.hear(message, now, self._loaded)
            else:
                self._waiting.append((hosted, message, now))
                self._begin_loading()
        return active

    def receive_rejection(self, rejection: Rejection, body: Json) -> bool:
        """Whether the round is active. A refusal counts even when it is not: it undoes an Accept."""
        hosted = self.find(rejection.roundId)
        active = hosted is not None and hosted.is_active(clock.now())
        if self._resuming and not active:
            self._put_off.append(partial(self.receive_rejection, rejection, body))
        if author := self._rounds.author(self._key_meant(rejection.roundId), body):
            author.hear_rejection(rejection, body)
        return active

    def _key(self, round_id: str | int | None) -> str | None:
        return self.settings.round_id if round_id is None else str(round_id)

    def _key_meant(self, round_id: str | int | None) -> str | None:
        """A call that names no round is for the only active one, unless there is a round with no id."""
        key = self._key(round_id)
        if key is None and key not in self._rounds.current and len(active := self._rounds.active()) == 1:
            return active[0].record.key
        return key

    def _record(self, round_id: str | int | None) -> Record:
        launch_id = self.settings.round_id
        round_id = launch_id if round_id is None else round_id
        return Record(round_id, self.name, shop=self._own_shop, launch_id=launch_id)

    def _round_for_utility(self, hosted: HostedRound | None, round_id: str | int | None) -> HostedRound:
        """The round that is yet to start, or whose start has overtaken its utility. Or else a new one."""
        if hosted and hosted.is_unfinished(clock.now()):
            if hosted.record.started is None or hosted.utility is None:
                return hosted
            if hosted.record.old_costs:
                return self._rounds.reopen(hosted, self._record(round_id)) if hosted.seller else hosted
        return self._rounds.open(self._record(round_id))

    async def _resume(self) -> bool:
        if (rows := await self.journal.recall(self.settings.port, every_port=bool(self._claim))) is None:
            return False
        if self._claim:
            rows = self._claim.own_rounds(rows)
        self._rounds.resume(rows)
        if stocked := [hosted for hosted in self._rounds.current.values() if hosted.utility]:
            self.latest = max(stocked, key=lambda hosted: hosted.record.created)
            self.name = self.latest.record.name
        return True

    async def _keep_trying_to_resume(self) -> None:
        while True:
            await asyncio.sleep(RESUME_RETRY_SECONDS)
            if await self._resume():
                break
        self._resuming = None
        while self._put_off:
            try:
                self._put_off.popleft()()
            except RequestError as error:
                log.warning("refused a call that had waited for the journal: %s", error)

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
