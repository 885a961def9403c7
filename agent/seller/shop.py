"""A shop: its goods, money, sellers and recipes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, Self

from agent.seller import phrasing
from agent.seller.platform import SELLERS
from agent.seller.protocol import Stock
from agent.seller.recipes import Range, Recipe, range_of
from nlu.catalogue import Catalogue

# What a shop file leaves out has the platform's proportions. These are multiples of a typical cost.
_WORTH = (5, 10)
_BONUS = (Decimal("0.6"), Decimal("2.4"))
_BUDGET = 16  # of one of each good


@dataclass(frozen=True, slots=True)
class Ware:
    unit: str
    cost: Range  # to a seller, for one unit
    worth: Range | None = None  # to a buyer, of one unit by itself


@dataclass(frozen=True)
class Shop:
    goods: Mapping[str, Ware]
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    currency: str = "USD"
    budget: Decimal | None = None
    sellers: tuple[str, str] = SELLERS  # ours, then its rival
    version: Literal[1] = 1

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """From a shop file that is known to be sound."""
        goods = {
            name: Ware(
                row.get("unit", "each"), range_of(row["cost"]), row.get("worth") and range_of(row["worth"])
            )
            for name, row in table["goods"].items()
        }
        recipes = {name: Recipe.from_table(name, row) for name, row in table.get("recipes", {}).items()}
        budget = Decimal(table["budget"]) if "budget" in table else None
        first, second = table.get("sellers", cls.sellers)
        return cls(goods, recipes, table.get("currency", cls.currency), budget, (first, second))

    @cached_property
    def units(self) -> dict[str, str]:
        return {name: ware.unit for name, ware in self.goods.items()}

    @cached_property
    def market_budget(self) -> Decimal:
        """A practice market needs a budget even when the shop states none."""
        one_of_each = sum(self._typical_costs.values())
        return self.budget or Decimal(f"{Decimal(f'{_BUDGET * one_of_each:.2g}'):f}")

    @cached_property
    def most_units(self) -> int:
        """Of one good: what the whole budget buys at the lowest cost."""
        return int(self.market_budget / min(ware.cost[0] for ware in self.goods.values()))

    @cached_property
    def typical_stock(self) -> Stock:
        """What a buyer can know without seeing anyone's costs: the middle of each published range."""
        return self.market_stock(self._typical_costs)

    @cached_property
    def catalogue(self) -> Catalogue:
        return self.typical_stock.catalogue(*self.sellers)

    @cached_property
    def products(self) -> dict[str, Recipe]:
        """All that scores: the recipes, and each good that is in none or has a worth of its own."""
        used = {good for each in self.recipes.values() for good in (*each.ingredients, *each.flavourings)}
        products = dict(self.recipes)
        for good, ware in self.goods.items():
            if ware.worth or good not in used:
                one, many = (phrasing.counted_as(good, ware.unit, many=many) for many in (False, True))
                products[good] = Recipe(good, one, many, (), {good: 1}, {}, ware.worth)
        return {name: self._valued(product) for name, product in products.items()}

    def market_stock(self, costs: Mapping[str, Decimal]) -> Stock:
        return Stock(self.units, costs, self.currency, self.recipes, self.market_budget)

    def round_stock(
        self, units: Mapping[str, str], costs: Mapping[str, Decimal], currency: str | None
    ) -> Stock:
        """For a round whose goods, costs and currency the platform sets. It never tells the budget."""
        currency = currency or self.currency
        return Stock(units, costs, currency, self.recipes, self.budget if currency == self.currency else None)

    def other_seller(self, name: str) -> str:
        return self.sellers[1 - self.sellers.index(name)]

    def money(self, value: Decimal) -> str:
        return phrasing.money(value, self.currency)

    def describe(self, bundle: Mapping[str, Decimal]) -> str:
        return phrasing.describe(bundle, self.units)

    @cached_property
    def _typical_costs(self) -> dict[str, Decimal]:
        return {name: sum(ware.cost, Decimal(0)) / 2 for name, ware in self.goods.items()}

    def _valued(self, product: Recipe) -> Recipe:
        cost = self.typical_stock.cost_of(product.bundle(1))
        worth, bonus = (range_of([round(cost * n, 2) for n in each]) for each in (_WORTH, _BONUS))
        return replace(product, worth=product.worth or worth, bonus=product.bonus or bonus)
