"""The total that a buyer proposes, be it a sum, a rate or a step, and whether a bare number is one."""

from decimal import Decimal
from typing import Literal, NamedTuple

from agent.seller.basket import Basket
from agent.seller.conversation import Amounts, Conversation
from agent.seller.moves import Context
from agent.seller.resolve.heard import Heard
from agent.seller.safety import MAX_PRICE, cents_down
from nlu.commands import Amount, Goods, Price, PriceRole, Verb

# As shares of our price: under the first a number is no bid, and over the second it is a likely one.
_TOO_LOW_FOR_A_BID = Decimal("0.25")
_A_LIKELY_BID = Decimal("0.4")
_NEAR_THEIR_BID = Decimal("0.8")

Reading = Literal["count", "price", "either"]


class Total(NamedTuple):
    value: Decimal
    exact: bool  # the buyer said this very sum
    price: Price


def count_or_price(amount: Amount, heard: Heard, conversation: Conversation, context: Context) -> Reading:
    """Decided here and nowhere else."""
    price, basket = amount.or_price, conversation.basket
    numbers = sum(isinstance(each, Amount) for each in heard.edits)
    listed = numbers == len(basket.bundle(context.stock)) > 1 and amount.verb is not Verb.ORDER
    bundle = basket.bundle(context.stock)
    # The 6 of "not 6, 3" is in the basket, which makes both of them counts.
    wrong = numbers == 2 and any(
        isinstance(e, Amount) and e.verb is Verb.REMOVE and e.value in bundle.values() for e in heard.edits
    )
    if (
        price is None
        or listed
        or wrong
        or _recounts(amount, price, heard, context.quoted(basket))
        or (isinstance(conversation.waiting, Amounts) and not price.put_forward)
    ):
        return "count"
    lone = len(basket.bakes or basket.extras) == 1
    if not (lone or amount.each or len(conversation.focus) == 1 or (not basket and conversation.purpose)):
        return "price"
    if price.role not in (PriceRole.PROPOSED, PriceRole.QUOTED):
        return "count" if amount.verb in (Verb.ADD, Verb.REMOVE) or not basket else "price"
    if (ours := context.quoted(basket)) is None:
        return "price" if price.put_forward else "count"
    share, bid = price.value / ours, context.bid(basket)
    if bid is not None and bid * _NEAR_THEIR_BID <= price.value <= ours:
        return "price"
    if price.put_forward and amount.verb is not Verb.ONLY:
        return "count" if basket.bakes and lone and share < _TOO_LOW_FOR_A_BID else "price"
    if amount.verb is not Verb.ORDER:
        return "count" if lone or share < _A_LIKELY_BID else "price"
    if price.role is PriceRole.QUOTED or not lone:
        return "price"
    if share > 1 or share < _TOO_LOW_FOR_A_BID or (basket.bakes and share < _A_LIKELY_BID):
        return "count"
    return "either" if share < _A_LIKELY_BID else "price"


def _recounts(amount: Amount, price: Price, heard: Heard, ours: Decimal | None) -> bool:
    """ "Make it 6" counts the good that was just named, and is no bid when we ask less than that."""
    named = any(not each.amount and each.clause <= amount.clause for each in heard.all(Goods))
    outbids = ours is not None and price.value > ours
    return amount.verb in (Verb.SET, Verb.ONLY) and not price.put_forward and (named or outbids)


def total_named(heard: Heard, basket: Basket, context: Context) -> Total | None:
    """What the message's last offer comes to for a basket, in whole cents."""
    for price in reversed(heard.offers):
        total = _total(price, basket, context)
        if total is not None and 0 <= total <= MAX_PRICE:
            return Total(
                cents_down(total), price.role is PriceRole.PROPOSED and total == cents_down(total), price
            )
    return None


def _total(price: Price, basket: Basket, context: Context) -> Decimal | None:
    ours, theirs, bundle = context.quoted(basket), context.bid(basket), basket.bundle(context.stock)
    if price.role is PriceRole.LESS:
        return ours and (ours * (1 - price.value) if price.share else ours - price.value)
    if price.role is PriceRole.MORE:
        return theirs and theirs + price.value
    if price.per is None:
        return price.value
    fits = price.per and len(bundle) == 1 and price.good in (None, *bundle)
    return price.value * sum(bundle.values()) / price.per if fits else None
