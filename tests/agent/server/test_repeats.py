"""Calls that come twice or late, and word of replies that read alike. Each case plays on a virtual clock."""

import asyncio
import json
import tempfile
from decimal import Decimal
from random import Random

import pytest

from agent import clock
from agent.journal.history import past_rounds
from agent.server import held_rounds
from agent.server.settings import Settings
from tests.agent.server.simulator import machine
from tests.agent.server.stand_in import utility

BID = "Watson, I'll give you $9 for 4 eggs"
KEYS = pytest.mark.parametrize("key", [{"roundId": "r1"}, {"roundNumber": 1}], ids=["current", "2020"])


def dearer(cost="0.45", **fields):
    body = utility(**fields)
    body["utility"]["egg"]["parameters"]["unitcost"] = float(cost)
    return body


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

    def costs(self):
        return self.agent.host.latest.stock.costs["egg"]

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


@KEYS
@pytest.mark.parametrize("relaunched", [False, True])
def test_copies_of_a_running_rounds_calls_are_ignored(play, key, relaunched):
    async def script(stage):
        calls = [*await stage.begin(**key), await stage.say(BID, **key)]
        for count in range(40):
            await stage.say(f"Watson, {count + 5} cups of flour?", pause=0.1, **key)
        if relaunched:
            await stage.relaunch()
        for call in calls:
            await stage.post(*call)
        assert (len(stage.relayed), len(stage.accepts)) == (41, 1)
        await stage.say("Watson, I'll give you $8 for 3 cups of milk", **key)
        assert len(stage.accepts) == 2

    play(script)


@KEYS
@pytest.mark.parametrize("ending", ["/endRound", "time"])
@pytest.mark.parametrize("agent", ["running", "relaunched", "locked out"])
def test_calls_with_fixed_timestamps_play_again_once_their_round_has_ended(play, key, ending, agent):
    line = {"speaker": "Human", "addressee": "Watson", "text": BID, "timestamp": 1582184608849}
    start = {"roundDuration": 30, "timestamp": "2020-02-23T06:27:10.282Z", **key}

    async def script(stage):
        for played in (1, 2, 3):
            await stage.post("/setUtility", utility(**key))
            await stage.post("/startRound", start)
            await stage.post("/receiveMessage", {**line, **key})
            assert len(stage.accepts) == played
            if ending == "/endRound":
                await stage.post("/endRound", {"timestamp": "2020-02-23T06:32:10.282Z", **key})
            else:
                await asyncio.sleep(30)
            assert stage.agent.host.active_rounds == 0
            stage.disk.trouble = "locked" if agent == "locked out" else None
            if agent != "running":
                await stage.relaunch()
        stage.disk.trouble = None

    play(script)


@pytest.mark.parametrize("since", ["nothing", "a relaunch", "more rounds than are held"])
def test_with_no_new_utility_a_copy_of_a_start_reopens_nothing(play, monkeypatch, since):
    async def script(stage):
        _, start = await stage.begin(roundId=0)
        await stage.call("/endRound", roundId=0)
        if since == "a relaunch":
            await stage.relaunch()
        elif since != "nothing":
            for number in range(1, 4):
                await stage.begin(roundId=number)
                await stage.call("/endRound", roundId=number)
            assert stage.agent.host.find(0) is None
        await stage.post(*start)
        assert stage.agent.host.active_rounds == 0

    monkeypatch.setattr(held_rounds, "FINISHED_ROUNDS_KEPT", 1)
    play(script)


def test_a_call_that_differs_in_anything_is_no_copy(play):
    async def script(stage):
        _, (route, start) = await stage.begin()
        await stage.post(route, {**start, "roundDuration": 5})
        _, line = await stage.say("I'll give you $9 for 4 eggs", pause=0, addressee="Celia")
        await stage.post("/receiveMessage", {**line, "addressee": "Watson"}, pause=5)
        assert (len(stage.accepts), stage.agent.host.active_rounds) == (1, 0)

    play(script)


