"""What a seller's words offer, to its rival and to a simulated buyer alike."""

import re
from decimal import Decimal

from agent.seller.conversation import Terms
from agent.seller.protocol import Bundle
from nlu.commands import Goods, PriceRole, offer_in
from nlu.reading import Reading

_SENTENCE = re.compile(r".+?(?:[.!?](?=\s)|$)", re.DOTALL)


def terms_heard(reading: Reading, under_discussion: Bundle) -> Terms | None:
    """A price with no amounts is for the goods under discussion, unless it names others."""
    if total := _total_before_suggestions(reading, under_discussion):
        return Terms(dict(under_discussion), total)
    price, goods = offer_in(reading.commands), Goods.among(reading.commands)
    if price is None or price.per is not None or price.value <= 0:
        return None
    bundle = {each.good: each.amount for each in goods if each.amount}
    if not bundle and {each.good for each in goods} in (set(), under_discussion.keys()):
        bundle = dict(under_discussion)
    return Terms(bundle, price.value) if bundle else None


def _total_before_suggestions(reading: Reading, bundle: Bundle) -> Decimal | None:
    """The first total, if it is for these goods and the later ones are for others: "Add 2 eggs for $1"."""
    priced = []
    for sentence in (range(*found.span()) for found in _SENTENCE.finditer(reading.text)):
        goods = {each.good: each.amount for each in reading.goods if each.start in sentence and each.amount}
        priced += [(goods, each) for each in reading.prices if each.start in sentence and not each.per_unit]
    if len(priced) < 2 or any(goods in ({}, bundle) for goods, _ in priced[1:]):
        return None
    goods, price = priced[0]
    return price.money.value if goods and goods == bundle and price.role is PriceRole.PROPOSED else None
