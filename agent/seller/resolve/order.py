"""Carries out a message's edits on the basket."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from agent.seller.basket import ZERO, Bake, Basket
from agent.seller.conversation import Amounts, Choice, Conversation
from agent.seller.protocol import Stock
from agent.seller.resolve.heard import TAKING_OUT
from nlu.commands import Amount, Dish, Edit, Goods, Verb

_STARTING = (Verb.ORDER, Verb.ONLY, Verb.NEXT)
_SMALLEST_MEASURE = Decimal("0.25")  # a teaspoon does not suit flour


@dataclass(slots=True)
class Draft:
    """The basket as a message's edits are applied to it, one by one."""

    basket: Basket
    before: Basket  # what the edits refer to
    conversation: Conversation
    stock: Stock
    missing: list[str] = field(default_factory=list)  # goods that need an amount
    adding: bool = False  # those amounts come on top
    focus: list[str] = field(default_factory=list)  # the goods that a bare amount is for
    purpose: tuple[Bake, ...] = ()  # what goods with no amount are for
    removed: list[str] = field(default_factory=list)
    bakes_removed: int = 0
    failed: bool = False  # an edit had nothing to apply to

    def amount_of(self, good: str) -> Decimal:
        return self.basket.bundle(self.stock).get(good, ZERO)

    def change(self, good: str, verb: Verb, amount: Decimal) -> None:
        had = self.amount_of(good)
        results = {Verb.ADD: had + amount, Verb.SCALE: had * amount} | dict.fromkeys(TAKING_OUT, had - amount)
        self.basket = self.basket.with_amount(good, results.get(verb, amount), self.stock)
        self.missing = [each for each in self.missing if each != good]
        self.focus = [good]


def apply_edits(
    edits: Sequence[Edit], base: Basket, conversation: Conversation, stock: Stock, keep: bool = False
) -> Draft:
    """With `keep`, the edits never start a new order."""
    goods = [edit for edit in edits if isinstance(edit, Goods)]
    dishes = [edit for edit in edits if isinstance(edit, Dish)]
    asked = conversation.waiting if isinstance(conversation.waiting, Amounts) else None
    draft = Draft(base, base, conversation, stock, focus=list(conversation.focus))
    amounts = [edit for edit in edits if isinstance(edit, Amount)]
    if len(goods) == len(amounts) == 1 and amounts[0].lots and not goods[0].amount:
        goods, amounts = [replace(goods[0], amount=amounts[0].value)], []  # "make one of them chocolate"
    counted = {dish.name for dish in dishes if dish.count and dish.verb not in TAKING_OUT}
    bare = {
        dish.name: dish
        for dish in dishes
        if not dish.count and not dish.flavour and dish.verb in (Verb.ORDER, Verb.SET)
    }
    dishes = [
        d
        for d in dishes
        if d.count
        or d.flavour
        or d.verb not in (Verb.ORDER, Verb.SET)
        or (d is bare[d.name] and d.name not in counted)
    ]
    goods, dishes = _flavours_as_dishes(goods, dishes, base, stock)
    if dishes and _only_explain(dishes, goods, asked, stock):
        draft.purpose, dishes = tuple(bake for dish in dishes if (bake := _bake(dish, draft))), []
        if asked and not goods:
            goods = [Goods(Verb.ADD if asked.adding else Verb.KEEP, good) for good in asked.goods]
    answers = asked and (not (goods or dishes) or any(each.good in asked.goods for each in goods))
    if asked and answers and not any(each.verb is Verb.ONLY for each in goods):
        draft.missing, draft.adding = list(asked.goods), asked.adding
        if asked.enquiry and goods:
            draft.missing = []
    if not keep and (not answers or (asked and asked.enquiry)) and _starts_afresh(goods, dishes, draft):
        draft.basket = Basket()
    # "I meant 3. And 2 cups of flour" first corrects what was there.
    leading = [each for each in amounts if goods and each.verb is Verb.SET and each.clause < goods[0].clause]
    _apply_amounts(leading, draft)
    amounts = [each for each in amounts if each not in leading]
    for index, dish in enumerate(dishes):
        _apply_dish(dish, dishes[:index], draft)
    # What the buyer has already is taken out last, so that it also holds for a recipe.
    for edit in sorted(goods, key=lambda each: each.verb is Verb.OWN):
        _apply_goods(edit, goods, draft)
    uncounted = any(dish.count is None for dish in dishes)
    loose = (
        not (goods or dishes)
        or draft.missing
        or uncounted
        or (draft.basket == base and not any(each.amount for each in goods))
    )
    _apply_amounts([each for each in amounts if loose or each.verb is Verb.SCALE], draft)
    return draft


