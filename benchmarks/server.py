"""Start-up, throughput, latency and memory of a real agent process: `python -m benchmarks.server`."""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import count, cycle, islice
from pathlib import Path

import psutil

from agent.journal import history, store
from benchmarks.load import COMMAND, HOST, UTILITY, Client, free_port, post_once, read_http, running
from benchmarks.reading import CASES, TURNS
from nlu.labels import Whom
from training.cases import read_cases
from training.network.turns import BAKERY, read_turns

HAGGLE = (
    "{} eggs and 2 cups of flour please",
    "too expensive",
    "how about $3.50?",
    "add a cup of milk",
    "deal",
)
RELAYED = b'HTTP/1.1 200 OK\r\nContent-Length: 20\r\nConnection: close\r\n\r\n{"allResponses": []}'
LIVE_ROUNDS = 30
MOST_MB = 400
MESSAGES = 20_000
FINISHED_ROUNDS = 1000
BUYER_PAUSE = 2.0
MANY_SALES = 500
MANY_ROUNDS = 10_000


def report(label: str, figure: str, target: str, met: bool) -> bool:
    print(f"{label:<44}{figure:>34}  target {target:<12}{'met' if met else 'MISSED'}", flush=True)
    return met


def distinct_texts() -> Iterator[str]:
    chance = random.Random(0)
    for number, case in enumerate(cycle(read_cases(CASES))):
        yield f"{case.text} {''.join(chance.choices('abcdefghijklmnopqrstuvwxyz', k=8))} #{number}"


def plain_orders() -> Iterator[str]:
    """For the server's own cost, which a pass of the network would hide."""
    return (f"{number % 97 + 2} eggs and 2 cups of flour for ${number + 1}" for number in count())


class Market:
    """An orchestrator that lets everything through and echoes it."""

    def __init__(self, agent_port: int) -> None:
        self.port = agent_port
        self.sales: Counter[str] = Counter()
        self._waiting: dict[str, asyncio.Future[float]] = {}

    async def relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        message = json.loads((await read_http(reader))[1])
        arrived = time.perf_counter()
        self.sales[message["roundId"]] += message.get("bid", {}).get("type") == "Accept"
        await post_once(self.port, "/receiveMessage", {key: message[key] for key in message if key != "bid"})
        writer.write(RELAYED)
        writer.close()
        self._waiting.pop(message["roundId"]).set_result(arrived)

    async def start(self, round_id: str) -> None:
        await post_once(self.port, "/setUtility", {**UTILITY, "roundId": round_id})
        await post_once(self.port, "/startRound", {"roundId": round_id})

    async def say(self, round_id: str, text: str) -> float:
        """Seconds from an addressed message to its relay."""
        answered = self._waiting[round_id] = asyncio.Future[float]()
        message = {"text": f"Watson, {text}", "speaker": "Human", "addressee": "Watson", "roundId": round_id}
        sent = time.perf_counter()
        await post_once(self.port, "/receiveMessage", {**message, "timestamp": time.time() * 1000})
        return await asyncio.wait_for(answered, 30) - sent


async def start_up(port: int, launched: float) -> bool:
    await post_once(port, "/setUtility", UTILITY)
    answered = time.perf_counter() - launched
    await post_once(port, "/extractBid", {"text": "2 eggs"})
    figure = f"{answered:.2f} s (model: {time.perf_counter() - launched:.1f} s)"
    return report("Launch to /setUtility answered", figure, "< 1 s", answered < 1)


async def requests_per_second(port: int, texts: Iterator[str], total: int) -> float:
    batch = islice(texts, total)

    async def keep_asking() -> None:
        client = Client(port)
        for text in batch:
            await client.post("/extractBid", {"text": text})
        client.close()

    began = time.perf_counter()
    await asyncio.gather(*(keep_asking() for _ in range(8)))
    return total / (time.perf_counter() - began)


async def throughput(port: int, texts: Iterator[str]) -> bool:
    echo = free_port()
    loop = "asyncio" if sys.platform == "win32" else "uvloop"  # as `serve` chooses
    with running(
        [sys.executable, "-m", "hypercorn", "benchmarks.echo:app", "-k", loop, "-b", f"{HOST}:{echo}"]
    ):
        await requests_per_second(echo, texts, 100)
        # In turns, so that a busy machine slows both alike.
        turns = [[await requests_per_second(each, texts, 1000) for each in (port, echo)] for _ in range(10)]
    ours, bare = (statistics.median(rates) for rates in zip(*turns, strict=True))
    figure = f"{ours:.0f}/s of {bare:.0f}/s, {ours / bare:.2f}x"
    return report("/extractBid, plain, against a bare echo", figure, ">= 0.35x", ours / bare >= 0.35)


