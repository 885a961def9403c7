"""What a message points back to: an earlier basket, the last purchase, our tip, or the question before."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Conversation
from agent.seller.moves import MAX_AMOUNT, Context
from agent.seller.protocol import Stock
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, TAKING_OUT, Heard
from nlu.commands import Amount, Dish, Edit, Goods, Modifier, Say, Verb

# After one of these, "and the milk?" asks the same of the milk.
_OF_GOODS = ("price", "availability")
_REPEATABLE = (*_OF_GOODS, "units", "recipe", "flavourings", "included", "which_bake", "quality", "scoring")
_VAGUE = (*_REPEATABLE, "breakdown", "")
_VERBS = {"order": Verb.ORDER, "add": Verb.ADD, "remove": Verb.REMOVE}


def goods_in(say: Say, stock: Stock) -> tuple[str, ...]:
    return tuple(good for good in say.goods if good in stock.costs)


def bakes_in(say: Say, stock: Stock) -> tuple[Bake, ...]:
    recipes = filter(None, map(stock.recipe_called, say.dishes))
    return tuple(Bake(recipe.name, int(min(say.count or 1, MAX_AMOUNT))) for recipe in recipes)


def as_follow_up(heard: Heard, conversation: Conversation) -> Heard:
    """Goods and dishes with no amount may be what a question is about: the one beside them, or the last."""
    goods = tuple(each.good for each in heard.edits if isinstance(each, Goods) and not each.amount)
    dishes = tuple(
        each.name for each in heard.edits if isinstance(each, Dish) and each.name and not each.count
    )
    named = all(each.verb in (Verb.ORDER, Verb.ADD, Verb.KEEP) for each in heard.edits)
    if not (named and len(goods) + len(dishes) == len(heard.edits) > 0):
        return heard
    repeatable = conversation.topic in _REPEATABLE and not (dishes and conversation.topic in _OF_GOODS)
    spoken = [say for say in heard.says if not say.elliptic and say.topic not in _VERBS]
    if not spoken:
        asked = all(Modifier.ASKED in each.modifiers for each in heard.edits)
        follows = asked and repeatable and all(say.elliptic for say in heard.says)
    else:  # "And the vanilla, what is that for?"
        follows = repeatable and all(
            s.question and not (s.goods or s.dishes) and s.topic in _VAGUE for s in spoken
        )
    return (
        replace(heard, edits=(), says=(Say(conversation.topic, goods, dishes, question=True),))
        if follows
        else heard
    )


def with_pronouns(heard: Heard, conversation: Conversation) -> Heard:
    """A clause that orders, adds or removes, but names nothing, means what was named before it: "drop it"."""
    for say in heard.says:
        if say.topic not in _VERBS or any(edit.clause == say.clause for edit in heard.edits):
            continue
        verb, earlier = _VERBS[say.topic], [each for each in heard.all(Say) if each.clause < say.clause]
        vague = [e for e in heard.edits if e.verb is Verb.ORDER and isinstance(e, Goods) and not e.amount]
        if vague and verb is Verb.REMOVE:
            return replace(
                heard, edits=tuple(replace(e, verb=verb) if e in vague else e for e in heard.edits)
            )
        named: list[Edit] = [Goods(verb, good, definite=True) for each in earlier for good in each.goods]
        named += [Dish(verb, dish, each.count) for each in earlier for dish in each.dishes]
        if not (named or earlier or conversation.basket) and verb is Verb.ORDER and not say.unsure:
            named = [
                Dish(verb, bake.recipe, Decimal(bake.count), bake.flavour) for bake in conversation.purpose
            ]
        if named and not heard.edits:
            says = tuple(each for each in heard.says if each.topic != "rude" or not each.goods)
            return replace(heard, edits=tuple(named), says=says)
    return heard


def with_mentions(heard: Heard, conversation: Conversation, stock: Stock) -> Conversation:
    """What is only talked about is still what "2 cups" or "those" may mean, now or next time."""
    waiting, same_question = conversation.waiting, heard.about(conversation.topic)
    conversation = replace(
        conversation, topic=next((s.topic for s in heard.says if s.topic in _REPEATABLE), "")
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
    if heard.about("start_over") or (
        heard.about("leave") and any(each.verb not in TAKING_OUT for each in heard.edits) and not heard.agree
    ):
        return Basket()
    if (
        heard.about("same_again")
        and conversation.bought
        and not (basket and (heard.agree or heard.edits or _asks(heard)))
    ):
        return conversation.bought
    if not basket:
        wavering = (
            ["reconsider", *(HAGGLING - {"refuse"}), "offer"] if not conversation.bought else ["reconsider"]
        )
        return _with_nothing_open(heard, conversation, context) or _earlier(
            heard, earlier, *wavering * all(isinstance(e, Goods) and not e.amount for e in heard.edits)
        )
    if heard.about("plain") and not any(isinstance(each, Goods) for each in heard.edits):
        named = {recipe.name for each in heard.all(Dish) if (recipe := stock.recipe_called(each.name))}
        return basket.with_bakes(
            *(replace(b, flavour=None) if b.recipe in (named or {b.recipe}) else b for b in basket.bakes)
        )
    joins = heard.about("everything") and all(isinstance(e, Goods) and not e.amount for e in heard.edits)
    if heard.edits and not joins:
        return _earlier(heard, earlier)
    if lot := _lot_meant(heard, conversation, context):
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
        not in (*PLEASANTRIES, "quote", "price", "price_list", "yes", "order", "haggle", "everything")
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
