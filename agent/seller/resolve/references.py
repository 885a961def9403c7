"""What a message points back to: an earlier basket, the last purchase, our tip, or the question before."""

from dataclasses import replace

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Conversation
from agent.seller.moves import MAX_AMOUNT, Context
from agent.seller.protocol import Stock
from agent.seller.resolve.ellipsis import REPEATABLE
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, TAKING_OUT, Heard
from nlu.commands import Amount, Dish, Goods, Say, Verb


def goods_in(say: Say, stock: Stock) -> tuple[str, ...]:
    return tuple(good for good in say.goods if good in stock.costs)


def bakes_in(say: Say, stock: Stock) -> tuple[Bake, ...]:
    recipes = filter(None, map(stock.recipe_called, say.dishes))
    return tuple(Bake(recipe.name, int(min(say.count or 1, MAX_AMOUNT))) for recipe in recipes)


def with_mentions(heard: Heard, conversation: Conversation, stock: Stock) -> Conversation:
    """What is only talked about is still what "2 cups" or "those" may mean, now or next time."""
    waiting, same_question = conversation.waiting, heard.about(conversation.topic)
    conversation = replace(
        conversation, topic=next((s.topic for s in heard.says if s.topic in REPEATABLE), "")
    )
    for say in heard.says:
        goods, bakes = goods_in(say, stock), bakes_in(say, stock)
        if say.topic in ("dislikes", "have"):
            conversation = conversation.avoiding(*goods, *(bake.recipe for bake in bakes))
            continue
        conversation = replace(
            conversation, focus=goods or conversation.focus, purpose=bakes or conversation.purpose
        )
        absent = [good for good in goods if good not in conversation.basket.bundle(stock)]
        if (
            absent
            and not heard.edits
            and not conversation.queued
            and (not isinstance(waiting, Amounts) or waiting.enquiry)
        ):
            before = waiting.goods if isinstance(waiting, Amounts) and same_question else ()
            conversation = replace(
                conversation, waiting=Amounts(tuple(dict.fromkeys((*before, *absent))), enquiry=True)
            )
    return conversation


def pointed_at(heard: Heard, conversation: Conversation, context: Context) -> Basket | None:
    """The basket that the message means, where that is not the conversation's own."""
    basket, stock = conversation.basket, context.stock
    earlier = [each for each in conversation.earlier if each != basket]
    if (heard.about("start_over") and not conversation.queued) or (
        heard.about("leave") and any(each.verb not in TAKING_OUT for each in heard.edits) and not heard.agree
    ):
        return Basket()
    if (
        heard.about("same_again")
        and conversation.bought
        and not any(each.same_amount for each in heard.all(Goods))
        and not (basket and (heard.agree or heard.edits or _asks(heard)))
    ):
        return conversation.bought
    if not basket:
        wavering = (
            ["reconsider", *(HAGGLING - {"refuse"}), "offer", "quote"]
            if not conversation.bought
            else ["reconsider"]
        )
        return _with_nothing_open(heard, conversation, context) or _earlier(
            heard, earlier, *wavering * all(isinstance(e, Goods) and not e.amount for e in heard.edits)
        )
    if heard.about("plain") and not any(isinstance(each, Goods) for each in heard.edits):
        named = {recipe.name for each in heard.all(Dish) if (recipe := stock.recipe_called(each.name))}
        flavours = {good for recipe in stock.recipes.values() for good in recipe.flavourings if not named}
        plain = replace(basket, extras={good: n for good, n in basket.extras.items() if good not in flavours})
        return plain.with_bakes(
            *(replace(b, flavour=None) if b.recipe in (named or {b.recipe}) else b for b in basket.bakes)
        )
    if heard.about("reversed") and not heard.edits and len(basket.extras) == 2 and not basket.bakes:
        return Basket((), dict(zip(basket.extras, reversed([*basket.extras.values()]), strict=True)))
    joins = heard.about("everything") and all(isinstance(e, Goods) and not e.amount for e in heard.edits)
    if heard.edits and not joins:
        # "Add the flour from before" brings back a good, not the order that it was in.
        return None if all(each.verb is Verb.ADD for each in heard.edits) else _earlier(heard, earlier)
    if not heard.edits and (lot := _lot_meant(heard, conversation, context)):
        return lot
    if heard.about("take_tip") and conversation.idea and not (heard.agree and heard.agree.firm):
        return basket.joined(conversation.idea)
    apart = [each for each in earlier if _subjects(each) - _subjects(basket)]
    if joins and apart and len(_subjects(basket)) == 1:
        bakes = (bake for bake in apart[-1].bakes if bake.recipe not in _subjects(basket))
        return Basket((*bakes, *basket.bakes), {**apart[-1].extras, **basket.extras})
    return _earlier(heard, earlier, "undo", *(["remove"] * (not heard.prices)))


def _lot_meant(heard: Heard, conversation: Conversation, context: Context) -> Basket | None:
    """A lot that we offered beside the order, known by its price or as the larger of the two."""
    bundle, named = conversation.basket.bundle(context.stock), {price.value for price in heard.offers}
    lots = [lot for lot in conversation.lots if lot.price in named - {context.quoted(conversation.basket)}]
    # Even a guess counts here, or "yes, the bigger one" would buy the smaller.
    topics = {say.topic for say in heard.all(Say)}
    larger = "everything" in topics or (heard.agree and "bulk" in topics)
    if larger and not named and not conversation.idea:
        lots = [lot for lot in conversation.lots[-1:] if lot.bundle.keys() >= bundle.keys()]
    return Basket((), lots[-1].bundle) if lots and lots[-1].bundle != bundle else None


def _asks(heard: Heard) -> bool:
    return any(say.question for say in heard.says)


def _subjects(basket: Basket) -> set[str]:
    return {*basket.extras, *(bake.recipe for bake in basket.bakes)}


def _earlier(heard: Heard, earlier: list[Basket], *topics: str) -> Basket | None:
    if earlier and heard.about("first_offer", "earlier_offer", *topics):
        return earlier[0 if heard.about("first_offer") else -1]
    return None


def _with_nothing_open(heard: Heard, conversation: Conversation, context: Context) -> Basket | None:
    stock, queued, agree = context.stock, conversation.queued, heard.agree
    named = {good for say in heard.says for good in say.goods} | {d for say in heard.says for d in say.dishes}
    elsewhere = any(
        say.topic
        not in (
            *PLEASANTRIES,
            "quote",
            "price",
            "price_list",
            "yes",
            "hedge",
            "order",
            "haggle",
            "everything",
        )
        for say in heard.says
    )
    if queued and not heard.about("leave", "finished", "refuse"):
        meant = {*queued.bundle(stock), *_subjects(queued)}
        return queued if heard.edits or (named <= meant if named else not elsewhere) else None
    welcomed = heard.about("take_tip") or (
        agree and agree.answer and not agree.modifiers and len(heard.says) < 2
    )
    if conversation.idea and welcomed and not heard.edits:
        return conversation.idea
    repeats = any(isinstance(each, Amount) or each.verb is Verb.SCALE for each in heard.edits)
    if repeats and not isinstance(conversation.waiting, Amounts):
        return conversation.bought or Basket(conversation.purpose[:1]) or None
    rivals = context.rival.offer
    if rivals and (heard.offers or heard.about(*HAGGLING, "quote", "rival_price", "meant_you", "same_again")):
        return Basket((), rivals.bundle) if heard.edits or not heard.about("rival_price") else None
    return None