async def latency(market: Market, turns: int) -> bool:
    """Every line after a round's first is in open wording."""
    chance = random.Random(0)
    lines = [
        turn.text for turn in read_turns(TURNS) if turn.shop is BAKERY and turn.label.whom is Whom.ANYONE
    ]

    async def buy(round_id: str) -> list[float]:
        # A fixed timetable, so that a slow reply never eases the load.
        first, times = time.monotonic() + chance.uniform(0, BUYER_PAUSE), []
        for turn, text in enumerate([HAGGLE[0].format(chance.randint(2, 9)), *chance.sample(lines, turns)]):
            await asyncio.sleep(first + turn * BUYER_PAUSE - time.monotonic())
            times.append(await market.say(round_id, text))
        await post_once(market.port, "/endRound", {"roundId": round_id})
        return times

    rounds = [f"live-{index}" for index in range(LIVE_ROUNDS)]
    for round_id in rounds:
        await market.start(round_id)
    times = [1000 * each for buyer in await asyncio.gather(*map(buy, rounds)) for each in buyer]
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    figure = f"median {median:.0f} ms, p99 {p99:.0f} ms"
    return report(f"Message to relay, {LIVE_ROUNDS} rounds, open wording", figure, "< 200 ms", p99 < 200)


async def long_round(market: Market, process: psutil.Process) -> bool:
    """CPU time of the whole agent, for sales in a long round and in fresh ones, taken in turns."""

    async def sell(round_id: str, sales: int) -> float:
        before, goal = sum(process.cpu_times()[:2]), market.sales[round_id] + sales
        for number in range(sales):
            await market.say(round_id, f"I'll give you ${number % 7 + 9} for {number % 3 + 2} eggs")
        if market.sales[round_id] != goal:
            raise RuntimeError("a handsome offer was not taken")
        return 1000 * (sum(process.cpu_times()[:2]) - before) / sales

    await market.start("long")
    await sell("long", MANY_SALES)
    turns = []
    for turn in range(10):
        await market.start(f"fresh-{turn}")
        turns.append((await sell(f"fresh-{turn}", 20), await sell("long", 20)))
    early, late = (statistics.mean(costs) for costs in zip(*turns, strict=True))
    figure = f"{early:.1f} ms to {late:.1f} ms, {late / early:.2f}x"
    return report(f"CPU for a sale, fresh and after {MANY_SALES}", figure, "< 1.5x", late / early < 1.5)


def listing(played: Path) -> bool:
    """On a journal of copies of the round that was played last."""
    (sample,), path = history.past_rounds(played, newest=1), played.with_name("many.sqlite3")
    lines = history.transcript(sample)
    with closing(store.open_for_writing(path)) as journal:
        for number in range(MANY_ROUNDS):
            row = sample.row._replace(id=f"{number:08}", created=sample.row.created + number)
            deals = [deal._replace(round=row.id) for deal in sample.deals]
            store.write(journal, [(row, deals)], [line._replace(round=row.id) for line in lines])
    times = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([*COMMAND, "rounds", "--journal", path], check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    took = statistics.median(times)
    return report(f"`rounds` on {MANY_ROUNDS:,} rounds", f"{took:.2f} s", "< 1 s", took < 1)


def flatness(label: str, early: float, late: float) -> bool:
    figure = f"{early:.0f} MB to {late:.0f} MB, {late / early - 1:+.1%}"
    return report(label, figure, f"< {MOST_MB}, 10%", late < MOST_MB and late / early < 1.1)


async def memory(market: Market, process: psutil.Process, messages: int) -> bool:
    texts, settling = distinct_texts(), messages // 10

    def resident() -> float:
        return process.memory_info().rss / 1e6

    await requests_per_second(market.port, texts, settling)
    early = resident()
    await requests_per_second(market.port, texts, messages - settling)
    steady = flatness(f"Resident, {settling:,} to {messages:,} messages", early, resident())
    early, numbers = resident(), count()

    async def play_rounds() -> None:
        while (number := next(numbers)) < FINISHED_ROUNDS:
            await market.start(round_id := f"finished-{number}")
            for text in (*HAGGLE, next(texts)):
                await market.say(round_id, text.format(number % 9 + 2))
            await post_once(market.port, "/endRound", {"roundId": round_id})

    await asyncio.gather(*(play_rounds() for _ in range(4)))
    return flatness(f"Resident, across {FINISHED_ROUNDS:,} finished rounds", early, resident()) and steady


async def measure(folder: str, quick: bool) -> bool:
    market = Market(free_port())
    async with await asyncio.start_server(market.relay, HOST, 0) as orchestrator:
        flags = ["--port", str(market.port), "--journal", f"{folder}/journal.sqlite3"]
        flags += ["--orchestrator", f"{HOST}:{orchestrator.sockets[0].getsockname()[1]}"]
        launched = time.perf_counter()
        with running([*COMMAND, "serve", *flags]) as agent:
            met = [await start_up(market.port, launched), await throughput(market.port, plain_orders())]
            process = psutil.Process(agent.pid)
            if not quick:
                met.append(await memory(market, process, MESSAGES))
            met += [await long_round(market, process), await latency(market, turns=10 if quick else 30)]
    return listing(Path(folder, "journal.sqlite3")) and all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the memory runs")
    with tempfile.TemporaryDirectory() as folder:
        return 0 if asyncio.run(measure(folder, parser.parse_args().quick)) else 1


if __name__ == "__main__":
    sys.exit(main())
