"""The rules on prices that hold whatever a strategy returns."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from numbers import Real

from agent.seller.basket import Basket, Goods, combined
from agent.seller.conversation import Terms
from agent.seller.moves import MAX_AMOUNT
from agent.seller.protocol import Bundle, Stock
from agent.seller.shopkeeper import Shopkeeper
from agent.seller.strategy import Quote, Situation, Strategy

CENT = Decimal("0.01")
MAX_PRICE = Decimal(10**12)

Ceiling = Callable[[Goods], Decimal | None]

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SafeQuote:
    price: Decimal
    reason: str
    lot: Terms | None = None  # the strategy's alternative
    say: str = ""


def cents_down(value: Decimal) -> Decimal:
    return value.quantize(CENT, ROUND_FLOOR)


def lowest_price(cost: Decimal) -> Decimal:
    """Just above cost: selling at cost would both earn nothing and give the cost away."""
    return cost.quantize(CENT, ROUND_CEILING) + CENT


def safe_quote(strategy: Strategy, situation: Situation, stock: Stock, ceiling: Ceiling) -> SafeQuote | None:
    """The strategy's answer in whole cents, above cost and under `ceiling`; None if it declines."""
    bundle = dict(situation.bundle)
    try:
        return _made_safe(strategy.quote(situation), bundle, stock, ceiling)
    except Exception as error:  # A user's strategy must not cost the round.
        log.error("the strategy failed, so the default one prices this bundle: %r", error)
        return _made_safe(Shopkeeper().quote(situation), bundle, stock, ceiling)


def _made_safe(answer: object, bundle: Goods, stock: Stock, ceiling: Ceiling) -> SafeQuote | None:
    def bounded(goods: Goods, price: object) -> Decimal:
        highest = min(_exact(price), ceiling(goods) or MAX_PRICE, MAX_PRICE)
        return max(highest, lowest_price(stock.cost_of(goods))).quantize(CENT)

    if answer is None:
        return None
    quote = answer if isinstance(answer, Quote) else Quote(_exact(answer))
    price, lot = bounded(bundle, quote.price), None
    if quote.alternative:
        goods = _stocked(quote.alternative.bundle, stock)
        other = Terms(goods, bounded(goods, quote.alternative.price))
        lot = other if _is_a_choice(Terms(bundle, price), other) else None
    return SafeQuote(price, str(quote.reason) or "the strategy's price", lot, quote.say)


def _is_a_choice(offer: Terms, lot: Terms) -> bool:
    """Their prices tell them apart, and the dearer one has something that the cheaper one lacks."""
    cheaper, dearer = sorted((offer, lot), key=lambda terms: terms.price)
    return cheaper.price < dearer.price and bool(combined(dearer.bundle, cheaper.bundle, -1))


def _exact(number: object) -> Decimal:
    if isinstance(number, bool) or not isinstance(number, Real | Decimal):
        raise TypeError(f"a price or an amount must be a number, not {number!r}")
    exact = number if isinstance(number, Decimal) else Decimal(repr(float(number)))
    if not exact.is_finite():
        raise ValueError(f"a price or an amount must be finite, not {number!r}")
    return exact


def _stocked(bundle: Bundle, stock: Stock) -> Goods:
    goods = {good: _exact(amount) for good, amount in bundle.items()}
    if not goods or not goods.keys() <= stock.costs.keys():
        raise ValueError(f"an alternative must hold goods that are in stock, not {list(goods)}")
    if not all(0 < amount <= MAX_AMOUNT for amount in goods.values()):
        raise ValueError(f"an alternative's amounts must be over 0 and at most {MAX_AMOUNT}")
    return Basket((), goods).bundle(stock)