def _flavours_as_dishes(
    goods: list[Goods], dishes: list[Dish], base: Basket, stock: Stock
) -> tuple[list[Goods], list[Dish]]:
    """ "One chocolate and one vanilla" counts the cakes under discussion, not ounces and teaspoons."""
    names = {dish.name for dish in dishes if dish.name} or {bake.recipe for bake in base.bakes}
    recipe = stock.recipe_called(names.pop()) if len(names) == 1 else None
    counted = [e for e in goods if recipe and e.good in recipe.flavourings and e.amount and not e.measured]
    total = sum(dish.count or 1 for dish in dishes) or sum(bake.count for bake in base.bakes)
    shares = sum(edit.amount or 0 for edit in counted)
    if not recipe or not counted or shares > total or any(edit.verb in TAKING_OUT for edit in counted):
        return goods, dishes
    if len(counted) == 1 and (
        counted[0].verb is Verb.ADD or shares >= recipe.flavourings[counted[0].good].least
    ):
        return goods, dishes
    verb = dishes[0].verb if dishes else Verb.SET
    kept = next((bake.flavour for bake in base.bakes), None) if not dishes else dishes[0].flavour
    split = [Dish(verb, recipe.name, edit.amount, edit.good) for edit in counted]
    rest = [Dish(verb, recipe.name, Decimal(total - shares), kept)] if total > shares else []
    return [edit for edit in goods if edit not in counted], split + rest


def _only_explain(dishes: list[Dish], goods: list[Goods], asked: Amounts | None, stock: Stock) -> bool:
    """Whether the dishes say what the goods are for, as in "flour for 3 cakes"."""
    recipes = [recipe for dish in dishes if (recipe := stock.recipe_called(dish.name))]
    if not all((dish.purpose or dish.verb is Verb.ORDER) and dish.verb not in TAKING_OUT for dish in dishes):
        return False
    wanted = [each for each in goods if each.verb not in TAKING_OUT]
    if not wanted:
        return asked is not None and not asked.enquiry and not goods and all(dish.purpose for dish in dishes)
    ingredients = [e for e in wanted if any(e.good in recipe.ingredients for recipe in recipes)]
    lead = dishes[0].purpose and (wanted[0].start < dishes[0].start or dishes[0].aside)
    uncounted = any(dish.purpose or dish.count is None for dish in dishes)
    return lead or (uncounted and any(each.verb is not Verb.ADD for each in ingredients))


def _starts_afresh(goods: list[Goods], dishes: list[Dish], draft: Draft) -> bool:
    """A whole list is a new order, and so is a thing that the basket lacks. One new amount is an edit."""
    bundle, bakes = draft.before.bundle(draft.stock), draft.before.bakes
    edits: list[Goods | Dish] = [*dishes, *goods]
    wanted = [each for each in edits if each.verb not in TAKING_OUT]
    verbs = {each.verb for each in wanted}
    known = [
        each
        for each in wanted
        if (
            each.good in bundle
            if isinstance(each, Goods)
            else any(_matches(each, b, draft.stock) for b in bakes)
        )
    ]
    if Verb.ONLY in verbs and verbs <= {Verb.ONLY, Verb.ORDER}:
        # "Only 2 eggs" changes an amount, where "just the eggs" drops the rest.
        recounts = len(wanted) == 1 and known and _count(wanted[0]) not in (None, *bundle.values())
        return not recounts or (len(bundle) == 1 and not bakes)
    if not dishes and any(each.good in bundle for each in goods if each.verb in TAKING_OUT):
        return False
    if len(wanted) < len(edits) and dishes and any(each.verb is Verb.REMOVE for each in dishes):
        return False
    flavours = not dishes and all(any(bake.need(each.good, draft.stock) for bake in bakes) for each in goods)
    if (
        not wanted
        or (flavours and not known and not draft.purpose)
        or any(e.same_amount and e.verb is not Verb.NEXT for e in goods)
    ):
        return False
    if verbs <= set(_STARTING):
        flavours_only = all(
            any(e.good in draft.stock.recipes[b.recipe].flavourings for b in bakes) for e in goods
        )
        lone_change = len(wanted) == 1 and known and not (_picks_out(wanted[0], draft) or draft.purpose)
        return (draft.conversation.volunteered and not dishes and not flavours_only) or (
            not lone_change and not (Verb.NEXT in verbs and len(known) == len(wanted))
        )
    # A correction replaces a lone thing, but not a list.
    lone = len(bakes) + len(draft.before.extras) == 1 and (bool(dishes) or not bakes)
    return verbs <= {Verb.SET, *_STARTING} and not known and lone


def _count(edit: Goods | Dish) -> Decimal | None:
    return edit.amount if isinstance(edit, Goods) else edit.count


def _picks_out(edit: Goods | Dish, draft: Draft) -> bool:
    """ "I'll take the eggs" names a part of the basket as it stands, and so leaves the rest."""
    if isinstance(edit, Dish):
        counts = [bake.count for bake in draft.before.bakes if _matches(edit, bake, draft.stock)]
        return (
            edit.count in (None, sum(counts)) and not edit.flavour and len(counts) < len(draft.before.bakes)
        )
    same = edit.amount in (None, draft.before.bundle(draft.stock)[edit.good])
    return same and (edit.taken or not draft.before.bakes)


def _matches(dish: Dish, bake: Bake, stock: Stock) -> bool:
    recipe = stock.recipe_called(dish.name)
    return dish.name is None or (recipe is not None and recipe.name == bake.recipe)


