"""Whether a buyer's words commit them to a sale. In doubt they do not: asking again costs only a turn."""

import re
from decimal import Decimal

from agent.seller import remarks
from agent.seller.amounts import counts_something, has_money
from agent.seller.audience import Audience, names_a_stranger, names_in
from agent.seller.cues import Cues, has_cue, tidy
from agent.seller.memory import Terms
from agent.seller.move import Context, Move, Order, Want, Yes
from nlu.reading import BidType, PriceRole, Reading

_CLAUSE_BREAK = re.compile(r"[,.;:!?]| - |—")


def acceptance(
    reading: Reading, cues: Cues, order: Order | None, context: Context, price: Decimal | None
) -> Move | None:
    """A yes to our standing offer, or to nothing of ours; None when it is no yes, or is a new bid."""
    thread, standing = context.thread, context.standing
    no_terms = not reading.prices and not reading.goods
    names_us = "choice" in cues or (thread.asked_whose and thread.last_said_offer and "meant_you" in cues)
    chooses = (no_terms and names_us) or _takes_as_offered(reading, cues, order, standing)
    plain = chooses or (no_terms and standing is not None and "assent" in cues)
    if not (reading.bid.type is BidType.ACCEPT_OFFER or plain):
        return None
    if standing is None:
        if order or (context.audience is Audience.US and (price is not None or thread.asked_amounts)):
            return None
        withdrawn = context.quotes[-1].bundle if context.quotes and "firm_yes" in cues else {}
        return Move(Want.ACCEPT, dict(thread.table or withdrawn), price)
    if (order and order.bundle != standing.bundle) or _is_own_bid(price, cues, context):
        return None
    if "split" in cues or "trim" in cues:
        return None
    firm = "firm_yes" in cues or chooses or price is not None
    # A mere "ok" answers the last thing said, which need not have been the offer.
    answers_offer = firm or (thread.last_said_offer and context.rival.sale_turn < thread.offer_turn)
    lacks_amounts = bool(thread.asked_amounts) and not (firm and thread.only_enquired)
    order_open = not order and (lacks_amounts or thread.in_doubt)
    agreed = (
        answers_offer
        and (plain or not (reading.unsure or reading.hedged))
        and not (order_open or reading.bid.unknown_goods or _has_reservation(reading, cues, context))
        and _names_no_other_price(reading, price, standing, context)
        and (order is not None or price is None or _is_plainly_put(reading))
        and (order is not None or bool(reading.prices) or not counts_something(reading))
        and (firm or "yes" in cues or "praise" not in cues)
    )
    yes = Yes(firm=firm, answers_question="yes" in cues, names_goods=order is not None)
    return Move(Want.ACCEPT, dict(standing.bundle), price, consents=agreed, yes=yes)


def is_firm_offer(
    reading: Reading, cues: Cues, order: Order | None, context: Context, price: Decimal
) -> bool:
    """Whether the buyer has offered `price` for goods that they have named or seen listed."""
    standing, bid = context.standing, reading.bid
    offered = bid.type is BidType.BUY_OFFER or (
        bid.type is BidType.ACCEPT_OFFER and not reading.hedged and _is_own_bid(price, cues, context)
    )
    listed = standing is None or (standing.bundle == context.thread.table and not context.thread.in_doubt)
    seen = not order.inferred if order else listed
    guarded = (
        reading.unsure
        or "condition" in cues
        or (order is None and not _is_plainly_put(reading))
        or ("purse" in cues and len(reading.prices) == 1)
        or _has_reservation(reading, cues, context)
        or may_be_hearsay(reading, cues, context.name)
    )
    meant = not (_only_echoes(reading, cues, context, price) or _may_answer_rival(order, context, price))
    return offered and seen and meant and not guarded and not bid.unknown_goods


def sounds_like_yes(reading: Reading, cues: Cues) -> bool:
    """Not a yes, but near enough that the offer is worth putting again."""
    if remarks.aside(reading, cues):
        return reading.hedged
    return (reading.hedged or "firm_yes" in cues) and "stall" not in cues


