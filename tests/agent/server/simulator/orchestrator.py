"""A model orchestrator of either generation, behind a network that delays, drops and repeats."""

import asyncio
import json
import math
from dataclasses import dataclass, field

from agent import clock
from tests.agent.server.simulator.copies import Copies
from tests.agent.server.simulator.machine import EPOCH, now
from tests.agent.server.stand_in import utility

BUDGET = 50


def is_accept(message):
    return message.get("bid", {}).get("type") == "Accept"


@dataclass(frozen=True)
class Faults:
    """The share of calls that meet each fault."""

    delay: float = 0
    drop: float = 0
    repeat: float = 0
    replay: float = 0  # of rounds
    step_back: float = 0  # the sender's clock does, before it stamps the call
    same_start: float = 0  # a round's start is an exact copy of the last one's, as in a script
    overtake: float = 0  # a start is sent with no wait for its utility
    error: float = 0  # a relay gets a 500, before or after it is acted on
    hold: float = 0  # the buyer leaves the confirmation open


@dataclass
class Receipts:
    """When a call first reached a running agent, and when it was first answered."""

    arrived: float = math.inf
    answered: float = math.inf


class Network:
    def __init__(self, world):
        self.world, self.chance, self.faults = world, world.chance, world.faults
        self.tables, self.calls = {}, []

    def happens(self, fault):
        if met := self.chance.random() < getattr(self.faults, fault):
            self.world.met[fault] += 1
        return met

    async def travel(self):
        """Delays of different lengths are what reorders calls."""
        longest = self.chance.choice([0.5, 3, 30]) if self.happens("delay") else 0.01
        await asyncio.sleep(self.chance.uniform(0.001, longest))

    async def call_agent(self, route, body, deliver=None):
        """`deliver` posts the first copy to arrive and any later ones, or holds them back."""

        async def arrive(after=0):
            await asyncio.sleep(after)
            await self.travel()
            if not self.happens("drop"):
                await (deliver() if deliver else self.world.post(route, body))

        self.calls.append(arrive)
        while self.happens("repeat"):
            self.world.spawn(arrive(self.chance.uniform(0, self.chance.choice([0.02, 2, 15, 60]))))
        await arrive()

    async def replay(self):
        """The latest calls all come again, in order, as from a person who replays a log."""
        if self.happens("replay"):
            await asyncio.sleep(self.chance.uniform(0, 12))
            for arrive in self.calls[-20:]:
                await arrive(after=0.1)

    async def connect(self):
        await self.travel()
        if self.happens("drop"):
            raise ConnectionRefusedError
        return self.send

    def send(self, message, answer):
        """A relay is never repeated: it has a connection of its own, and each copy would be booked."""
        table = self.tables[message.get("roundId")]
        self.world.note("agent ->", message["text"], message.get("bid"))
        table.sent.append((now(), message))
        self.world.spawn(self.carry(table, message, answer))

    async def carry(self, table, message, answer):
        await self.travel()
        dropped = self.happens("drop")
        if dropped or self.happens("error"):
            table.went_astray.append(message)
            if dropped:
                return
            content = "error"
        else:
            content = await table.relay(message)
        await self.travel()
        if content is None or self.happens("drop"):
            await asyncio.sleep(self.chance.choice([0, 30]))
        else:
            status = 500 if content == "error" or self.happens("error") else 200
            body = json.dumps(content if status == 200 else {})
            answer.feed_data(f"HTTP/1.1 {status} \r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        answer.feed_eof()


@dataclass
class Round:
    number: int
    duration: float
    utility: Receipts = field(default_factory=Receipts)
    start: Receipts = field(default_factory=Receipts)
    end: Receipts = field(default_factory=Receipts)
    is_called_off: bool = False  # its end, or the next round's utility, has been sent

    @property
    def is_surely_running(self):
        """At the agent, which has had its utility and its start."""
        begun = max(self.utility.answered, self.start.answered) < now()
        return begun and now() < self.start.arrived + self.duration - 1 and not self.is_called_off

    @property
    def known_to_be_over(self):
        return min(self.end.answered, self.start.answered + self.duration)


@dataclass
class Turn:
    addressee: str
    at: float
    speakers: list = field(default_factory=list)


class Table:
    """The rounds under one `roundId`, or with none in the 2020 protocol. Like the real one, it books late."""

    def __init__(self, world, round_id):
        self.world, self.network, self.round_id = world, world.network, round_id
        self.key = {} if round_id is None else {"roundId": round_id}
        self.rounds, self.sent, self.went_astray, self.sales = [], [], [], []
        self.turn, self.budget, self.buyer = None, BUDGET, None
        self.network.tables[round_id] = self
        self.copies = Copies()
        self.owed = []  # the buyer's lines that reached a running round, which the agent must hear
        self._clock_error, self._last_start = 0, None

    async def begin(self, duration, costs):
        # A script gives the same start again only after it has ended the round, and waited for each answer.
        same_start = self._has_ended() and self.network.happens("same_start")
        for earlier in self.rounds:
            earlier.is_called_off = True
        self.rounds.append(round_ := Round(len(self.rounds) + 1, duration))
        self.turn, self.budget = None, BUDGET
        goods = utility(**self.key)
        goods["utility"]["vanilla"]["parameters"]["unitcost"] = costs
        self.copies.forget()
        setting = self.world.spawn(self._set_utility(goods, round_))
        if same_start or not self.network.happens("overtake"):
            await setting
            await asyncio.sleep(2)
        if same_start and round_.utility.answered < now():
            round_.duration = self._last_start["roundDuration"]
        else:
            self._last_start = {"roundDuration": duration, **self._stamp(round_)}
        self.world.spawn(self._call_in_order("/startRound", self._last_start, "rounds", round_.start))

    def _has_ended(self):
        return bool(self.rounds) and self.rounds[-1].end.answered < now()

    def end(self):
        round_ = self.rounds[-1]
        round_.is_called_off = True
        self.world.spawn(self._call_in_order("/endRound", self._stamp(round_), "rounds", round_.end))

    def _set_utility(self, body, round_):
        async def deliver():
            latest = self.rounds[-1]
            if round_ is not latest and round_.utility.answered == math.inf:
                return  # Costs that the agent has never seen would be a new round to it.
            if not latest.is_surely_running:
                self.copies.forget()
            await self.world.post("/setUtility", body, round_.utility)

        return self.network.call_agent("/setUtility", body, deliver)

    def _call_in_order(self, route, body, lane, receipts=None):
        call, round_ = self.copies.new_call(lane), self.rounds[-1]

        async def deliver():
            if not self.copies.may_arrive(call):
                return
            if lane == "buyer" and not call.has_arrived and round_.is_surely_running:
                self.owed.append(body["text"])
            self.copies.arrive(call)
            call.was_taken |= await self.world.post(route, body, receipts)

        return self.network.call_agent(route, body, deliver)

    def may_sell(self, at):
        """Whether the agent had heard a round's start, and was yet to answer its end or a later start."""
        return any(
            each.start.arrived <= at <= each.known_to_be_over
            and not any(
                min(later.start.answered, later.end.answered) < at for later in self.rounds[each.number :]
            )
            for each in self.rounds
        )

    def _clock(self):
        if self.network.happens("step_back"):
            self._clock_error += self.world.chance.uniform(1, self.world.chance.choice([90, 7200]))
        return EPOCH + now() - self._clock_error

    def _stamp(self, round_):
        return {"timestamp": clock.iso(self._clock()), **(self.key or {"roundNumber": round_.number})}

    def say(self, text, addressee="Watson"):
        """A line of the buyer's. The result is done once the first copy has arrived or been lost."""
        self.turn = Turn(addressee, now())
        line = {"speaker": "Human", "role": "buyer", "addressee": addressee}
        line |= {
            "text": f"{addressee}, {text}" if addressee else text,
            "timestamp": int(self._clock() * 1000),
        }
        self.world.note("buyer says", text)
        return self.world.spawn(self._call_in_order("/receiveMessage", self._in_round(line), "buyer"))

    def rival_says(self, text):
        self.turn.speakers.append("Celia")
        line = {"speaker": "Celia", "role": "seller", "addressee": "Human"}
        line |= {"text": text, "timeStamp": clock.iso(self._clock())}
        self.world.spawn(self._call_in_order("/receiveMessage", self._in_round(line), "rival"))

    def _in_round(self, line):
        return {**line, **(self.key or {"environmentUUID": "e1"})}

    async def relay(self, message):
        """The body of the answer, or None for no answer at all."""
        if self.turn is None:
            return "error"
        rationale = self._broken_rule(message)
        if (
            not rationale
            and is_accept(message)
            and self.key
            and not await self.buyer.confirms(message["bid"])
        ):
            rationale = "User rejected bid offer"
        if rationale:
            self.world.note("refused:", rationale)
            self.world.spawn(
                self.network.call_agent("/receiveRejection", {**message, "rationale": rationale})
            )
            return {"status": "Acknowledged"} if self.key else None
        if self.turn:
            self.turn.speakers.append(message["speaker"])
        if is_accept(message):
            self.world.note("BOOKED", message["bid"])
            self.sales.append(message["bid"])
            self.budget -= message["bid"]["price"]["value"]
        self.buyer.sees(message)
        echo = {name: value for name, value in message.items() if name != "bid"}
        await self.network.call_agent("/receiveMessage", self._in_round(echo))
        return {"status": "Acknowledged", "allResponses": []}

    def _broken_rule(self, message):
        turn, waited = self.turn, now() - self.turn.at
        if message["speaker"] in turn.speakers:
            return "Agent speaking twice"
        if turn.addressee == message["speaker"] and waited > (4 if self.key else 2):
            return "Addressee message delayed"
        if turn.addressee not in ("", message["speaker"]) and waited < 2:
            return "Premature response from unaddressed agent"
        if is_accept(message) and message["bid"]["price"]["value"] > self.budget:
            return "Insufficient budget"
        return None
