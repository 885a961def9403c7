"""Carries out the edits that name a good."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import ZERO
from agent.seller.conversation import Choice
from agent.seller.resolve.draft import Draft
from agent.seller.resolve.heard import TAKING_OUT
from nlu.commands import Goods, Verb


def apply_goods(edit: Goods, edits: list[Goods], draft: Draft) -> None:
    good, verb, waiting = edit.good, edit.verb, draft.conversation.waiting
    if good not in draft.stock.costs:
        return
    if verb in TAKING_OUT:
        # What was added on top of a recipe goes before its ingredients do.
        needed = sum(b.goods(draft.stock).get(good, ZERO) for b in draft.basket.bakes)
        on_top = verb is Verb.REMOVE and draft.before.extras.get(good, ZERO) > 0
        draft.removed.append(good)
        draft.change(good, verb, edit.amount or draft.amount_of(good) - needed * on_top)
        return
    twice = any(
        each.good == good and each.start < edit.start and each.verb not in TAKING_OUT for each in edits
    )
    verb = Verb.ADD if twice or (draft.adding and good in draft.missing) else verb
    amount = edit.amount or (waiting.number if isinstance(waiting, Choice) else None)
    if edit.each and amount and draft.basket.bakes:
        amount *= sum(b.count for b in draft.basket.bakes if b.need(good, draft.stock)) or 1
    rescaled = verb is Verb.SCALE and draft.amount_of(good)
    if edit.same_amount and not rescaled and (same := _implied_amount(edit, edits, draft)):
        verb, amount = Verb.SET, same * (edit.amount or 1 if verb is Verb.SCALE else 1)
    if amount is None and not edit.unclear_unit:
        if verb is Verb.SET and _flavour(good, draft):
            return
        known = verb is not Verb.ADD or edit.definite or any(each.same_amount for each in edits)
        if known and draft.amount_of(good) and not draft.purpose:
            draft.focus = draft.focus if verb is Verb.KEEP else [good]
            return
        if _flavour(good, draft):
            return
        amount = _implied_amount(edit, edits, draft)
    if amount is None:
        draft.missing += [good] * (good not in draft.missing)
        draft.adding |= verb is Verb.ADD
        draft.focus = [good]
    else:
        draft.change(good, verb, amount)


def _flavour(good: str, draft: Draft) -> bool:
    """Gives the flavour to the bakes that it suits: the plain ones, or else all."""
    basket = draft.basket
    meant = draft.named or {bake.recipe for bake in draft.purpose or basket.bakes}
    suited = [
        b for b in basket.bakes if b.recipe in meant and good in draft.stock.recipes[b.recipe].flavourings
    ]
    chosen = [bake for bake in suited if not bake.flavour] or suited
    if not chosen:
        return False
    draft.basket = basket.with_bakes(*(replace(b, flavour=good) if b in chosen else b for b in basket.bakes))
    draft.missing = [each for each in draft.missing if each != good]
    return True


def _implied_amount(edit: Goods, edits: list[Goods], draft: Draft) -> Decimal | None:
    """The amount of a good that was named without one, from the nearest thing that gives it."""
    good, stock, conversation = edit.good, draft.stock, draft.conversation
    before = draft.before.bundle(stock)
    if edit.same_amount:
        earlier = {**conversation.bought.bundle(stock), **before, **draft.basket.bundle(stock)}
        return earlier.get(draft.focus[-1] if draft.focus else "") or next(reversed(earlier.values()), None)
    if need := sum((bake.need(good, stock) for bake in draft.purpose), ZERO):
        return need
    if good in before and not draft.amount_of(good):
        return before[good]  # "just the eggs"
    if draft.amount_of(good):
        return None  # "more eggs"
    swapped = [each.good for each in edits if each.verb is Verb.REMOVE and each.good in before]
    if edit.verb is Verb.SET and not draft.basket:
        swapped = list(before)  # "the same, but flour"
    restored = edit.verb is Verb.KEEP and edit.definite
    if (
        len(swapped) == 1
        and not restored
        and (stock.units[swapped[0]] == stock.units[good] or not edit.definite)
    ):
        return before[swapped[0]]
    if not edit.definite and good not in (
        *conversation.idea.bundle(stock),
        *conversation.queued.bundle(stock),
    ):
        return None
    baskets = (conversation.idea, conversation.queued, *reversed(conversation.earlier))
    known = next((bundle[good] for each in baskets if good in (bundle := each.bundle(stock))), None)
    return known or sum((bake.need(good, stock) for bake in conversation.purpose), ZERO) or None
