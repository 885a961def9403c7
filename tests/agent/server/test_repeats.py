"""Calls that come twice or late, and word of replies that read alike. Each case plays on a virtual clock."""

import asyncio
import json
import tempfile
from random import Random

import pytest

from agent.server import clock, held_rounds
from agent.server.journal.history import past_rounds
from agent.server.settings import Settings
from tests.agent.server.simulator import machine
from tests.agent.server.stand_in import utility

BID = "Watson, I'll give you $9 for 4 eggs"


class Stage:
    """The agent, with an orchestrator that answers every relay with a 500 and does only what it is told."""

    def __init__(self, folder, reader):
        self.disk, self.reader = machine.Disk(folder / "journal.sqlite3", Random(0)), reader
        self.relayed, self.seconds_to_connect = [], 0

    async def launch(self):
        self.agent = machine.Process(
            Settings(journal=self.disk.journal), self.reader, self.disk, self.connect
        )
        await self.agent.start()
        await asyncio.sleep(2)

    async def relaunch(self):
        self.agent.kill()
        await self.launch()

    async def connect(self):
        def send(message, answer):
            self.relayed.append(message)
            answer.feed_data(b"HTTP/1.1 500 \r\nContent-Length: 0\r\n\r\n")

        await asyncio.sleep(self.seconds_to_connect)
        return send

    async def post(self, route, body, pause=0.5):
        await self.agent.post(route, body)
        await asyncio.sleep(pause)
        return route, body

    async def call(self, route, **fields):
        return await self.post(route, {"timestamp": clock.iso(clock.now()), **fields})

    async def begin(self, **key):
        return [await self.post("/setUtility", utility(**key)), await self.call("/startRound", **key)]

    async def say(self, text, pause=0.5, **key):
        line = {"text": text, "speaker": "Human", "addressee": "Watson", "timestamp": clock.now() * 1000}
        return await self.post("/receiveMessage", {**line, **key}, pause)

    @property
    def accepts(self):
        return [each for each in self.relayed if each.get("bid", {}).get("type") == "Accept"]

    @property
    def books(self):
        rounds = self.agent.context.run(past_rounds, self.disk.journal)
        return [(deal.status, json.loads(deal.quantity)) for past in rounds for deal in past.deals]


@pytest.fixture
def play(reader, monkeypatch, tmp_path):
    machine.install(monkeypatch)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def play(script):
        async def run():
            await (stage := Stage(tmp_path, reader)).launch()
            await script(stage)
            await stage.agent.terminate()

        with asyncio.Runner(loop_factory=machine.VirtualLoop) as runner:
            runner.run(run())

    return play


@pytest.mark.parametrize("key", [{"roundId": "r1"}, {"roundNumber": 1}], ids=["current", "2020"])
@pytest.mark.parametrize("ended", [False, True])
@pytest.mark.parametrize("agent", ["running", "restarted", "locked out"])
def test_a_whole_round_delivered_twice_sells_once(play, key, ended, agent):
    async def script(stage):
        calls = [*await stage.begin(**key), await stage.say(BID, **key)]
        if ended:
            await stage.call("/endRound", **key)
        stage.disk.trouble = "locked" if agent == "locked out" else None
        if agent != "running":
            await stage.relaunch()
        for call in calls:
            await stage.post(*call)
        stage.disk.trouble = None
        await asyncio.sleep(3)
        assert len(stage.accepts) == 1
        await stage.say("Watson, I'll give you $8 for 3 cups of milk", **key)
        assert len(stage.accepts) == 1 + (not ended)

    play(script)


def test_a_round_that_has_left_memory_is_not_reopened(play, monkeypatch):
    async def script(stage):
        calls = await stage.begin(roundId=0)
        for number in range(1, 4):
            await stage.call("/endRound", roundId=number - 1)
            await stage.begin(roundId=number)
        assert stage.agent.host.find(0) is None
        for call in calls:
            await stage.post(*call)
        await stage.say(BID, roundId=0)
        assert stage.relayed == []

    monkeypatch.setattr(held_rounds, "FINISHED_ROUNDS_KEPT", 1)
    play(script)


