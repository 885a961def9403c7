"""The buyer's score: the most valuable use of what is in the pantry."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from agent.market.game import Taste, Tastes, to_cents
from agent.market.packing import Choice, best_counts
from agent.seller.protocol import Bundle
from agent.seller.recipes import Recipe
from agent.seller.shop import Shop

# What can be done: (product,) makes one, (product, good, LEAST) gives one its least amount of a flavouring,
# and (product, good, MORE) adds one more unit to an item so flavoured.
_Step = tuple[str, ...]
LEAST, MORE = "least", "more"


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


def best_bake(pantry: Bundle, tastes: Tastes, shop: Shop) -> Bake:
    """The optimum, with goods used in whole units."""
    steps: dict[_Step, Choice] = {}
    for product in shop.products.values():
        if product.count_from(pantry):
            steps.update(_steps(product, tastes[product.name], pantry))
    needed = {name for choice in steps.values() for name, _ in choice.uses}
    supplies = tuple((good, int(pantry[good])) for good in shop.goods if good in needed)
    taken = Counter(dict(zip(steps, best_counts(tuple(steps.values()), supplies), strict=True)))
    counts = {name: taken[name,] for name in shop.products}
    toppings, score = [], Decimal(0)
    for name, product in shop.products.items():
        score += counts[name] * tastes[name].worth
        for good, limits in product.flavourings.items():
            if count := taken[name, good, LEAST]:
                (low, high), more = tastes[name].bonuses[good], taken[name, good, MORE]
                bonus = count * low + (more * (high - low) / (limits.most - limits.least) if more else 0)
                toppings.append(Topping(name, good, count, count * limits.least + more, float(bonus)))
                score += bonus
    used = [shop.products[name].bundle(count) for name, count in counts.items()]
    used += [{topping.good: Decimal(topping.amount)} for topping in toppings]
    return Bake(counts, tuple(toppings), to_cents(score), _without(pantry, *used))


def _steps(product: Recipe, taste: Taste, pantry: Bundle) -> Iterator[tuple[_Step, Choice]]:
    """Making an item makes room for one flavouring, and its least amount makes room for the rest."""
    name, plain_items = product.name, (product.name, "plain")
    yield (name,), Choice(float(taste.worth), (*product.ingredients.items(), (plain_items, -1)))
    for good, limits in product.flavourings.items():
        if pantry.get(good, 0) < limits.least:
            continue
        (low, high), span, room = taste.bonuses[good], limits.most - limits.least, (name, good, "room")
        yield (name, good, LEAST), Choice(float(low), ((good, limits.least), (plain_items, 1), (room, -span)))
        if span:
            yield (name, good, MORE), Choice(float(high - low) / span, ((good, 1), (room, 1)))


def _without(pantry: Bundle, *used: Bundle) -> dict[str, Decimal]:
    left = {good: amount - sum(part.get(good, 0) for part in used) for good, amount in pantry.items()}
    return {good: amount for good, amount in left.items() if amount > 0}
