"""Sellers that say what a test tells them to."""

from decimal import Decimal

from agent.bakery import BAKERY
from agent.market.game import draw_setup
from agent.market.referee import Referee
from agent.seller.protocol import OfferType, Reply, SellerBid


def bundle(**amounts):
    return {good: Decimal(amount) for good, amount in amounts.items()}


def accept(price, **amounts):
    return SellerBid(OfferType.ACCEPT, bundle(**amounts), Decimal(price))


def offer(price, **amounts):
    return SellerBid(OfferType.SELL_OFFER, bundle(**amounts), Decimal(price))


class Puppet:
    def __init__(self, name):
        self.name = name
        self.script = []
        self.events = []

    def plan(self, time, text="Hello.", bid=None):
        self.script.append((time, Reply(len(self.script) + len(self.events), text, bid=bid)))

    @property
    def due(self):
        return self.script[0][0] if self.script else None

    def speak(self, now):
        return self.script.pop(0)[1]

    def start(self, now, duration):
        self.events.append(("start", duration))

    def end(self, now):
        self.events.append(("end", now))

    def hear(self, message, reading, now):
        self.events.append(("hear", message))

    def delivered(self, reply_id, now):
        self.events.append(("delivered", reply_id))

    def refused(self, reply_id, rationale, now):
        self.events.append(("refused", rationale))

    def told(self, kind):
        return [detail for event, detail in self.events if event == kind]


def puppet_market(reader, **options):
    watson, celia = map(Puppet, BAKERY.sellers)
    referee = Referee(
        reader, draw_setup(0, BAKERY), {"Watson": watson, "Celia": celia}, duration=60, **options
    )
    return referee, watson, celia


class CallLog:
    """Stands in for the calls to an agent."""

    def __init__(self):
        self.calls = []

    def post(self, call):
        self.calls.append((call.route, call.body))

    def close(self):
        pass
