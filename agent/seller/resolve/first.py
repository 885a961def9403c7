"""What is settled before the order is looked at: sums to spend, and lines that need a question."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Choice, Clarity, Conversation, Purse
from agent.seller.moves import (
    Audience,
    Bid,
    Context,
    Fill,
    Incomplete,
    Request,
)
from agent.seller.resolve.editing import Resolved
from agent.seller.resolve.heard import PLEASANTRIES, Heard
from nlu.commands import Amount, Dish, Goods, Price, PriceRole, Say, Verb
from nlu.scene import Scene


def is_foreign(prices: list[Price], context: Context) -> bool:
    return any(price.currency not in (None, context.stock.currency) for price in prices)


def settled_first(
    heard: Heard, scene: Scene, conversation: Conversation, context: Context
) -> Resolved | None:
    """A message that answers our question about money, spends a sum, or needs a question of its own."""
    waiting, done = conversation.waiting, replace(conversation, waiting=None)
    only_says_money = heard.about("money") and not (heard.edits or heard.offers)
    if isinstance(waiting, Choice | Clarity) and waiting.number is not None and only_says_money:
        return Resolved(done, Bid(waiting.number, doubt="the number might have been a count"))
    if isinstance(waiting, Purse) and conversation.basket and (left := heard.sum_as(PriceRole.BUDGET)):
        return None if heard.edits else Resolved(done, Request(budget=left))
    if (worth := heard.sum_as(PriceRole.WORTH)) or heard.about("spend_rest"):
        if is_foreign(Price.among(heard.commands), context):
            return Resolved(conversation, note="other_currency")
        return Resolved(conversation, Fill(_unit_of(heard), worth or heard.sum_as(PriceRole.BUDGET)))
    for amount in Amount.among(heard.commands) if context.audience is not Audience.RIVAL else ():
        return Resolved(replace(conversation, waiting=Choice(amount.value)), Incomplete())
    if "wording" in heard.unexplained:
        return Resolved(conversation, note="plain_words")
    if "change" in heard.unexplained and not heard.topics - {*PLEASANTRIES, "misunderstood"}:
        if heard.agree or heard.offers or heard.about("misunderstood"):
            return None
        if scene.wanting:
            return Resolved(conversation, Incomplete())
        note = "unclear_number" if "number" in heard.unexplained else "unclear_change"
        waiting = Clarity(heard.loose_number)
        return Resolved(replace(conversation, waiting=waiting), note=note if scene.order else "catalogue")
    return None


def _unit_of(heard: Heard) -> Basket:
    """One of what the money is to be spent on."""
    dishes = [each for each in Dish.among(heard.commands) if each.verb is not Verb.REMOVE]
    goods = [each.good for each in Goods.among(heard.commands) if each.verb is not Verb.REMOVE]
    bakes = [Bake(each.name, 1, each.flavour) for each in dishes]
    if not (bakes or goods):
        says = Say.among(heard.commands)
        bakes, goods = (
            [Bake(name) for say in says for name in say.dishes],
            [g for say in says for g in say.goods],
        )
    return Basket((bakes[0],)) if bakes else Basket((), dict.fromkeys(goods, Decimal(1)))
