"""What a buyer can make from a shop's goods."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files
from typing import Any, Self

from agent.seller.phrasing import plain_name, plural

Range = tuple[Decimal, Decimal]
BAKERY_FILE = tomllib.loads(
    files(__package__).joinpath("bakery.toml").read_text(encoding="utf-8"), parse_float=Decimal
)


def range_of(ends: Sequence[Decimal | int]) -> Range:
    return Decimal(ends[0]), Decimal(ends[-1])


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
    worth: Range | None = None  # the least and the most that one is worth to a buyer
    bonus: Range | None = None  # the same for what a flavouring adds

    @classmethod
    def from_table(cls, name: str, row: Mapping[str, Any]) -> Self:
        """From its entry in a shop file."""
        one = row.get("singular") or plain_name(name)
        many = row.get("plural") or plural(one)
        return cls(
            name,
            one,
            many,
            tuple(row.get("words") or (one, many)),
            row["ingredients"],
            {good: Flavouring(**limits) for good, limits in row.get("flavourings", {}).items()},
            *(range_of(row[key]) if key in row else None for key in ("worth", "bonus")),
        )

    @property
    def names(self) -> tuple[str, ...]:
        """Its words, and our own names for it. In "batch of pancakes", the batch is read as a measure."""
        own = (each for each in (self.singular, self.plural) if " of " not in each)
        return tuple(dict.fromkeys((*self.words, *own)))

    def bundle(self, count: int) -> dict[str, Decimal]:
        return {good: Decimal(amount * count) for good, amount in self.ingredients.items()}

    def count_from(self, pantry: Mapping[str, Decimal]) -> int:
        """How many can be baked from `pantry`."""
        return min(int(pantry.get(good, 0) // amount) for good, amount in self.ingredients.items())


RECIPES = {name: Recipe.from_table(name, row) for name, row in BAKERY_FILE["recipes"].items()}
