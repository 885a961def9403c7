"""From one message's commands to the buyer's moves, and the conversation as it then stands."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Choice, Clarity, Conversation, Guess, Purse
from agent.seller.moves import (
    MAX_AMOUNT,
    MAX_GOODS_IN_ORDER,
    Audience,
    Bid,
    Business,
    Context,
    Fill,
    Incomplete,
    Moves,
    Pushback,
    Request,
    Talk,
    Yes,
)
from agent.seller.resolve.closing import bid_in, yes_in
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, Heard
from agent.seller.resolve.price import total_named
from agent.seller.resolve.scene import basket_of, open_basket
from agent.seller.resolve.talk import BUSINESS_TOPICS, talk_in, with_mentions
from nlu.commands import Amount, Commands, Dish, Goods, Price, PriceRole, Say, Start, Verb
from nlu.orders import edited
from nlu.scene import Scene, Source


class _Outcome(NamedTuple):
    conversation: Conversation
    business: Business | None = None
    note: str = ""  # the topic of something that we must say about it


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
    return Moves(outcome.business, tuple(talk), context.audience, before=before), outcome.conversation


def _business(
    heard: Heard, scene: Scene, conversation: Conversation, before: Conversation, context: Context
) -> _Outcome:
    if heard.agree and context.audience is Audience.RIVAL and not (heard.agree.modifiers or heard.agree.then):
        return _Outcome(conversation, Yes(heard.agree.firm, heard.agree.answer))
    if settled := _without_an_order(heard, scene, conversation, context):
        return settled
    old = basket_of(scene.order, scene).bundle(context.stock)
    outcome = _edit(heard, scene, conversation, context)
    if _is_foreign(heard.offers, context):
        return _Outcome(replace(outcome.conversation, waiting=Clarity()), note="other_currency")
    if outcome.business or outcome.note:
        return outcome
    touched, conversation = outcome.conversation is not conversation, outcome.conversation
    basket, waiting = conversation.basket, conversation.waiting
    changed = touched and basket.bundle(context.stock) != old
    # When we have cut in with other goods, the buyer may still take what we had quoted them.
    returns = before.cut_in and heard.agree and heard.agree.firm and context.quoted(basket) is not None
    if (returns or not changed) and (yes := yes_in(heard, basket, before.waiting, context)):
        return _Outcome(conversation, yes)
    settled_amounts = not isinstance(waiting, Amounts) or waiting.enquiry
    if basket and settled_amounts and (bid := bid_in(heard, basket, context)):
        return _Outcome(conversation, bid)
    if (
        touched
        and basket
        and isinstance(before.waiting, Amounts | Guess)
        and before.waiting.price is not None
    ):
        return _Outcome(conversation, Bid(before.waiting.price, doubt="the price came before the amounts"))
    if changed and not basket:
        return _Outcome(conversation, note="farewell" if heard.about("leave") else "emptied")
    if changed:
        overlaps = bool(old.keys() & basket.bundle(context.stock).keys())
        undone = heard.about("misunderstood") and (Source.BEFORE,) in _starts(heard)
        request = Request(overlaps, heard.sum_as(PriceRole.BUDGET), heard.about("trim"))
        return _Outcome(conversation, request, "what_to_change" if undone else "")
    return (
        _stance(heard, conversation, touched, context)
        if basket
        else _with_no_order(heard, conversation, context)
    )


def _is_foreign(prices: list[Price], context: Context) -> bool:
    return any(price.currency not in (None, context.stock.currency) for price in prices)


def _is_only_business(heard: Heard) -> bool:
    return heard.topics <= {*BUSINESS_TOPICS, *PLEASANTRIES}


def _starts(heard: Heard) -> list[tuple[Source, ...]]:
    return [start.sources for start in Start.among(heard.commands)]


def _without_an_order(
    heard: Heard, scene: Scene, conversation: Conversation, context: Context
) -> _Outcome | None:
    """A message that answers our question about money, spends a sum, or needs a question of its own."""
    waiting, done = conversation.waiting, replace(conversation, waiting=None)
    if isinstance(waiting, Choice) and heard.about("money") and not (heard.edits or heard.offers):
        return _Outcome(done, Bid(waiting.number, doubt="the number might have been a count"))
    if isinstance(waiting, Purse) and conversation.basket and (left := heard.sum_as(PriceRole.BUDGET)):
        return None if heard.edits else _Outcome(done, Request(budget=left))
    if (worth := heard.sum_as(PriceRole.WORTH)) or heard.about("spend_rest"):
        if _is_foreign(Price.among(heard.commands), context):
            return _Outcome(conversation, note="other_currency")
        return _Outcome(conversation, Fill(_unit_of(heard), worth or heard.sum_as(PriceRole.BUDGET)))
    for amount in Amount.among(heard.commands) if context.audience is not Audience.RIVAL else ():
        return _Outcome(replace(conversation, waiting=Choice(amount.value)), Incomplete())
    if "wording" in heard.unexplained:
        return _Outcome(conversation, note="plain_words")
    if "change" in heard.unexplained and not heard.topics - {*PLEASANTRIES, "misunderstood"}:
        if heard.agree or heard.offers or heard.about("misunderstood"):
            return None
        note = "unclear_number" if "number" in heard.unexplained else "unclear_change"
        return _Outcome(replace(conversation, waiting=Clarity()), note=note if scene.order else "catalogue")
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


def _edit(heard: Heard, scene: Scene, conversation: Conversation, context: Context) -> _Outcome:
    """Brings the basket up to date. It has business only when there is something to ask."""
    stock, waited = context.stock, conversation.waiting
    order, missing = edited(heard.commands, scene)
    basket, named = basket_of(order, scene), {price.value for price in heard.offers}
    if not heard.edits:
        # A lot is known by its price, too.
        lots = [lot for lot in conversation.lots if lot.price in named - {context.quoted(basket)}]
        # A plain yes to our question takes up the order that we asked about.
        asked_about = waited.basket if isinstance(waited, Guess) else None if basket else conversation.queued
        agree = heard.agree
        if asked_about and agree and not (agree.firm or agree.modifiers):
            basket = asked_about
        elif lots:
            basket, missing = Basket((), lots[-1].bundle), ()
        else:
            return _Outcome(conversation)
    bundle = basket.bundle(stock)
    if len({*bundle, *missing}) > MAX_GOODS_IN_ORDER or any(n > MAX_AMOUNT for n in bundle.values()):
        return _Outcome(replace(conversation, waiting=Clarity()), note="too_large")
    total = total_named(heard, basket, context)
    price = total.value if total else waited.price if isinstance(waited, Amounts) else None
    if heard.is_a_guess and not missing and order != scene.order:
        if not basket:
            return _Outcome(replace(conversation, waiting=Clarity()), note="unclear_change")
        return _Outcome(replace(conversation, waiting=Guess(basket, price)), Incomplete())
    goods = Goods.among(heard.commands)
    dropped = [
        each.good for each in goods if each.verb is Verb.REMOVE and each.end and each.good not in bundle
    ]
    # Only the same order in the same words may be one message sent twice.
    again = any(_starts(heard)) or any(each.verb is Verb.ADD or each.inferred for each in goods)
    conversation = replace(
        conversation.with_basket(basket).avoiding(*dropped),
        waiting=Amounts(missing, price) if missing else None,
        queued=Basket(),
        another=(again and not heard.agree) or (conversation.another and basket == conversation.basket),
    )
    unclear = tuple(each.good for each in goods if each.unclear_unit)
    return _Outcome(conversation, Incomplete(unclear) if missing else None)


def _stance(heard: Heard, conversation: Conversation, touched: bool, context: Context) -> _Outcome:
    """What a message with no new terms says of the basket."""
    budget, claimed = heard.sum_as(PriceRole.BUDGET), heard.sum_as(PriceRole.QUOTED)
    if heard.about("misunderstood") and not touched:
        return _Outcome(conversation)
    if heard.about("leave", "finished") and not (touched or heard.about("haggle", "quote", "stall")):
        return _leave(heard, conversation, context)
    if heard.about("trim") or (budget and not heard.about("advice", "money_left", "can_bake", "yield")):
        return _Outcome(conversation, Request(budget=budget, trim=True))
    ours, only_business = context.quoted(conversation.basket), _is_only_business(heard)
    claims = claimed is not None and (ours is None or claimed < ours) and only_business
    refused = heard.offers or heard.sum_as(PriceRole.REFUSED) or heard.about(*HAGGLING)
    if (refused or claims) and not heard.about("why_price"):
        return _Outcome(conversation, Pushback(claimed))
    if touched or heard.about("quote", "reconsider", "meant_you", "why_price") or (claimed and only_business):
        return _Outcome(conversation, Request())
    if "good" in heard.unexplained and heard.topics == {""}:
        return _Outcome(conversation, Request())
    if isinstance(conversation.waiting, Guess) and only_business:
        return _Outcome(replace(conversation, waiting=Clarity()), note="unclear_change")
    return _Outcome(conversation)


def _leave(heard: Heard, conversation: Conversation, context: Context) -> _Outcome:
    """ "That's all" may end the list rather than the visit, so we ask once."""
    bundle = conversation.basket.bundle(context.stock)
    if not heard.about("leave") and context.standing and sum(q.bundle == bundle for q in context.quotes) == 1:
        return _Outcome(conversation, Yes(False, doubt="the buyer only said that the list is complete"))
    return _Outcome(
        replace(conversation.with_basket(Basket()), waiting=None, queued=Basket()), note="farewell"
    )


def _with_no_order(heard: Heard, conversation: Conversation, context: Context) -> _Outcome:
    waiting, rivals = conversation.waiting, context.rival.offer
    if isinstance(waiting, Amounts) and heard.offers:
        return _Outcome(
            replace(conversation, waiting=replace(waiting, price=heard.offers[-1].value)), Incomplete()
        )
    # A price or a second thought with no order open is about the rival's goods, or those just given up.
    dropped = conversation.earlier[-1] if conversation.earlier and not conversation.bought else None
    meant = Basket((), rivals.bundle) if rivals else dropped
    if meant and (heard.offers or heard.about("haggle", "walk_away", "split", "reconsider", "meant_you")):
        return _Outcome(replace(conversation, basket=meant), bid_in(heard, meant, context) or Request())
    if heard.about("leave", "finished", "refuse"):
        return _Outcome(replace(conversation, waiting=None, queued=Basket()), note="farewell")
    notes = {
        "advice": heard.sum_as(PriceRole.BUDGET) or heard.about("trim"),
        "price_for_what": heard.offers,
        "nothing_to_haggle": heard.about(*HAGGLING),
        "nothing_standing": heard.about("reconsider", "meant_you"),
    }
    silent = _is_only_business(heard)
    return _Outcome(conversation, note=next((note for note, fits in notes.items() if fits and silent), ""))
