"""A message's questions and remarks, and what they leave behind in the conversation."""

from dataclasses import replace

from agent.seller.basket import Bake
from agent.seller.conversation import Conversation
from agent.seller.moves import MAX_AMOUNT, Talk
from agent.seller.resolve.heard import HAGGLING, Heard
from nlu.commands import Dish, Goods, PriceRole, Say, Unstocked, Verb
from nlu.labels import QUESTIONS

# Topics that are business, and so get no answer of their own.
BUSINESS_TOPICS = frozenset(
    {*HAGGLING, "trim", "spend_rest", "reconsider", "meant_you", "money", "same_price", "leave", "finished"}
)
_UNWANTED = ("dislikes", "have")


def _bakes_in(say: Say) -> tuple[Bake, ...]:
    return tuple(Bake(name, max(1, int(min(say.count or 1, MAX_AMOUNT)))) for name in say.dishes)


def talk_in(heard: Heard) -> list[Talk]:
    unstocked, talk = Unstocked.among(heard.commands), []
    for topic, dish in (("not_stocked", False), ("no_recipe", True)):
        if names := tuple(dict.fromkeys(each.name for each in unstocked if each.dish is dish)):
            talk.append(Talk(topic, names=names))
    for say in Say.among(heard.commands):
        answered = unstocked and (
            say.topic == "not_stocked" or (say.topic == "availability" and not say.goods)
        )
        goods = _not_wanted(say, heard) if say.topic in _UNWANTED else say.goods
        orders_them = say.topic == "dislikes" and say.goods and _wanted(heard).issuperset(say.goods)
        if say.topic in BUSINESS_TOPICS or answered or orders_them:
            continue
        topic = say.topic or ("no_answer" if say.question else "")
        given = {} if heard.edits else dict(say.amounts)  # "I have 4 eggs, what can I bake?"
        budget = heard.sum_as(PriceRole.BUDGET)
        talk.append(Talk(topic, goods, _bakes_in(say), budget, given=given, yes_or_no=not say.asks_what))
    return talk


def _wanted(heard: Heard) -> set[str]:
    goods = {each.good for each in Goods.among(heard.commands) if each.verb in (Verb.ORDER, Verb.ADD)}
    dishes = (each for each in Dish.among(heard.commands) if each.verb is not Verb.REMOVE)
    return goods | {each.flavour for each in dishes if each.flavour}


def _not_wanted(say: Say, heard: Heard) -> tuple[str, ...]:
    """The goods that a remark is about, which are not those that the same line orders."""
    wanted = _wanted(heard)
    goods = tuple(good for good in say.goods if good not in wanted)
    # In "she loves chocolate, but no blueberries" we cannot tell which is meant.
    return goods if say.topic != "dislikes" or say.one_list or len(goods) == 1 else ()


def _with_shared(say: Say, heard: Heard, conversation: Conversation) -> Conversation:
    shared, goods = conversation.shared, _not_wanted(say, heard)
    if say.topic == "dislikes":
        shared = replace(shared, cannot_have=tuple(dict.fromkeys((*shared.cannot_have, *goods))))
        conversation = conversation.avoiding(*(goods if say.goods or heard.edits else say.dishes))
    elif say.topic == "have":
        bought = conversation.pantry  # which they also have, but not at home
        at_home = {good: say.amounts.get(good) for good in goods if good not in bought}
        shared = replace(shared, at_home={**shared.at_home, **at_home})
    elif say.topic in ("hardship", "hurry"):
        shared = replace(shared, wants_little=True)
    if say.topic in ("occasion", "likes", "dislikes"):
        shared = replace(shared, person=shared.person or say.person)
    return replace(conversation, shared=shared)


def with_mentions(heard: Heard, conversation: Conversation) -> Conversation:
    """What is only talked about is still what "2 cups" or "those" may mean next time."""
    last_topic, conversation = conversation.topic, replace(conversation, topic="")
    for say in reversed(Say.among(heard.commands)):
        conversation = _with_shared(say, heard, conversation)
        is_a_subject = say.topic in QUESTIONS or (say.topic in ("have", "likes") and say.goods)
        if is_a_subject and say.topic not in BUSINESS_TOPICS and not heard.edits:
            # "And the milk?" carries the last question on.
            carries_on = say.topic == last_topic or not (say.goods or say.dishes)
            focus = tuple(dict.fromkeys((*conversation.focus, *say.goods))) if carries_on else say.goods
            purpose = _bakes_in(say) or conversation.purpose
            conversation = replace(conversation, topic=say.topic, focus=focus, purpose=purpose)
    # After "flour for 3 cakes", "and sugar for them" needs the cakes, which are not in the order.
    served = [Bake(*each.enough_for) for each in Goods.among(heard.commands) if each.enough_for]
    if served and not conversation.basket.bakes:
        return replace(conversation, topic="recipe", focus=(), purpose=(served[0],))
    return conversation
