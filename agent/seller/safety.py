"""The rules on prices that hold whatever a strategy returns."""

import logging
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from numbers import Real

from agent.seller.shopkeeper import Shopkeeper
from agent.seller.strategy import Quote, Situation, Strategy

CENT = Decimal("0.01")
MAX_PRICE = Decimal(10**12)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SafeQuote:
    price: Decimal
    reason: str


def cents_down(value: Decimal) -> Decimal:
    return value.quantize(CENT, ROUND_FLOOR)


def lowest_price(cost: Decimal) -> Decimal:
    """Just above cost: selling at cost would both earn nothing and give the cost away."""
    return cost.quantize(CENT, ROUND_CEILING) + CENT


def safe_quote(
    strategy: Strategy, situation: Situation, cost: Decimal, ceiling: Decimal | None
) -> SafeQuote | None:
    """The strategy's price in whole cents, above `cost` and no higher than `ceiling`; None if it declines."""
    try:
        quote = _checked(strategy.quote(situation))
    except Exception as error:  # A user's strategy must not cost the round.
        log.error("the strategy failed, so the default one prices this bundle: %r", error)
        quote = _checked(Shopkeeper().quote(situation))
    if quote is None:
        return None
    price = min(quote.price, ceiling or MAX_PRICE, MAX_PRICE)
    price = max(price, lowest_price(cost))
    return SafeQuote(price.quantize(CENT), quote.reason or "the strategy's price")


def _checked(answer: object) -> SafeQuote | None:
    if answer is None:
        return None
    price, reason = (answer.price, answer.reason) if isinstance(answer, Quote) else (answer, "")
    if isinstance(price, bool) or not isinstance(price, Real | Decimal):
        raise TypeError(f"a price must be a number, not {price!r}")
    exact = price if isinstance(price, Decimal) else Decimal(repr(float(price)))
    if not exact.is_finite():
        raise ValueError(f"a price must be finite, not {price!r}")
    return SafeQuote(exact, str(reason))
