"""The buyer's score: the most valuable use of what is in the pantry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from agent.market.game import Tastes, to_cents
from agent.seller.protocol import Bundle
from agent.seller.recipes import Recipe
from agent.seller.shop import BAKERY, Shop

# A search that has tried this many choices finishes greedily.
MOST_STEPS = 20_000
_Amounts = tuple[tuple[str, int], ...]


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


def best_bake(pantry: Bundle, tastes: Tastes, shop: Shop = BAKERY) -> Bake:
    """The optimum, with goods used in whole units."""
    whole = {good: int(amount) for good, amount in pantry.items()}
    counts = dict.fromkeys(shop.products, 0)
    toppings: list[Topping] = []
    for group in _competing([each for each in shop.products.values() if each.count_from(pantry)], whole):
        # The most worth for its share of the pantry comes first, so that the first choice is a good one.
        group.sort(
            key=lambda r: sum(n / whole[g] for g, n in r.ingredients.items()) / float(tastes[r.name].worth)
        )
        search = _Search(group, tastes)
        search.choose({}, whole, 0.0)
        counts |= search.counts
        toppings += search.toppings
    value = sum(float(tastes[name].worth) * count for name, count in counts.items()) + _value(toppings)
    used = [shop.products[name].bundle(count) for name, count in counts.items()]
    used += [{topping.good: Decimal(topping.amount)} for topping in toppings]
    toppings.sort(key=lambda topping: list(counts).index(topping.product))
    return Bake(counts, tuple(toppings), to_cents(value), _without(pantry, *used))


def _competing(products: list[Recipe], pantry: Mapping[str, int]) -> list[list[Recipe]]:
    """Groups that have no good of the pantry in common, and so can be solved apart."""
    groups: list[tuple[set[str], list[Recipe]]] = []
    for product in products:
        goods = {good for good in (*product.ingredients, *product.flavourings) if pantry.get(good)}
        linked = [group for group in groups if group[0] & goods]
        groups = [group for group in groups if group not in linked]
        members = [each for _, group in linked for each in group]
        groups.append((goods.union(*(group[0] for group in linked)), [*members, product]))
    return [members for _, members in groups]


def _without(pantry: Bundle, *used: Bundle) -> dict[str, Decimal]:
    left = {good: amount - sum(part.get(good, 0) for part in used) for good, amount in pantry.items()}
    return {good: amount for good, amount in left.items() if amount > 0}


def _value(toppings: list[Topping]) -> float:
    return sum(topping.value for topping in toppings)


class _Search:
    """Branch and bound over how many of each product to make, with the best toppings for each choice."""

    def __init__(self, products: list[Recipe], tastes: Tastes) -> None:
        self.counts: Mapping[str, int] = {}
        self.toppings: list[Topping] = []
        self._products = {product.name: product for product in products}
        self._tastes = tastes
        flavours = [good for product in products for good in product.flavourings]
        self._flavours = sorted(dict.fromkeys(flavours), key=lambda good: -flavours.count(good))
        self._best = -1.0
        self._steps = 0
        self._flavour = cache(self._best_toppings)

    def choose(self, counts: dict[str, int], left: dict[str, int], worth: float) -> None:
        rest = list(self._products.values())[len(counts) :]
        if worth + self._most_to_gain(counts, rest, left) <= self._best:
            return
        if not rest:
            supplies = tuple((good, left[good]) for good in self._flavours if left.get(good))
            toppings = self._flavour(supplies, tuple(counts.items()))
            if worth + _value(toppings) > self._best:
                self._best, self.counts, self.toppings = worth + _value(toppings), counts, toppings
            return
        product = rest[0]
        most = min(left[good] // need for good, need in product.ingredients.items())
        contested = len(rest) > 1 or not product.ingredients.keys().isdisjoint(self._flavours)
        for count in self._down_from(most) if contested else (most,):
            after = left | {good: left[good] - count * need for good, need in product.ingredients.items()}
            gain = count * float(self._tastes[product.name].worth)
            self.choose(counts | {product.name: count}, after, worth + gain)

    def _down_from(self, most: int) -> Iterator[int]:
        for count in range(most, -1, -1):
            self._steps += 1
            yield count
            if self._steps > MOST_STEPS:
                return

    def _most_to_gain(self, counts: dict[str, int], rest: list[Recipe], left: dict[str, int]) -> float:
        """An upper bound: each product's scarcest ingredient goes wholly to its most rewarding use."""

        def bonus(name: str) -> float:
            highs = (ends[1] for good, ends in self._tastes[name].bonuses.items() if left.get(good))
            return float(max(highs, default=0))

        rates: dict[str, float] = {}
        for product in rest:
            good, need = min(product.ingredients.items(), key=lambda item: left[item[0]] / item[1])
            if left[good] >= need:
                top = float(self._tastes[product.name].worth) + bonus(product.name)
                rates[good] = max(rates.get(good, 0), top / need)
        unmade = sum(left[good] * rate for good, rate in rates.items())
        return unmade + sum(count * bonus(name) for name, count in counts.items())

    def _best_toppings(self, supplies: _Amounts, plain: _Amounts) -> list[Topping]:
        """`plain` counts the items with no flavouring yet. Shared flavourings come first in `supplies`."""
        if not supplies:
            return []
        good, supply = supplies[0]
        if len(plain) > 1 and sum(good in each.flavourings for each in self._products.values()) == 1:
            return [topping for item in plain for topping in self._flavour(supplies, (item,))]
        takers = [(name, count) for name, count in plain if good in self._products[name].flavourings]
        takers.sort(key=lambda item: -self._slope(item[0], good))  # the steepest gets the extra first
        options = []
        for split, spare in self._splits(good, supply, takers):
            toppings = []
            for name, count in split.items():
                limits, low = self._products[name].flavourings[good], self._tastes[name].bonuses[good][0]
                extra = min(spare, count * (limits.most - limits.least))
                spare -= extra
                value = count * float(low) + extra * self._slope(name, good)
                toppings += [Topping(name, good, count, count * limits.least + extra, value)] * bool(count)
            still_plain = tuple((name, count - split.get(name, 0)) for name, count in plain)
            options.append(toppings + self._flavour(supplies[1:], still_plain))
        return max(options, key=_value)

    def _splits(
        self, good: str, supply: int, takers: list[tuple[str, int]]
    ) -> Iterator[tuple[dict[str, int], int]]:
        """Each choice of how many items get the least amount of `good`, with what is then spare."""
        if not takers:
            yield {}, supply
            return
        name, plain = takers[0]
        least = self._products[name].flavourings[good].least
        for count in self._down_from(min(plain, supply // least)):
            for split, spare in self._splits(good, supply - count * least, takers[1:]):
                yield {name: count} | split, spare

    def _slope(self, name: str, good: str) -> float:
        limits = self._products[name].flavourings[good]
        low, high = self._tastes[name].bonuses[good]
        return float(high - low) / (limits.most - limits.least) if limits.most > limits.least else 0.0
