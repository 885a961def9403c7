"""Three parties and short ways to act for them."""

from exchange import ExchangeSystem, Inventory, ProposeExchangeAction, RespondToOfferAction


class World:
    def __init__(self, holdings=None, timeout=5, **settings):
        self.holdings = {
            "ada": Inventory({"wood": 10}),
            "ben": Inventory({"stone": 6}),
            "cy": Inventory({"stone": 9}),
        } | (holdings or {})
        self.system = ExchangeSystem(timeout, **settings)
        for party, held in self.holdings.items():
            self.system.add_party(party, held)
        self.events = []
        self.system.subscribe(self.events.append)

    def propose(self, offer=None, ask=None, by="ada", to="ben", tick=0):
        offer = {"wood": 4} if offer is None else offer
        ask = {"stone": 3} if ask is None else ask
        return self.system.propose(by, ProposeExchangeAction(to, offer, ask), tick)

    def respond(self, response, *terms, by="ben", to="n1", tick=0, **more):
        return self.system.respond(by, RespondToOfferAction(to, response, *terms, **more), tick)

    def deal(self, offer=None, ask=None):
        return self.respond("accept", to=self.propose(offer, ask).negotiation_id)

    def names(self):
        return [event.name for event in self.events]

    def active(self, party):
        return self.system.component(party).active_negotiations
