"""From one message's commands to the buyer's moves, and the conversation as it then stands."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Choice, Clarity, Conversation, Purse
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
from agent.seller.resolve.ellipsis import filled_in
from agent.seller.resolve.heard import HAGGLING, PLEASANTRIES, TAKING_OUT, Heard
from agent.seller.resolve.order import apply_edits
from agent.seller.resolve.price import count_or_price, total_named
from agent.seller.resolve.references import bakes_in, goods_in, pointed_at, with_mentions
from nlu.commands import (
    Agree,
    Amount,
    Command,
    Dish,
    Edit,
    Goods,
    Modifier,
    PriceRole,
    Unexplained,
    Unstocked,
    Verb,
)

_EDITING = ("add", "remove", "change", "only")
_RESTATING = ("quote", "reconsider", "meant_you", "hedge", "yes", "everything", "same_again", "earlier_offer")
# Topics that are business, and so get no answer of their own.
BUSINESS_TOPICS = frozenset(
    {
        *HAGGLING,
        *_EDITING,
        *_RESTATING[1:],
        "order",
        "offer",
        "have",
        "keep",
        "first_offer",
        "take_tip",
        "trim",
        "plain",
        "reversed",
    }
    | {"spend_rest", "start_over", "money", "leave", "finished"}
)


class _Outcome(NamedTuple):
    conversation: Conversation
    business: Business | None = None
    note: str = ""  # the topic of something that we must say about it


def resolve(
    commands: Sequence[Command], before: Conversation, context: Context
) -> tuple[Moves, Conversation]:
    stock, conversation = context.stock, before
    if not before.basket and context.standing and not isinstance(before.waiting, Amounts):
        conversation = replace(before, basket=before.basket_for(context.standing.bundle, stock))
    heard = filled_in(Heard.of(commands), conversation, stock)
    heard, conversation, next_order = _without_next_order(
        heard, with_mentions(heard, conversation, stock), context
    )
    outcome = _business(heard, conversation, before, context)
    budget = heard.sum_as(PriceRole.BUDGET)
    owned = {each.good: each.amount for each in heard.all(Goods) if each.verb is Verb.OWN and each.amount}
    talk = [Talk(topic, names=names) for topic, names in _unknown(heard, context).items() if names]
    talk += [Talk(outcome.note, money=budget)] * bool(outcome.note) + next_order
    for say in heard.says:
        if say.topic not in BUSINESS_TOPICS and not (say.topic == "undo" and outcome.business):
            topic = say.topic or ("no_answer" if say.question else "")
            talk.append(Talk(topic, goods_in(say, stock), bakes_in(say, stock), budget, given=owned))
    return Moves(outcome.business, tuple(talk), context.audience, before=before), outcome.conversation


def _unknown(heard: Heard, context: Context) -> dict[str, tuple[str, ...]]:
    dishes = (
        each.name for each in heard.all(Dish) if each.name and not context.stock.recipe_called(each.name)
    )
    return {"not_stocked": tuple(each.name for each in heard.all(Unstocked)), "no_recipe": tuple(dishes)}


def _without_next_order(
    heard: Heard, conversation: Conversation, context: Context
) -> tuple[Heard, Conversation, list[Talk]]:
    """ "Deal! Now 3 cups of milk" closes one order and starts another. "Deal, but 6 eggs" changes it."""
    agree = heard.agree
    if not (agree and agree.firm and context.standing and not agree.modifiers):
        return heard, conversation, []
    edits = [each for each in heard.edits if not _is_said_in_passing(each, agree, heard)]
    later = [
        each
        for each in edits
        if each.clause > agree.clause or (each.verb is Verb.NEXT and each.start > agree.end)
    ]
    if not later or any(_amends(each, conversation.basket, context) for each in later):
        return replace(heard, edits=tuple(edits)), conversation, []
    draft = apply_edits(later, Basket(), replace(conversation, waiting=None, focus=()), context.stock)
    heard = replace(
        heard,
        edits=tuple(each for each in edits if each not in later),
        prices=tuple(
            each for each in heard.prices if each.clause <= agree.clause or each.clause < later[0].clause
        ),
    )
    return (
        heard,
        replace(conversation, queued=draft.basket),
        [Talk("next_order", tuple(draft.missing))] * bool(draft.basket or draft.missing),
    )


def _is_said_in_passing(edit: Edit, agree: Agree, heard: Heard) -> bool:
    """Beside a yes, "it's for my cake" and "pancakes, here I come" order nothing."""
    if isinstance(edit, Dish) and edit.aside and edit.clause > agree.clause:
        return True
    counted = isinstance(edit, Amount) or (edit.count if isinstance(edit, Dish) else edit.amount)
    ordered = any(s.clause == edit.clause and s.topic in ("order", *_EDITING) for s in heard.says)
    return edit.clause < agree.clause and edit.verb is Verb.ORDER and not (counted or ordered)


def _amends(edit: Edit, basket: Basket, context: Context) -> bool:
    if edit.verb is not Verb.ORDER:
        return edit.verb not in (Verb.NEXT, Verb.ADD, Verb.KEEP) or isinstance(edit, Amount)
    if isinstance(edit, Dish):
        return any(
            context.stock.recipe_called(edit.name) is context.stock.recipes[b.recipe] for b in basket.bakes
        )
    return isinstance(edit, Amount) or edit.good in basket.bundle(context.stock)


def _business(heard: Heard, conversation: Conversation, before: Conversation, context: Context) -> _Outcome:
    if answered := _answer_to_our_question(heard, conversation):
        return answered
    if heard.about("spend_rest") and not any(
        e.amount or e.same_amount or e.verb in TAKING_OUT for e in heard.all(Goods)
    ):
        return _Outcome(conversation, Fill(_lot(heard, context), next((p.value for p in heard.prices), None)))
    for amount in [each for each in heard.edits if isinstance(each, Amount) and each.or_price]:
        reading = count_or_price(amount, heard, conversation, context)
        if reading == "either" and amount.value and context.audience is not Audience.RIVAL:
            return _Outcome(replace(conversation, waiting=Choice(amount.value)), Incomplete())
        if reading != "count" and amount.or_price:
            edits = tuple(each for each in heard.edits if each is not amount)
            heard = replace(heard, edits=edits, prices=(*heard.prices, amount.or_price))
    base = pointed_at(heard, conversation, context)
    touched = bool(heard.edits) or base is not None
    edited = _edit(heard, base, conversation, context) if touched else _Outcome(conversation)
    if any(price.currency not in (None, context.stock.currency) for price in heard.offers):
        return _Outcome(replace(edited.conversation, waiting=Clarity()), note="other_currency")
    if edited.business or edited.note:
        return edited
    old, conversation = conversation.basket.bundle(context.stock), edited.conversation
    basket, waiting = conversation.basket, conversation.waiting
    changed = basket.bundle(context.stock) != old
    # When we have cut in with other goods, the buyer may still take what we had quoted them.
    returns = (
        before.cut_in and heard.agree is not None and heard.agree.firm and context.quoted(basket) is not None
    )
    if (returns or not changed) and (yes := yes_in(heard, basket, before.waiting, context)):
        return _Outcome(conversation, yes)
    if (
        basket
        and (not isinstance(waiting, Amounts) or waiting.enquiry)
        and (bid := bid_in(heard, basket, context))
    ):
        return _Outcome(conversation, bid)
    if touched and basket and isinstance(before.waiting, Amounts) and before.waiting.price is not None:
        return _Outcome(conversation, Bid(before.waiting.price, doubt="the price came before the amounts"))
    if changed and not basket:
        return _Outcome(conversation, note="emptied")
    if changed:
        overlaps = bool(old.keys() & basket.bundle(context.stock).keys())
        return _Outcome(conversation, Request(overlaps, heard.sum_as(PriceRole.BUDGET), heard.about("trim")))
    return (
        _stance(heard, conversation, touched, context)
        if basket
        else _with_no_order(heard, conversation, context)
    )


def _answer_to_our_question(heard: Heard, conversation: Conversation) -> _Outcome | None:
    waiting, done = conversation.waiting, replace(conversation, waiting=None)
    if (
        isinstance(waiting, Choice)
        and not (heard.edits or heard.prices)
        and heard.about("money", "price_list", "offer")
    ):
        return _Outcome(done, Bid(waiting.number, doubt="the number might have been a count"))
    sums = [price.value for price in heard.prices] + [
        each.value for each in heard.edits if isinstance(each, Amount)
    ]
    if isinstance(waiting, Purse) and conversation.basket and len(sums) == 1 and not heard.all(Goods):
        return _Outcome(done, Request(budget=sums[0]))
    return None


def _lot(heard: Heard, context: Context) -> Basket:
    """One of what the money is to be spent on."""
    stock = context.stock
    ordered = [Bake(recipe.name) for each in heard.all(Dish) if (recipe := stock.recipe_called(each.name))]
    bakes = [*ordered, *(Bake(bake.recipe) for say in heard.says for bake in bakes_in(say, stock))]
    goods = [
        *(each.good for each in heard.all(Goods)),
        *(good for say in heard.says for good in goods_in(say, stock)),
    ]
    flavour = next(
        (good for bake in bakes[:1] for good in goods if good in stock.recipes[bake.recipe].flavourings), None
    )
    return (
        Basket((replace(bakes[0], flavour=flavour),))
        if bakes
        else Basket((), dict.fromkeys(goods, Decimal(1)))
    )


def _edit(heard: Heard, base: Basket | None, conversation: Conversation, context: Context) -> _Outcome:
    """Brings the basket up to date. It has business only when amounts are missing."""
    stock, edits = context.stock, heard.edits
    again = base is not None and base is conversation.bought
    if again:  # After a sale, "6 more" counts the same goods.
        edits = tuple(
            replace(e, verb=Verb.SET) if isinstance(e, Amount) and e.verb is Verb.ADD else e for e in edits
        )
    bundle = conversation.basket.bundle(stock)
    corrects = heard.about("misunderstood") and (
        len(bundle) > 1 or any(e.good in bundle for e in heard.all(Goods))
    )
    corrects = corrects and not heard.all(Dish) and [e.verb is Verb.ONLY for e in heard.all(Goods)] == [False]
    keep = corrects or (base is not None and base is not conversation.queued)
    whole = heard.offers and heard.all(Goods) and all(each.amount for each in heard.all(Goods))
    if whole or (base and not edits):
        conversation = replace(conversation, waiting=None)  # A whole order replaces our question.
    draft = apply_edits(edits, conversation.basket if base is None else base, conversation, stock, keep)
    bundle = draft.basket.bundle(stock)
    if len(bundle) + len(draft.missing) > MAX_GOODS_IN_ORDER or any(n > MAX_AMOUNT for n in bundle.values()):
        return _Outcome(replace(conversation, waiting=Clarity()), note="too_large")
    if draft.failed and draft.basket == conversation.basket:
        unknown_dish = any(isinstance(each, Dish) for each in edits)
        note = (
            "what_i_have" if unknown_dish else "unclear_number" if conversation.basket else "price_for_what"
        )
        return _Outcome(replace(conversation, waiting=Clarity()), note=note)
    total, waited = total_named(heard, draft.basket, context), conversation.waiting
    price = total.value if total else waited.price if isinstance(waited, Amounts) else None
    conversation = replace(
        conversation.with_basket(draft.basket if bundle else Basket()).avoiding(*draft.removed),
        waiting=Amounts(tuple(draft.missing), price, draft.adding) if draft.missing else None,
        focus=tuple(draft.focus) if len(heard.all(Goods)) <= 1 else (),
        queued=conversation.queued if heard.agree and context.standing else Basket(),
        another=conversation.another or again or any(each.verb is Verb.ADD for each in heard.edits),
    )
    unclear = tuple(each.good for each in heard.all(Goods) if each.unclear_unit)
    conversation = replace(conversation, purpose=draft.purpose or conversation.purpose)
    return _Outcome(conversation, Incomplete(unclear) if draft.missing else None)


def _stance(heard: Heard, conversation: Conversation, touched: bool, context: Context) -> _Outcome:
    """What a message with no new terms says of the basket."""
    budget, claimed, agree = heard.sum_as(PriceRole.BUDGET), heard.sum_as(PriceRole.QUOTED), heard.agree
    if not touched and heard.about("misunderstood"):
        return _Outcome(conversation)
    leaving = any(say.topic in ("leave", "finished") and not say.unsure for say in heard.says)
    if not touched and leaving and not heard.about("haggle", "quote", "price_list", "stall", "reconsider"):
        return _leave(heard, conversation, context)
    if isinstance(conversation.waiting, Amounts) and heard.about("refuse") and not heard.prices:
        # "No thanks" turns down the good that we asked about, not the order before it.
        return _Outcome(replace(conversation.avoiding(*conversation.waiting.goods), waiting=None), Request())
    trims = heard.about("trim") and not heard.about("haggle")
    if trims or (budget and not heard.about("advice", "money_left", "can_bake", "yield")):
        return _Outcome(conversation, Request(budget=budget, trim=True))
    refused = heard.offers or heard.sum_as(PriceRole.REFUSED)
    ours = context.quoted(conversation.basket)
    claims = (
        claimed is not None
        and (ours is None or claimed < ours)
        and all(say.topic in BUSINESS_TOPICS | {"rival_price", "why_us"} for say in heard.says)
    )
    leans = any(say.topic == "bulk" and not say.question for say in heard.says)
    if (heard.about(*HAGGLING) or refused or claims or leans) and not heard.about("why_price"):
        return _Outcome(conversation, Pushback(claimed))
    hedges = agree and agree.modifiers - {Modifier.NEGATED, Modifier.DELAYED}
    guessed = any(say.unsure and say.topic in ("price_list", "leave", "undo") for say in heard.says)
    if touched or guessed or heard.about(*_RESTATING, "why_price") or (hedges and not heard.says):
        return _Outcome(conversation, Request())
    stray = any(each.kind == "number" for each in heard.all(Unexplained))
    if stray and all(say.topic in BUSINESS_TOPICS | {""} for say in heard.says):
        return _Outcome(replace(conversation, waiting=Clarity()), note="unclear_number")
    if heard.about(*_EDITING) and not heard.all(Unstocked):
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
    waiting = conversation.waiting
    if isinstance(waiting, Amounts) and heard.about("refuse", "leave") and context.standing:
        basket = conversation.basket_for(context.standing.bundle, context.stock)
        return _Outcome(replace(conversation, basket=basket, waiting=None), Request())
    if heard.about("leave", "finished", "refuse"):
        return _Outcome(replace(conversation, waiting=None, queued=Basket()), note="farewell")
    if isinstance(waiting, Amounts) and heard.offers:
        return _Outcome(
            replace(conversation, waiting=replace(waiting, price=heard.offers[-1].value)), Incomplete()
        )
    silent = all(say.topic in BUSINESS_TOPICS | PLEASANTRIES for say in heard.says) and not heard.all(
        Unstocked
    )
    notes = {
        "advice": heard.sum_as(PriceRole.BUDGET) or heard.about("trim"),
        "price_for_what": heard.offers,
        "nothing_to_haggle": heard.about(*HAGGLING),
        "catalogue": heard.about("order", *_EDITING),
        "nothing_standing": heard.about(*_RESTATING[1:], "take_tip"),
    }
    return _Outcome(conversation, note=next((note for note, fits in notes.items() if fits and silent), ""))
