"""Neither a user's strategy nor the log can hold up play, and trouble is reported by its cause."""

import asyncio
import logging
import os
import signal
import socket
import sqlite3
import ssl
import subprocess
import sys
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from agent import clock
from agent.network import ListenError, listen
from agent.seller.strategy import Situation
from agent.server import logs, timed_strategy
from agent.server.relay import Relay, RelayResult
from agent.server.timed_strategy import TimedStrategy
from tests.agent.server.stand_in import COMMAND, PATIENCE, utility, wait_for

SITUATION = Situation({"egg": 4}, 1.6)


@pytest.fixture
def relayed(monkeypatch):
    async def send(_, message):
        queue.put_nowait(message)
        return RelayResult.DELIVERED, ""

    queue = asyncio.Queue()
    monkeypatch.setattr(Relay, "send", send)
    return queue


async def order(client, round_id, text, new_round=True):
    for route in ("/setUtility", "/startRound") if new_round else ():
        assert (await client.post(route, json=utility(roundId=round_id))).status_code == 200
    message = {"text": text, "speaker": "Human", "addressee": "Watson", "roundId": round_id}
    assert (await client.post("/receiveMessage", json=message)).status_code == 200


def stuck_on_eggs(release, asked):
    def quote(situation):
        if "egg" in situation.bundle:
            asked.release()
            release.wait(PATIENCE)
        return 20

    return lambda: SimpleNamespace(quote=quote)


async def test_rounds_that_wait_for_a_strategy_hold_up_no_other(make_app, relayed, monkeypatch):
    monkeypatch.setattr(timed_strategy, "SECONDS_PER_REPLY", PATIENCE)
    release, asked, slow = threading.Event(), threading.Semaphore(0), range(40)
    async with make_app(strategy=stuck_on_eggs(release, asked)).test_app() as running:
        client = running.test_client()
        for round_id in slow:
            await order(client, round_id, "4 eggs")
            assert await asyncio.to_thread(asked.acquire, timeout=PATIENCE)
        await order(client, "quick", "3 cups of milk")
        assert (await relayed.get())["roundId"] == "quick"
        # What arrives meanwhile is heard afterwards, and the answer that it has overtaken is not sent.
        await order(client, 0, "I would like 2 cups of milk", new_round=False)
        release.set()
        offers = {reply["roundId"]: reply["bid"]["quantity"] for reply in [await relayed.get() for _ in slow]}
    assert offers == {round_id: {"egg": 4} if round_id else {"milk": 2} for round_id in slow}


def loop_for_ever(_):
    while True:
        try:  # noqa: SIM105
            sum(range(100))
        except Exception:
            pass


def cannot_be_made():
    raise OSError("no weights file")


@pytest.mark.parametrize(
    ("strategy", "logged"),
    [
        (lambda: SimpleNamespace(quote=lambda _: time.sleep(2)), "no answer within"),
        (lambda: SimpleNamespace(quote=loop_for_ever), "no answer within"),
        (lambda: time.sleep(2), "no answer within"),
        (lambda: SimpleNamespace(quote=sys.exit), "SystemExit"),
        (cannot_be_made, "no weights file"),
    ],
    ids=["slow", "loops", "slow to make", "exits", "cannot be made"],
)
async def test_the_default_strategy_stands_in(make_app, relayed, monkeypatch, caplog, strategy, logged):
    monkeypatch.setattr(timed_strategy, "SECONDS_PER_REPLY", 0.3)
    prices = []
    for each in (None, strategy):
        async with make_app(strategy=each).test_app() as running:
            await order(running.test_client(), "r1", "4 eggs")
            prices.append((await relayed.get())["bid"]["price"]["value"])
    assert prices[1] == pytest.approx(prices[0], abs=0.02)
    assert logged in caplog.text


def test_a_loop_is_interrupted_and_a_round_stops_asking_after_three(monkeypatch):
    def quote(situation):
        try:
            loop_for_ever(situation)
        finally:
            stopped.append(situation)

    monkeypatch.setattr(timed_strategy, "SECONDS_PER_REPLY", 0.05)
    stopped, strategy = [], TimedStrategy(lambda: SimpleNamespace(quote=quote))

    def has_given_up():
        with pytest.raises(TimeoutError) as raised:
            strategy.quote(replace(SITUATION, time_used=time.monotonic()))  # each for a reply of its own
        return "no longer asks" in str(raised.value)

    wait_for(has_given_up)
    wait_for(lambda: len(stopped) == 3)
    strategy.close()


