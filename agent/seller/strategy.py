"""The interface of a pricing strategy, and how a user's own is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf
from typing import Literal, Protocol

from agent.seller.protocol import Bundle
from agent.seller.recipes import Recipe
from agent.user_code import load_class, with_place
from nlu.errors import UserError
from nlu.reading import Reading

Party = Literal["us", "rival", "buyer"]


@dataclass(frozen=True, slots=True)
class Event:
    """A price that somebody named, or with `sold` a sale that a seller made."""

    by: Party
    bundle: Bundle
    price: float
    sold: bool = False


@dataclass(frozen=True, slots=True)
class Situation:
    """All that is known when a bundle needs a price. Every price is a total for that bundle."""

    bundle: Bundle
    cost: float
    time_used: float = 0.0  # share of the round, 0 to 1
    budget_left: float = inf  # an estimate, from the sales heard; infinite when the budget is unknown
    addressed: bool = True  # False when the buyer spoke to the rival or to nobody
    own_price: float | None = None  # our lowest quote for this bundle since the last sale
    related_price: float | None = None  # our latest quote for another bundle, scaled by cost
    buyer_price: float | None = None  # what the buyer offers in this message
    previous_buyer_price: float | None = None
    pushed_back: bool = False  # the buyer refused our price without naming one
    rival_price: float | None = None  # the rival's offer for this bundle, as heard in the chat
    rival_estimate: float | None = None  # the rival's latest offer for any bundle, scaled by our costs
    rival_undercuts: int = 0  # how often the rival has answered a quote of ours with a lower one
    quotes_made: int = 0  # for this bundle since the last sale
    unit_costs: Mapping[str, float] = field(default_factory=dict)
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    purchases: Bundle = field(default_factory=dict)  # all that the buyer has bought, from either seller
    history: tuple[Event, ...] = ()  # the round's latest, oldest first
    reading: Reading | None = None  # of the buyer's latest message

    def cost_of(self, bundle: Bundle) -> float:
        return sum(self.unit_costs[good] * float(amount) for good, amount in bundle.items())


@dataclass(frozen=True, slots=True)
class Alternative:
    """Other goods, at a total price, that the buyer may take instead of those that they asked for."""

    bundle: Bundle
    price: float | Decimal


@dataclass(frozen=True, slots=True)
class Quote:
    """A price with the reason shown in the log and on the practice page."""

    price: float | Decimal
    reason: str = ""
    alternative: Alternative | None = None  # offered beside the price
    say: str = ""  # a line for the buyer, after the offer


class Strategy(Protocol):
    """One is made, with no arguments, for each round. It may also have a method `answer`: see `answer_of`."""

    def quote(self, situation: Situation) -> Quote | float | Decimal | None:
        """The price to ask, or None to decline. A buyer's offer at or above it is accepted."""


def answer_of(strategy: Strategy, topic: str, situation: Situation) -> str | None:
    """Its `answer(topic, situation)`: a sentence on a topic or an intent, or None for the usual answer."""
    answer: Callable[[str, Situation], str | None] | None = getattr(strategy, "answer", None)
    return answer(topic, situation) if callable(answer) else None


class StrategyError(UserError):
    """A strategy cannot be loaded."""


def load_strategy(spec: str) -> Callable[[], Strategy]:
    """The class named by `module:Class`. The module may be installed or lie in the working folder."""
    try:
        factory: Callable[[], Strategy] = load_class(spec, "my_strategy:Bold")
        sample = factory()
    except Exception as error:
        raise StrategyError(f"cannot load strategy {spec!r}: {with_place(error)}") from error
    if not callable(getattr(sample, "quote", None)):
        raise StrategyError(f"strategy {spec!r} has no method quote(self, situation)")
    return factory
