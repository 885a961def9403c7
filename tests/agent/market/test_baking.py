from decimal import Decimal
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.bakery import BAKERY
from agent.market.baking import best_bake
from agent.market.game import Taste, draw_setup
from agent.seller.basket import combined
from agent.seller.shop import Shop
from tests.agent.market.puppets import bundle

BONUS = Decimal(2), Decimal(8)
TASTES = {
    "cake": Taste(Decimal(30), {"chocolate": BONUS, "vanilla": BONUS}),
    "pancake": Taste(Decimal(20), {"chocolate": BONUS, "blueberry": BONUS}),
}
ONE_CAKE = {"egg": 2, "flour": 2, "milk": 1, "sugar": 1}


@pytest.mark.parametrize(
    ("extra", "value"),
    [
        ({}, 30),
        ({"egg": "1.5"}, 0),
        ({"vanilla": 1}, 30),
        ({"vanilla": 2}, 32),
        ({"vanilla": 3}, 35),
        ({"vanilla": 9}, 38),
        ({"vanilla": 4, "chocolate": 6}, 38),
        ({"blueberry": 3}, 30),
        ({"flour": 4, "milk": 4}, 40),
    ],
)
def test_scores(extra, value):
    assert best_bake(bundle(**ONE_CAKE | extra), TASTES, BAKERY).value == value


def exhaustive_value(pantry, tastes):
    """Try every next item, with every flavouring and amount."""
    items = []
    for name, recipe in BAKERY.recipes.items():
        items.append((recipe.ingredients, float(tastes[name].worth)))
        for good, limits in recipe.flavourings.items():
            low, high = map(float, tastes[name].bonuses[good])
            for amount in range(limits.least, limits.most + 1):
                bonus = low + (high - low) * (amount - limits.least) / (limits.most - limits.least)
                items.append(({**recipe.ingredients, good: amount}, float(tastes[name].worth) + bonus))

    @cache
    def search(left):
        rests = (
            (tuple(n - uses.get(good, 0) for good, n in zip(BAKERY.goods, left, strict=True)), value)
            for uses, value in items
        )
        return max((value + search(rest) for rest, value in rests if min(rest) >= 0), default=0)

    return search(tuple(pantry[good] for good in BAKERY.goods))


@settings(max_examples=60)
@given(st.fixed_dictionaries({good: st.integers(2, 9) for good in BAKERY.goods}), st.integers(0, 1000))
def test_the_bake_is_optimal_and_adds_up(pantry, seed):
    tastes = draw_setup(seed, BAKERY).tastes
    bake = best_bake(bundle(**pantry), tastes, BAKERY)
    assert float(bake.value) == pytest.approx(exhaustive_value(pantry, tastes), abs=0.006)
    for good, held in pantry.items():
        used = sum(
            BAKERY.recipes[name].ingredients.get(good, 0) * count for name, count in bake.counts.items()
        )
        used += sum(topping.amount for topping in bake.toppings if topping.good == good)
        assert used + bake.leftovers.get(good, 0) == held


def test_draws_are_seeded_and_span_the_published_ranges():
    setups = [draw_setup(seed, BAKERY) for seed in range(400)]
    assert draw_setup(7, BAKERY) == setups[7]
    flour = [setup.stocks["Celia"].costs["flour"] for setup in setups]
    assert (min(flour), max(flour)) == (Decimal("0.5"), 1)
    assert all(15 <= taste.worth <= 30 for setup in setups for taste in setup.tastes.values())
    assert all(setup.stocks["Watson"] != setup.stocks["Celia"] for setup in setups)


def crowded_shop(seed):
    """Twenty recipes that compete for twelve goods."""
    rng, goods, recipes = Random(seed), "abcdefghijkl", {}
    for name in "ABCDEFGHIJKLMNOPQRST":
        order = rng.sample(goods, 6)
        recipes[name] = {
            "ingredients": {good: rng.randint(1, 4) for good in order[: rng.randint(2, 4)]},
            "flavourings": {good: {"least": 1, "most": 3} for good in order[rng.randint(4, 6) :]},
        }
    return Shop.from_table({"goods": {good: {"cost": [1, 2]} for good in goods}, "recipes": recipes})


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_optimum_is_found_among_twenty_recipes(seed):
    """At a price for each good, six recipes are worth just their ingredients and the rest are worth less."""
    rng, shop = Random(seed), crowded_shop(seed)
    prices = {good: Decimal(rng.randint(100, 900)) / 100 for good in shop.goods}
    planted = {name: rng.randint(1, 40) for name in rng.sample(list(shop.recipes), 6)}
    tastes, pantry = {}, {}
    for name, product in shop.products.items():
        worth = sum(prices[good] * amount for good, amount in product.ingredients.items())
        bonuses = dict.fromkeys(product.flavourings, (Decimal("0.2"), Decimal("0.5")))
        tastes[name] = Taste(worth if name in planted else worth - Decimal("0.05"), bonuses)
        pantry = combined(pantry, product.bundle(planted.get(name, 0)))
    bake = best_bake(pantry, tastes, shop)
    assert (bake.value, bake.leftovers) == (sum(prices[good] * n for good, n in pantry.items()), {})
