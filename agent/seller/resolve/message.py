"""From one message's commands to the buyer's moves, and the conversation as it then stands."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Choice, Clarity, Conversation, Guess, Purse
from agent.seller.moves import (
    Audience,
    Bid,
    Context,
    Fill,
    Incomplete,
    Moves,
    Pushback,
    Request,
    Talk,
    Yes,
)
from agent.seller.resolve.audience import calls_both
from agent.seller.resolve.closing import bid_in, yes_in
from agent.seller.resolve.editing import Resolved, edit
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, Heard
from agent.seller.resolve.scene import basket_of, open_basket
from agent.seller.resolve.talk import BUSINESS_TOPICS, talk_in, with_mentions
from nlu.commands import Amount, Commands, Dish, Goods, Price, PriceRole, Say, Verb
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
    if settled := _without_an_order(heard, scene, conversation, context):
        return settled
    old = basket_of(scene.order, scene).bundle(context.stock)
    outcome = edit(heard, scene, conversation, context)
    if _is_foreign(heard.offers, context):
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
    return (
        _stance(heard, conversation, touched, context)
        if basket
        else _with_no_order(heard, conversation, context)
    )


def _is_foreign(prices: list[Price], context: Context) -> bool:
    return any(price.currency not in (None, context.stock.currency) for price in prices)


def _is_only_business(heard: Heard) -> bool:
    return heard.topics <= {*BUSINESS_TOPICS, *PLEASANTRIES, "have"}


def _without_an_order(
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
        if _is_foreign(Price.among(heard.commands), context):
            return Resolved(conversation, note="other_currency")
        return Resolved(conversation, Fill(_unit_of(heard), worth or heard.sum_as(PriceRole.BUDGET)))
    for amount in Amount.among(heard.commands) if context.audience is not Audience.RIVAL else ():
        return Resolved(replace(conversation, waiting=Choice(amount.value)), Incomplete())
    if "wording" in heard.unexplained:
        return Resolved(conversation, note="plain_words")
    if "change" in heard.unexplained and not heard.topics - {*PLEASANTRIES, "misunderstood"}:
        if heard.agree or heard.offers or heard.about("misunderstood"):
            return None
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


def _stance(heard: Heard, conversation: Conversation, touched: bool, context: Context) -> Resolved:
    """What a message with no new terms says of the basket."""
    budget, claimed = heard.sum_as(PriceRole.BUDGET), heard.sum_as(PriceRole.QUOTED)
    if heard.about("misunderstood") and not touched:
        return Resolved(conversation)
    if heard.about("leave", "finished") and not (touched or heard.about("haggle", "quote", "stall")):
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
    if "good" in heard.unexplained and heard.topics == {""}:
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


def _with_no_order(heard: Heard, conversation: Conversation, context: Context) -> Resolved:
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
