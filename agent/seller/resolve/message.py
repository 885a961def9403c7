"""From one message's commands to the buyer's moves, and the conversation as it then stands."""

from dataclasses import replace

from agent.seller.basket import Basket
from agent.seller.conversation import Amounts, Clarity, Conversation, Guess
from agent.seller.moves import (
    Audience,
    Bid,
    Context,
    Moves,
    Request,
    Talk,
    Yes,
)
from agent.seller.resolve.audience import calls_both
from agent.seller.resolve.closing import bid_in, yes_in
from agent.seller.resolve.editing import Resolved, edit
from agent.seller.resolve.first import is_foreign, settled_first
from agent.seller.resolve.heard import Heard
from agent.seller.resolve.scene import basket_of, open_basket
from agent.seller.resolve.stance import stance_on_the_order, stance_with_no_order
from agent.seller.resolve.talk import talk_in, with_mentions
from nlu.commands import Commands, PriceRole
from nlu.orders import edited
from nlu.scene import Scene, Source


def resolve(
    commands: Commands, scene: Scene, before: Conversation, context: Context
) -> tuple[Moves, Conversation]:
    """`commands` are the message's, as read in `scene`."""
    heard = Heard(commands)
    conversation = with_mentions(heard, replace(before, basket=open_basket(before, context)))
    talk = talk_in(heard)
    if heard.agree and heard.agree.then and context.standing:
        # "Deal! Now 3 cups of milk" closes one order and queues another.
        order, missing = edited(heard.commands, scene)
        queued = basket_of(order, scene) if heard.edits else Basket()
        conversation = replace(conversation, queued=queued)
        talk += [Talk("next_order", missing)] if queued or missing else []
        heard = Heard([each for each in heard.commands if each not in (*heard.edits, *heard.offers)])
    outcome = _business(heard, scene, conversation, before, context)
    if outcome.note:
        talk.append(Talk(outcome.note, money=heard.sum_as(PriceRole.BUDGET)))
    if outcome.business or outcome.note:
        talk = [each for each in talk if each.topic not in ("undo", "", "chat", "no_answer")]
    moves = Moves(
        outcome.business, tuple(talk), context.audience, before=before, to_both=calls_both(commands)
    )
    return moves, outcome.conversation


def _business(
    heard: Heard, scene: Scene, conversation: Conversation, before: Conversation, context: Context
) -> Resolved:
    if heard.agree and context.audience is Audience.RIVAL and not (heard.agree.modifiers or heard.agree.then):
        return Resolved(conversation, Yes(heard.agree.firm, heard.agree.answer))
    if settled := settled_first(heard, scene, conversation, context):
        return settled
    old = basket_of(scene.order, scene).bundle(context.stock)
    outcome = edit(heard, scene, conversation, context)
    if is_foreign(heard.offers, context):
        return Resolved(replace(outcome.conversation, waiting=Clarity()), note="other_currency")
    if outcome.business or outcome.note:
        return outcome
    touched, conversation = outcome.conversation is not conversation, outcome.conversation
    basket, waiting = conversation.basket, conversation.waiting
    changed = touched and basket.bundle(context.stock) != old
    # When we have cut in with other goods, the buyer may still take what we had quoted them.
    returns = before.cut_in and heard.agree and heard.agree.firm and context.quoted(basket) is not None
    takes_lot = before.is_last_lot(basket.bundle(context.stock))
    if (returns or takes_lot or not changed) and (yes := yes_in(heard, basket, before.waiting, context)):
        return Resolved(conversation, yes)
    settled_amounts = not isinstance(waiting, Amounts) or waiting.enquiry
    if basket and settled_amounts and (bid := bid_in(heard, basket, context)):
        return Resolved(conversation, bid)
    if (
        touched
        and basket
        and isinstance(before.waiting, Amounts | Guess)
        and before.waiting.price is not None
    ):
        return Resolved(conversation, Bid(before.waiting.price, doubt="the price came before the amounts"))
    if changed and not basket:
        return Resolved(conversation, note="farewell" if heard.about("leave") else "emptied")
    if changed:
        overlaps = bool(old.keys() & basket.bundle(context.stock).keys())
        in_full = heard.states(basket.bundle(context.stock))
        undone = (
            heard.about("misunderstood")
            and not heard.asks
            and heard.starts
            and basket_of(scene.orders.get(Source.BEFORE, {}), scene) == basket
        )
        request = Request(overlaps, heard.sum_as(PriceRole.BUDGET), heard.about("trim"), in_full)
        return Resolved(conversation, request, "what_to_change" if undone else "")
    if basket:
        return stance_on_the_order(heard, conversation, touched, context)
    return stance_with_no_order(heard, conversation, context)
