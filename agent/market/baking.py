"""The buyer's score: the most valuable way to bake what is in the pantry."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from agent.market.game import Tastes, to_cents
from agent.seller.protocol import Bundle
from agent.seller.recipes import RECIPES

CAKE, PANCAKE = RECIPES["cake"], RECIPES["pancake"]
# Chocolate suits both products, so they compete for it. Each also has a flavouring of its own.
SHARED = "chocolate"
OWN = {"cake": "vanilla", "pancake": "blueberry"}


@dataclass(frozen=True, slots=True)
class Topping:
    """`amount` of one flavouring in all, spread over `count` items of one product."""

    product: str
    good: str
    count: int
    amount: int
    value: float


@dataclass(frozen=True, slots=True)
class Bake:
    counts: Mapping[str, int]
    toppings: tuple[Topping, ...]
    value: Decimal
    leftovers: Bundle


def best_bake(pantry: Bundle, tastes: Tastes) -> Bake:
    """The exact optimum, with flavourings used in whole units."""
    best: tuple[float, dict[str, int], list[Topping]] | None = None
    for cakes in range(CAKE.count_from(pantry), -1, -1):
        counts = {"cake": cakes, "pancake": PANCAKE.count_from(_without(pantry, CAKE.bundle(cakes)))}
        toppings = _best_toppings(counts, pantry, tastes)
        value = sum(float(tastes[name].worth) * count for name, count in counts.items()) + _value(toppings)
        if best is None or value > best[0]:
            best = value, counts, toppings
    assert best is not None
    value, counts, toppings = best
    used = [RECIPES[name].bundle(count) for name, count in counts.items()]
    used += [{topping.good: Decimal(topping.amount)} for topping in toppings]
    return Bake(counts, tuple(t for t in toppings if t.count), to_cents(value), _without(pantry, *used))


def _without(pantry: Bundle, *used: Bundle) -> dict[str, Decimal]:
    left = {good: amount - sum(part.get(good, 0) for part in used) for good, amount in pantry.items()}
    return {good: amount for good, amount in left.items() if amount > 0}


def _value(toppings: list[Topping]) -> float:
    return sum(topping.value for topping in toppings)


def _best_toppings(counts: Mapping[str, int], pantry: Bundle, tastes: Tastes) -> list[Topping]:
    own = {
        name: _own_toppings(name, count, int(pantry.get(OWN[name], 0)), tastes)
        for name, count in counts.items()
    }
    supply = int(pantry.get(SHARED, 0))
    least = {name: RECIPES[name].flavourings[SHARED].least for name in counts}
    names = sorted(counts, key=lambda name: -_slope(name, SHARED, tastes))  # steepest gets the extra first
    options = []
    for split in product(*(range(min(counts[name], supply // least[name]) + 1) for name in names)):
        spare = supply - sum(count * least[name] for name, count in zip(names, split, strict=True))
        if spare < 0:
            continue
        toppings = []
        for name, count in zip(names, split, strict=True):
            topping = _spread(name, SHARED, count, count * least[name] + spare, tastes)
            spare -= topping.amount - count * least[name]
            toppings += [topping, own[name][counts[name] - count]]
        options.append(toppings)
    return max(options, key=_value)


def _own_toppings(name: str, most_items: int, supply: int, tastes: Tastes) -> list[Topping]:
    """The best use of a product's own flavouring, for each number of items left to flavour."""
    good = OWN[name]
    table = [Topping(name, good, 0, 0, 0.0)]
    for count in range(1, most_items + 1):
        best = table[-1]
        if count * RECIPES[name].flavourings[good].least <= supply:
            best = max(best, _spread(name, good, count, supply, tastes), key=lambda topping: topping.value)
        table.append(best)
    return table


def _spread(name: str, good: str, count: int, supply: int, tastes: Tastes) -> Topping:
    limits = RECIPES[name].flavourings[good]
    amount = min(supply, count * limits.most)
    base = count * float(tastes[name].bonuses[good][0])
    return Topping(
        name, good, count, amount, base + (amount - count * limits.least) * _slope(name, good, tastes)
    )


def _slope(name: str, good: str, tastes: Tastes) -> float:
    limits = RECIPES[name].flavourings[good]
    low, high = tastes[name].bonuses[good]
    return float(high - low) / (limits.most - limits.least)
