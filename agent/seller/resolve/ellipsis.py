"""Fills in what a message leaves unsaid: "and the milk?", "drop it", "the latter"."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import Basket
from agent.seller.conversation import Amounts, Conversation
from agent.seller.protocol import Stock
from agent.seller.resolve.heard import TAKING_OUT, Heard
from nlu.commands import Amount, Dish, Edit, Goods, Modifier, Price, Say, Verb

# After one of these, "and the milk?" asks the same of the milk.
_OF_GOODS = ("price", "availability")
_OF_DISHES = ("recipe", "flavourings", "which_bake", "scoring")
REPEATABLE = (*_OF_GOODS, *_OF_DISHES, "units", "included", "quality")
_VAGUE = (*REPEATABLE, "breakdown", "")
_GOING_BACK = ("first_offer", "earlier_offer", "undo")
_VERBS = {"order": Verb.ORDER, "add": Verb.ADD, "remove": Verb.REMOVE}


def filled_in(heard: Heard, conversation: Conversation, stock: Stock) -> Heard:
    heard = _with_pronouns(_as_follow_up(_as_amounts(heard, conversation), conversation), conversation)
    return _with_swap(_with_places(heard, conversation, stock), conversation.basket, stock)


def _as_amounts(heard: Heard, conversation: Conversation) -> Heard:
    """ "3 each" is a unit price, unless we have just asked how many."""
    match heard.prices, conversation.waiting:
        case [Price(currency=None, per=1, alone=True) as rate], Amounts(goods=[_, _, *_]):
            return replace(heard, prices=(), edits=(Amount(Verb.ORDER, rate.value, each=True),))
    return heard


def _as_follow_up(heard: Heard, conversation: Conversation) -> Heard:
    """Goods and dishes with no amount may be what a question is about: the one beside them, or the last."""
    goods = tuple(each.good for each in heard.edits if isinstance(each, Goods) and not each.amount)
    dishes = tuple(
        each.name for each in heard.edits if isinstance(each, Dish) and each.name and not each.count
    )
    named = all(each.verb in (Verb.ORDER, Verb.ADD, Verb.KEEP) for each in heard.edits)
    guesses = [say for say in heard.all(Say) if say.unsure and say.question and say.goods]
    if len(guesses) == len(heard.says) == 1 and not heard.edits and conversation.topic in REPEATABLE:
        return replace(heard, says=(replace(guesses[0], topic=conversation.topic),))
    if not (named and len(goods) + len(dishes) == len(heard.edits) > 0):
        return heard
    spoken = [say for say in heard.says if not say.elliptic and say.topic not in _VERBS]
    topic = next((say.topic for say in spoken if say.topic in _OF_DISHES and dishes), conversation.topic)
    if not spoken:
        follows = all(Modifier.ASKED in e.modifiers for e in heard.edits) and all(
            s.elliptic for s in heard.says
        )
    else:  # "And the vanilla, what is that for?"
        follows = all(s.question and not (s.goods or s.dishes) and s.topic in _VAGUE for s in spoken)
    if follows and topic in REPEATABLE and not (dishes and topic in _OF_GOODS):
        return replace(heard, edits=(), says=(Say(topic, goods, dishes, question=True),))
    return heard


def _with_pronouns(heard: Heard, conversation: Conversation) -> Heard:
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


def _with_places(heard: Heard, conversation: Conversation, stock: Stock) -> Heard:
    """ "The former" and "the last item" count along the goods that we asked about, or else the order."""
    waiting = conversation.waiting
    listed = waiting.goods if isinstance(waiting, Amounts) else tuple(conversation.basket.bundle(stock))

    def placed(edit: Edit) -> Edit:
        if not (isinstance(edit, Amount) and edit.place and listed):
            return edit
        good = listed[0 if edit.place > 0 else -1]
        amount = edit.value or edit.by_good.get(good)
        verb = Verb.SET if edit.verb is Verb.ORDER else edit.verb
        return Goods(verb, good, amount, True, start=edit.start, clause=edit.clause, modifiers=edit.modifiers)

    pointing = any(isinstance(each, Amount) and each.place for each in heard.edits)
    says = tuple(say for say in heard.says if not (pointing and say.topic in _GOING_BACK))
    return replace(heard, edits=tuple(map(placed, heard.edits)), says=says)


def _with_swap(heard: Heard, basket: Basket, stock: Stock) -> Heard:
    """A new good replaces the old one that is named beside it: "why did I say milk? I meant sugar"."""
    bundle, goods = basket.bundle(stock), [each for each in heard.edits if isinstance(each, Goods)]
    match heard.edits:  # "Nine is too many, seven"
        case [Amount(verb=Verb.SET) as old_amount, Amount() as new_amount]:
            if old_amount.clause < new_amount.clause and old_amount.value in bundle.values():
                return replace(heard, edits=(replace(old_amount, verb=Verb.REMOVE), new_amount))
    new = [each for each in goods if each.verb is Verb.SET and each.good not in bundle]
    vague = [each for each in goods if each.verb is Verb.SET and not each.amount and each.good in bundle]
    old = {each.good for each in vague} | {g for say in heard.all(Say) for g in say.goods if g in bundle}
    joins = heard.about("add", "everything") or any(
        each.verb is not Verb.SET for each in goods if each.good in old
    )
    joins = joins or not {each.clause for each in vague}.isdisjoint(e.clause for e in new if not e.amount)
    if len(new) != 1 or len(old) != 1 or joins or any(each.verb in TAKING_OUT for each in goods):
        return heard
    kept = (each for each in heard.edits if each not in vague)
    says = tuple(say for say in heard.says if old.isdisjoint(say.goods))
    return replace(heard, edits=(Goods(Verb.REMOVE, old.pop(), clause=new[0].clause), *kept), says=says)
