"""The total that a buyer proposes, be it a sum, a rate, a step or a split."""

import re
from decimal import Decimal

from agent.seller.amounts import has_money
from agent.seller.cues import Cues
from agent.seller.move import Context, Order
from agent.seller.protocol import Stock
from agent.seller.safety import MAX_PRICE, cents_down
from nlu.reading import PriceRole, Reading

_NO_THEN_NUMBER = re.compile(r"\bno\W+\w+\W*$", re.IGNORECASE)
_PERCENT_OFF = re.compile(r"(\d{1,2}) ?(?:%|percent|per cent) (?:off|discount|less|cheaper|lower)")


def is_foreign(reading: Reading, cues: Cues, stock: Stock) -> bool:
    """A bare number is in the round's own currency."""
    price = reading.bid.price
    if price is not None and has_money(reading) and price.unit != stock.currency:
        return True
    return "other_money" in cues and stock.currency == "USD"


def price_named(
    reading: Reading, cues: Cues, order: Order | None, context: Context
) -> tuple[Decimal | None, bool]:
    """The total that the buyer now proposes, and whether they said that very sum."""
    thread = context.thread
    waiting, thread.waiting_price = thread.waiting_price, None
    total, exact = _stated(reading, cues, order, context) or (_relative(reading, cues, context), False)
    if total is None and order:
        total, exact = waiting, False
    if total is None or not 0 <= total <= MAX_PRICE:
        return None, False
    return cents_down(total), exact and total == cents_down(total)


def _stated(
    reading: Reading, cues: Cues, order: Order | None, context: Context
) -> tuple[Decimal | None, bool] | None:
    table, price = context.thread.table, reading.bid.price
    proposed = [mention for mention in reading.prices if mention.role is PriceRole.PROPOSED]
    if proposed and proposed[-1].per_unit and dict(reading.bid.quantity) != table:
        rate = proposed[-1]
        if len(table) != 1 or rate.good not in (None, *table) or not rate.per_amount:
            return None, False
        return rate.money.value * sum(table.values()) / rate.per_amount, order is None
    if price is None or (order and order.used_number):
        return None
    # "Make it 3" or "no, 3" may be three eggs as well as three dollars.
    corrects = "change" in cues or (
        context.last_bid is None and _NO_THEN_NUMBER.search(reading.text) is not None
    )
    unclear = corrects and not has_money(reading) and price.value % 1 == 0 and len(table) == 1
    unread_rate = "each" in cues and not order and not any(mention.per_unit for mention in proposed)
    return price.value, not (unclear or unread_rate)


def _relative(reading: Reading, cues: Cues, context: Context) -> Decimal | None:
    ours, theirs = context.table_price, context.last_bid
    steps = {mention.role: mention.money.value for mention in reading.prices}
    if PriceRole.MORE in steps and theirs is not None:
        return theirs + steps[PriceRole.MORE]
    if ours is None:
        return None
    if PriceRole.LESS in steps:
        return ours - steps[PriceRole.LESS]
    if percent := _PERCENT_OFF.search(reading.text.lower()):
        return ours * (100 - int(percent.group(1))) / 100
    if "round_down" in cues and ours > 1:
        return Decimal(int(ours))
    if "half_price" in cues:
        return ours / 2
    return (ours + theirs) / 2 if "split" in cues and theirs is not None else None