def may_be_hearsay(reading: Reading, cues: Cues, name: str) -> bool:
    """The only price in a message about someone else may well be theirs, however it is put."""
    names = names_in(reading)
    about_another = "third_party" in cues or (name.casefold() in names and len(names) > 1)
    return about_another and len(reading.prices) == 1


def _is_plainly_put(reading: Reading) -> bool:
    """Whether the clause around the proposed price holds nothing but the everyday words of an offer."""
    proposed = [mention for mention in reading.prices if mention.role is PriceRole.PROPOSED]
    if not proposed:
        return False
    before = _CLAUSE_BREAK.split(tidy(reading.text[: proposed[-1].start]))[-1]
    after = "" if proposed[-1].per_unit else _CLAUSE_BREAK.split(tidy(reading.text[proposed[-1].end :]))[0]
    if has_cue(before, "offer_frame"):
        before = ""
    words = [word for word in re.findall(r"[\w'#]+", f"{before} # {after}") if word not in names_in(reading)]
    return has_cue(" ".join(words), "plain_offer")


def _takes_as_offered(reading: Reading, cues: Cues, order: Order | None, standing: Terms | None) -> bool:
    """ "I'll take 6" is a request, unless 6 is just what we offered."""
    if order is None or standing is None or order.bundle != standing.bundle or reading.prices:
        return False
    text = reading.text
    for good in reversed(reading.goods):
        text = f"{text[: good.start]}#{text[good.end :]}"
    return ("takes" in cues or has_cue(tidy(text), "yes_to_goods")) and "condition" not in cues


def _is_own_bid(price: Decimal | None, cues: Cues, context: Context) -> bool:
    """A yes at a lower price is no slip when it is repeated after our query, or raises the buyer's bid."""
    ours, theirs = context.table_price, context.last_bid
    if price is None or ours is None or price >= ours or context.audience is not Audience.US:
        return False
    raises = theirs is not None and price > theirs and "firm_yes" not in cues
    return raises or price == context.thread.queried_price


def _has_reservation(reading: Reading, cues: Cues, context: Context) -> bool:
    calls_on_both = context.audience is Audience.ANYONE and bool(names_in(reading))
    unclear_whose = calls_on_both and reading.bid.type is BidType.ACCEPT_OFFER
    rivals_price = context.rival.offered_last and not reading.prices and "that_price" in cues
    return (
        "reservation" in cues or unclear_whose or rivals_price or names_a_stranger(reading, context.audience)
    )


def _names_no_other_price(reading: Reading, price: Decimal | None, standing: Terms, context: Context) -> bool:
    if price is not None:
        return price == standing.price
    # A sum above our price is harmless when it is the buyer's purse, or the rival's price, left behind.
    harmless = {PriceRole.BUDGET}
    if context.audience is Audience.US and names_in(reading) - {context.name.casefold()}:
        harmless.add(PriceRole.QUOTED)
    return all(
        mention.role is PriceRole.REFUSED
        or (mention.role in harmless and mention.money.value > standing.price)
        for mention in reading.prices
    )


def _only_echoes(reading: Reading, cues: Cues, context: Context, price: Decimal) -> bool:
    """Our own price said back may be surprise, and a bare number above it may be a count."""
    ours = context.table_price
    if ours is None or price < ours or "paying" in cues:
        return False
    if price == ours:
        return "?" in reading.text or "recap" in cues
    countable = len(context.thread.table) == 1 or bool(context.thread.bakes)
    return countable and not has_money(reading) and not reading.bid.quantity


def _may_answer_rival(order: Order | None, context: Context, price: Decimal) -> bool:
    """With no name, the rival's own price, or a bare price after the rival's question, is for the rival."""
    rival = context.rival
    if context.audience is not Audience.ANYONE:
        return False
    return (rival.offer is not None and rival.offer.price == price) or (order is None and rival.spoke_last)