def _bake(dish: Dish, draft: Draft) -> Bake | None:
    """A dish with its name and count filled in from the conversation."""
    stock, known = draft.stock, (*draft.before.bakes, *draft.conversation.purpose)
    recipe = stock.recipe_called(dish.name)
    if dish.name is None:
        # A batch is of what comes in batches, unless only something else is under discussion.
        batched = [each for each in stock.recipes.values() if each.singular != each.name]
        names = [bake.recipe for bake in known if stock.recipes[bake.recipe] in batched] or [
            b.recipe for b in known
        ]
        recipe = stock.recipes[names[0]] if names else next(iter(batched), None)
    if recipe is None:
        return None
    alike = [bake for bake in draft.before.bakes if bake.recipe == recipe.name]
    alike = alike or [
        bake for bake in draft.conversation.purpose if bake.recipe == recipe.name and dish.purpose
    ]
    # "Pancakes instead" keeps the count.
    swapped = draft.before.bakes if dish.verb in (Verb.NEXT, Verb.SET) else ()
    implied = draft.bakes_removed or sum(bake.count for bake in alike or swapped)
    count = dish.count or (dish.verb is not Verb.ADD and implied) or 1
    flavour = dish.flavour if dish.flavour in recipe.flavourings and dish.flavour in stock.costs else None
    return Bake(recipe.name, int(count), flavour)


def _apply_dish(dish: Dish, before: list[Dish], draft: Draft) -> None:
    if (bake := _bake(dish, draft)) is None:
        draft.failed = True
        return
    basket = draft.basket
    alike = [each for each in basket.bakes if each.recipe == bake.recipe]
    exact = [each for each in alike if each.flavour == bake.flavour] or alike * (not bake.flavour)
    # A recount keeps the flavour.
    flavours = {each.flavour for each in draft.before.bakes if each.recipe == bake.recipe}
    flavoured = replace(
        bake, flavour=bake.flavour or (flavours.pop() if len(flavours) == 1 and not draft.removed else None)
    )
    listed = any(each.verb not in TAKING_OUT and _matches(each, bake, draft.stock) for each in before)
    old, new = alike, [bake if basket != draft.before and dish.verb is Verb.ORDER else flavoured]
    if dish.verb in TAKING_OUT:
        old, new = ([], [replace(exact[-1], count=-bake.count)]) if exact and dish.count else (exact, [])
        draft.bakes_removed = bake.count if dish.count else sum(each.count for each in exact)
        draft.removed.append(bake.recipe)
    elif dish.verb is Verb.SCALE and alike:
        new = [replace(each, count=max(1, int(each.count * (dish.count or 1)))) for each in alike]
    elif dish.verb is Verb.ADD or listed or draft.bakes_removed:
        old, new = [], [bake if listed else flavoured]
    elif alike and not (dish.count or bake.flavour):
        new = alike
    elif len(alike) > 1 and len(exact) == 1 and dish.count and not before and dish.verb is not Verb.SET:
        old = exact
    at = basket.bakes.index(old[0]) if old else len(basket.bakes)
    bakes = [*basket.bakes[:at], *new, *(each for each in basket.bakes[at:] if each not in old)]
    draft.basket, draft.focus = basket.with_bakes(*bakes), []


def _apply_goods(edit: Goods, edits: list[Goods], draft: Draft) -> None:
    good, verb, waiting = edit.good, edit.verb, draft.conversation.waiting
    if good not in draft.stock.costs:
        return
    if verb in TAKING_OUT:
        draft.removed.append(good)
        draft.change(good, verb, edit.amount or draft.amount_of(good))
        return
    twice = any(
        each.good == good and each.start < edit.start and each.verb not in TAKING_OUT for each in edits
    )
    verb = Verb.ADD if twice or (draft.adding and good in draft.missing) else verb
    amount = edit.amount or (waiting.number if isinstance(waiting, Choice) else None)
    if edit.same_amount and (same := _implied_amount(edit, edits, draft)):
        verb, amount = Verb.SET, same * (edit.amount or 1 if verb is Verb.SCALE else 1)
    if amount is None and not edit.unclear_unit:
        if (verb is not Verb.ADD or edit.definite) and draft.amount_of(good) and not draft.purpose:
            draft.focus = [good]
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
    meant = {bake.recipe for bake in draft.purpose or basket.bakes}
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
    if len(swapped) == 1 and stock.units[swapped[0]] == stock.units[good]:
        return before[swapped[0]]
    if not edit.definite and good not in (
        *conversation.idea.bundle(stock),
        *conversation.queued.bundle(stock),
    ):
        return None
    baskets = (conversation.idea, conversation.queued, *reversed(conversation.earlier))
    known = next((bundle[good] for each in baskets if good in (bundle := each.bundle(stock))), None)
    return known or sum((bake.need(good, stock) for bake in conversation.purpose), ZERO) or None


def _apply_amounts(amounts: list[Amount], draft: Draft) -> None:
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
            _apply_dish(Dish(_recount(amount.verb), bake.recipe, value, bake.flavour), [], draft)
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
