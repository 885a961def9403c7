"""What a buyer asks for next, and what a bundle is worth to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from agent.market.baking import Bake, best_bake
from agent.market.game import Tastes, combined
from agent.seller.protocol import Bundle
from agent.seller.recipes import Recipe
from agent.seller.shop import Shop

# Money that can buy nothing still counts for this share of its usual worth: nobody likes paying for padding.
SMALL_CHANGE_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Wish:
    """A shopping list. `recipe` is set when `basics` are exactly the ingredients of `count` of it."""

    basics: Bundle
    flavouring: Bundle
    recipe: Recipe | None = None
    count: int = 0

    @property
    def bundle(self) -> Bundle:
        return combined(self.basics, self.flavouring)


class Planner:
    """Turns the budget into bakeable bundles, at the price level that the buyer has come to expect."""

    def __init__(self, tastes: Tastes, rng: Random, shop: Shop) -> None:
        self._shop = shop
        self.markup = rng.uniform(2.0, 3.0)  # expected price over typical cost; quotes correct it
        self._tastes = tastes
        self._rng = rng
        self._pantry: Bundle = {}
        self._bake: Bake = best_bake({}, tastes, shop)
        self._worths: dict[frozenset[tuple[str, Decimal]], float] = {}

    def stock_up(self, pantry: Bundle) -> None:
        self._pantry, self._bake = pantry, best_bake(pantry, self._tastes, self._shop)
        self._worths.clear()

    def worth(self, bundle: Bundle) -> float:
        """How much `bundle` would add to the buyer's score. Nobody believes in an absurd amount."""
        if any(amount > self._shop.most_units for amount in bundle.values()):
            return 0.0
        key = frozenset(bundle.items())
        if key not in self._worths:
            pantry = combined(self._pantry, bundle)
            self._worths[key] = float(best_bake(pantry, self._tastes, self._shop).value - self._bake.value)
        return self._worths[key]

    def prospect(self, bundle: Bundle, money_left: float, rate: float) -> float:
        """What the score would gain in the end from `bundle` and the money left after paying for it.

        Money buys `rate` points a dollar while there is enough for another bake, and then only flavouring.
        """
        worth = self.worth(bundle)
        one_more = min(self.expected_price(recipe.bundle(1)) for recipe in self._shop.products.values())
        if not worth or not 0 <= money_left < one_more:
            return worth + rate * money_left
        touches = self._touches(money_left, combined(self._pantry, bundle))
        flavoured = max((self.worth(combined(bundle, touch)) for touch in touches), default=worth)
        full = rate * money_left
        return worth + min(full, max(flavoured - worth, SMALL_CHANGE_SHARE * full))

    def expected_price(self, bundle: Bundle) -> float:
        return self.markup * float(self._shop.typical_stock.cost_of(bundle))

    def learn(self, bundle: Bundle, price: Decimal) -> None:
        self.markup = max(1.0, float(price / self._shop.typical_stock.cost_of(bundle)))

    def next_wish(self, budget: float, spend: float, flavour_chance: float) -> Wish | None:
        """A list that should cost about `spend`, or None when `budget` will buy nothing useful."""
        recipes = sorted(self._shop.products.values(), key=self._value_for_money, reverse=True)
        if self._rng.random() < 0.3:  # people like variety, and don't all do the sums
            best, *others = recipes
            self._rng.shuffle(others)
            recipes = [*others, best]
        for recipe in recipes:
            for extra in self._extras(recipe, flavour_chance):
                count = max(1, int(spend / self.expected_price({**recipe.bundle(1), **extra})))
                wish = self._wish(recipe, count, extra)
                # A list a little over budget is worth asking about: the price may come down.
                if self.expected_price(wish.bundle) <= 1.1 * budget:
                    return wish
        return self._finishing_touch(budget)

    def _extras(self, recipe: Recipe, flavour_chance: float) -> list[Bundle]:
        """The flavouring to try for, if any, and then none."""
        if not recipe.flavourings:
            return [{}]
        good = self._rng.choice(list(recipe.flavourings))
        limits = recipe.flavourings[good]
        each = self._rng.choice((limits.least, limits.most))
        return [{good: Decimal(each)}, {}] if self._rng.random() < flavour_chance else [{}]

    def _value_for_money(self, recipe: Recipe) -> Decimal:
        return self._tastes[recipe.name].worth / self._shop.typical_stock.cost_of(recipe.bundle(1))

    def _wish(self, recipe: Recipe, count: int, extra: Bundle) -> Wish:
        full = recipe.bundle(count)
        basics = {good: n - self._bake.leftovers.get(good, 0) for good, n in full.items()}
        basics = {good: n for good, n in basics.items() if n > 0}
        flavouring = {good: n * count for good, n in extra.items()}
        by_name = basics == full and recipe.name in self._shop.recipes
        return Wish(basics, flavouring, recipe if by_name else None, count)

    def _finishing_touch(self, budget: float) -> Wish | None:
        """The flavouring that makes the best of the last few dollars."""
        best = max(self._touches(budget, self._pantry), key=self.worth, default=None)
        return Wish({}, best) if best and self.worth(best) > 0 else None

    def _touches(self, budget: float, pantry: Bundle) -> Iterator[Bundle]:
        """Of each flavouring, as much as `budget` buys and what is in `pantry` could use."""
        counts = best_bake(pantry, self._tastes, self._shop).counts
        for good in dict.fromkeys(
            good for recipe in self._shop.products.values() for good in recipe.flavourings
        ):
            useful = sum(
                counts[name] * recipe.flavourings[good].most
                for name, recipe in self._shop.products.items()
                if good in recipe.flavourings
            )
            affordable = int(budget / self.expected_price({good: Decimal(1)}))
            if (amount := min(affordable, useful - int(pantry.get(good, 0)))) > 0:
                yield {good: Decimal(amount)}
