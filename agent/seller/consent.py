"""The gate: the one function that lets a sale through. In doubt it does not: asking costs only a turn."""

from dataclasses import dataclass

from agent.seller.basket import Goods, combined
from agent.seller.conversation import Amounts, Choice, Clarity, Conversation, Guess, Terms, Verdict
from agent.seller.deals import Consent, Deal
from agent.seller.moves import Audience, Bid, Context, Yes


@dataclass(frozen=True, slots=True)
class Doubt:
    reason: str
    whose: bool = False  # the yes is clear, but may be for the rival


def ask_consent(
    move: Yes | Bid, bundle: Goods, before: Conversation, deal: Deal | None, context: Context
) -> Consent | Doubt:
    """`bundle` is what the buyer wants, `before` the conversation that they answered, `deal` what is open."""
    if context.audience is Audience.RIVAL:
        return Doubt("it was said to the rival")
    if whose := _may_be_the_rivals(move, before, context):
        return Doubt(whose, whose=True)
    # 1 and 2: no modifier covers the words, and nothing beside them is unexplained.
    if move.doubt:
        return Doubt(move.doubt)
    # 3: the buyer has just seen the terms, or has stated them in full.
    if deal is None or deal.terms.bundle != bundle or not (deal.ours or isinstance(move, Bid)):
        return Doubt("no offer of mine stands for these goods")
    if unseen := _unseen(move, bundle, before, context):
        return Doubt(unseen)
    # 4: the price is the one that they meant, and no higher than our quote.
    price = deal.terms.price
    offers_less = move.price is not None and move.price < price
    restates_another = isinstance(move, Yes) and move.price not in (None, price)
    if offers_less or restates_another:
        return Doubt("it names another price")
    if _fits_another_lot(move, bundle, before):
        return Doubt("that price also fits another lot")
    contested = context.audience is Audience.ANYONE and (before.cut_in or context.rival.offer)
    if contested and move.price is not None and move.price > price:
        return Doubt("the buyer may have overlooked my lower offer")
    if any(quote.bundle == bundle and quote.price < price for quote in context.quotes):
        return Doubt("I have quoted less for these goods")
    if isinstance(move, Bid) and _is_open_to_the_rival(move, context):
        return Doubt("the rival could take the same bid")
    return Consent(deal.terms, deal.id, deal.revision)


def _fits_another_lot(move: Yes | Bid, bundle: Goods, before: Conversation) -> bool:
    """A lot with nothing that `bundle` lacks does not count: nobody would mean that one."""
    if move.in_full if isinstance(move, Bid) else move.names_goods:
        return False
    return any(lot.price == move.price and combined(lot.bundle, bundle, -1) for lot in before.lots)


def _is_open_to_the_rival(bid: Bid, context: Context) -> bool:
    """Its Accept is heard only once the buyer has confirmed it, which is too late to hold ours back."""
    names_our_price = context.standing is not None and context.standing.price == bid.price
    fits_the_rival = bid.in_full or (context.rival.offer is not None and not names_our_price)
    return context.audience is Audience.ANYONE and fits_the_rival


def _unseen(move: Yes | Bid, bundle: Goods, before: Conversation, context: Context) -> str:
    if isinstance(move, Bid) and move.in_full:
        return ""
    if isinstance(move, Yes) and move.firm and move.names_goods and before.cut_in:
        return ""
    waiting, ordered = before.waiting, before.basket.bundle(context.stock)
    turns_to_the_lot = before.is_last_lot(bundle) and ordered != bundle
    if turns_to_the_lot and isinstance(waiting, Verdict):
        return ""
    was_quoted = any(quote.bundle == bundle for quote in context.quotes)
    if ordered not in (bundle, {}) or not was_quoted:
        return "the buyer has not seen these amounts"
    lacks_amounts = isinstance(waiting, Amounts) and not waiting.enquiry
    if lacks_amounts or isinstance(waiting, Clarity | Choice | Guess):
        return "the order is still being settled"
    if isinstance(move, Bid) or move.firm or move.price:
        return ""
    last_said = isinstance(waiting, Verdict) and (move.answer or not waiting.reminder)
    fresh = last_said and context.rival.sale_turn < before.offer_turn
    return "" if fresh else "a mere ok may answer something other than my offer"


def _may_be_the_rivals(move: Yes | Bid, before: Conversation, context: Context) -> str:
    rival, standing = context.rival, context.standing
    if isinstance(move, Yes) and move.that_price and rival.offered_last:
        return "the last price said was the rival's"
    if context.audience is not Audience.ANYONE:
        return ""
    if isinstance(move, Bid):
        echoes = rival.offer is not None and rival.offer.price == move.price
        return "it may answer the rival" if echoes or (rival.spoke_last and not move.in_full) else ""
    ours = standing is None or _answers_our_offer(move, standing, before, context)
    return "" if ours else "the acceptance names nobody and may be meant for the rival"


def _answers_our_offer(yes: Yes, standing: Terms, before: Conversation, context: Context) -> bool:
    rival = context.rival
    if yes.price == standing.price and not (rival.offer and rival.offer.price == yes.price):
        return True
    if yes.names_goods and rival.offer and rival.offer.bundle.keys() != standing.bundle.keys():
        return True
    may_answer_their_remark = rival.spoke_last and (yes.answer or not yes.firm)
    if rival.offered_last or before.cut_in or may_answer_their_remark:
        return False
    cheaper = standing.price < (rival.price_for(standing.bundle) or 0)
    if isinstance(before.waiting, Verdict) and before.waiting.asked_whose:
        # "I accept" once more is no answer to "did you mean me?": the rival may just have missed it.
        return yes.answer or cheaper or rival.offer is None
    return cheaper or rival.offer is None or rival.offer_turn != before.offer_turn
