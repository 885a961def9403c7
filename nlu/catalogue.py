"""What is on sale in one round, and who sells it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Good:
    """A good under its exact wire name, with the base unit that it is counted in."""

    name: str
    unit: str = "each"


@dataclass(frozen=True, slots=True)
class Catalogue:
    """Goods and seller names that the reader understands without retraining."""

    goods: tuple[Good, ...] = ()
    names: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ()  # words for what is made from the goods
    currency: str = "USD"  # of a price that names none
