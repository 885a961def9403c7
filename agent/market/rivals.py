"""Simple sellers to play against, and to measure ours by."""

from abc import ABC, abstractmethod
from decimal import ROUND_FLOOR, Decimal
from itertools import count
from random import Random

from agent.market.game import CENT, to_cents
from agent.market.listening import HeardOffer, offer_in
from agent.seller.phrasing import counted_as, describe, money
from agent.seller.platform import FIRST_RIGHT_SECONDS, OVER_BUDGET
from agent.seller.protocol import Bundle, Message, OfferType, Reply, SellerBid, Stock
from nlu.reading import Bid, BidType, Reading

ASKING = (BidType.BUY_OFFER, BidType.BUY_REQUEST)
THINKING_SECONDS = 0.1


def _price_offered(bid: Bid) -> Decimal | None:
    """In whole cents, and never more than the buyer said."""
    return bid.price.value.quantize(CENT, ROUND_FLOOR) if bid.price else None


class ScriptedSeller(ABC):
    """What the simple sellers share: one answer at a time, made when it falls due."""

    def __init__(self, name: str, stock: Stock, seed: int = 0) -> None:
        self.name = name
        self.due: float | None = None
        self._stock = stock
        self._rng = Random(f"{name} {seed}")
        self._reply_ids = count(1)
        self._started, self._duration = 0.0, 1.0
        self._question: Reading | None = None
        self._meant: str | None = None
        self._apology_due = False
        self._standing: SellerBid | None = None

    def standing_offer(self, buyer: str, now: float) -> SellerBid | None:
        """The offer that a yes would close now."""
        return self._standing

    def start(self, now: float, duration: float) -> None:
        self._started, self._duration = now, duration

    def end(self, now: float) -> None:
        self.due = None

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        if message.role == "buyer":
            names = (entity.value for entity in reading.entities if entity.entity == "avatarName")
            self._question, self._meant = reading, message.addressee or next(names, None)
            self._apology_due = False
            self.due = now + self._delay(message, reading)

    def speak(self, now: float) -> Reply | None:
        question, self._question, self.due = self._question, None, None
        if self._apology_due:
            return self._reply("Sorry, it seems that you are short of money for that.")
        if question is None:
            return None
        if objection := self._objection(question.bid):
            return self._reply(objection) if self._meant in (None, self.name) else None
        return self._answer(question, now)

    def delivered(self, reply_id: int, now: float) -> None:  # noqa: B027
        """Nothing to do: a sale is taken for granted once it is accepted."""

    def refused(self, reply_id: int, rationale: str | None, now: float) -> None:
        if rationale == OVER_BUDGET:
            self._apology_due, self.due = True, now

    def _delay(self, message: Message, reading: Reading) -> float:
        return THINKING_SECONDS

    def _objection(self, bid: Bid) -> str | None:
        """Why no price could close these terms."""
        stock = self._stock
        if bid.price and bid.price.unit != stock.currency:
            return f"I take only {stock.currency}. What would you pay in that?"
        for good, amount in bid.quantity.items():
            if stock.is_sold_whole(good) and amount != int(amount):
                return f"I sell only whole {counted_as(good, stock.units[good])}. How many would you like?"
        return None

    @abstractmethod
    def _answer(self, question: Reading, now: float) -> Reply | None: ...

    def _reply(self, text: str, bid: SellerBid | None = None, reason: str = "") -> Reply:
        return Reply(next(self._reply_ids), text, bid=bid, reason=reason)


