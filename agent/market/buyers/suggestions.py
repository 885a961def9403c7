"""What a seller proposes after pricing an order: an addition, a gift or another lot."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from agent.market.listening import HeardOffer
from agent.seller.basket import combined
from agent.seller.protocol import Bundle
from agent.seller.shop import Shop
from nlu.reading import Reading

if TYPE_CHECKING:
    from nlu.reader import Reader

_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+")
_ADDS = re.compile(r"\b(add\w*|another|extra|more|plus|also|too|as well|on top|throw\w*)\b")
_FREE = re.compile(r"\b(throw\w*|toss\w*|free|on the house|on me|no (extra )?(charge|cost)|same price)\b")
_TOTAL = re.compile(r"\b(in all|total|altogether|together|comes? to|all for|the lot|everything)\b")
_ON_TOP = re.compile(r"\b(more|extra|another|on top)\b")


@dataclass(frozen=True, slots=True)
class Suggestion:
    """When it `adds` to the offer, its goods and price are on top of the offer's. A gift's price is 0."""

    goods: Bundle
    price: Decimal | None
    adds: bool

    def bundle_with(self, offer: HeardOffer) -> Bundle:
        return combined(offer.bundle, self.goods) if self.adds else self.goods

    def price_with(self, offer: HeardOffer) -> Decimal | None:
        return offer.price + self.price if self.adds and self.price is not None else self.price


def suggestions_in(whole: Reading, offer: HeardOffer, reader: "Reader", shop: Shop) -> Iterator[Suggestion]:
    """One for each sentence that names amounts of goods, other than the sentence that makes `offer`.

    Each is read alone, because a whole message is read as one order and a second lot would be lost.
    """
    named = Counter(each.value for each in whole.entities if each.entity == "good")
    if named <= Counter(offer.bundle.keys()):
        return  # it names only the offer's goods, once each
    for sentence in _SENTENCE_GAP.split(whole.text):
        reading, words = reader.read(sentence, "seller", shop.catalogue), sentence.lower()
        goods = {good.good: good.amount for good in reading.goods if good.amount and not good.negated}
        if not goods or goods == offer.bundle:
            continue
        prices = [price.money.value for price in reading.prices if not price.per_unit]
        price = prices[-1] if prices else None
        is_larger_lot = goods.keys() > offer.bundle.keys()
        adds = goods.keys().isdisjoint(offer.bundle) or (bool(_ADDS.search(words)) and not is_larger_lot)
        if price is None and _FREE.search(words):
            price = Decimal(0) if adds else offer.price
        elif adds and price is not None and _is_total(words, price, offer):
            price -= offer.price
        yield Suggestion(goods, price, adds)


def _is_total(words: str, price: Decimal, offer: HeardOffer) -> bool:
    """Whether the price of an addition covers the first offer as well."""
    return bool(_TOTAL.search(words)) or (price >= offer.price and not _ON_TOP.search(words))
