"""A model orchestrator of either generation, behind a network that delays, drops, repeats and reorders."""

import asyncio
import json
import math
from dataclasses import dataclass, field

from agent.server import clock
from tests.agent.server.simulator.machine import EPOCH
from tests.agent.server.stand_in import utility

BUDGET = 50


def now():
    return asyncio.get_running_loop().time()


def is_accept(message):
    return message.get("bid", {}).get("type") == "Accept"


@dataclass(frozen=True)
class Faults:
    """The share of calls that meet each fault."""

    delay: float = 0
    drop: float = 0
    repeat: float = 0
    replay: float = 0  # of rounds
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

    async def call_agent(self, route, body, receipts=None):
        async def deliver(after=0):
            await asyncio.sleep(after)
            await self.travel()
            if not self.happens("drop"):
                await self.world.post(route, body, receipts or Receipts())

        self.calls.append(deliver)
        while self.happens("repeat"):
            self.world.spawn(deliver(self.chance.uniform(0, self.chance.choice([0.02, 2, 15, 60]))))
        await deliver()

    async def replay(self):
        """The first calls all come again, in order, as from a queue that has lost its place."""
        if self.happens("replay"):
            await asyncio.sleep(self.chance.uniform(0, 12))
            for deliver in self.calls[:20]:
                await deliver(after=0.1)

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
    start: Receipts = field(default_factory=Receipts)
    end: Receipts = field(default_factory=Receipts)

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

    async def begin(self, duration, costs):
        self.rounds.append(round_ := Round(len(self.rounds) + 1, duration))
        self.turn, self.budget = None, BUDGET
        goods = utility(**self.key)
        goods["utility"]["vanilla"]["parameters"]["unitcost"] = costs
        await self.network.call_agent("/setUtility", goods)
        await asyncio.sleep(2)
        body = {"roundDuration": duration, **self._stamp(round_)}
        self.world.spawn(self.network.call_agent("/startRound", body, round_.start))

    def end(self):
        round_ = self.rounds[-1]
        self.world.spawn(self.network.call_agent("/endRound", self._stamp(round_), round_.end))

    def may_sell(self, at):
        """Whether the agent had heard a round's start, and was yet to answer its end or a later start."""
        return any(
            each.start.arrived <= at <= each.known_to_be_over
            and not any(
                min(later.start.answered, later.end.answered) < at for later in self.rounds[each.number :]
            )
            for each in self.rounds
        )

    def _stamp(self, round_):
        return {"timestamp": clock.iso(EPOCH + now()), **(self.key or {"roundNumber": round_.number})}

    def say(self, text, addressee="Watson"):
        """A line of the buyer's. The result is done once the first copy has arrived or been lost."""
        self.turn = Turn(addressee, now())
        # The buyer's page has a clock of its own.
        line = {"speaker": "Human", "role": "buyer", "addressee": addressee, "timestamp": int(now() * 1000)}
        self.world.note("buyer says", text)
        return self.world.spawn(
            self._broadcast({**line, "text": f"{addressee}, {text}" if addressee else text})
        )

    def rival_says(self, text):
        self.turn.speakers.append("Celia")
        line = {
            "speaker": "Celia",
            "role": "seller",
            "addressee": "Human",
            "timeStamp": clock.iso(EPOCH + now()),
        }
        self.world.spawn(self._broadcast({**line, "text": text}))

    def _broadcast(self, line):
        return self.network.call_agent("/receiveMessage", {**line, **(self.key or {"environmentUUID": "e1"})})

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
        await self._broadcast({name: value for name, value in message.items() if name != "bid"})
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
