"""The seeded draw that sets up one round of a shop."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from agent.seller.protocol import Stock
from agent.seller.recipes import Recipe
from agent.seller.shop import Shop

BUYER = "Human"
CENT = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Taste:
    """What one product is worth to the buyer, and each flavouring's bonus at its least and most amount."""

    worth: Decimal
    bonuses: Mapping[str, tuple[Decimal, Decimal]]


Tastes = Mapping[str, Taste]


@dataclass(frozen=True, slots=True)
class Setup:
    """Everything private to one round, and the shop that it was drawn from."""

    stocks: Mapping[str, Stock]
    tastes: Tastes
    shop: Shop


def draw_setup(seed: int, shop: Shop) -> Setup:
    rng = Random(f"setup {seed}")

    def between(low: Decimal, high: Decimal) -> Decimal:
        return rng.randint(int(low / CENT), int(high / CENT)) * CENT

    def taste(product: Recipe) -> Taste:
        assert product.worth is not None
        assert product.bonus is not None
        worth, (low, high) = between(*product.worth), product.bonus
        middle = (low * high).sqrt()  # the platform draws from 2 to 4, and from 4 to 8
        return Taste(
            worth, {good: (between(low, middle), between(middle, high)) for good in product.flavourings}
        )

    stocks = {
        name: shop.market_stock({good: between(*ware.cost) for good, ware in shop.goods.items()})
        for name in shop.sellers
    }
    return Setup(stocks, {name: taste(product) for name, product in shop.products.items()}, shop)


def to_cents(value: float | Decimal) -> Decimal:
    return Decimal(value).quantize(CENT)
