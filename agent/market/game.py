"""The game's fixed numbers, and the seeded draw that sets up one round."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from agent.seller.protocol import Bundle, Stock
from agent.seller.recipes import RECIPES

BUYER = "Human"
SELLERS = ("Watson", "Celia")
BUDGET = Decimal(50)
CENT = Decimal("0.01")
MOST_UNITS = 250  # of one good: what the whole budget buys at the lowest cost

# Each good's unit, and the range of a seller's cost in cents.
GOODS = {
    "egg": ("each", 25, 50),
    "flour": ("cup", 50, 100),
    "sugar": ("cup", 50, 100),
    "milk": ("cup", 20, 40),
    "chocolate": ("ounce", 20, 40),
    "vanilla": ("teaspoon", 20, 40),
    "blueberry": ("packet", 25, 50),
}
UNITS = {good: unit for good, (unit, _, _) in GOODS.items()}
# What a buyer can know without seeing anyone's costs: the middle of each published range.
TYPICAL_STOCK = Stock(UNITS, {good: Decimal(low + high) / 200 for good, (_, low, high) in GOODS.items()})
CATALOGUE = TYPICAL_STOCK.catalogue(*SELLERS)


@dataclass(frozen=True, slots=True)
class Taste:
    """What one product is worth to the buyer, and each flavouring's bonus at its least and most amount."""

    worth: Decimal
    bonuses: Mapping[str, tuple[Decimal, Decimal]]


Tastes = Mapping[str, Taste]


@dataclass(frozen=True, slots=True)
class Setup:
    """Everything private to one round."""

    stocks: Mapping[str, Stock]
    tastes: Tastes


def draw_setup(seed: int) -> Setup:
    rng = Random(f"setup {seed}")

    def cents(low: int, high: int) -> Decimal:
        return rng.randint(low, high) * CENT

    stocks = {
        name: Stock(UNITS, {good: cents(low, high) for good, (_, low, high) in GOODS.items()})
        for name in SELLERS
    }
    tastes = {
        name: Taste(
            cents(1500, 3000), {good: (cents(200, 400), cents(400, 800)) for good in recipe.flavourings}
        )
        for name, recipe in RECIPES.items()
    }
    return Setup(stocks, tastes)


def other_seller(name: str) -> str:
    return SELLERS[1 - SELLERS.index(name)]


def combined(first: Bundle, second: Bundle) -> Bundle:
    return {good: first.get(good, Decimal(0)) + second.get(good, 0) for good in {**first, **second}}


def to_cents(value: float | Decimal) -> Decimal:
    return Decimal(value).quantize(CENT)
