"""Whether a message is a yes or a bid, and what weakens that. The gate has the last word."""

from decimal import Decimal

from agent.seller.basket import Basket
from agent.seller.conversation import Verdict, Waiting
from agent.seller.moves import Audience, Bid, Context, Yes
from agent.seller.resolve.audience import may_mean_another
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, TAKING_OUT, Heard
from agent.seller.resolve.price import Total, total_named
from agent.seller.safety import cents_down
from nlu.commands import Agree, Goods, Modifier, Price, PriceRole, Say, Unexplained, Unstocked

_BESIDE_A_HEDGE = PLEASANTRIES | {"yes", "hedge", "order", "offer"}


def yes_in(heard: Heard, basket: Basket, waited: Waiting, context: Context) -> Yes | None:
    """For a message that leaves the basket as it was. None also when the yes comes with a bid of its own."""
    verdict = waited if isinstance(waited, Verdict) else Verdict()
    total, standing = total_named(heard, basket, context), context.standing
    agree = heard.agree
    taken = [edit for edit in heard.edits if edit.taken]
    if (
        standing
        and taken
        and not total
        and (agree is None or (not agree.firm and agree.modifiers <= {Modifier.DOUBTED}))
    ):
        # "I'll take 4" is a request, unless 4 is just what we offered.
        agree = Agree(firm=True, modifiers=taken[0].modifiers, clause=taken[-1].clause)
    elif agree is None and verdict.asked_whose and heard.about("meant_you"):
        agree = Agree(firm=True, answer=True)
    if agree is None or (total and _is_own_bid(total, agree, basket, verdict, context)):
        return None
    # A yes that is not meant is put back as a question, unless the message has something else to answer.
    leaning = (agree.firm or (agree.answer and heard.about("leave"))) and agree.modifiers <= {
        Modifier.CONDITIONAL,
        Modifier.DOUBTED,
    }
    elsewhere = any(
        say.topic not in _BESIDE_A_HEDGE and not (leaning and say.topic not in HAGGLING) for say in heard.says
    )
    settled = agree.firm and agree.whole  # "Better. I'll take it"
    haggles = (say for say in heard.says if say.topic in ("trim", "split", "haggle"))
    if any(say.clause >= agree.clause or not settled for say in haggles) or (
        agree.modifiers and (elsewhere or (heard.offers and not total))
    ):
        return None
    others = [each for each in heard.prices if each.role is PriceRole.QUOTED]
    # A sum above our price is harmless: it is the rival's price, left behind.
    unplaced = (heard.offers and not total) or any(
        standing and each.value < standing.price for each in others
    )
    doubt = _weakness(heard, agree.modifiers, agree, context) or (
        "it names another price" if unplaced else ""
    )
    doubt = doubt or ("it may only be an opinion" if agree.mild else "")
    return Yes(
        agree.firm, agree.answer, total.value if total else None, bool(heard.edits), doubt, agree.that_price
    )


def _is_own_bid(total: Total, agree: Agree, basket: Basket, verdict: Verdict, context: Context) -> bool:
    """A yes at a lower price is a slip, unless it is put forward, insisted on, or raises their last bid."""
    ours, theirs = context.quoted(basket), context.bid(basket)
    if context.standing is None or ours is None:
        return True
    if total.value == ours:
        return not agree.firm and agree.modifiers == {Modifier.DOUBTED}
    raises = theirs is not None and theirs < total.value < ours
    insists = context.audience is Audience.US and (raises or total.value == verdict.queried)
    return insists or not agree.whole


def bid_in(heard: Heard, basket: Basket, context: Context) -> Bid | None:
    ours, theirs, total = context.quoted(basket), context.bid(basket), total_named(heard, basket, context)
    if total is None:
        halfway = cents_down((ours + theirs) / 2) if heard.about("split") and ours and theirs else None
        return Bid(halfway, splits=True, doubt="I worked the price out") if halfway else None
    price, agree = total.price, heard.agree
    stated = {each.good: each.amount for each in heard.all(Goods) if each.verb not in TAKING_OUT}
    # A yes beside a bid is conditional on it by nature, but one that is withdrawn takes the bid with it.
    withdrawn = (
        agree.modifiers - {Modifier.CONDITIONAL, Modifier.DOUBTED}
        if agree and agree.start < price.end
        else frozenset()
    )
    doubt = _weakness(heard, price.modifiers | withdrawn, None, context)
    if agree and price.end <= agree.start and any(each.clause > agree.clause for each in heard.edits):
        doubt = doubt or "the price may belong to the yes, not to the goods after it"
    if not total.exact:
        doubt = doubt or "I worked the price out"
    elif ours is not None and _may_be_an_echo(price, ours, heard):
        doubt = doubt or "it may only repeat my price"
    elif ours is not None and not price.put_forward and _may_be_a_count(price, ours, basket, heard):
        doubt = doubt or "the number may be a count"
    return Bid(total.value, stated == basket.bundle(context.stock), doubt=doubt)


def _may_be_an_echo(price: Price, ours: Decimal, heard: Heard) -> bool:
    """Our own price is an offer to pay it only by itself, in so many words, or after a "yes"."""
    if price.value != ours:
        return price.value > ours and price.queried and not price.put_forward
    affirmed = heard.agree.answer if heard.agree else heard.about("yes")
    topics = {say.topic for say in heard.all(Say)}
    if not topics.isdisjoint({"hedge", *HAGGLING}) or any(each.verb in TAKING_OUT for each in heard.edits):
        return True
    plain = topics <= {"yes", "approve", "order", "offer"} and (price.alone or affirmed)
    return price.queried or not (price.put_forward or plain)


def _may_be_a_count(price: Price, ours: Decimal, basket: Basket, heard: Heard) -> bool:
    corrects = len(basket.bakes or basket.extras) == 1 and heard.about("refuse", "change")
    return price.currency is None and not price.value % 1 and (price.value > ours or corrects)


def _weakness(heard: Heard, modifiers: frozenset[Modifier], agree: Agree | None, context: Context) -> str:
    if modifiers:
        return f"it was {' and '.join(sorted(modifiers))}"
    if agree and any(
        Modifier.NEGATED in each.modifiers and each.clause > agree.clause for each in heard.edits
    ):
        return "it turns down some of the goods"
    if leftovers := heard.all(Unexplained):
        return f"the message has a {leftovers[0].kind} that I could not place"
    if any(not (agree and agree.firm and each.clause > agree.clause) for each in heard.all(Unstocked)):
        return "it names goods that I do not sell"
    return "it may be meant for someone else" if may_mean_another(heard.commands, context.audience) else ""
