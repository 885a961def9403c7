"""Hosts one seller on the real clock: hands it what arrives, and relays and journals what it says."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from agent import clock
from agent.bakery import stock_of
from agent.journal.store import MessageRow
from agent.journal.writer import Journal
from agent.seller.protocol import Message, OfferType, Reply, Stock
from agent.seller.turns import CURRENT_WINDOW, WINDOW_2020
from agent.server import limits
from agent.server.arrivals import Call
from agent.server.envelope import REPLY_ID, envelope, reply_meant
from agent.server.errors import RequestError
from agent.server.logs import log, summarise
from agent.server.relay import MOVED_ON, Relay, RelayResult
from agent.server.round_record import Record, Rows
from agent.server.settings import Settings
from agent.server.timed_strategy import TimedStrategy
from agent.server.wire import ChatMessage, Json, Rejection
from nlu import wire as nlu_wire
from nlu.catalogue import Catalogue
from nlu.files.text import printable
from nlu.reading import Bid, BidType, Reading
from nlu.scene import Scene

if TYPE_CHECKING:
    from agent.seller.seller import Seller
    from nlu.reader import Reader

SAVE_DELAY = 0.02  # lets a message and its answer share one write
# Threads are made as they are needed, and there can be one for each round, so none waits for another.
_THINKING = ThreadPoolExecutor(limits.ROUNDS, "seller")
_READING = ThreadPoolExecutor(1, "reader")  # A reader takes one message at a time.

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _when_free(
    method: Callable[Concatenate["HostedRound", Arguments], None],
) -> Callable[Concatenate["HostedRound", Arguments], None]:
    """For whatever touches the seller: the call waits in line while a message is read or a reply priced."""

    @wraps(method)
    def call(hosted: "HostedRound", /, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        if hosted.awaited:
            hosted.backlog.append(partial(method, hosted, *arguments, **named))
        else:
            method(hosted, *arguments, **named)

    return call


def _read(reader: "Reader", message: Message, catalogue: Catalogue | None, scene: Scene | None) -> Reading:
    try:
        return reader.read(message.text, message.role, catalogue, scene)
    except Exception:  # A fault in a user's model must cost one message, not the round.
        log.exception("could not read a message")
        return Reading(message.text, Bid(BidType.NOT_UNDERSTOOD))


class HostedRound:
    """Until its utility comes it has no seller, and says nothing."""

    def __init__(self, record: Record, settings: Settings, journal: Journal) -> None:
        self.record = record
        self.utility: Json | None = None
        self.stock: Stock | None = None
        self.seller: Seller | None = None
        self.relays: dict[int, asyncio.Task[None]] = {}
        self.awaited: asyncio.Future[Any] | None = None  # from another thread
        self.backlog: deque[Callable[[], None]] = deque()
        self._thinking = False  # a user's strategy has the seller on another thread
        self._unheard: Message | None = None  # the buyer's newest message, until the seller has it
        self._settings = settings
        self._journal = journal
        self._strategy: TimedStrategy | None = None
        self._rows = Rows(record, settings.port)
        self._unsaved: list[MessageRow] = []
        self._speak_timer: asyncio.TimerHandle | None = None
        self._save_timer: asyncio.TimerHandle | None = None

    def restore(self, utility: Json | None, seller_state: Json | None) -> None:
        if utility:
            self.set_utility(utility)
        if self.stock and seller_state:
            self._open_shop(self.stock).restore(seller_state)

    @property
    def catalogue(self) -> Catalogue | None:
        record = self.record
        heard = (name for name, role in record.speakers.items() if role == "seller")
        sellers = sorted({record.name, *heard, *(record.shop.sellers if record.shop else ())})
        return self.stock.catalogue(*sellers) if self.stock else None

    @property
    def live_until(self) -> float:
        may_await_word = self._thinking or (self.seller is not None and self.seller.awaits_confirmation)
        return self.record.live_until(may_await_word)

    def is_active(self, now: float) -> bool:
        return self.record.deadline is not None and now < self.record.deadline

    def is_unfinished(self, now: float) -> bool:
        return self.record.deadline is None or self.is_active(now)

    def set_utility(self, body: Json) -> None:
        self.utility, self.stock = body, stock_of(body, self.record.shop)
        self.record.name = (body.get("name") or "").strip() or self.record.name
        self.record.arrivals.note_utility(body)
        if (strategy := self._settings.parts.strategy) and not (self._strategy or self.record.ended):
            self._strategy = TimedStrategy(strategy)  # made during the warm-up

    def take_utility_of(self, earlier: "HostedRound") -> None:
        """For a start with no utility of its own before it."""
        if earlier.utility and not self.utility:
            self.record.name, self.record.old_costs = earlier.record.name, True
            self.set_utility(earlier.record.next_utility or earlier.utility)
            if earlier.record.next_utility:
                self.record.arrivals.earlier_calls.clear()

    def _open_shop(self, stock: Stock) -> "Seller":
        """Left until the first message, which keeps the seller's code out of the start-up time."""
        from agent.seller.seller import Seller

        record = self.record
        self.seller = Seller(
            record.name,
            stock,
            strategy=self._strategy,
            polite=self._settings.polite,
            seed=record.id,
            window=WINDOW_2020 if record.round_id is None else CURRENT_WINDOW,
            voice=self._settings.parts.voice,
        )
        if record.started is not None and record.deadline is not None:
            self.seller.start(record.started, record.deadline - record.started)
        return self.seller

    def start(self, now: float, duration: float, call: Call) -> None:
        self.record.started, self.record.deadline, self.record.start_call = now, now + duration, call
        self.note(f"round started for {duration:g} s")
        if self.stock is None:
            log.warning("warning: no /setUtility came for this round; with no costs the agent stays silent")

    def end(self, why: str) -> None:
        if not self.record.ended:
            now = clock.now()
            self.record.deadline, self.record.ended = min(self.record.deadline or now, now), True
            self._close_shop(why)

    @_when_free
    def _close_shop(self, why: str) -> None:
        self.fall_silent()
        if self._strategy:
            self._strategy.close()
        if self.seller:
            self.seller.end(clock.now())
            result = self.seller.takings()
            self.note(
                f"round {why}: {len(result.sales)} sold, {len(result.unconfirmed)} unconfirmed, "
                f"revenue {result.revenue:.2f}, profit {result.profit:.2f}"
            )
        self.save()

    @_when_free
    def fall_silent(self) -> None:
        if self.seller:
            if self.seller.due is not None:
                self.note("dropped a reply that was waiting for its turn")
            self.seller.drop_turn()
        self._schedule()

    async def finish_backlog(self) -> None:
        while self.awaited:
            await asyncio.wait([self.awaited])

    def admit(self, chat: ChatMessage, body: Json) -> bool:
        """Whether a message is news. It is checked at once, even if it must wait to be read."""
        record, message = self.record, chat.message()
        if message.speaker not in record.speakers and len(record.speakers) >= limits.SPEAKERS:
            raise RequestError(429, f"a round is limited to {limits.SPEAKERS} speakers", "speaker")
        record.speakers.setdefault(message.speaker, message.role)
        if not record.arrivals.admit("/receiveMessage", body):
            self.note(f"ignored an exact copy of a message from {message.speaker}: {message.text}")
            return False
        if message.role == "buyer":
            record.environment = chat.environmentUUID or record.environment
        return True

    def is_echo(self, message: Message) -> bool:
        return message.speaker == self.record.name

    @_when_free
    def hear_echo(self, body: Json) -> None:
        if self.seller and (reply := self._reply_meant(self.seller, body)):
            self._delivered(self.seller, reply)

    def hear(self, message: Message, at: float, reader: "Reader") -> None:
        if message.role == "buyer":
            self._unheard = message
        self._send_to_reader(message, at, reader)

    @_when_free
    def _send_to_reader(self, message: Message, at: float, reader: "Reader") -> None:
        seller, scene = self._listener(), None
        if seller and message.role == "buyer":
            self._doubt_unheard_offers(seller, at)
            scene = seller.expect(message.speaker, at)
        reading = _READING.submit(_read, reader, message, self.catalogue, scene)

        def heard(result: Reading) -> None:
            if scene is None and message.role == "buyer" and self._listener():  # The round began meanwhile.
                self._send_to_reader(message, at, reader)
            else:
                self._heard(message, at, result)

        self._await(reading, heard)

    def _heard(self, message: Message, at: float, reading: Reading) -> None:
        if message is self._unheard:
            self._unheard = None
        self.note(f"heard  {message.speaker} to {message.addressee or 'all'}: {message.text}")
        self.note(f"read   {summarise(reading.bid)}")
        unsure = reading.unsure or reading.bid.type is BidType.NOT_UNDERSTOOD
        said = message.speaker, message.role, message.text, json.dumps(nlu_wire.bid(reading.bid))
        self._unsaved.append(MessageRow(self.record.id, at, "heard", *said, unsure=unsure))
        if seller := self._listener():
            seller.hear(message, reading, at)
        self._changed()

    def _listener(self) -> "Seller | None":
        if self.stock and self.is_active(clock.now()):
            return self.seller or self._open_shop(self.stock)
        return None

    def _doubt_unheard_offers(self, seller: "Seller", now: float) -> None:
        """With no word of an offer, the buyer may not have seen it, and a yes may mean an earlier one."""
        for reply in seller.recent_replies():
            if seller.is_settled(reply.reply_id) or (reply.bid and reply.bid.type is OfferType.ACCEPT):
                continue
            if self.record.hears_back:
                seller.doubt(reply.reply_id)
            elif self.record.arrivals.heard_back:  # The earlier one is from before a restart of the round.
                seller.lost(reply.reply_id, now)

    @_when_free
    def hear_rejection(self, rejection: Rejection, body: Json) -> None:
        if not (self.seller and rejection.speaker in (None, self.record.name)):
            return
        if sent := self._reply_meant(self.seller, {**body, "rationale": None}):
            rationale = rejection.rationale or "no reason given"
            self.note(f"refused ({rationale}): {sent.text}")
            self._record_own("refused", sent.text, None, rationale)
            self.seller.refused(sent.reply_id, rejection.rationale, clock.now())
            # The 2020 orchestrator never answers a relay that it has refused.
            if relay := self.relays.get(sent.reply_id):
                relay.cancel()
            self._changed()

    def _reply_meant(self, seller: "Seller", word: Json) -> Reply | None:
        """None also for one whose fate is known: the first word on a reply stands."""
        if REPLY_ID not in word and not self.record.arrivals.admit("/receiveMessage", word):
            return None
        reply = reply_meant(word, self.record, seller.stock.currency, seller.recent_replies(), self.relays)
        return None if reply is None or seller.is_settled(reply.reply_id) else reply

    @_when_free
    def save(self) -> None:
        if self._save_timer:
            self._save_timer.cancel()
            self._save_timer = None
        messages, self._unsaved = self._unsaved, []
        if self._journal.path is not None:
            row, deals = self._rows.make(self.utility, self.seller)
            self._journal.write(row, messages, deals)

    def save_changes(self) -> None:
        """A finished round that is saved for no reason could bring back one that the user has pruned."""
        if self._save_timer or self.live_until > clock.now():
            self.save()

    def note(self, line: str) -> None:
        label = "" if self.record.key is None else f"[{self.record.key[:8]}] "
        log.info("%s", printable(label + line))

    def _record_own(self, event: str, text: str, bid: Json | None, note: str) -> None:
        record, saved_bid = self.record, json.dumps(bid) if bid else None
        self._unsaved.append(
            MessageRow(record.id, clock.now(), event, record.name, "seller", text, saved_bid, note)
        )

    def _changed(self) -> None:
        self._schedule()
        if self._save_timer is None:
            self._save_timer = asyncio.get_running_loop().call_later(SAVE_DELAY, self.save)

    def _schedule(self) -> None:
        if self._speak_timer:
            self._speak_timer.cancel()
            self._speak_timer = None
        if self.seller and not self.awaited and (due := self.seller.due) is not None:
            delay = max(0, due - clock.now())
            self._speak_timer = asyncio.get_running_loop().call_later(delay, self._speak, self.seller)

    def _speak(self, seller: "Seller") -> None:
        if self._strategy:
            self._thinking = True
            self._await(_THINKING.submit(seller.speak, clock.now()), partial(self._say, seller))
        else:
            self._say(seller, seller.speak(clock.now()))

    def _await(self, job: "Future[Result]", then: Callable[[Result], None]) -> None:
        """Until `then` has had the result, the seller says nothing, and calls on it wait in the backlog."""
        self.awaited = awaited = asyncio.wrap_future(job)
        self.backlog.appendleft(lambda: then(awaited.result()))
        awaited.add_done_callback(self._work_off_backlog)
        self._schedule()

    def _work_off_backlog(self, _: object) -> None:
        self.awaited, self._thinking = None, False
        while self.backlog and not self.awaited:
            try:
                self.backlog.popleft()()
            except Exception:  # It must cost one call, as it would have if it had not waited.
                log.exception("could not act on a call")

    def _say(self, seller: "Seller", reply: Reply | None) -> None:
        if reply:
            message = envelope(reply, self.record, seller.stock.currency)
            self.note(f"said   {reply.text} ({reply.reason})")
            self._record_own("said", reply.text, message.get("bid"), reply.reason)
            # Written first, so that a restart knows of every offer and Accept that may have gone out.
            self.save()
            task = self.relays[reply.reply_id] = asyncio.create_task(self._send(seller, reply, message))
            task.add_done_callback(lambda _: self.relays.pop(reply.reply_id, None))
        self._schedule()

    async def _send(self, seller: "Seller", reply: Reply, message: Json) -> None:
        def is_wanted() -> bool:
            # A seller that is thinking again, or is about to hear the buyer, has something newer to say.
            now, overtaken = clock.now(), self._thinking or self._unheard is not None
            return self.is_active(now) and not overtaken and seller.is_current(reply.reply_id, now)

        await self._journal.flush()
        relay = Relay(self._settings.orchestrator, is_wanted)
        outcome, problem = await relay.send(message) if is_wanted() else (RelayResult.NOT_SENT, MOVED_ON)
        self._settle(seller, reply, outcome, problem)

    @_when_free
    def _settle(self, seller: "Seller", reply: Reply, outcome: RelayResult, problem: str) -> None:
        if outcome is RelayResult.DELIVERED:
            self._delivered(seller, reply)
        elif outcome is RelayResult.NOT_SENT:
            self.note(f"not sent: {problem}")
            self._record_own("refused", reply.text, None, problem)
            seller.lost(reply.reply_id, clock.now())
            self._changed()
        elif outcome is RelayResult.ERROR:
            self.note(f"unconfirmed: {problem}")
            seller.doubt(reply.reply_id)
            self._changed()

    def _delivered(self, seller: "Seller", reply: Reply) -> None:
        if not seller.is_settled(reply.reply_id):
            seller.delivered(reply.reply_id, clock.now())
            self.record.hears_back = self.record.arrivals.heard_back = True
            if reply.bid and reply.bid.type is OfferType.ACCEPT:
                self.note(f"sold   profit so far {seller.takings().profit:.2f}")
                self.save()
            else:
                self._changed()
