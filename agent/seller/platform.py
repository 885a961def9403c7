"""The orchestrator's limits and its exact rationales, for the seller that keeps them and the referee."""

from enum import StrEnum

DELAYED = "Addressee message delayed"
OVERTAKEN = "The unaddressed agent just replied the sentence."
PREMATURE = "Premature response from unaddressed agent"
SIMULTANEOUS = "Agents speaking at same time"
TWICE = "Agent speaking twice"
TURN_FULL = "Quantity of agents messages exceeded"
TOO_LONG = "Excessive message length"
OVER_BUDGET = "Insufficient budget"
DECLINED = "User rejected bid offer"
NO_ITEMS = "no items included in bid offer"
NO_AMOUNT = "did not include valid quantity for item '{}'"
NO_PRICE = "did not include price in bid offer"
# The real orchestrator crashes here and gives no rationale.
UNPROMPTED = "Seller spoke before the buyer"
# Also ours: an Accept that still waited for the buyer's answer when the round ended.
LAPSED = "Round ended before confirmation"

SELLERS = ("Watson", "Celia")
MAX_WORDS = 100
FIRST_RIGHT_SECONDS = 2.0
COLLISION_SECONDS = 0.03
# All that the buyer's page knows of, with their units. It keeps only whole units of a purchase.
WHOLE_GOODS = {
    "egg": "each", "flour": "cup", "sugar": "cup", "milk": "cup", "chocolate": "ounce", "vanilla": "teaspoon",
    "blueberry": "packet",
}  # fmt: skip


class Rules(StrEnum):
    """The two generations of the orchestrator."""

    CURRENT = "current"
    OF_2020 = "2020"

    @property
    def addressed_window(self) -> float:
        return 4.0 if self is Rules.CURRENT else 2.0

    @property
    def buyer_gap(self) -> float:
        """The least time between two of the buyer's messages."""
        return 2.0 if self is Rules.CURRENT else 5.0
