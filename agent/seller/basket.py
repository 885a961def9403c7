"""An order as the buyer thinks of it: some bakes, and other goods."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Decimal

from agent.seller import phrasing
from agent.seller.protocol import Bundle, Stock
from agent.seller.recipes import Recipe

Goods = dict[str, Decimal]
ZERO = Decimal(0)
_COUNTS_TRIED = 20


def combined(first: Bundle, second: Bundle, sign: int = 1) -> Goods:
    """The sum of two bundles, or with a `sign` of -1 what the first has beyond the second."""
    sums = {good: first.get(good, ZERO) + sign * second.get(good, ZERO) for good in {**first, **second}}
    return {good: amount for good, amount in sums.items() if amount > 0}


def _without_residue(amount: Decimal) -> Decimal:
    """Amounts have six decimal places, so three times 2/3 comes to 2.000001."""
    if (fraction := phrasing.as_fraction(amount)) is None:
        return amount
    return round(Decimal(fraction.numerator) / fraction.denominator, 6).normalize() + 0


@dataclass(frozen=True, slots=True)
class Bake:
    recipe: str
    count: int = 1
    flavour: str | None = None

    def goods(self, stock: Stock) -> Goods:
        recipe = stock.recipes[self.recipe]
        flavour = {self.flavour: self.need(self.flavour, stock)} if self.flavour else {}
        return recipe.bundle(self.count) | flavour

    def need(self, good: str, stock: Stock) -> Decimal:
        """How much of a good it takes, as an ingredient or as its flavouring."""
        recipe = stock.recipes[self.recipe]
        each = (
            recipe.flavourings[good].most if good in recipe.flavourings else recipe.ingredients.get(good, 0)
        )
        return Decimal(each * self.count)


@dataclass(frozen=True, slots=True)
class Basket:
    """`extras` come on top of the bakes' ingredients, and are negative where the buyer wants less."""

    bakes: tuple[Bake, ...] = ()
    extras: Mapping[str, Decimal] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()  # ingredients that stay out, however many bakes there are

    def __bool__(self) -> bool:
        return bool(self.bakes or self.extras)

    @classmethod
    def of(cls, recipe: Recipe, bundle: Goods) -> "Basket":
        """As bakes, if the goods are a whole number of those with nothing over but flavourings."""
        count = recipe.count_from(bundle)
        over = combined(bundle, recipe.bundle(count), -1)
        whole = count and over.keys() <= recipe.flavourings.keys()
        return cls((Bake(recipe.name, count),), over) if whole else cls((), bundle)

    def is_by_the_recipe(self, stock: Stock) -> bool:
        """Whether it has bakes, and of their ingredients just what those take."""
        taken = {good for bake in self.bakes for good in bake.goods(stock)}
        return bool(taken) and taken.isdisjoint((*self.extras, *self.left_out))

    def bundle(self, stock: Stock) -> Goods:
        """The goods as they are sold: what is sold only whole is rounded up."""
        return {
            good: amount.to_integral_value(ROUND_CEILING) if stock.is_sold_whole(good) else amount
            for good, amount in self.as_asked(stock).items()
        }

    def as_asked(self, stock: Stock) -> Goods:
        goods = combined(self._for_bakes(stock), self.extras)
        return {good: _without_residue(amount) for good, amount in goods.items()}

    def _for_bakes(self, stock: Stock) -> Goods:
        goods: Goods = {}
        for bake in self.bakes:
            goods = combined(goods, bake.goods(stock))
        return {good: amount for good, amount in goods.items() if good not in self.left_out}

    def with_bakes(self, *bakes: Bake) -> "Basket":
        """Like bakes are counted together."""
        counts: dict[tuple[str, str | None], int] = {}
        for bake in bakes:
            counts[bake.recipe, bake.flavour] = counts.get((bake.recipe, bake.flavour), 0) + bake.count
        kept = tuple(Bake(recipe, count, flavour) for (recipe, flavour), count in counts.items() if count > 0)
        return replace(self, bakes=kept) if kept else Basket((), combined(self.extras, {}))

    def scaled(self, factor: Decimal, stock: Stock) -> "Basket":
        if any(bake.count * factor % 1 for bake in self.bakes):
            return Basket((), self.bundle(stock)).scaled(factor, stock)
        bakes = tuple(replace(bake, count=int(bake.count * factor)) for bake in self.bakes)
        return Basket(
            bakes,
            {good: round(n * factor, 6).normalize() + 0 for good, n in self.extras.items()},
            self.left_out,
        )

    def joined(self, other: "Basket") -> "Basket":
        both = replace(self, extras=combined(self.extras, other.extras) if other.extras else self.extras)
        return both.with_bakes(*self.bakes, *other.bakes)


def fullest(goods: Goods, stock: Stock) -> tuple[Bake, ...]:
    """A mix of bakes that the goods make together: the largest found by giving each recipe first call."""

    def mix(first: Recipe, count: int) -> dict[str, int]:
        counts, left = {}, goods
        for recipe in (first, *(each for each in stock.recipes.values() if each is not first)):
            counts[recipe.name] = count if recipe is first else recipe.count_from(left)
            left = combined(left, recipe.bundle(counts[recipe.name]), -1)
        return counts

    def size(counts: dict[str, int]) -> tuple[int, Decimal]:
        used = (sum(stock.recipes[name].bundle(count).values(), ZERO) for name, count in counts.items())
        return sum(counts.values()), sum(used, ZERO)

    firsts = ((recipe, recipe.count_from(goods)) for recipe in stock.recipes.values())
    mixes = (mix(recipe, count) for recipe, most in firsts for count in range(most, -1, -1)[:_COUNTS_TRIED])
    best = max(mixes, key=size, default={})
    return tuple(Bake(name, best[name]) for name in stock.recipes if best[name])
