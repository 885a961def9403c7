"""The platform's bakery, which is the shop of whoever names no other."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from importlib.resources import files
from typing import Any

from agent.seller.protocol import Stock
from agent.seller.shop import Shop

SHOP_FILE = files("agent").joinpath("bakery.toml").read_text(encoding="utf-8")
BAKERY = Shop.from_table(tomllib.loads(SHOP_FILE, parse_float=Decimal))


def stock_of(utility: Mapping[str, Any], own_shop: Shop | None = None) -> Stock:
    """From the body of a `/setUtility` that has been checked."""
    goods = utility["utility"].items()
    units = {good: entry.get("unit") or "each" for good, entry in goods}
    costs = {good: Decimal(repr(float(entry["parameters"]["unitcost"]))) for good, entry in goods}
    stock = (own_shop or BAKERY).round_stock(units, costs, utility.get("currencyUnit"))
    # Nobody chose the bakery, so its budget says nothing of a round with other goods.
    is_another_game = own_shop is None and not units.keys() <= BAKERY.goods.keys()
    return replace(stock, budget=None) if is_another_game else stock
