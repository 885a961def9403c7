"""Carries out the edits that name a dish."""

from dataclasses import replace
from decimal import Decimal

from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts
from agent.seller.protocol import Stock
from agent.seller.resolve.draft import Draft
from agent.seller.resolve.heard import TAKING_OUT
from nlu.commands import Dish, Goods, Verb


def named_once(dishes: list[Dish]) -> list[Dish]:
    """Leaves out mere mentions, of a dish that the message counts elsewhere or passes over for another."""
    only = next((dish for dish in dishes if dish.verb is Verb.ONLY), None)
    dishes = [d for d in dishes if not (only and d.aside and d.verb is Verb.ORDER and d.clause < only.clause)]
    counted = {dish.name for dish in dishes if dish.count and dish.verb not in TAKING_OUT}
    bare = [d for d in dishes if not (d.count or d.flavour) and d.verb in (Verb.ORDER, Verb.SET)]
    last = {dish.name: dish for dish in bare if dish.name not in counted}
    return [dish for dish in dishes if dish not in bare or dish is last.get(dish.name)]


def flavours_as_dishes(
    goods: list[Goods], dishes: list[Dish], base: Basket, stock: Stock
) -> tuple[list[Goods], list[Dish]]:
    """ "One chocolate and one vanilla" counts the cakes under discussion, not ounces and teaspoons."""
    names = {dish.name for dish in dishes if dish.name} or {bake.recipe for bake in base.bakes}
    recipe = stock.recipe_called(names.pop()) if len(names) == 1 else None
    total = sum(dish.count or 1 for dish in dishes) or sum(bake.count for bake in base.bakes)
    flavours = [e for e in goods if recipe and e.good in recipe.flavourings and e.verb not in TAKING_OUT]
    if len(flavours) > 1 and not any(e.amount for e in flavours) and not total % len(flavours):
        goods = [replace(e, amount=Decimal(total // len(flavours))) if e in flavours else e for e in goods]
    counted = [e for e in goods if recipe and e.good in recipe.flavourings and e.amount and not e.measured]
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


def only_explain(dishes: list[Dish], goods: list[Goods], asked: Amounts | None, stock: Stock) -> bool:
    """Whether the dishes say what the goods are for, as in "flour for 3 cakes"."""
    recipes = [recipe for dish in dishes if (recipe := stock.recipe_called(dish.name))]
    if not all((dish.purpose or dish.verb is Verb.ORDER) and dish.verb not in TAKING_OUT for dish in dishes):
        return False
    wanted = [each for each in goods if each.verb not in TAKING_OUT]
    if any(each.each for each in wanted):
        return False
    if not wanted:
        return asked is not None and not asked.enquiry and not goods and all(dish.purpose for dish in dishes)
    ingredients = [e for e in wanted if any(e.good in recipe.ingredients for recipe in recipes)]
    lead = dishes[0].purpose and (wanted[0].start < dishes[0].start or dishes[0].aside)
    uncounted = any(dish.purpose or dish.count is None for dish in dishes)
    return lead or (uncounted and any(each.verb is not Verb.ADD for each in ingredients))


def recounts_a_purpose(dishes: list[Dish], draft: Draft) -> bool:
    """After "eggs for 3 cakes", "make it 4 cakes" still asks for the eggs alone."""
    basket, purpose = draft.before, draft.conversation.purpose
    if len(dishes) != 1 or len(purpose) != 1 or basket.bakes or not basket or not dishes[0].count:
        return False
    (dish,), (bake,) = dishes, purpose
    whole = basket.extras.keys() >= draft.stock.recipes[bake.recipe].ingredients.keys()
    served = all(bake.need(good, draft.stock) == amount for good, amount in basket.extras.items())
    return (
        served
        and not whole
        and dish.count != bake.count
        and is_of(dish, bake, draft.stock)
        and (dish.verb is Verb.SET or dish.name is None)
    )


def is_of(dish: Dish, bake: Bake, stock: Stock) -> bool:
    recipe = stock.recipe_called(dish.name)
    return dish.name is None or (recipe is not None and recipe.name == bake.recipe)


def bake_of(dish: Dish, draft: Draft) -> Bake | None:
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
    count = dish.count or ((dish.verb is not Verb.ADD or dish.purpose) and implied) or 1
    flavour = dish.flavour if dish.flavour in recipe.flavourings and dish.flavour in stock.costs else None
    return Bake(recipe.name, int(count), flavour)


def apply_dish(dish: Dish, before: list[Dish], draft: Draft) -> None:
    if (bake := bake_of(dish, draft)) is None:
        draft.failed = True
        return
    basket = draft.basket
    draft.named |= {bake.recipe} if dish.verb not in TAKING_OUT else set()
    alike = [each for each in basket.bakes if each.recipe == bake.recipe]
    exact = [each for each in alike if each.flavour == bake.flavour] or alike * (not bake.flavour)
    # A recount keeps the flavour.
    flavours = {each.flavour for each in draft.before.bakes if each.recipe == bake.recipe}
    flavoured = replace(
        bake, flavour=bake.flavour or (flavours.pop() if len(flavours) == 1 and not draft.removed else None)
    )
    listed = any(each.verb not in TAKING_OUT and is_of(each, bake, draft.stock) for each in before)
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
