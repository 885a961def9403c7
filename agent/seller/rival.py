"""Follows the rival's offers and sales, which reach us as text only."""

from agent.seller.memory import Memory, Terms, Thread
from agent.seller.protocol import Stock
from nlu.reading import BidType, Reading


def hear_rival(reading: Reading, memory: Memory, thread: Thread, stock: Stock, ours: Terms | None) -> None:
    rival, bid = memory.rival, reading.bid
    terms = _terms(reading, thread, stock)
    rival.spoke_last = False
    if bid.type is BidType.ACCEPT_OFFER and (sale := terms or _implied_sale(reading, memory)):
        rival.offer, rival.latest, rival.offered_last = None, sale, True
        rival.lines_heard += 1
        rival.sale_turn = memory.turn_number
        rival.revenue += sale.price
        thread.record_purchase(sale.bundle)
    elif bid.type is BidType.SELL_OFFER or (reading.prices and bid.type is not BidType.REJECT_OFFER):
        # Even an offer that we cannot make out may be the one that the buyer's next yes answers.
        rival.lines_heard += 1
        rival.offer, rival.offer_turn, rival.offered_last = terms, memory.turn_number, True
        rival.latest = terms or rival.latest
        just_quoted = thread.offer_turn == memory.turn_number
        if just_quoted and terms and ours and terms.bundle == ours.bundle and terms.price < ours.price:
            rival.undercuts += 1
    else:
        rival.spoke_last = True


def _terms(reading: Reading, thread: Thread, stock: Stock) -> Terms | None:
    bid = reading.bid
    if bid.price is None or bid.price.value <= 0:
        return None
    if not bid.quantity and any(mention.per_unit for mention in reading.prices):
        return None
    bundle = {good: amount for good, amount in bid.quantity.items() if good in stock.costs and amount > 0}
    if not bundle and {mention.good for mention in reading.goods} in (set(), thread.table.keys()):
        bundle = dict(thread.table)
    return Terms(bundle, bid.price.value) if bundle else None


def _implied_sale(reading: Reading, memory: Memory) -> Terms | None:
    """A bare "Deal!" closes the rival's standing offer only when the buyer has just said yes."""
    just_accepted = memory.acceptance_turn == memory.turn_number
    return memory.rival.offer if just_accepted and not reading.unsure else None
