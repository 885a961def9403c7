"""What a buyer can make from a shop's goods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from agent.seller.phrasing import plain_name, plural

Range = tuple[Decimal, Decimal]


def range_of(ends: Sequence[Decimal | int]) -> Range:
    return Decimal(ends[0]), Decimal(ends[-1])


def _measure_in(name: str) -> str:
    measure, of, _ = name.partition(" of ")
    return measure if of else ""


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
    def measure(self) -> str:
        """What it is counted in, such as the batch of "batch of pancakes". Most dishes have none."""
        return _measure_in(self.singular)

    @property
    def names(self) -> tuple[str, ...]:
        """Its words, and our own names for it, bar those whose measure would be read as one."""
        own = (each for each in (self.singular, self.plural) if not _measure_in(each))
        return tuple(dict.fromkeys((*self.words, *own)))

    def bundle(self, count: int) -> dict[str, Decimal]:
        return {good: Decimal(amount * count) for good, amount in self.ingredients.items()}

    def count_from(self, pantry: Mapping[str, Decimal]) -> int:
        """How many can be baked from `pantry`."""
        return min(int(pantry.get(good, 0) // amount) for good, amount in self.ingredients.items())
