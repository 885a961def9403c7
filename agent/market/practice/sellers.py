"""Who sits behind the two counters of a practice round, and what each has on offer."""

from collections.abc import Sequence

from agent.market.game import BUYER
from agent.market.policies import POLICY_NAMES, Policy
from agent.market.referee import Line
from agent.seller.protocol import OfferType, Participant, SellerBid, Stock
from agent.seller.seller import Seller
from agent.seller.strategy import Quote, Situation
from agent.seller.voice_lines import shipped_voice

DEFAULT_RIVAL = "steady"
RIVALS = (DEFAULT_RIVAL, *POLICY_NAMES)
VISITOR = "remote"  # the agent that `--rival URL` named. A round's settings never hold the URL itself


class Steady:
    """A strategy that a newcomer can work out. It ignores the clock, and never joins a price war."""

    OPENING_MARKUP = 2.8
    LOWEST_MARKUP = 1.5
    GAP_SHARE = 1 / 3
    SMALL_STEP = 0.05

    def quote(self, situation: Situation) -> Quote:
        asking = situation.own_price or situation.cost * self.OPENING_MARKUP
        floor, offered = situation.cost * self.LOWEST_MARKUP, situation.buyer_price
        if situation.own_price is None and situation.rival_price:
            # A seller that cannot better the offer on the table keeps quiet on an open question.
            asking = max(floor, min(asking, situation.rival_price * (1 - self.SMALL_STEP)))
        if offered is not None and offered < asking:
            price = asking - (asking - max(offered, floor)) * self.GAP_SHARE
            if offered >= max(floor, price * (1 - self.SMALL_STEP)):
                return Quote(offered, "the buyer's price is close enough to mine")
            return Quote(price, "a step towards the buyer's price")
        if situation.pushed_back:
            return Quote(max(floor, asking * (1 - self.SMALL_STEP)), "a small step after a refusal")
        return Quote(asking, "standing by my quote" if situation.own_price else "my opening price")


def seat_rival(rival: str, name: str, stock: Stock, seed: int) -> Participant:
    if rival == DEFAULT_RIVAL:
        return Seller(name, stock, strategy=Steady(), polite=True, seed=seed, voice=shipped_voice("trader"))
    return Policy(rival).seat(name, stock, seed)


def open_offer(seller: Participant, lines: Sequence[Line], now: float) -> SellerBid | None:
    """An offer that the buyer has heard and that a yes would close.

    A seller with no `standing_offer(buyer, now)` is taken to stand by its last bid.
    """
    heard = (
        line.bid
        for line in reversed(lines)
        if line.bid and line.refusal is None and line.message.speaker == seller.name
    )
    if ask := getattr(seller, "standing_offer", None):
        offer: SellerBid | None = ask(BUYER, now)
        return offer if offer and offer in heard else None
    last = next(heard, None)
    return last if last and last.type is OfferType.SELL_OFFER else None