def test_a_strategy_is_made_and_asked_on_one_thread(monkeypatch):
    class Lookup:
        def __init__(self):
            self.prices = sqlite3.connect(":memory:")

        def quote(self, _):
            return self.prices.execute("SELECT 7").fetchone()[0]

    monkeypatch.setattr(timed_strategy, "SECONDS_PER_REPLY", PATIENCE)
    strategy = TimedStrategy(Lookup)
    assert [strategy.quote(SITUATION), strategy.quote(SITUATION)] == [7, 7]
    strategy.close()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_an_unread_log_and_a_stuck_strategy_stop_neither_play_nor_sigterm(orchestrator, own_agent):
    stuck = "import time\nclass Stuck:\n    def quote(self, situation):\n        time.sleep(3600)\n"
    (own_agent.folder / "stuck.py").write_text(stuck)
    (own_agent.folder / "log").touch()
    command = [*COMMAND, "serve", *own_agent.flags, "--strategy", "stuck:Stuck"]
    own_agent.process = subprocess.Popen(command, stderr=subprocess.PIPE, cwd=own_agent.folder)
    wait_for(lambda: (own_agent.health() or {}).get("ready"))
    game = orchestrator.new_round(own_agent, "unread").start()
    chatter = {"text": "x" * 2000, "speaker": "Celia", "role": "seller", "timeStamp": "once", **game.key}
    for _ in range(100):  # Each copy is logged, and a pipe holds 64 KiB.
        assert own_agent.post("/receiveMessage", chatter)
    assert game.ask("Watson, 4 eggs")["bid"]["quantity"] == {"egg": 4}
    own_agent.process.send_signal(signal.SIGTERM)
    assert own_agent.process.wait(PATIENCE) == 0
    own_agent.process.stderr.close()


def test_log_lines_that_find_no_room_are_counted(monkeypatch):
    monkeypatch.setattr(logs, "LINES_WAITING", 5)
    reading, written = threading.Event(), []
    stream = SimpleNamespace(write=lambda line: reading.wait(PATIENCE) and written.append(line), flush=list)
    handler = logs.BackgroundHandler(stream)
    for number in range(20):
        handler.handle(logging.makeLogRecord({"msg": number}))
    reading.set()
    handler.flush()
    wait_for(lambda: "dropped" in "".join(written))
    *kept, warning = "".join(written).splitlines(keepends=True)
    assert (kept[0], f" {20 - len(kept)} log lines" in warning) == ("0\n", True)


def untrusted():
    error = ssl.SSLCertVerificationError(1, "certificate verify failed")
    error.verify_message = "self-signed certificate"
    return error


# macOS numbers this error 8, which `os.strerror` calls "Exec format error".
UNKNOWN_HOST = socket.gaierror(8, "nodename nor servname provided, or not known")


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (untrusted(), "certificate is not trusted (self-signed certificate)"),
        (UNKNOWN_HOST, "nodename nor servname"),
        (ConnectionRefusedError(111, "Connect call failed"), os.strerror(111)),
        (TimeoutError(), "no answer in time"),
        (UnicodeError("label too long"), "not a host name"),
    ],
)
async def test_an_unreachable_orchestrator_is_explained(monkeypatch, error, cause):
    async def connect_tcp(*_, **__):
        raise error

    monkeypatch.setattr("anyio.connect_tcp", connect_tcp)
    outcome, problem = await Relay("https://localhost:1").send({})
    assert (outcome, cause in problem) == (RelayResult.NOT_SENT, True)


def test_an_address_that_does_not_resolve_is_explained_in_the_resolvers_words(monkeypatch):
    def getaddrinfo(*_, **__):
        raise UNKNOWN_HOST

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    with pytest.raises(ListenError, match="nodename nor servname"):
        listen("localhost", 0)


def test_the_clock_follows_a_sleep_and_never_goes_back(monkeypatch):
    machine = SimpleNamespace(time=lambda: wall, monotonic=lambda: steady)
    monkeypatch.setattr(clock, "time", machine)
    monkeypatch.setattr(clock, "_OFFSET", 1000)
    wall, steady = 1000 + 3600, 10
    assert clock.now() == 4600
    wall, steady = 500, 11
    assert clock.now() == 4601
