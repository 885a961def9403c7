"""An agent that starts on a released journal, five seconds after the last line in it."""

import asyncio
import json
import re
import sqlite3
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

from tests.agent.market.shopfront import command, serving
from tests.agent.server.stand_in import set_clock


class Resumed:
    def __init__(self, journal):
        self.journal, self.client, self.relayed = journal, None, asyncio.Queue()

    async def take_relay(self, incoming, outgoing):
        length = re.search(rb"(?i)content-length: (\d+)", await incoming.readuntil(b"\r\n\r\n"))[1]
        self.relayed.put_nowait(json.loads(await incoming.readexactly(int(length))))
        outgoing.write(b'HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{"allResponses": []}')
        outgoing.close()

    async def post(self, route, **body):
        return await (await self.client.post(route, json=body)).get_json()

    async def ask(self, round_id, buyer, text, seller="Watson"):
        """The type, goods and price of the answer's bid."""
        await self.post("/receiveMessage", text=text, speaker=buyer, addressee=seller, roundId=round_id)
        reply = await asyncio.wait_for(self.relayed.get(), 30)
        bid = reply.get("bid")
        return (bid["type"], bid["quantity"], bid["price"]["value"]) if bid else (None, None, None)

    def said(self, round_id, price):
        """Our line at that price, as the orchestrator would hand it back."""
        (shown,) = self.rounds(round_id)
        text = next(m["text"] for m in shown["messages"] if m["event"] == "said" and price in m["text"])
        return {"text": text, "speaker": "Watson", "role": "seller", "roundId": round_id}

    def rounds(self, *which):
        return json.loads(command("rounds", "--journal", self.journal, "--json", *which).output)

    async def takings(self, round_id):
        await self.post("/endRound", roundId=round_id)
        (shown,) = self.rounds(round_id)
        return shown["sales"], shown["unconfirmed"], shown["revenue"], shown["profit"]


def restore(dump, folder, monkeypatch):
    journal = folder / "journal.sqlite3"
    with closing(sqlite3.connect(journal)) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
        (stopped,) = connection.execute("SELECT max(at) FROM messages").fetchone()
    set_clock(monkeypatch, stopped + 5)
    monkeypatch.setattr("agent.market.practice.recording.time", SimpleNamespace(time=lambda: stopped + 5))
    return journal


@asynccontextmanager
async def resuming(reader, journal):
    resumed = Resumed(journal)
    async with await asyncio.start_server(resumed.take_relay, "127.0.0.1", 0) as orchestrator:
        url = f"http://127.0.0.1:{orchestrator.sockets[0].getsockname()[1]}"
        async with serving(reader, journal, orchestrator=url) as running:
            resumed.client = running.test_client()
            yield resumed
