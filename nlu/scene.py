"""The conversation that a message is read against. Importing this does not load spaCy."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple


class Thing(NamedTuple):
    """A good, or a dish with its flavour."""

    name: str
    dish: bool = False
    flavour: str | None = None


# Goods come on top of the dishes' own, and are negative where the buyer wants less than those.
Order = Mapping[Thing, Decimal]


class Recipe(NamedTuple):
    """What one dish takes. A buyer may call it by its `words`, and count it by its `unit`: "2 batches"."""

    words: tuple[str, ...]
    ingredients: Mapping[str, int]
    flavours: Mapping[str, int]  # the most of each, which is what a flavoured dish gets
    unit: str = ""
    least: Mapping[str, int] = MappingProxyType({})  # of each flavour that still counts

    def need(self, good: str) -> int:
        return self.ingredients.get(good) or self.flavours.get(good, 0)


class Source(StrEnum):
    """The orders that a buyer may refer to."""

    ORDER = "order"  # the open one
    LOT = "lot"  # offered beside it
    BEFORE = "before"  # as it was before the last change
    FIRST = "first"
    BOUGHT = "bought"
    RIVAL = "rival"
    TIP = "tip"  # just suggested on top of it
    GUESS = "guess"  # just asked about: "do you mean this?"


class Question(StrEnum):
    AMOUNT = "amount"
    NUMBER = "number"  # a count or a price?
    BUDGET = "budget"
    WHOSE = "whose"
    CHANGE = "change"


@dataclass(frozen=True, slots=True)
class Scene:
    """All that is left out is empty, as at the start of a round."""

    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    orders: Mapping[Source, Order] = field(default_factory=dict)
    prices: Mapping[Source, Decimal] = field(default_factory=dict)
    bid: Decimal | None = None  # the buyer's last price for the open order
    asked: Question | None = None
    said: str = ""  # the topic that we have just answered on
    about: tuple[str, ...] = ()  # the goods and recipes of that question or answer
    number: Decimal | None = None  # that we asked about, or the count of the dish that we answered on
    listener: str = "Watson"
    selling: bool = False  # the line is a seller's

    @property
    def order(self) -> Order:
        return self.orders.get(Source.ORDER, {})

    @property
    def wanting(self) -> tuple[str, ...]:
        """The goods that still need an amount."""
        return self.about if self.asked is Question.AMOUNT else ()

    def totals(self, order: Order) -> dict[str, Decimal]:
        """How much of each good an order comes to."""
        goods: Counter[str] = Counter()
        for thing, amount in order.items():
            parts: Mapping[str, int] = {thing.name: 1}
            if thing.dish:
                recipe = self.recipes[thing.name]
                flavour = {thing.flavour: recipe.need(thing.flavour)} if thing.flavour else {}
                parts = {**recipe.ingredients, **flavour}
            goods.update({good: each * amount for good, each in parts.items()})
        return {good: Decimal(amount) for good, amount in goods.items() if amount > 0}
