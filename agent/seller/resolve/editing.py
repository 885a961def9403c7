"""Brings the basket up to date with a message, or finds what must be asked first."""

from dataclasses import replace
from typing import NamedTuple

from agent.seller.basket import Basket
from agent.seller.conversation import Amounts, Clarity, Conversation, Guess
from agent.seller.moves import MAX_AMOUNT, MAX_GOODS_IN_ORDER, Business, Context, Incomplete
from agent.seller.resolve.heard import Heard
from agent.seller.resolve.price import total_named
from agent.seller.resolve.scene import basket_of
from nlu.commands import Goods, Say, Verb, is_a_guess
from nlu.labels import QUESTIONS
from nlu.orders import edited
from nlu.scene import Scene


class Resolved(NamedTuple):
    conversation: Conversation
    business: Business | None = None
    note: str = ""  # the topic of something that we must say about it


def edit(heard: Heard, scene: Scene, conversation: Conversation, context: Context) -> Resolved:
    """It has business only when there is something to ask."""
    order, missing = edited(heard.commands, scene)
    basket = basket_of(order, scene) if heard.edits else _taken_up(heard, conversation, context)
    if basket is None:
        return Resolved(conversation)
    bundle, waited = basket.bundle(context.stock), conversation.waiting
    if not heard.edits and any(lot.bundle == bundle for lot in conversation.lots):
        missing = ()
    if len({*bundle, *missing}) > MAX_GOODS_IN_ORDER or any(n > MAX_AMOUNT for n in bundle.values()):
        return Resolved(replace(conversation, waiting=Clarity()), note="too_large")
    total = total_named(heard, basket, context)
    price = total.value if total else waited.price if isinstance(waited, Amounts) else None
    # Goods that we are selling already need no question: the buyer is told that they are on their way.
    is_new = order != scene.order and bundle not in context.unconfirmed
    if is_a_guess(heard.commands) and not missing and is_new:
        if not basket:
            return Resolved(replace(conversation, waiting=Clarity()), note="unclear_change")
        if not isinstance(waited, Guess):
            return Resolved(replace(conversation, waiting=Guess(basket, price)), Incomplete())
        # We never ask twice running. A question gets its answer, and an edit a quote with the full list.
        if heard.asks and heard.about(*QUESTIONS) and not heard.offers:
            return Resolved(conversation)
    waiting = Amounts(missing, price) if missing else None
    unclear = tuple(each.good for each in Goods.among(heard.commands) if each.unclear_unit)
    conversation = replace(_with_order(basket, heard, conversation, context), waiting=waiting)
    return Resolved(conversation, Incomplete(unclear) if missing else None)


def _taken_up(heard: Heard, conversation: Conversation, context: Context) -> Basket | None:
    """With no edit: the order that we asked about, if it is wanted, or a lot that is named by its price."""
    waited, agree = conversation.waiting, heard.agree
    next_order = None if conversation.basket else conversation.queued
    asked_about = waited.basket if isinstance(waited, Guess) else next_order
    if asked_about and agree and not (agree.firm or agree.modifiers):
        return asked_about
    enquired = {good for say in Say.among(heard.commands) for good in say.goods}
    if next_order and heard.about("price", "quote") and enquired <= next_order.bundle(context.stock).keys():
        return next_order
    named = {price.value for price in heard.offers} - {context.quoted(conversation.basket)}
    lots = [lot for lot in conversation.lots if lot.price in named]
    return conversation.basket_for(lots[-1].bundle, context.stock) if lots else None


def _with_order(basket: Basket, heard: Heard, conversation: Conversation, context: Context) -> Conversation:
    goods, bundle = Goods.among(heard.commands), basket.bundle(context.stock)
    removed = [each.good for each in goods if each.verb is Verb.REMOVE and each.end]
    flavours = (bake.flavour for bake in conversation.basket.bakes if bake.flavour)
    dropped = [good for good in (*removed, *flavours) if good not in bundle]
    # Only the same order in the same words may be one message sent twice.
    again = any(heard.starts) or any(each.verb is Verb.ADD or each.inferred for each in goods)
    is_sure = not (heard.agree or is_a_guess(heard.commands))
    another = (again and is_sure) or (conversation.another and basket == conversation.basket)
    return replace(conversation.with_basket(basket).avoiding(*dropped), queued=Basket(), another=another)
