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
        self.unused = [Order(good, amount) for good in WORDS for amount in range(2, 7)]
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
            ways = [self.bid, self.bid, self.haggle, self.haggle, self.waver, self.browse]
            await self.chance.choice(ways)(order)

    async def say(self, text, longest_pause=6):
        arrival = self.table.say(text)
        await asyncio.sleep(self.chance.uniform(0.3, self.chance.choice([2, longest_pause])))
        return arrival

    async def bid(self, order):
        """A firm price is consent. Asking for the same again makes Accepts that read alike."""
        for again in range(self.chance.choice([1, 2, 8])):
            order.consents.append(price := 2 * order.amount + 1)
            another = "another " if again and self.chance.random() < 0.3 else ""
            await self.say(f"I'll give you ${price} for {another}{order}", longest_pause=2)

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

    async def waver(self, order):
        """The offer for a second order goes astray, so the buyer's yes is to the first."""
        await self.say(f"I'd like {order}")
        if not (self.unused and self.offer and self.offer["quantity"] == order.quantity):
            return
        seen, sent = self.offer, len(self.table.sent)
        await self.say(f"I'd like {self.unused.pop()}")
        answers = [message for _, message in self.table.sent[sent:]]
        if self.offer is seen and answers and all(each in self.table.went_astray for each in answers):
            self.world.met["yes to an earlier offer"] += 1
            order.consents.append(self.dearest[str(order.quantity)])
            await self.say("I accept")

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
