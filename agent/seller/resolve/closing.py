"""Whether a message is a yes or a bid, and what weakens that. The gate has the last word."""

from decimal import Decimal

from agent.seller.basket import Basket
from agent.seller.conversation import Verdict, Waiting
from agent.seller.moves import Audience, Bid, Context, Yes
from agent.seller.resolve.heard import HAGGLING, Heard
from agent.seller.resolve.price import total_named
from agent.seller.safety import cents_down
from nlu.commands import Agree, Command, Goods, Name, PriceRole, Verb, whom_of
from nlu.labels import Whom

_STILL_SHOPPING = ("price", "flavourings")
_PUTTING_OFF = ("stall", "advice", "rival_price", "misunderstood", "leave", *HAGGLING)


def yes_in(heard: Heard, basket: Basket, waited: Waiting, context: Context) -> Yes | None:
    """For a message that leaves the basket as it was. None also when the yes comes with a bid of its own."""
    verdict = waited if isinstance(waited, Verdict) else Verdict()
    agree, total, standing = heard.agree, total_named(heard, basket, context), context.standing
    if verdict.asked_whose and heard.about("meant_you"):
        agree = Agree(firm=True, answer=True)
    if agree is None or (total and _is_own_bid(total.value, agree, basket, verdict, context)):
        return None
    # A yes that is not meant is put back as a question, unless the buyer is plainly not ready.
    if heard.about("trim", "split", "haggle") or (agree.modifiers and heard.about(*_PUTTING_OFF)):
        return None
    # A sum above our price is harmless: it is the rival's price, left behind.
    quoted = heard.sum_as(PriceRole.QUOTED)
    unplaced = (heard.offers and not total) or (standing and quoted and quoted < standing.price)
    doubt = _weakness(heard, agree, context) or ("it names another price" if unplaced else "")
    counts_goods = any(not each.inferred for each in Goods.among(heard.commands))
    if counts_goods and _names_only_some(heard, basket, context):
        doubt = doubt or "it may be for only some of the goods"
    if not agree.firm and heard.about(*_STILL_SHOPPING):
        doubt = doubt or "the buyer may want to add to the order"
    price = total.value if total else None
    return Yes(agree.firm, agree.answer, price, bool(heard.edits), doubt, agree.that_price)


def _is_own_bid(price: Decimal, agree: Agree, basket: Basket, verdict: Verdict, context: Context) -> bool:
    """A yes at a lower price is a slip, unless it is a maybe, is insisted on or raises their bid."""
    ours, theirs = context.quoted(basket), context.bid(basket)
    if context.standing is None or ours is None:
        return True
    if price == ours:
        return False
    raises = theirs is not None and theirs < price < ours
    return not agree.whole or (context.audience is Audience.US and (raises or price == verdict.queried))


def bid_in(heard: Heard, basket: Basket, context: Context) -> Bid | None:
    ours, theirs, total = context.quoted(basket), context.bid(basket), total_named(heard, basket, context)
    if total is None:
        if heard.about("same_price") and context.last_price:
            return Bid(context.last_price, doubt="I worked the price out")
        halfway = cents_down((ours + theirs) / 2) if heard.about("split") and ours and theirs else None
        return Bid(halfway, splits=True, doubt="I worked the price out") if halfway else None
    doubt = _weakness(heard, total.price, context)
    if not total.exact:
        doubt = doubt or "I worked the price out"
    elif _names_only_some(heard, basket, context):
        doubt = doubt or "the price may be for only some of the goods"
    elif not total.price.put_forward or heard.about("payment", "bulk", "delivery", "stall"):
        doubt = doubt or "it may not be a firm offer"
    elif total.price.currency is None and _may_be_a_count(total.value, heard, basket, context):
        doubt = doubt or "the number may be a count"
    return Bid(total.value, heard.states(basket.bundle(context.stock)), doubt=doubt)


def _names_only_some(heard: Heard, basket: Basket, context: Context) -> bool:
    kept = {each.good for each in Goods.among(heard.commands) if each.verb is Verb.KEEP}
    return len(kept) == len(heard.edits) > 0 and kept < basket.bundle(context.stock).keys()


def _may_be_a_count(number: Decimal, heard: Heard, basket: Basket, context: Context) -> bool:
    """Unless the line has counted the goods already, or we have yet to price them."""
    ours = context.quoted(basket)
    if ours is None or number % 1 or heard.states(basket.bundle(context.stock)):
        return False
    return number > ours or (not heard.edits and len(basket.bakes or basket.extras) == 1)


def _weakness(heard: Heard, words: Command, context: Context) -> str:
    if words.modifiers:
        return f"it was {' and '.join(sorted(words.modifiers))}"
    if heard.unexplained:
        return f"the message has a {heard.unexplained[0]} that I could not place"
    if heard.about("free") or (heard.about("not_stocked") and not heard.asks):
        return "it asks for more than I offered"
    names_another = context.audience is Audience.ANYONE and Name.among(heard.commands)
    return (
        "it may be meant for someone else" if names_another or whom_of(heard.commands) is Whom.OTHER else ""
    )
