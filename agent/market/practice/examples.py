"""Things that a buyer might say in a shop, to start them off."""

from decimal import Decimal

from agent.seller.shop import Shop

_FAIR_MARKUP = Decimal("1.8")


def openings(shop: Shop) -> list[str]:
    ours, rival = shop.sellers
    recipes = list(shop.recipes.values())
    order = recipes[0].bundle(2) if recipes else dict.fromkeys(list(shop.goods)[:2], Decimal(2))
    goods, price = _lot(shop, list(shop.goods)[-1], 3)
    return [
        f"How much for {shop.describe(order)}?",
        f"{ours}, I need enough for 3 {recipes[-1].plural}" if recipes else f"{ours}, what do you sell?",
        f"{rival}, I'll give you {price} for {goods}",
    ]


def addition(shop: Shop) -> str:
    flavourings = next((each.flavourings for each in shop.recipes.values() if each.flavourings), {})
    good = [*shop.goods, *flavourings][-1]
    amount = flavourings[good].most if flavourings else 1
    return f"{shop.sellers[0]}, add {shop.describe({good: Decimal(amount)})}"


def sample_offer(shop: Shop) -> str:
    return " for ".join(_lot(shop, next(iter(shop.goods)), 4))


def _lot(shop: Shop, good: str, amount: int) -> tuple[str, str]:
    bundle = {good: Decimal(amount)}
    price = Decimal(max(1, round(shop.typical_stock.cost_of(bundle) * _FAIR_MARKUP)))
    return shop.describe(bundle), shop.money(price).replace(".00", "")
