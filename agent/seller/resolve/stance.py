"""What a message with no new terms says: that the price is too high, that they are leaving, or nothing."""

from dataclasses import replace

from agent.seller.basket import Basket
from agent.seller.conversation import Amounts, Clarity, Conversation, Guess
from agent.seller.moves import (
    Context,
    Incomplete,
    Pushback,
    Request,
    Yes,
)
from agent.seller.resolve.closing import bid_in
from agent.seller.resolve.editing import Resolved
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, Heard
from agent.seller.resolve.talk import BUSINESS_TOPICS
from nlu.commands import PriceRole, Say


def _is_only_business(heard: Heard) -> bool:
    return heard.topics <= {*BUSINESS_TOPICS, *PLEASANTRIES, "have"}


def stance_on_the_order(
    heard: Heard, conversation: Conversation, touched: bool, context: Context
) -> Resolved:
    """What a message with no new terms says of the basket."""
    budget, claimed = heard.sum_as(PriceRole.BUDGET), heard.sum_as(PriceRole.QUOTED)
    if heard.about("misunderstood") and not touched:
        return Resolved(conversation)
    ends = heard.about("leave") or (heard.about("finished") and not heard.asks)
    if ends and not (touched or heard.about("haggle", "quote", "stall")):
        return _leave(heard, conversation, context)
    if heard.about("trim") or (budget and not heard.about("advice", "money_left", "can_bake", "yield")):
        return Resolved(conversation, Request(budget=budget, trim=True))
    ours, only_business = context.quoted(conversation.basket), _is_only_business(heard)
    claims = claimed is not None and (ours is None or claimed < ours) and only_business
    refused = heard.offers or heard.sum_as(PriceRole.REFUSED) or heard.about(*HAGGLING)
    expects_less = claims or (heard.about("bulk") and not heard.asks)
    if (refused or expects_less) and not heard.about("why_price", "good_price"):
        return Resolved(conversation, Pushback(claimed))
    if (
        touched
        or heard.about("quote", "reconsider", "meant_you", "bulk", "why_price")
        or (claimed and only_business)
    ):
        return Resolved(conversation, Request())
    if heard.topics == {""} and any(say.goods and not say.question for say in Say.among(heard.commands)):
        return Resolved(conversation, Request())
    if isinstance(conversation.waiting, Guess) and only_business:
        return Resolved(replace(conversation, waiting=Clarity()), note="unclear_change")
    return Resolved(conversation)


def _leave(heard: Heard, conversation: Conversation, context: Context) -> Resolved:
    """ "That's all" may end the list rather than the visit, so we ask once."""
    bundle = conversation.basket.bundle(context.stock)
    if not heard.about("leave") and context.standing and sum(q.bundle == bundle for q in context.quotes) == 1:
        return Resolved(conversation, Yes(False, doubt="the buyer only said that the list is complete"))
    return Resolved(
        replace(conversation.with_basket(Basket()), waiting=None, queued=Basket()), note="farewell"
    )


def stance_with_no_order(heard: Heard, conversation: Conversation, context: Context) -> Resolved:
    waiting, rivals = conversation.waiting, context.rival.offer
    if isinstance(waiting, Amounts) and heard.offers:
        return Resolved(
            replace(conversation, waiting=replace(waiting, price=heard.offers[-1].value)), Incomplete()
        )
    # A price or a second thought with no order open is about the rival's goods, or those just given up.
    dropped = conversation.earlier[-1] if conversation.earlier and not conversation.bought else None
    meant = Basket((), rivals.bundle) if rivals else dropped
    if meant and (heard.offers or heard.about("haggle", "walk_away", "split", "reconsider", "meant_you")):
        return Resolved(replace(conversation, basket=meant), bid_in(heard, meant, context) or Request())
    if heard.about("leave", "finished", "refuse") and (_is_only_business(heard) or not heard.asks):
        return Resolved(replace(conversation, waiting=None, queued=Basket()), note="farewell")
    notes = {
        "advice": heard.sum_as(PriceRole.BUDGET) or heard.about("trim"),
        "price_for_what": heard.offers,
        "nothing_to_haggle": heard.about(*HAGGLING),
        "nothing_standing": heard.about("reconsider", "meant_you"),
    }
    silent = _is_only_business(heard)
    return Resolved(conversation, note=next((note for note, fits in notes.items() if fits and silent), ""))
