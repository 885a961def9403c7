"""The offer that a person would take from a seller's words. The seller's bid is never looked at."""

from dataclasses import dataclass
from decimal import Decimal

from agent.seller.offers import terms_heard
from agent.seller.protocol import Bundle
from nlu.reading import Reading


@dataclass(frozen=True, slots=True)
class HeardOffer:
    """Goods for a total price, from one seller or (None) from either."""

    seller: str | None
    bundle: Bundle
    price: Decimal


def offer_in(reading: Reading, seller: str, on_table: Bundle | None) -> HeardOffer | None:
    terms = terms_heard(reading, on_table or {})
    return HeardOffer(seller, terms.bundle, terms.price) if terms else None
