"""Carries out a message's edits on the basket, and decides whether they start a new order."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import Basket
from agent.seller.conversation import Amounts, Conversation
from agent.seller.protocol import Stock
from agent.seller.resolve.amounts import apply_amounts
from agent.seller.resolve.dishes import (
    apply_dish,
    bake_of,
    flavours_as_dishes,
    is_of,
    named_once,
    only_explain,
    recounts_a_purpose,
)
from agent.seller.resolve.draft import Draft
from agent.seller.resolve.goods import apply_goods
from agent.seller.resolve.heard import TAKING_OUT
from nlu.commands import Amount, Dish, Edit, Goods, Modifier, Verb

_STARTING = (Verb.ORDER, Verb.ONLY, Verb.NEXT)


def apply_edits(
    edits: Sequence[Edit], base: Basket, conversation: Conversation, stock: Stock, keep: bool = False
) -> Draft:
    """With `keep`, the edits never start a new order."""
    asked = conversation.waiting if isinstance(conversation.waiting, Amounts) else None
    draft = Draft(base, base, conversation, stock, focus=list(conversation.focus))
    goods, amounts = _paired(edits, base)
    dishes = named_once([edit for edit in edits if isinstance(edit, Dish)])
    if not goods and recounts_a_purpose(dishes, draft):
        goods = [Goods(Verb.SET, good) for good in base.extras]
        dishes = [replace(dishes[0], purpose=True, aside=True)]
    goods, dishes = flavours_as_dishes(goods, dishes, base, stock)
    if dishes and only_explain(dishes, goods, asked, stock):
        draft.purpose, dishes = tuple(bake for dish in dishes if (bake := bake_of(dish, draft))), []
        if asked and not goods:
            goods = [Goods(Verb.ADD if asked.adding else Verb.KEEP, good) for good in asked.goods]
    others = [each for each in goods if each.amount or each.verb is not Verb.KEEP]
    answers = asked and (not (others or dishes) or any(each.good in asked.goods for each in goods))
    if asked and answers and not any(each.verb is Verb.ONLY for each in goods):
        draft.missing, draft.adding = list(asked.goods), asked.adding
        if asked.enquiry and (goods or [each.each for each in amounts] == [False]):
            draft.missing = [] if goods else draft.missing[-1:]
    if not keep and (not answers or (asked and asked.enquiry)) and _starts_afresh(goods, dishes, draft):
        draft.basket = Basket()
    # "I meant 3. And 2 cups of flour" first corrects what was there.
    # So does "3 teaspoons of that and 2 eggs" first say how much of what we spoke of.
    leading = [
        each
        for each in amounts
        if goods
        and each.start < goods[0].start
        and goods[0].amount
        and ((asked and not each.or_price) or (each.verb is Verb.SET and each.clause < goods[0].clause))
    ]
    apply_amounts(leading, draft)
    amounts = [each for each in amounts if each not in leading]
    for index, dish in enumerate(dishes):
        apply_dish(dish, dishes[:index], draft)
    # What the buyer has already is taken out last, so that it also holds for a recipe.
    for edit in sorted(goods, key=lambda each: each.verb is Verb.OWN):
        apply_goods(edit, goods, draft)
    uncounted = any(dish.count is None for dish in dishes)
    unchanged = draft.basket == base and not any(each.amount for each in goods)
    # In "not 7 eggs, put 4", the loose amount takes the place of the one that went.
    vacated = draft.removed and all(not each.amount or each.verb is Verb.REMOVE for each in goods)
    loose = not (goods or dishes) or draft.missing or uncounted or unchanged or vacated
    apply_amounts([each for each in amounts if loose or each.verb is Verb.SCALE], draft)
    return draft


def _paired(edits: Sequence[Edit], base: Basket) -> tuple[list[Goods], list[Amount]]:
    """Gives a lone amount to goods that lack one: "make one of them chocolate", "eggs and milk, both 4"."""
    goods = [edit for edit in edits if isinstance(edit, Goods)]
    amounts = [edit for edit in edits if isinstance(edit, Amount)]
    if len(amounts) != 1 or not goods or any(each.amount for each in goods):
        return goods, amounts
    (amount,) = amounts
    if len(goods) == 1 and amount.lots:
        verb = Verb.SET if base.bakes and goods[0].verb is Verb.ADD else goods[0].verb
        return [replace(goods[0], verb=verb, amount=amount.value)], []
    if len(goods) > 1 and amount.each:
        return [replace(each, amount=amount.value or amount.by_good.get(each.good)) for each in goods], []
    return goods, amounts


def _starts_afresh(goods: list[Goods], dishes: list[Dish], draft: Draft) -> bool:
    """A whole list is a new order, and so is a thing that the basket lacks. One new amount is an edit."""
    stock, bakes, bundle = draft.stock, draft.before.bakes, draft.before.bundle(draft.stock)
    edits: list[Goods | Dish] = [*dishes, *goods]
    wanted = [each for each in edits if each.verb not in TAKING_OUT]
    known = [each for each in wanted if _is_in_basket(each, draft)]
    verbs = {each.verb for each in wanted}
    if Verb.ONLY in verbs and verbs <= {Verb.ONLY, Verb.ORDER}:
        # "Only 2 eggs" changes an amount, where "just the eggs" drops the rest.
        recounts = len(wanted) == 1 and known and _count(wanted[0]) not in (None, *bundle.values())
        return not recounts or (len(bundle) == 1 and not bakes)
    swaps = any(each.verb is Verb.REMOVE for each in dishes) or (
        not dishes and any(each.good in bundle for each in goods if each.verb in TAKING_OUT)
    )
    compares = any(each.same_amount and each.verb is not Verb.NEXT for each in goods)
    for_the_bakes = not dishes and all(any(bake.need(each.good, stock) for bake in bakes) for each in goods)
    elsewhere = any(bake.recipe not in {each.recipe for each in bakes} for bake in draft.purpose)
    if not wanted or swaps or compares or (for_the_bakes and not known and not elsewhere):
        return False
    if not verbs <= set(_STARTING):
        # A correction replaces a lone thing, but not a list.
        lone = len(bakes) + len(draft.before.extras) == 1 and (bool(dishes) or not bakes)
        # It would not repeat an amount that stays, unless it were the whole list.
        relists = len(known) < len(wanted) and any(e.amount and e.amount == bundle.get(e.good) for e in goods)
        return verbs <= {Verb.SET, *_STARTING} and ((lone and not known) or relists)
    flavours = all(any(e.good in stock.recipes[bake.recipe].flavourings for bake in bakes) for e in goods)
    if not (dishes or flavours) and (draft.conversation.volunteered or (bakes and _is_an_enquiry(goods))):
        return True
    lone_change = len(wanted) == 1 and known and not (_picks_out(wanted[0], draft) or draft.purpose)
    return not lone_change and not (Verb.NEXT in verbs and len(known) == len(wanted))


def _is_in_basket(edit: Goods | Dish, draft: Draft) -> bool:
    if isinstance(edit, Goods):
        return edit.good in draft.before.bundle(draft.stock)
    return any(is_of(edit, bake, draft.stock) for bake in draft.before.bakes)


def _is_an_enquiry(goods: list[Goods]) -> bool:
    """With a cake under discussion, "how much for 4 eggs?" is about the eggs alone."""
    return all(each.amount and each.verb is Verb.ORDER and Modifier.ASKED in each.modifiers for each in goods)


def _count(edit: Goods | Dish) -> Decimal | None:
    return edit.amount if isinstance(edit, Goods) else edit.count


def _picks_out(edit: Goods | Dish, draft: Draft) -> bool:
    """ "I'll take the eggs" names a part of the basket as it stands, and so leaves the rest."""
    if isinstance(edit, Dish):
        counts = [bake.count for bake in draft.before.bakes if is_of(edit, bake, draft.stock)]
        return (
            edit.count in (None, sum(counts)) and not edit.flavour and len(counts) < len(draft.before.bakes)
        )
    same = edit.amount in (None, draft.before.bundle(draft.stock)[edit.good])
    return (
        same
        and edit.modifiers <= {Modifier.ASKED, Modifier.CONDITIONAL}
        and (edit.taken or edit.amount is not None or not draft.before.bakes)
    )
