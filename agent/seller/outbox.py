"""Replies that have gone out, and what is known of their fate."""

from dataclasses import dataclass, field
from enum import StrEnum

from agent.seller.basket import Basket
from agent.seller.conversation import Terms, Waiting
from agent.seller.protocol import OfferType, Reply, SellerBid

REPLIES_KEPT = 6


class Fate(StrEnum):
    UNKNOWN = "unknown"
    ASSUMED = "assumed"  # never refused, and the buyer has spoken since; an Accept is never assumed
    DELIVERED = "delivered"
    REFUSED = "refused"


@dataclass(slots=True)
class Sent:
    reply_id: int
    text: str
    buyer: str
    turn: int
    at: float
    kind: OfferType | None = None
    terms: Terms | None = None
    deal_id: str | None = None  # an Accept's negotiation
    barged_in: bool = False
    basket: Basket | None = None  # the offer's, where it is not the conversation's
    waiting: Waiting = None  # what it waits for, once it has been heard
    rival_lines: int = 0  # how many of the rival's offers and sales we had heard
    doubted: bool = False  # the relay ended in an error
    fate: Fate = Fate.UNKNOWN

    @property
    def reply(self) -> Reply:
        bid = SellerBid(self.kind, self.terms.bundle, self.terms.price) if self.kind and self.terms else None
        return Reply(self.reply_id, self.text, self.buyer, bid)


@dataclass(slots=True)
class Outbox:
    issued: int = 0
    recent: list[Sent] = field(default_factory=list)

    def add(self, sent: Sent) -> None:
        self.issued = sent.reply_id
        older, newest = self.recent[:-REPLIES_KEPT], self.recent[-REPLIES_KEPT:]
        # A confirmation may come at any time, so an Accept is kept until its fate is known.
        self.recent = [*(s for s in older if s.deal_id and s.fate is Fate.UNKNOWN), *newest, sent]

    def get(self, reply_id: int) -> Sent | None:
        return next((sent for sent in self.recent if sent.reply_id == reply_id), None)

    def find(self, text: str) -> Sent | None:
        """The reply with these words: the oldest still in doubt, or else the newest."""
        alike = [sent for sent in self.recent if sent.text == text]
        return next((sent for sent in alike if sent.fate is Fate.UNKNOWN), alike[-1] if alike else None)

    def unknown(self, buyer: str) -> list[Sent]:
        return [sent for sent in self.recent if sent.buyer == buyer and sent.fate is Fate.UNKNOWN]
