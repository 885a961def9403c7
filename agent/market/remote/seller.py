"""An agent at a URL, as a seller that the referee can seat."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event, RLock
from uuid import uuid4

from agent.market.remote.breaches import Breach, Kind, quoted
from agent.market.remote.caller import ANSWER_SECONDS, Call, Caller, Complaint, Json
from agent.market.remote.relays import Checker, RefusedError
from agent.seller.basket import combined
from agent.seller.platform import DECLINED, LAPSED, NO_ITEMS, OVER_BUDGET, Rules
from agent.seller.protocol import Bundle, Message, OfferType, Reply, Stock
from nlu.reading import Reading

EXPECTED_WITHIN = 4.0  # seconds after the buyer's message, during which a host should wait for an answer
MOST_RELAYS = 1000  # in a round
MOST_BREACHES = 200  # kept for a round


@dataclass(slots=True)
class Relayed:
    """One relay, whose HTTP request is held open until it is `settled`."""

    body: Json
    time: float
    reply: Reply | None = None
    echo: Call | None = None  # set when the message is permitted
    settled: Event = field(default_factory=Event)


class RemoteSeller:
    """Implements `Participant` for one round. Its host's clock must keep up with the real one.

    `receive` and `complain` may be called from any thread.
    """

    def __init__(
        self,
        name: str,
        stock: Stock,
        rules: Rules,
        connect: Callable[[Complaint], Caller],
        *,
        on_breach: Callable[[Breach], None] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.name = name
        self.rules = rules
        self.round_id = str(uuid4())
        self.breaches: list[Breach] = []
        self.ended = Event()
        self._stock = stock
        self._on_breach = on_breach
        self._clock = clock
        self._origin = clock()  # when the host's clock read 0
        self._lock = RLock()
        self._relays: list[Relayed] = []  # a reply's id is its place here
        self._unspoken: deque[Relayed] = deque()
        self._calls: list[Call] = []
        self._expected_until: float | None = None
        self._first_question: Json | None = None
        self._sold: Bundle = {}
        self._caller = connect(self.complain)
        self._briefing = self.last_call = Call("/setUtility", self._utility(), alone=True)
        self._caller.post(self._briefing)

    @property
    def absent(self) -> bool:
        """An agent that missed its costs cannot play, and is not called again in this round."""
        return self._briefing.done.is_set() and not self._briefing.answered

    @property
    def due(self) -> float | None:
        return self._unspoken[0].time if self._unspoken else self._expected_until

    def wait_for_answers(self) -> None:
        """Block until each call made so far is answered or given up."""
        deadline = time.monotonic() + 2 * ANSWER_SECONDS
        for call in (self._briefing, *self._calls):
            call.done.wait(deadline - time.monotonic())

    def start(self, now: float, duration: float) -> None:
        self._origin = self._clock() - now
        seconds = int(duration) if duration % 1 == 0 else duration
        self._post("/startRound", {"roundDuration": seconds, **self._round_stamp()}, alone=True)

    def end(self, now: float) -> None:
        with self._lock:
            if self.ended.is_set():
                return
            if self._first_question and not self._relays:
                hint = "it relayed nothing, though spoken to: is its orchestrator set to the --listen port?"
                self.complain(Kind.SILENT, hint, self._first_question)
            self._post("/endRound", self._round_stamp())
            self._caller.close()
            self._expected_until = None
            self.ended.set()
            self._unspoken.clear()
            for relayed in self._relays:
                relayed.settled.set()

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        if message.speaker == self.name or self.absent or self.ended.is_set():
            return  # its own echo goes out as it was sent, in `delivered`
        key = "roundId" if self.rules is Rules.CURRENT else "environmentUUID"
        body: Json = {
            "text": message.text,
            "speaker": message.speaker,
            "role": message.role,
            "addressee": message.addressee or "",
            key: self.round_id,
        }
        if message.role == "buyer":
            body["timestamp"] = int(time.time() * 1000)
            self._expected_until = now + EXPECTED_WITHIN
            if message.addressee == self.name:
                self._first_question = self._first_question or body
        else:
            body["timeStamp"] = _iso_now()
        self._post("/receiveMessage", body)

    def speak(self, now: float) -> Reply | None:
        with self._lock:
            self._expected_until = None
            return (
                self._unspoken.popleft().reply if self._unspoken and self._unspoken[0].time <= now else None
            )

    def delivered(self, reply_id: int, now: float) -> None:
        relayed = self._relays[reply_id]
        if relayed.reply and (bid := relayed.reply.bid) and bid.type is OfferType.ACCEPT:
            self._sold = combined(self._sold, bid.quantity)
        relayed.echo = self._post("/receiveMessage", {k: v for k, v in relayed.body.items() if k != "bid"})
        relayed.settled.set()

    def refused(self, reply_id: int, rationale: str | None, now: float) -> None:
        relayed = self._relays[reply_id]
        if rationale not in (DECLINED, OVER_BUDGET, LAPSED):  # an agent cannot foresee those
            self.complain(
                Kind.BAD_BID if rationale == NO_ITEMS else Kind.TURN_RULE, rationale or "", relayed.body
            )
        self._reject(relayed, rationale)

    def blame(self, reply_id: int, kind: Kind, detail: str) -> None:
        """Record a breach that only the host can see in one of this agent's replies."""
        self.complain(kind, detail, self._relays[reply_id].body)

    def complain(self, kind: Kind, detail: str, message: object) -> None:
        with self._lock:
            if len(self.breaches) >= MOST_BREACHES and kind is not Kind.FLOOD:
                return
            self.breaches.append(breach := Breach(kind, detail, quoted(message), round(self._now(), 2)))
        if self._on_breach:
            self._on_breach(breach)

    def receive(self, body: Json) -> Relayed | None:
        """Take in a relay. None when it comes too late, or after too many, to be looked at."""
        with self._lock:
            if self.ended.is_set():
                if self.last_call.done.is_set():  # it has acknowledged the end
                    self.overran(body)
                return None
            if len(self._relays) > MOST_RELAYS:
                return None
            self._relays.append(relayed := Relayed(body, self._now()))
            if len(self._relays) > MOST_RELAYS:
                self.complain(Kind.FLOOD, f"relays after the first {MOST_RELAYS:,} were ignored", body)
                return None
            self._check(relayed)
            return relayed

    def overran(self, body: Json) -> None:
        """A relay for a round that is over. A farewell is allowed, but not a bid."""
        if body.get("bid") is not None:
            self.complain(Kind.AFTER_END, "a bid came after /endRound", body)

    def _check(self, relayed: Relayed) -> None:
        checker = Checker(self.name, self._stock, self.rules, self.round_id, self._sold)
        try:
            text, bid = checker.check(relayed.body)
        except RefusedError as error:
            checker.notes.append((error.kind, str(error)))
            self._reject(relayed, error.rationale)
        else:
            relayed.reply = Reply(len(self._relays) - 1, text, bid=bid)
            self._unspoken.append(relayed)
        for kind, detail in checker.notes:
            self.complain(kind, detail, relayed.body)

    def _reject(self, relayed: Relayed, rationale: str | None) -> None:
        self._post("/receiveRejection", {**relayed.body, "rationale": rationale})
        relayed.settled.set()

    def _post(self, route: str, body: Json, alone: bool = False) -> Call:
        call = Call(route, body, alone)
        if not self.absent and not self.ended.is_set():
            self._calls.append(call)
            self.last_call = call
            self._caller.post(call)
        return call

    def _now(self) -> float:
        return self._clock() - self._origin

    def _utility(self) -> Json:
        stock = self._stock
        costs = {
            good: {"type": "unitcost", "unit": unit, "parameters": {"unitcost": float(stock.costs[good])}}
            for good, unit in stock.units.items()
        }
        body = {"currencyUnit": stock.currency, "utility": costs, "name": self.name}
        return {**body, "roundId": self.round_id} if self.rules is Rules.CURRENT else body

    def _round_stamp(self) -> Json:
        key: Json = {"roundId": self.round_id} if self.rules is Rules.CURRENT else {"roundNumber": 1}
        return {**key, "timestamp": _iso_now()}


def _iso_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