def test_a_clock_that_steps_back_costs_no_call(play):
    async def script(stage):
        await stage.begin()
        await stage.say("Watson, 6 eggs")
        await stage.say("Watson, 5 eggs", timestamp=(clock.now() - 30) * 1000)
        assert stage.relayed[-1]["bid"]["quantity"] == {"egg": 5}
        await stage.call("/endRound", timestamp=clock.iso(clock.now() - 45))
        assert stage.agent.host.active_rounds == 0
        await stage.post("/setUtility", dearer())
        await stage.call("/startRound", timestamp=clock.iso(clock.now() - 60))
        await stage.say(BID)
        assert len(stage.accepts) == 1

    play(script)


@pytest.mark.parametrize("meanwhile", ["nothing", "a sale", "a relaunch"])
@pytest.mark.parametrize("first_ended", [False, True])
def test_a_start_that_overtakes_its_utility_plays_on_with_the_new_costs(play, first_ended, meanwhile):
    async def script(stage):
        await stage.begin()
        if first_ended:
            await stage.call("/endRound")
        start = await stage.call("/startRound", roundDuration=20)
        calls = [start, await stage.say(BID)] if meanwhile == "a sale" else [start]
        if meanwhile == "a relaunch":
            await stage.relaunch()
        await stage.post("/setUtility", dearer(name="Celia"))
        for call in calls:
            await stage.post(*call)
        await stage.say("Celia, I'll give you $8 for 3 cups of milk", addressee="Celia")
        assert (len(stage.accepts), stage.accepts[-1]["speaker"]) == (len(calls), "Celia")
        assert (stage.costs(), len(stage.books)) == (Decimal("0.45"), len(calls))
        await asyncio.sleep(19)
        assert stage.agent.host.active_rounds == 0

    play(script)


@pytest.mark.parametrize("relaunched", [False, True])
def test_a_late_copy_of_an_earlier_utility_changes_nothing_unless_a_start_follows(play, relaunched):
    async def script(stage):
        late, _ = await stage.begin()
        await stage.call("/endRound")
        await stage.post("/setUtility", dearer())
        await stage.call("/startRound")
        await stage.say("Watson, 6 eggs")
        if relaunched:
            await stage.relaunch()
        await stage.post(*late)
        await stage.say("Watson, I accept")
        assert (len(stage.accepts), stage.costs()) == (1, Decimal("0.45"))
        await stage.call("/startRound")
        assert stage.costs() == Decimal("0.4")

    play(script)


def test_a_new_utility_in_mid_round_restarts_it_and_the_warm_up_is_silent(play):
    async def script(stage):
        await stage.begin()
        await stage.post("/setUtility", dearer())
        await stage.say(BID)
        assert stage.relayed == []
        await stage.call("/startRound")
        await stage.say(BID)
        assert (len(stage.accepts), stage.costs()) == (1, Decimal("0.45"))

    play(script)


@pytest.mark.parametrize(("number", "ends"), [(1, False), ("1", False), (2, True), (3, True), (None, True)])
def test_only_the_end_of_an_earlier_round_number_leaves_a_round_running(play, number, ends):
    async def script(stage):
        await stage.begin(roundNumber=2)
        await stage.call("/endRound", roundNumber=number)
        assert stage.agent.host.active_rounds == (0 if ends else 1)

    play(script)


def test_after_a_kill_a_yes_closes_the_edited_order_that_was_delivered(play):
    async def script(stage):
        await stage.begin()
        for text in ("Watson, 4 eggs", "Watson, add 2 cups of flour"):
            await stage.say(text)
            await stage.post("/receiveMessage", stage.relayed[-1])
        await stage.relaunch()
        await stage.say("Watson, I accept")
        assert [each["bid"]["quantity"] for each in stage.accepts] == [{"egg": 4, "flour": 2}]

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
