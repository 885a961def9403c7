"""A message's questions and remarks, and what they leave behind in the conversation."""

from dataclasses import replace

from agent.seller.basket import Bake
from agent.seller.conversation import Conversation
from agent.seller.moves import MAX_AMOUNT, Talk
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, Heard
from nlu.commands import PriceRole, Say, Unstocked
from nlu.labels import TOPICS

# Topics that are business, and so get no answer of their own.
BUSINESS_TOPICS = frozenset(
    {*HAGGLING, "trim", "spend_rest", "reconsider", "meant_you", "money", "have", "leave", "finished"}
)


def _bakes_in(say: Say) -> tuple[Bake, ...]:
    return tuple(Bake(name, max(1, int(min(say.count or 1, MAX_AMOUNT)))) for name in say.dishes)


def talk_in(heard: Heard) -> list[Talk]:
    unstocked, talk = Unstocked.among(heard.commands), []
    for topic, dish in (("not_stocked", False), ("no_recipe", True)):
        if names := tuple(each.name for each in unstocked if each.dish is dish):
            talk.append(Talk(topic, names=names))
    for say in Say.among(heard.commands):
        answered = unstocked and (
            say.topic == "not_stocked" or (say.topic == "availability" and not say.goods)
        )
        if say.topic in BUSINESS_TOPICS or answered:
            continue
        topic = say.topic or ("no_answer" if say.question else "")
        given = {} if heard.edits else dict(say.amounts)  # "I have 4 eggs, what can I bake?"
        talk.append(Talk(topic, say.goods, _bakes_in(say), heard.sum_as(PriceRole.BUDGET), given=given))
    return talk


def with_mentions(heard: Heard, conversation: Conversation) -> Conversation:
    """What is only talked about is still what "2 cups" or "those" may mean next time."""
    last_topic, conversation = conversation.topic, replace(conversation, topic="")
    for say in reversed(Say.among(heard.commands)):
        if say.topic == "dislikes" or (say.topic == "have" and not heard.edits):
            conversation = conversation.avoiding(*say.goods, *say.dishes)
        elif say.topic in TOPICS and say.topic not in (*BUSINESS_TOPICS, *PLEASANTRIES) and not heard.edits:
            # "And the milk?" carries the last question on.
            carries_on = say.topic == last_topic or not (say.goods or say.dishes)
            focus = tuple(dict.fromkeys((*conversation.focus, *say.goods))) if carries_on else say.goods
            purpose = _bakes_in(say) or conversation.purpose
            conversation = replace(conversation, topic=say.topic, focus=focus, purpose=purpose)
    return conversation
