"""One seeded run: rounds are played under faults, the faults stop, and the two sets of books are compared."""

import asyncio
import json
import math
import random
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import fields

from agent.seller.shopkeeper import Shopkeeper
from agent.server.settings import Settings
from tests.agent.server.simulator.buyer import Buyer
from tests.agent.server.simulator.machine import Disk, Process, VirtualLoop, now
from tests.agent.server.simulator.orchestrator import Faults, Network, Receipts, Table

SETTLING_SECONDS = 400  # longer than any call or confirmation can still be under way
UNSAVED_SECONDS = 3  # a call may wait this long for the model and the disk, and a kill then loses it


def terms(quantity, price):
    return json.dumps(quantity, sort_keys=True), round(float(price), 2)


class World:
    def __init__(self, seed, folder, reader, insists=False):
        self.chance = chance = random.Random(seed)
        # Each run has a few kinds of fault, since all of them at once would leave little to sell.
        self.faults = Faults(*(chance.choice([0, 0, 0.03, 0.1, 0.3]) for _ in fields(Faults)))
        self.mishaps = [name for name in ("kill", "terminate", "outage", "delete") if chance.random() < 0.5]
        self.met, self.story, self.crashes = Counter(), [], []
        self.network, self.reader = Network(self), reader
        self.disk = Disk(folder / "journal.sqlite3", chance)
        self.disk.slowest = chance.choice([0.003, 0.003, 0.1])
        # A user's strategy takes up to a second, in which calls go on arriving.
        self.settings = Settings(journal=self.disk.journal, strategy=chance.choice([None, None, Shopkeeper]))
        round_ids = ["a"] if insists else chance.choice([[None], [None], [None], ["a"], ["a"], ["a", "b"]])
        self.tables = [Table(self, round_id) for round_id in round_ids]
        self.buyers = [Buyer(table, insists) for table in self.tables]
        self.agent, self.tasks = None, set()
        self.something_happened = asyncio.Event()

    def note(self, *words):
        self.story.append((now(), words))
        self.something_happened.set()

    def spawn(self, work):
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def post(self, route, body, receipts=None):
        """Whether the agent acknowledged the call."""
        agent, about = self.agent, body.get("text") or body.get("timestamp") or ""
        receipts, acknowledged = receipts or Receipts(), False
        self.note("-> agent" if agent.listening else "-> nobody", body.get("roundId", ""), route, about)
        if agent.listening:
            receipts.arrived = min(receipts.arrived, now())
            acknowledged = await agent.post(route, body)
        if agent.listening:
            receipts.answered = min(receipts.answered, now())
        return acknowledged and agent.listening

    def run(self):
        """What went wrong, if anything."""
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.get_loop().set_exception_handler(lambda _, context: self.crashes.append(context))
            runner.run(self.play())
        return [
            *(f"crashed: {crash.get('exception') or crash['message']!r}" for crash in self.crashes),
            *(fault for table in self.tables for fault in self.audit(table)),
        ]

    async def play(self):
        await self.launch()
        games = asyncio.gather(*map(self.play_rounds, self.tables))
        while self.mishaps and not games.done():
            await asyncio.sleep(self.chance.expovariate(1 / 6))
            await self.suffer(self.chance.choice(self.mishaps))
        await games
        if self.tasks:
            await asyncio.wait(self.tasks, timeout=SETTLING_SECONDS)
        await asyncio.sleep(5)
        await self.agent.terminate()

    async def play_rounds(self, table):
        for _ in range(self.chance.choice([1, 2, 3])):
            await table.begin(self.chance.choice([8, 16]), costs=self.chance.choice([0.3, 0.35]))
            shopping = asyncio.create_task(table.buyer.shop())
            self.spawn(self.network.replay())
            await asyncio.sleep(table.rounds[-1].duration * self.chance.choice([0.5, 1]))
            if self.chance.random() < 0.8:  # Otherwise the round is restarted as it runs.
                table.end()
                await asyncio.sleep(self.chance.uniform(0.01, 5))  # The buyer may talk on.
            shopping.cancel()
            await asyncio.sleep(0.01)

    async def launch(self):
        self.agent = Process(self.settings, self.reader, self.disk, self.network.connect)
        await self.agent.start()

    async def suffer(self, mishap):
        self.met[mishap] += 1
        self.note("MISHAP", mishap)
        if mishap == "outage":
            await self.outage()
        elif mishap == "delete":
            await asyncio.sleep(3)
            self.disk.delete_journal()
            await asyncio.sleep(3)  # Only a running agent can still read the deleted file.
        else:
            await self.restart(mishap)

    async def restart(self, how):
        if how == "kill":
            await self.a_busy_moment()
            self.agent.kill()
        else:
            await self.agent.terminate()
        self.note("stopped by", how)
        self.met["restart"] += 1
        stopped = now()
        await asyncio.sleep(self.chance.uniform(0, self.chance.choice([0.1, 5])))
        for table in self.tables:
            table.copies.forget(
                since=-math.inf if self.disk.trouble == "locked" else stopped - UNSAVED_SECONDS
            )
        await self.launch()

    async def a_busy_moment(self):
        """A kill matters most just after something has happened."""
        self.something_happened.clear()
        await asyncio.wait([asyncio.create_task(self.something_happened.wait())], timeout=3)
        await asyncio.sleep(self.chance.uniform(0, self.chance.choice([0.01, 0.05, 0.2])))

    async def outage(self):
        self.disk.trouble = trouble = self.chance.choice(["locked", "read-only", "full"])
        self.note("the disk is", trouble)
        for _ in range(self.chance.choice([1, 2])):
            await asyncio.sleep(self.chance.uniform(0, 8))
            # With no disk at all that takes a write, what a stopped agent knew is gone.
            if trouble != "full" and self.chance.random() < 0.5:
                self.met["restart in an outage"] += 1
                await self.restart(self.chance.choice(["kill", "terminate"]))
        await asyncio.sleep(self.chance.uniform(0, 8))
        self.disk.trouble = None
        self.note("the disk works")
        await asyncio.sleep(3)

    def journalled(self, query, *values):
        with closing(sqlite3.connect(self.disk.journal)) as journal:
            return journal.execute(query, values).fetchall()

    def our_deals(self, table, status):
        query = (
            "SELECT quantity, price FROM deals JOIN rounds ON id = round WHERE round_id IS ? AND status = ?"
        )
        rows = self.journalled(query, table.round_id, status)
        return Counter(terms(json.loads(quantity), price) for quantity, price in rows)

    def heard(self, table):
        query = (
            "SELECT text FROM messages JOIN rounds ON id = round "
            "WHERE round_id IS ? AND event = 'heard' AND utility IS NOT NULL"
        )
        return Counter(text for (text,) in self.journalled(query, table.round_id))

    def audit(self, table):
        theirs = Counter(terms(bid["quantity"], bid["price"]["value"]) for bid in table.sales)
        booked, unconfirmed = self.our_deals(table, "booked"), self.our_deals(table, "unconfirmed")
        self.met.update(sold=theirs.total(), booked=booked.total(), unconfirmed=unconfirmed.total())
        for sale in booked - theirs:
            yield f"invented: we booked {sale}, and the orchestrator did not"
        for sale in theirs - booked - unconfirmed:
            yield f"lost: the orchestrator booked {sale}, and we have no record of it"
        consents = {str(order.quantity): sorted(order.consents) for order in table.buyer.orders}
        for bid in sorted(table.sales, key=lambda bid: -bid["price"]["value"]):
            left = consents.get(str(bid["quantity"]))
            if not left or left.pop() < bid["price"]["value"]:
                yield f"no consent of its own: {bid}"
        if not self.met["restart"]:  # A stopped agent cannot hear.
            self.met["owed"] += len(table.owed)
            for text in Counter(table.owed) - self.heard(table):
                yield f"unheard in a running round: {text}"
        for at, message in table.sent:
            if message.get("bid") and not table.may_sell(at):
                yield f"after the end: {message['bid']} left at {at:.3f}"

    def tell(self):
        return "\n".join(f"{at:8.3f} {' '.join(map(str, words))}" for at, words in self.story)
