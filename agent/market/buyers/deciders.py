"""People who choose a seller at once, so that a second, better quote comes too late."""

from agent.market.buyers.buyer import Talk
from agent.market.buyers.person import Person
from agent.market.buyers.planning import Wish
from agent.market.listening import HeardOffer, offer_in
from nlu.reading import Reading


class Decider(Person):
    """Asks openly, picks between the first quotes, and haggles once with that seller only."""

    OPEN_QUESTION_CHANCE = 1.0
    _choosing = False

    def hear(self, seller: str, reading: Reading) -> HeardOffer | None:
        if self._choosing and seller in self._quotes:
            return offer_in(reading, seller, self._wanted)  # understood, but not weighed
        return super().hear(seller, reading)

    def _open(self, wish: Wish, seller: str | None) -> Talk:
        self._choosing = True
        if seller:
            yield self._voice.say("ask", seller, wish.bundle)
            yield self._voice.say("ask_too", self._shop.other_seller(seller), wish.bundle)
        else:
            yield self._voice.say("ask_anyone", None, wish.bundle)
            yield from self._ask_the_other()
        self._choosing = False
        if (best := self._best()) and best.seller:
            self._shunned.add(self._shop.other_seller(best.seller))

    def _bargain(self) -> Talk:
        if (best := self._best()) and best.seller:
            bid = float(best.price) * self._opening_share()
            yield from self._counter("counter", best.seller, best.bundle, bid)


class Canvasser(Decider):
    """Asks each seller by name, in either order."""

    def _first_choice(self) -> str:
        return self._rng.choice(self._shop.sellers)
