"""Follows the rival's offers and sales, which reach us as text only."""

from dataclasses import replace

from agent.seller.basket import Basket
from agent.seller.conversation import Terms
from agent.seller.memory import Memory
from agent.seller.offers import terms_heard
from agent.seller.protocol import Stock
from nlu.commands import Agree
from nlu.reading import BidType, Reading


def hear_rival(
    reading: Reading, memory: Memory, buyer: str, stock: Stock, ours: Terms | None
) -> Terms | None:
    """Brings the memory up to date, and returns the rival's sale if the line was one."""
    rival, kind, conversation = memory.rival, reading.bid.type, memory.conversation(buyer)
    terms = terms_heard(reading, conversation.basket.bundle(stock))
    if terms and not terms.bundle.keys() <= stock.costs.keys():  # It was read without our catalogue.
        terms = None
    heard = replace(rival, spoke_last=False, offered_last=True, lines_heard=rival.lines_heard + 1)
    if (sale := _sale(reading, terms, memory)) is not None:
        memory.note("rival", sale, sold=True)
        revenue = rival.revenue + sale.price
        memory.rival = replace(heard, offer=None, latest=sale, sale_turn=memory.turn_number, revenue=revenue)
        memory.conversations[buyer] = replace(conversation.after_purchase(sale.bundle, stock), idea=Basket())
    elif kind is BidType.SELL_OFFER or (reading.prices and kind is not BidType.REJECT_OFFER):
        if terms:
            memory.note("rival", terms)
        # Even an offer that we cannot make out may be the one that the buyer's next yes answers.
        just_quoted = conversation.offer_turn == memory.turn_number
        undercut = just_quoted and terms and ours and terms.bundle == ours.bundle and terms.price < ours.price
        memory.rival = replace(
            heard,
            offer=terms,
            offer_turn=memory.turn_number,
            latest=terms or rival.latest,
            undercuts=rival.undercuts + bool(undercut),
        )
    else:
        memory.rival = replace(rival, spoke_last=True)
    return sale


def _sale(reading: Reading, terms: Terms | None, memory: Memory) -> Terms | None:
    """A bare "Deal!" closes the rival's standing offer only when the buyer has just said yes."""
    just_accepted = memory.acceptance_turn == memory.turn_number
    confirms = just_accepted and terms and any(agree.firm for agree in Agree.among(reading.commands))
    if reading.bid.type is not BidType.ACCEPT_OFFER and not confirms:
        return None
    return terms or (memory.rival.offer if just_accepted and not reading.unsure else None)
