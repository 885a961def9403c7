"""The terms now on offer: which goods, at what one total price."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from nlu.grammar.items import Item, Outline
from nlu.grammar.measures import DOZEN
from nlu.grammar.orders import base_amount, wanted_items
from nlu.grammar.prices import Price
from nlu.grammar.rules import Cues, covered
from nlu.reading import MAX_AMOUNT, Money, PriceRole
from nlu.stock import EACH, Stock
from nlu.tokens import ONE, ZERO

_IN_A_LIST = frozenset({"ITEM", "GOOD", ",", "and", "plus", "the", "those", "your"})


@dataclass(slots=True)
class Terms:
    items: list[Item]
    negated: list[Item]
    price: Money | None


@dataclass(slots=True)
class _Part:
    """Goods with the price that is said for them alone."""

    items: list[Item]
    price: Price | None


def _bundle_of(price: Price, tags: list[str]) -> Iterator[int]:
    """The positions of the goods in "3 eggs for $2" or "$2 for 3 eggs"."""
    for step in (-1, 1):
        at = price.at + step
        if tags[at] in ("for", "at"):
            while tags[at := at + step] in _IN_A_LIST:
                yield at


def _own_items(outline: Outline, cues: Cues, prices: list[Price]) -> list[Item]:
    """Goods in a quoted or refused offer count only when the speaker names none of their own."""
    if "aside" not in cues and all(price.role is PriceRole.PROPOSED for price in prices):
        return outline.items

    def priced(*roles: PriceRole) -> set[int]:
        return {at for price in prices if price.role in roles for at in _bundle_of(price, outline.tags)}

    offered = priced(PriceRole.PROPOSED)
    aside = covered(cues, "aside") - covered(cues, "still_wanted") - offered - priced(PriceRole.BUDGET)
    items = [item for item in outline.items if item.at not in aside]
    others = priced(PriceRole.QUOTED, PriceRole.REFUSED) - offered
    own = [item for item in items if item.at not in others]
    return own if any(item.count is not None and not item.negated for item in own) else items


def _parts(items: list[Item], prices: list[Price], tags: list[str]) -> list[_Part]:
    """Goods with their prices. "$2 for 3 eggs" belong together wherever they stand."""
    parts, rest = [], list(prices)
    for price in prices:
        if tags[price.at + 1] == "for" and tags[price.at - 1] not in ("for", "at") and not price.token.unit:
            places = set(_bundle_of(price, tags))
            if bundle := [item for item in items if item.at in places]:
                parts.append(_Part(bundle, price))
                items = [item for item in items if item.at not in places]
                rest.remove(price)
    if parts and not items and rest:
        parts[-1].price = _chosen([*rest, *filter(None, [parts[-1].price])])
    return sorted(parts + (_runs(items, rest) if items else []), key=lambda part: part.items[0].at)


def _runs(items: list[Item], prices: list[Price]) -> list[_Part]:
    """Each run of goods with the price after it, or before it when the message starts with a price."""
    ordered: list[Item | Price] = [*items, *prices]
    ordered.sort(key=lambda mention: mention.at)
    if isinstance(ordered[0], Price) and isinstance(ordered[-1], Item):
        ordered.reverse()
    parts: list[_Part] = []
    for _, run in groupby(ordered, type):
        mentions = list(run)
        if goods := [mention for mention in mentions if isinstance(mention, Item)]:
            parts.append(_Part(sorted(goods, key=lambda item: item.at), None))
        elif parts:
            parts[-1].price = _chosen([mention for mention in mentions if isinstance(mention, Price)])
    return parts


def _chosen(prices: list[Price]) -> Price:
    if len(prices) == 1:
        return prices[0]
    return max(prices, key=lambda price: (price.explicit, price.token.tag == "MONEY", price.at))


def rate_size(price: Price, item: Item, stock: Stock) -> Decimal | None:
    """How many base units of an item a per-unit price buys."""
    unit = price.token.unit
    if not item.on_sale:
        return None
    if unit == DOZEN:
        return stock.in_base_units(item.good, DOZEN) or Decimal(12)
    if unit == EACH:
        # "2 quarts at $3 each" prices the quart.
        return stock.in_base_units(item.good, item.unit) if item.unit not in ("", EACH) else ONE
    return stock.in_base_units(item.good, unit)


def rate_item(price: Price, outline: Outline) -> Item | None:
    """The good that a per-unit price names, or else the nearest one before it, or after."""
    named = price.at + 1 + (outline.tags[price.at + 1] in ("of", "for"))
    earlier = [item for item in outline.items if item.at < price.at or item.at == named]
    return earlier[-1] if earlier else next(iter(outline.items), None)


def rate_of(price: Price, outline: Outline, stock: Stock) -> tuple[str | None, Decimal | None]:
    """The good that a per-unit price is for, where the message says, and the base units that it buys."""
    item = rate_item(price, outline)
    if item and item.on_sale:
        return item.good, rate_size(price, item, stock)
    return None, Decimal(12 if price.token.unit == DOZEN else 1)


def _cost(price: Price, items: list[Item], stock: Stock) -> Decimal | None:
    if not price.token.unit:
        return price.token.value
    total = ZERO
    for item in items:
        amount, size = base_amount(item, stock), rate_size(price, item, stock)
        if item.on_sale and (amount is None or size is None):
            return None
        total += price.token.value * amount / size if amount and size else 0
    return round(total, 6) if total else None


def _named_rates(prices: list[Price], items: list[Item], outline: Outline) -> list[_Part] | None:
    """Prices that name their goods, wherever the amounts stand: "50 cents an egg, $1 a cup of milk"."""
    named = {}
    for price in prices:
        item = rate_item(price, outline) if price.token.unit else None
        if not item or item.count is not None:
            return None
        named[item.good] = price
    return [_Part([item], named.get(item.good)) for item in items]


def _alternative(parts: list[_Part], outline: Outline, cues: Cues, selling: bool) -> _Part | None:
    """The offer that stands when a message makes several, rather than pricing the parts of one."""
    first, last = parts[0], parts[-1]
    between = range(first.items[-1].at, last.items[0].at)
    words = outline.tags[between.start : between.stop]
    if not covered(cues, "correction").isdisjoint(between):
        return last
    if "or" in words:
        return first
    if {item.good for item in first.items} & {item.good for item in last.items} and "extra" not in words:
        return (
            first
            if selling and not (first.price and last.price and last.price.explicit > first.price.explicit)
            else last
        )
    return None


def _sum(parts: list[_Part], stock: Stock) -> Money | None:
    costs = [part.price and _cost(part.price, part.items, stock) for part in parts]
    currencies = {part.price.currency for part in parts if part.price}
    known = [cost for cost in costs if isinstance(cost, Decimal)]
    if len(known) < len(costs) or len(currencies) != 1 or sum(known) > MAX_AMOUNT:
        return None
    total = sum(known, ZERO)
    return Money(total.quantize(ONE) if total == int(total) else total.normalize(), currencies.pop())


def settle_terms(outline: Outline, cues: Cues, prices: list[Price], stock: Stock, selling: bool) -> Terms:
    items = _own_items(outline, cues, prices) if outline.items else []
    negated = [item for item in items if item.negated]
    offers = [price for price in prices if price.role is PriceRole.PROPOSED]
    if len(offers) > 1 and (counted := [item for item in items if item.count and not item.negated]):
        parts = [part for part in _parts(counted, offers, outline.tags) if part.price]
        if len(parts) > 1 and (part := _alternative(parts, outline, cues, selling)):
            return Terms(wanted_items(part.items, outline, cues), negated, _sum([part], stock))
    wanted = wanted_items(items, outline, cues) if items else []
    return Terms(wanted, negated, _total(wanted, offers, outline, cues, stock) if offers else None)


def _total(
    items: list[Item], offers: list[Price], outline: Outline, cues: Cues, stock: Stock
) -> Money | None:
    items = items if any(item.on_sale for item in items) else []
    between = outline.tags[offers[0].at : offers[-1].at]
    if "or" in between and "ITEM" not in between:
        offers = offers[:1]
    if not items or (len(offers) == 1 and not offers[0].token.unit):
        return _chosen(offers).money
    totals = covered(cues, "total")
    if stated := [price for price in offers if price.at in totals and not price.token.unit]:
        return stated[-1].money
    parts = _named_rates(offers, items, outline) or _parts(items, offers, outline.tags)
    if len(parts) == 1:
        lump = [price for price in offers if not price.token.unit]
        return _sum([_Part(items, _chosen(lump or offers))], stock)
    if any(price.token.unit for price in offers) or all(part.price for part in parts):
        return _sum(parts, stock)
    return _chosen(offers).money
