"""The game's recipes, read from `recipes.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files

from agent.seller.protocol import Bundle


@dataclass(frozen=True, slots=True)
class Flavouring:
    least: int
    most: int


@dataclass(frozen=True, slots=True)
class Recipe:
    name: str
    singular: str
    plural: str
    words: tuple[str, ...]
    ingredients: Mapping[str, int]
    flavourings: Mapping[str, Flavouring]

    def bundle(self, count: int) -> dict[str, Decimal]:
        return {good: Decimal(amount * count) for good, amount in self.ingredients.items()}

    def count_from(self, pantry: Bundle) -> int:
        """How many can be baked from `pantry`."""
        return min(int(pantry.get(good, 0) // amount) for good, amount in self.ingredients.items())


def _load() -> dict[str, Recipe]:
    table = tomllib.loads(files(__package__).joinpath("recipes.toml").read_text(encoding="utf-8"))
    return {
        name: Recipe(
            name,
            row["singular"],
            row["plural"],
            tuple(row["words"]),
            row["ingredients"],
            {good: Flavouring(**limits) for good, limits in row["flavourings"].items()},
        )
        for name, row in table.items()
    }


RECIPES = _load()
FLAVOURINGS = {good for recipe in RECIPES.values() for good in recipe.flavourings}
