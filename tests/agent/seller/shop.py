"""A seller on a virtual clock, with an orchestrator that lets everything through unless told otherwise."""

from decimal import Decimal

from agent import bakery
from agent.seller.protocol import Message
from agent.seller.seller import Seller

UNITS = {
    "egg": "each",
    "flour": "cup",
    "sugar": "cup",
    "milk": "cup",
    "chocolate": "ounce",
    "vanilla": "teaspoon",
    "blueberry": "packet",
}
COSTS = dict(zip(UNITS, map(Decimal, ["0.40", "0.80", "0.70", "0.30", "0.30", "0.30", "0.40"]), strict=True))
BAKERY = bakery.BAKERY.market_stock(COSTS)


class Firm:
    """For tests that need to know the price."""

    def quote(self, situation):
        return situation.cost * 3.8


class Shop:
    def __init__(self, reader, stock=BAKERY, **options):
        self.reader, self.stock, self.now = reader, stock, 1000.0
        self.seller = Seller("Watson", stock, **options)
        self.seller.start(self.now, 600)

    def hear(self, message):
        scene = self.seller.scene_for(message, self.now)
        reading = self.reader.read(message.text, message.role, self.stock.catalogue("Watson", "Celia"), scene)
        self.seller.hear(message, reading, self.now)

    def buyer(self, text, after=5):
        """The buyer speaks; `addressee` is set as the platform's pages set it."""
        self.now += after
        self.hear(Message(text, addressee=next((n for n in ("Watson", "Celia") if text.startswith(n)), None)))

    def rival(self, text, after=0.01):
        self.now += after
        self.hear(Message(text, "Celia", "seller", "Human"))

    def reply(self, deliver=True):
        """Run the clock until the seller speaks or has nothing more planned."""
        while self.seller.due is not None:
            self.now = max(self.now, self.seller.due)
            if reply := self.seller.speak(self.now):
                if deliver:
                    self.seller.delivered(reply.reply_id, self.now)
                return reply
        return None

    def ask(self, text, deliver=True):
        self.buyer(f"Watson, {text}")
        return self.reply(deliver)

    def refuse(self, reply, rationale, after=0.01):
        self.now += after
        self.seller.refused(reply.reply_id, rationale, self.now)


def kind(reply):
    return reply.bid.type.value if reply and reply.bid else None
