"""Recipes in conversation: turning "enough for 3 cakes" into goods, and noticing what a bake still lacks."""

import re
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, gcd

from agent.seller.cues import Cues, tidy
from agent.seller.memory import Goods
from agent.seller.protocol import Bundle, Stock
from agent.seller.recipes import RECIPES, Recipe
from nlu.reading import Entity, Reading

_BY_WORD = {word: recipe for recipe in RECIPES.values() for word in recipe.words}
_RECIPE_WORD = re.compile(rf"\b({'|'.join(sorted(_BY_WORD, key=len, reverse=True))})\b", re.IGNORECASE)
_BETWEEN_COUNT_AND_RECIPE = re.compile(
    r"(x ?)?((more|less|fewer|extra|big|nice|plain|birthday|"
    r"batch(es)?|stacks?|lots?|sets?|rounds?|of|flavou?red|\|) ?)*"
)
_UNWANTED = re.compile(r"\b(no|not|instead of|rather than|forget|without)( the| a| any)?$")
_PURPOSE = re.compile(r"\b(for|to (make|bake)|making|baking)( (my|the|our|some))?$")


@dataclass(frozen=True, slots=True)
class Bake:
    recipe: Recipe
    count: int
    counted: bool = True  # False when the message gave no count and one is assumed
    flavour: Entity | None = None  # "2 chocolate cakes"
    start: int = 0  # of its count, or else of its name
    name_start: int = 0


@dataclass(frozen=True, slots=True)
class Suggestion:
    recipe: Recipe
    goods: Goods
    is_flavouring: bool


def recipes_in(stock: Stock) -> list[Recipe]:
    return [recipe for recipe in RECIPES.values() if recipe.ingredients.keys() <= stock.costs.keys()]


def bakes_named(reading: Reading, stock: Stock) -> list[Bake]:
    known = recipes_in(stock)
    found = [(_BY_WORD.get(m.group().lower()), m) for m in _RECIPE_WORD.finditer(reading.text)]
    bakes = [_bake(reading, recipe, match.start()) for recipe, match in found if recipe and recipe in known]
    wanted = [bake for bake in bakes if not _UNWANTED.search(tidy(reading.text[: bake.start]))]
    wanted = [bake for bake in wanted if not tidy(reading.text[: bake.name_start]).endswith("piece of")]
    # "I love cake, so enough for 3 cakes" names one bake.
    counted = {bake.recipe.name for bake in wanted if bake.counted}
    uncounted = {b.recipe.name: b for b in wanted if b.recipe.name not in counted}
    return [*(bake for bake in wanted if bake.counted), *uncounted.values()]


def _bake(reading: Reading, recipe: Recipe, start: int) -> Bake:
    text = reading.text
    beside = (
        each for each in reading.entities if each.end <= start and not text[each.end : start].strip(" -")
    )
    flavour = next((each for each in beside if each.value in recipe.flavourings), None)
    front = text[: flavour.start] + "|" * (start - flavour.start) if flavour else text[:start]
    for entity in reversed(reading.entities):
        before = entity.entity == "sys-number" and entity.end <= start and entity.numeric_value
        if before and _BETWEEN_COUNT_AND_RECIPE.fullmatch(tidy(front[entity.end :])):
            return Bake(recipe, ceil(entity.numeric_value or 1), True, flavour, entity.start, start)
    article = re.search(
        r"\b(an?|one|another|(a )?(couple|pair)( of)?) (\w+ of )?([|]+| ?)$", front, re.IGNORECASE
    )
    count = 2 if article and article.group(3) else 1
    return Bake(recipe, count, article is not None, flavour, article.start() if article else start, start)


def is_purpose_only(reading: Reading, cues: Cues, bakes: list[Bake]) -> bool:
    """Whether the bake only explains an order, as in "4 eggs for my cake"."""
    return "supplies" not in cues and any(_PURPOSE.search(tidy(reading.text[: b.start])) for b in bakes)


def goods_for(bakes: list[Bake], extras: list[str], stock: Stock) -> Goods:
    """The ingredients of `bakes`, with each one's own flavour or else the first of `extras` that suits it."""
    bundle: Goods = {}
    for bake in bakes:
        needed = bake.recipe.bundle(bake.count)
        flavours = [bake.flavour.value] if bake.flavour else extras
        flavour = next((g for g in flavours if g in bake.recipe.flavourings and g in stock.costs), None)
        if flavour:
            needed[flavour] = Decimal(bake.recipe.flavourings[flavour].most * bake.count)
        bundle = combined(bundle, needed)
    return bundle


def combined(first: Bundle, second: Bundle) -> Goods:
    return {good: first.get(good, Decimal(0)) + second.get(good, Decimal(0)) for good in {**first, **second}}


def suggest(bundle: Bundle, pantry: Bundle, stock: Stock) -> Suggestion | None:
    """A flavouring for what this order makes, or else the one ingredient that it lacks."""
    goods = combined(pantry, bundle)
    recipes = [recipe for recipe in recipes_in(stock) if recipe.ingredients.keys() & bundle.keys()]
    bakeable = [recipe for recipe in recipes if recipe.count_from(goods) > recipe.count_from(pantry)]
    for recipe in bakeable:
        flavours = [good for good in recipe.flavourings if good in stock.costs]
        if not flavours or any(good in goods for good in flavours):
            return None
        amount = recipe.flavourings[flavours[0]].most * recipe.count_from(goods)
        return Suggestion(recipe, {flavours[0]: Decimal(amount)}, is_flavouring=True)
    for recipe in recipes:
        counts = {good: int(goods.get(good, 0) // need) for good, need in recipe.ingredients.items()}
        lacking = [good for good, count in counts.items() if count == 0]
        if len(lacking) == 1 and lacking[0] not in bundle:
            good, possible = lacking[0], min(count for count in counts.values() if count)
            amount = recipe.ingredients[good] * possible
            return Suggestion(recipe, {good: amount - goods.get(good, Decimal(0))}, is_flavouring=False)
    return None


def scale_down(bundle: Goods, share: Decimal, stock: Stock) -> Goods:
    """At most `share` of `bundle` by cost: in proportion, or in whole bakes, or whatever fits."""
    whole = all(amount % 1 == 0 for amount in bundle.values())
    portions = gcd(*(int(amount) for amount in bundle.values())) if whole else 1
    if kept := int(portions * share):
        return {good: amount / portions * kept for good, amount in bundle.items()}
    if recipes := [recipe for recipe in recipes_in(stock) if recipe.count_from(bundle)]:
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
