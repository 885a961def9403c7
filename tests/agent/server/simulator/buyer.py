"""A buyer who sees only what the orchestrator lets through, and keeps a record of each consent."""

import asyncio
from dataclasses import dataclass, field

from tests.agent.server.simulator.orchestrator import is_accept

WORDS = {"egg": "eggs", "flour": "cups of flour", "milk": "cups of milk", "sugar": "cups of sugar"}
YESES = ("I accept", "deal", "yes, I'll take it")


@dataclass
class Order:
    good: str
    amount: int
    consents: list = field(default_factory=list)  # the most that the buyer agreed to pay, for each sale

    def __str__(self):
        return f"{self.amount} {WORDS[self.good]}"

    @property
    def quantity(self):
        return {self.good: self.amount}


class Buyer:
    def __init__(self, table, insists):
        self.table, self.world, self.chance, self.insists = table, table.world, table.world.chance, insists
        self.unused = [Order(good, amount) for good in WORDS for amount in range(2, 9)]
        self.chance.shuffle(self.unused)
        self.orders = []
        self.offer = None  # the newest that the buyer has seen
        self.dearest = {}  # of those seen, for each bundle
        self.open_confirmations = 0
        self.looking = asyncio.Event()
        self.looking.set()
        table.buyer = self

    def sees(self, message):
        if (bid := message.get("bid")) and not is_accept(message):
            self.offer, bundle = bid, str(bid["quantity"])
            self.dearest[bundle] = max(bid["price"]["value"], self.dearest.get(bundle, 0))

    async def confirms(self, bid):
        self.open_confirmations += 1
        await self.looking.wait()
        held = self.table.network.happens("hold")
        await asyncio.sleep(self.chance.uniform(0.1, self.chance.choice([10, 60, 200]) if held else 1))
        self.open_confirmations -= 1
        return self.chance.random() < 0.9

    async def shop(self):
        while self.unused:
            self.offer = None
            self.orders.append(order := self.unused.pop())
            await self.chance.choice(
                [self.bid, self.bid, self.haggle, self.haggle, self.haggle, self.browse]
            )(order)

    async def say(self, text, addressee="Watson"):
        arrival = self.table.say(text, addressee)
        await asyncio.sleep(self.chance.uniform(0.3, self.chance.choice([2, 6])))
        return arrival

    async def bid(self, order):
        """A firm price is consent. Asking for the same again makes Accepts that read alike."""
        for _ in range(self.chance.choice([1, 1, 3])):
            order.consents.append(price := 2 * order.amount + 1)
            await self.say(f"I'll give you ${price} for {order}")

    async def browse(self, order):
        """An offer that stands with no consent, for a stray yes to close."""
        addressee = self.chance.choice(["Watson", "Celia", ""])
        self.table.say(f"I'd like {order}", addressee)
        await asyncio.sleep(self.chance.uniform(0.1, 1))
        if addressee != "Watson":
            self.table.rival_says(
                f"How about if I sell you {order.amount} {order.good} for {order.amount * 3} USD."
            )
        await asyncio.sleep(self.chance.uniform(0.3, 4))

    async def haggle(self, order):
        await self.say(f"I'd like {order}")
        if self.chance.random() < 0.3:
            await self.say("too expensive")
        if not self.offer or self.offer["quantity"] != order.quantity:
            return
        price = self.offer["price"]["value"]
        order.consents.append(self.dearest[str(order.quantity)])
        if self.insists:
            self.looking.clear()
        try:
            await self.say(self.chance.choice(YESES))
            if self.insists and self.open_confirmations:
                await self.insist(order, price)
        finally:
            self.looking.set()

    async def insist(self, order, price):
        """Not having noticed the confirmation, the buyer says the same yes in other words."""
        self.world.met["insisting"] += 1
        for text in (f"I said I accept {order} for ${price:.2f}", "yes", "I accept"):
            await asyncio.shield(await self.say(text))