@pytest.mark.parametrize("told_by", ["roundNumber", "timestamp"])
def test_the_end_of_round_1_does_not_end_round_2(play, told_by):
    async def script(stage):
        await stage.begin(roundNumber=1)
        late = {"roundNumber": 1, "timestamp": clock.iso(clock.now())}
        await stage.begin(roundNumber=2)
        await stage.post("/endRound", {told_by: late[told_by]})
        assert stage.agent.host.active_rounds == 1
        await stage.post("/endRound", {"roundNumber": 2})
        assert stage.agent.host.active_rounds == 0

    play(script)


def test_a_start_that_its_own_end_has_overtaken_opens_nothing(play):
    async def script(stage):
        start = {"timestamp": clock.iso(clock.now() - 1)}
        await stage.call("/endRound")
        await stage.relaunch()
        await stage.post("/setUtility", utility())
        await stage.post("/startRound", start)
        assert stage.agent.host.active_rounds == 0

    play(script)


@pytest.mark.parametrize("ended", [False, True])
def test_rounds_behind_a_lock_are_resumed_with_the_word_that_came_meanwhile(play, ended):
    async def script(stage):
        await stage.begin()
        await stage.say(BID)
        stage.disk.trouble = "locked"
        await stage.relaunch()
        await stage.post("/receiveMessage", stage.accepts[0])
        if ended:
            await stage.call("/endRound")
        assert (stage.agent.host.journal.status, stage.agent.host.active_rounds) == ("failing", 0)
        stage.disk.trouble = None
        await asyncio.sleep(3)
        assert (stage.agent.host.journal.status, stage.agent.host.active_rounds) == ("ok", not ended)
        assert stage.books == [("booked", {"egg": 4})]

    play(script)


def test_an_accept_is_held_back_when_the_round_ends_while_it_connects(play):
    async def script(stage):
        await stage.begin()
        stage.seconds_to_connect = 0.5
        await stage.say(BID, pause=0.2)
        await stage.call("/endRound")
        assert (stage.relayed, stage.books) == ([], [])

    play(script)


def test_a_yes_to_an_offer_from_before_a_restart_does_not_close_one_that_went_astray(play):
    async def script(stage):
        await stage.begin()
        await stage.say("Watson, I'd like 6 eggs")
        await stage.post("/receiveMessage", stage.relayed[0])
        await stage.begin()
        await stage.say("Watson, I'd like 4 cups of sugar", pause=3)
        await stage.say("Watson, I accept")
        assert (len(stage.relayed), stage.accepts) == (3, [])

    play(script)


def test_word_goes_by_our_id_whatever_the_wording_and_the_first_word_stands(play):
    async def script(stage):
        await stage.begin()
        await stage.say(BID)
        await stage.say("Watson, I'll give you $8 for 3 cups of milk")
        lost, later = stage.accepts
        for reply_id in ("0123456789ab-1", later["replyId"], later["replyId"]):
            await stage.post("/receiveMessage", {**lost, "replyId": reply_id})
        await stage.post("/receiveRejection", {**later, "rationale": "Agent speaking twice"})
        assert stage.books == [("booked", {"milk": 3}), ("unconfirmed", {"egg": 4})]

    play(script)


def test_an_orchestrator_that_drops_our_id_is_still_understood(play):
    async def script(stage):
        await stage.begin()
        await stage.say(BID)
        await stage.say("Watson, I'll give you $8 for 3 cups of milk")
        first, second = ({**each, "replyId": None} for each in stage.accepts)
        await stage.post("/receiveMessage", first)
        await stage.post("/receiveRejection", {"bid": second["bid"], "rationale": "User rejected bid offer"})
        assert stage.books == [("booked", {"egg": 4})]

    play(script)
