"""The offer that a person would take from a seller's words. The seller's bid is never looked at."""

import re
from dataclasses import dataclass
from decimal import Decimal

from agent.seller.protocol import Bundle
from nlu.commands import PriceRole
from nlu.reading import BidType, Reading

_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")


@dataclass(frozen=True, slots=True)
class HeardOffer:
    """Goods for a total price, from one seller or (None) from either."""

    seller: str | None
    bundle: Bundle
    price: Decimal


def offer_in(reading: Reading, seller: str, on_table: Bundle | None) -> HeardOffer | None:
    """The first sentence with goods and a total. Failing that, a lone price is for the goods on the table.

    Going by sentence keeps a suggestion that follows ("Add 2 eggs and ...") out of the offer.
    """
    totals = [price for price in reading.prices if not price.per_unit and price.money.value > 0]
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(reading.text)), len(reading.text)]:
        goods = [good for good in reading.goods if start <= good.start < end and not good.negated]
        bundle = {good.good: good.amount for good in goods if good.amount}
        prices = [price for price in totals if start <= price.start < end]
        if bundle and prices:
            proposed = [price for price in prices if price.role is PriceRole.PROPOSED]
            return HeardOffer(seller, bundle, (proposed or prices)[-1].money.value)
        start = end
    bid = reading.bid
    if bid.type is BidType.SELL_OFFER and bid.price and totals and (goods_meant := on_table or bid.quantity):
        return HeardOffer(seller, goods_meant, bid.price.value)
    return None