class SampleSeller(ScriptedSeller):
    """The policy of the platform's sample agent, faults included.

    It quotes at random, keeps no thread, carries its last price over to another bundle (and so can sell
    below cost), ignores an acceptance that names nobody, and is silent when its rival is addressed.
    """

    ACCEPT_OPENINGS = (
        "Done! I'll sell you",
        "We have a deal. I'm giving you",
        "Agreed! To confirm, you are buying",
        "Wonderful. I confirm that I'm selling you",
        "It's a deal! I'll let you have",
        "Sold! You get",
    )

    def _answer(self, question: Reading, now: float) -> Reply | None:
        bid = question.bid
        if self._meant not in (None, self.name):
            return None
        if bid.type in ASKING:
            return self._bargain(bid.quantity, _price_offered(bid), now)
        if self._meant is None or bid.type not in (BidType.ACCEPT_OFFER, BidType.REJECT_OFFER):
            return None
        offer, self._standing = self._standing, None
        if offer is None:
            return self._reply("I have no open offer to you just now.")
        if bid.type is BidType.REJECT_OFFER:
            return self._reply("A pity. Perhaps we can trade another time.")
        return self._accept(offer.quantity, offer.price, "The buyer accepted, so it books its last offer.")

    def _bargain(self, bundle: Bundle, offered: Decimal | None, now: float) -> Reply:
        cost = float(self._stock.cost_of(bundle))
        if offered is None:
            return self._offer(bundle, cost * self._rng.uniform(2, 3), "It opens at a random markup.")
        if offered > 3 * cost:
            return self._accept(bundle, offered, "The price is high enough to take at once.")
        if offered < cost / 2:
            self._standing = None
            refusal = SellerBid(OfferType.REJECT, bundle, Decimal(0))
            return self._reply("No, that is far too little.", refusal, "The price is too low to counter.")
        ceiling = cost * (3 - 1.5 * (now - self._started) / self._duration)
        if self._standing:
            ceiling = min(ceiling, float(self._standing.price))
        price = self._rng.uniform(max(float(offered), 1.2 * cost), ceiling)
        if price < float(offered) + 0.1:
            return self._accept(bundle, offered, "Its random counter fell next to the buyer's price.")
        return self._offer(bundle, price, "It counters at random, under a ceiling that falls with time.")

    def _offer(self, bundle: Bundle, price: float, reason: str) -> Reply:
        self._standing = bid = SellerBid(OfferType.SELL_OFFER, bundle, to_cents(price))
        return self._reply(f"How about if I sell you {self._terms(bid)}.", bid, reason)

    def _accept(self, bundle: Bundle, price: Decimal, reason: str) -> Reply:
        bid = SellerBid(OfferType.ACCEPT, bundle, price)
        return self._reply(f"{self._rng.choice(self.ACCEPT_OPENINGS)} {self._terms(bid)}.", bid, reason)

    def _terms(self, bid: SellerBid) -> str:
        goods = [f"{amount.normalize():f} {good}" for good, amount in bid.quantity.items()]
        return " ".join([*goods, f"for {bid.price.normalize():f} {self._stock.currency}"])


class FixedMarkupSeller(ScriptedSeller):
    """Always asks twice its cost. It remembers the goods under discussion, and speaks only in its turn."""

    MARKUP = Decimal(2)
    REASON = "It always asks the same markup."
    # Put to this seller with no goods named, these answer its own offer, whatever was discussed since.
    ABOUT_OWN_OFFER: tuple[BidType, ...] = (BidType.BUY_OFFER, BidType.REJECT_OFFER)
    _bundle: Bundle | None = None
    _offered_last = False

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        super().hear(message, reading, now)
        bid = reading.bid
        if message.role == "buyer" and bid.type in ASKING and bid.quantity:
            self._bundle = None if self._objection(Bid(bid.type, bid.quantity)) else bid.quantity
        elif message.role == "seller" and bid.type is BidType.SELL_OFFER:
            self._offered_last = message.speaker == self.name

    def _answer(self, question: Reading, now: float) -> Reply | None:
        bid, mine = question.bid, self._meant == self.name
        if not mine and self._meant is not None:
            return None
        if bid.type is BidType.ACCEPT_OFFER:
            return self._close(question) if mine or self._offered_last else None
        if mine and self._standing and not bid.quantity and bid.type in self.ABOUT_OWN_OFFER:
            self._bundle = self._standing.quantity
        if self._bundle and (bid.type in ASKING or bid.type is BidType.REJECT_OFFER or question.prices):
            price, offered = self._price(self._bundle), _price_offered(bid)
            is_offer = bid.type is BidType.BUY_OFFER
            if is_offer and offered and offered >= price and self._is_meant(bid, offered):
                return self._state(SellerBid(OfferType.ACCEPT, self._bundle, offered))
            return self._state(SellerBid(OfferType.SELL_OFFER, self._bundle, price))
        return self._reply("Tell me which goods you need, and how many of each.") if mine else None

    def _price(self, bundle: Bundle) -> Decimal:
        return to_cents(self._stock.cost_of(bundle) * self.MARKUP)

    def _is_meant(self, bid: Bid, offered: Decimal) -> bool:
        """A sum above its quote, or a bare sum before any quote, may be for the other seller's lot."""
        if self._standing and self._standing.quantity == self._bundle:
            return offered <= self._standing.price
        return bool(bid.quantity)

    def _close(self, question: Reading) -> Reply:
        offer, said = self._standing, question.bid
        if offer is None:
            return self._reply("I have no open offer to you just now.")
        if (said.price and said.price.value != offer.price) or said.quantity not in ({}, offer.quantity):
            return self._state(offer)
        return self._state(SellerBid(OfferType.ACCEPT, offer.quantity, offer.price))

    def _state(self, bid: SellerBid) -> Reply:
        terms = f"{describe(bid.quantity, self._stock.units)} for {money(bid.price, self._stock.currency)}"
        if bid.type is OfferType.ACCEPT:
            self._standing = self._bundle = None
            return self._reply(f"Deal! I'm selling you {terms}.", bid, "The buyer met its price.")
        self._standing = bid
        return self._reply(f"I can offer you {terms}.", bid, self.REASON)


