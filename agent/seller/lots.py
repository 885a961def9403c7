"""Lots other than the order: more of its bake with the best flavouring for the cost, or a part of it."""

from decimal import Decimal
from math import gcd

from agent.seller.basket import Goods, combined
from agent.seller.protocol import Stock
from agent.seller.recipes import Recipe
from agent.seller.strategy import Situation


def lot_costing(outlay: float, situation: Situation) -> Goods | None:
    """The order, with as many more bakes as `outlay` covers at cost, and flavouring for the remainder.

    None when nothing more fits, or when the order is not for whole bakes, so that more of it may be no use.
    """
    order = situation.bundle
    recipe = next((each for each in situation.recipes.values() if _is_for(each, situation)), None)
    if recipe is None or not (each_costs := situation.cost_of(recipe.bundle(1))):
        return None
    more = max(0, int((outlay - situation.cost) / each_costs))
    lot = combined(order, recipe.bundle(more))
    lot = combined(lot, _flavouring(recipe, lot, outlay - situation.cost_of(lot), situation))
    return lot if lot != order else None


def can_be_trimmed(situation: Situation) -> bool:
    """Nothing of use is smaller than one bake, or one unit of a good."""
    order = situation.bundle
    return sum(order.values()) > 1 and all(order != each.bundle(1) for each in situation.recipes.values())


def _is_for(recipe: Recipe, situation: Situation) -> bool:
    basics = {good: n for good, n in situation.bundle.items() if good not in recipe.flavourings}
    return bool(basics) and basics == recipe.bundle(recipe.count_from(basics))


def _flavouring(recipe: Recipe, lot: Goods, outlay: float, situation: Situation) -> Goods:
    """A bake takes one flavouring, and its least amount brings the most for the cost."""
    costs = situation.unit_costs
    stocked = [good for good in recipe.flavourings if costs.get(good)]
    chosen = [good for good in stocked if good in lot]
    good = min(chosen or stocked, key=lambda each: costs[each] * recipe.flavourings[each].least, default=None)
    if good is None:
        return {}
    limits = recipe.flavourings[good]
    wanted = recipe.count_from(lot) * limits.least - int(lot.get(good, 0))
    amount = min(wanted, int(outlay / costs[good])) // limits.least * limits.least
    return {good: Decimal(amount)} if amount > 0 else {}


def scaled_down(bundle: Goods, share: Decimal, stock: Stock) -> Goods:
    """At most `share` of `bundle` by cost: in proportion, or in whole bakes, or whatever fits."""
    whole = all(amount % 1 == 0 for amount in bundle.values())
    portions = gcd(*(int(amount) for amount in bundle.values())) if whole else 1
    if kept := int(portions * share):
        return {good: amount / portions * kept for good, amount in bundle.items()}
    if recipes := [recipe for recipe in stock.recipes.values() if recipe.count_from(bundle)]:
        affordable = stock.cost_of(bundle) * share
        for recipe in recipes:
            each = stock.cost_of(recipe.bundle(1))
            if count := min(recipe.count_from(bundle), int(affordable / each) if each else 0):
                return recipe.bundle(count)
        return {}  # Part of a recipe bakes nothing.
    smaller = {good: Decimal(int(amount * share)) for good, amount in bundle.items()}
    for good in sorted(bundle, key=lambda good: -stock.costs[good]):
        room = stock.cost_of(bundle) * share - stock.cost_of(smaller)
        if smaller[good] + 1 <= bundle[good] and stock.costs[good] <= room:
            smaller[good] += 1
    return {good: amount for good, amount in smaller.items() if amount}
