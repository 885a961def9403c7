"""The game's recipes, read from `recipes.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files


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
    worth: tuple[int, int] | None = None  # the least and the most that one is worth to a buyer
    bonus: tuple[int, int] | None = None  # the same for what a flavouring adds

    def bundle(self, count: int) -> dict[str, Decimal]:
        return {good: Decimal(amount * count) for good, amount in self.ingredients.items()}

    def count_from(self, pantry: Mapping[str, Decimal]) -> int:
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
            *(tuple(row[key]) if key in row else None for key in ("worth", "bonus")),
        )
        for name, row in table.items()
    }


RECIPES = _load()
