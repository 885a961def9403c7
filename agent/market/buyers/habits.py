"""How people haggle, from the 1,299 dialogues of CraigslistBargain (He et al., EMNLP 2018)."""

from bisect import bisect
from decimal import Decimal
from random import Random

_LEVELS = (0.10, 0.25, 0.50, 0.75, 0.90)
# The values at those quantiles.
FIRST_OFFER = (0.49, 0.55, 0.70, 0.84, 0.90)  # as a share of the asking price
RAISE = (0.17, 0.29, 0.50, 0.62, 0.75)  # as a share of the gap to the seller's last price
# Of the prices after a buyer's first; the rest are raises.
MEETS_SELLER = 0.26
REPEATS = 0.09


def draw(quantiles: tuple[float, ...], rng: Random, low: float, high: float) -> float:
    """A value from the part of a distribution that lies between the quantiles `low` and `high`."""
    level = rng.uniform(low, high)
    upper = min(bisect(_LEVELS, level), len(_LEVELS) - 1)
    share = (level - _LEVELS[upper - 1]) / (_LEVELS[upper] - _LEVELS[upper - 1])
    return quantiles[upper - 1] + share * (quantiles[upper] - quantiles[upper - 1])


def round_price(value: float | Decimal) -> Decimal:
    """Down to a price that a person would name."""
    step = Decimal("0.1") if value < 2 else Decimal("0.25") if value < 6 else Decimal("0.5")
    return max(step, Decimal(f"{value:.2f}") // step * step)
