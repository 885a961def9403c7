"""Hears a line as a rival or a buyer's program would, to be sure that it misstates no bid."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from agent.seller import phrasing
from agent.seller.protocol import Stock
from nlu.reading import Bid, BidType, Money, Reading

PLAIN_OFFER = "I can do {goods} for {price}."


@dataclass(frozen=True, slots=True)
class ReadBack:
    """`read` reads a seller's line. Each check gives the fault in words, or None."""

    read: Callable[[str], Reading]
    stock: Stock

    def misstates(self, text: str, model: str) -> str | None:
        heard, meant = self.read(text).bid, self.read(model).bid
        if _terms(heard) == _terms(meant):
            return None
        return f'"{text}" would be heard as {self._told(heard)}, but the bid is {self._told(meant)}'

    def intrudes(self, text: str, offer: str) -> str | None:
        """A line with no bid must not sound like one, nor change an offer that it stands beside."""
        heard = self.read(text).bid
        if not (heard.price or heard.quantity):
            return None
        if heard.price and heard.type in (BidType.SELL_OFFER, BidType.ACCEPT_OFFER):
            return f'"{text}" would be heard as {self._told(heard)}, but has no bid; reword its figures'
        return self.misstates(f"{text} {offer}", offer) or self.misstates(f"{offer} {text}", offer)

    def _told(self, bid: Bid) -> str:
        price = f"{bid.price.value} {bid.price.unit}" if bid.price else ""
        terms = " for ".join(filter(None, [phrasing.describe(bid.quantity, self.stock.units), price]))
        return f"{bid.type} ({terms})" if terms else bid.type


def _terms(bid: Bid) -> tuple[BidType, dict[str, Decimal], Money | None]:
    return bid.type, dict(bid.quantity), bid.price
