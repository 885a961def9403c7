"""The total that a buyer proposes, be it a sum, a rate or a step."""

from decimal import Decimal
from typing import NamedTuple

from agent.seller.basket import Basket
from agent.seller.moves import Context
from agent.seller.resolve.heard import Heard
from agent.seller.safety import MAX_PRICE, cents_down
from nlu.commands import Price, PriceRole


class Total(NamedTuple):
    value: Decimal
    exact: bool  # the buyer said this very sum
    price: Price


def total_named(heard: Heard, basket: Basket, context: Context) -> Total | None:
    """What the message's last offer comes to for a basket, in whole cents."""
    for price in reversed(heard.offers):
        total = _total(price, basket, context)
        if total is not None and 0 <= total <= MAX_PRICE:
            exact = price.role is PriceRole.PROPOSED and total == cents_down(total)
            return Total(cents_down(total), exact and not (price.per and basket.bakes), price)
    return None


def _total(price: Price, basket: Basket, context: Context) -> Decimal | None:
    ours, theirs, bundle = context.quoted(basket), context.bid(basket), basket.bundle(context.stock)
    if price.role is PriceRole.LESS:
        return ours and (ours * (1 - price.value) if price.share else ours - price.value)
    if price.role is PriceRole.MORE:
        return theirs and theirs + price.value
    if price.per is None:
        return price.value
    if basket.bakes and not (basket.extras or price.good):
        return price.value * sum(bake.count for bake in basket.bakes)
    fits = price.per and len(bundle) == 1 and price.good in (None, *bundle)
    return price.value * sum(bundle.values()) / price.per if fits else None
