"""What passes between a seller and its host, be that the server or the practice market."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any, Protocol

from agent.seller.phrasing import is_counted_singly
from agent.seller.platform import WHOLE_GOODS
from agent.seller.recipes import Recipe
from nlu.catalogue import Catalogue, Good
from nlu.reading import Reading
from nlu.wire import json_number

Bundle = Mapping[str, Decimal]


@dataclass(frozen=True, slots=True)
class Stock:
    """A seller's goods for one round: each one's base unit and private cost per unit."""

    units: Mapping[str, str]
    costs: Mapping[str, Decimal]
    currency: str = "USD"
    recipes: Mapping[str, Recipe] = field(default_factory=dict, repr=False)
    budget: Decimal | None = None  # the buyer's for the round, if it is known

    def __post_init__(self) -> None:
        """Only the recipes whose ingredients are in stock are kept."""
        usable = {
            name: each for name, each in self.recipes.items() if each.ingredients.keys() <= self.costs.keys()
        }
        object.__setattr__(self, "recipes", usable)

    @property
    def is_platforms_game(self) -> bool:
        """In which the buyer's page cuts each amount that is bought down to a whole number."""
        return self.units.items() <= WHOLE_GOODS.items()

    @property
    def flavourings(self) -> frozenset[str]:
        return frozenset(good for recipe in self.recipes.values() for good in recipe.flavourings)

    def is_sold_whole(self, good: str) -> bool:
        return self.is_platforms_game or is_counted_singly(self.units[good])

    def cost_of(self, bundle: Bundle) -> Decimal:
        return sum((self.costs[good] * amount for good, amount in bundle.items()), Decimal(0))

    def catalogue(self, *names: str) -> Catalogue:
        words = tuple(word for recipe in self.recipes.values() for word in recipe.names)
        goods = tuple(Good(good, unit) for good, unit in self.units.items())
        return Catalogue(goods, names, words, self.currency)


@dataclass(frozen=True, slots=True)
class Message:
    """A chat line as the orchestrator delivers it: text only, with no bid."""

    text: str
    speaker: str = "Human"
    role: str = "buyer"
    addressee: str | None = None


class OfferType(StrEnum):
    SELL_OFFER = "SellOffer"
    ACCEPT = "Accept"
    REJECT = "Reject"


@dataclass(frozen=True, slots=True)
class SellerBid:
    type: OfferType
    quantity: Bundle
    price: Decimal

    def to_json(self, currency: str = "USD") -> dict[str, Any]:
        """In the shape that `/relayMessage` takes."""
        return {
            "type": self.type.value,
            "quantity": {good: json_number(amount) for good, amount in self.quantity.items()},
            "price": {"unit": currency, "value": json_number(self.price)},
        }


@dataclass(frozen=True, slots=True)
class Reply:
    """What a seller says. `reason` is private and never names a cost."""

    reply_id: int
    text: str
    addressee: str = "Human"
    bid: SellerBid | None = None
    reason: str = ""


class Participant(Protocol):
    """A seller as its host drives it. Times are seconds on the host's clock.

    The host passes on every message, the seller's own echoes too, and calls `speak` once `due` has come.
    Each reply is later reported as `delivered` (an Accept: booked) or `refused`.
    """

    @property
    def name(self) -> str: ...

    @property
    def due(self) -> float | None:
        """When the seller next wants to speak. It may change after any other call."""

    def start(self, now: float, duration: float) -> None: ...

    def end(self, now: float) -> None: ...

    def hear(self, message: Message, reading: Reading, now: float) -> None: ...

    def speak(self, now: float) -> Reply | None: ...

    def delivered(self, reply_id: int, now: float) -> None: ...

    def refused(self, reply_id: int, rationale: str | None, now: float) -> None: ...