class Undercutter(FixedMarkupSeller):
    """Opens at 2.5 times cost and quotes 5% under any offer of its rival's, down to 1.1 times cost."""

    MARKUP = Decimal("2.5")
    FLOOR = Decimal("1.1")
    CUT = Decimal("0.95")
    WAIT_FOR_RIVAL_SECONDS = 1.5
    REASON = "It asks 5% less than its rival, down to a floor; with no rival's price, a fixed markup."
    ABOUT_OWN_OFFER = (BidType.BUY_OFFER,)
    _rival_offer: HeardOffer | None = None

    def hear(self, message: Message, reading: Reading, now: float) -> None:
        super().hear(message, reading, now)
        if message.speaker == self.name:
            return
        if message.role == "buyer":
            if self._rival_offer and reading.bid.quantity not in ({}, self._rival_offer.bundle):
                self._rival_offer = None
        elif reading.bid.type is BidType.ACCEPT_OFFER:
            self._bundle = self._rival_offer = self._standing = None
        elif offer := offer_in(reading, message.speaker, self._bundle):
            self._rival_offer = offer

    def _state(self, bid: SellerBid) -> Reply:
        if bid.type is OfferType.ACCEPT:
            self._rival_offer = None
        return super()._state(bid)

    def _delay(self, message: Message, reading: Reading) -> float:
        if message.addressee not in (None, self.name):
            return FIRST_RIGHT_SECONDS
        if self._meant == self.name or reading.bid.type is BidType.ACCEPT_OFFER:
            return THINKING_SECONDS
        return self.WAIT_FOR_RIVAL_SECONDS

    def _answer(self, question: Reading, now: float) -> Reply | None:
        # With no goods named, it follows its rival's; but a price put to it is for its own offer.
        own_thread = self._meant == self.name and question.bid.type is BidType.BUY_OFFER
        if self._rival_offer and not question.bid.quantity and not own_thread:
            self._bundle = self._rival_offer.bundle
        if self._meant in (None, self.name):
            return super()._answer(question, now)
        if self._bundle and question.bid.type is not BidType.ACCEPT_OFFER:
            offer = SellerBid(OfferType.SELL_OFFER, self._bundle, self._price(self._bundle))
            if offer != self._standing:
                return self._state(offer)
        return None

    def _price(self, bundle: Bundle) -> Decimal:
        price = super()._price(bundle)
        if self._standing and self._standing.quantity == bundle:
            price = self._standing.price
        if self._rival_offer and self._rival_offer.bundle == bundle:
            price = min(price, self._rival_offer.price * self.CUT)
        return to_cents(max(price, self._stock.cost_of(bundle) * self.FLOOR))
