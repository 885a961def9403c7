"""Carries out the edits that give only an amount, by finding what it is for."""

from decimal import Decimal

from agent.seller.basket import ZERO
from agent.seller.resolve.dishes import apply_dish
from agent.seller.resolve.draft import Draft
from nlu.commands import Amount, Dish, Verb

_SMALLEST_MEASURE = Decimal("0.25")  # a teaspoon does not suit flour


def apply_amounts(amounts: list[Amount], draft: Draft) -> None:
    stock = draft.stock
    given = [amount for amount in amounts if amount.verb is not Verb.REMOVE]
    if len(given) == 1 and len(amounts) == 2:
        # "Not 8 ounces, just 3": the amount that is taken back shows which good is meant.
        (wrong,) = (amount for amount in amounts if amount not in given)
        bundle = draft.basket.bundle(stock)
        draft.focus = [good for good, n in bundle.items() if n == _for(wrong, good)] or draft.focus
        amounts = given
    listed = draft.missing or list(draft.basket.bundle(stock))
    answers = draft.missing and all(
        _for(amount, good) and not amount.each for good, amount in zip(listed, amounts, strict=False)
    )
    if answers or len(amounts) == len(listed) > 1:
        for good, amount in zip(list(listed), amounts, strict=False):
            _change(good, amount, draft)
        return
    for amount in amounts:
        _apply_amount(amount, draft)


def _apply_amount(amount: Amount, draft: Draft) -> None:
    basket, stock, value = draft.basket, draft.stock, amount.value
    goods = list(basket.bundle(stock))
    if (
        value
        and basket
        and not draft.missing
        and (amount.verb is Verb.SCALE or (amount.lots and (value < 1 or not _is_countable(draft))))
    ):
        draft.basket = basket.scaled(value + (amount.verb is Verb.ADD), stock)
    elif value and basket.bakes and not draft.missing and (amount.each or not draft.focus) and not value % 1:
        if len(basket.bakes) > 1 and not amount.each:
            draft.failed = True
        for bake in basket.bakes if not draft.failed else ():
            apply_dish(Dish(_recount(amount.verb), bake.recipe, value, bake.flavour), [], draft)
    elif amount.each:
        for good in list(draft.missing or goods or draft.focus or stock.units):
            _change(good, amount, draft)
    else:
        near = [*draft.missing[:1], *reversed(draft.focus), *(goods if len(goods) == 1 else ())]
        if value is None:
            near = [
                good for good in (*draft.missing, *near, *reversed(goods)) if _suits(amount, good)
            ] or near
        if near:
            _change(near[0], amount, draft)
        draft.failed |= not near


def _is_countable(draft: Draft) -> bool:
    """Whether there is one thing that a bare number could count."""
    basket = draft.basket
    return bool(draft.missing) or len(draft.focus) == 1 or len(basket.bakes or basket.extras) == 1


def _recount(verb: Verb) -> Verb:
    return verb if verb in (Verb.ADD, Verb.REMOVE) else Verb.SET


def _for(amount: Amount, good: str) -> Decimal | None:
    return amount.value or amount.by_good.get(good)


def _suits(amount: Amount, good: str) -> bool:
    return amount.by_good.get(good, ZERO) >= _SMALLEST_MEASURE


def _change(good: str, amount: Amount, draft: Draft) -> None:
    if size := _for(amount, good):
        draft.change(
            good, Verb.ADD if draft.adding and good in draft.missing else _recount(amount.verb), size
        )
    else:
        draft.missing += [good] * (good not in draft.missing)
