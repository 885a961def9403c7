"""The one total that a message's offers come to, be they lump sums, priced parts or rates."""

from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from nlu.amounts.items import Item, base_amount
from nlu.amounts.measures import DOZEN
from nlu.lexicon.glossary import EACH, Glossary
from nlu.words.tokens import ONE, ZERO, Token

_NAMING = len(" a cup of ")  # how far behind a rate the good that it names may stand


def rate_size(unit: str, item: Item, glossary: Glossary) -> Decimal | None:
    """How many base units of an item a price per `unit` buys."""
    if unit == DOZEN:
        return glossary.in_base_units(item.good, DOZEN) or Decimal(12)
    if unit == EACH:
        # "2 quarts at $3 each" prices the quart.
        return glossary.in_base_units(item.good, item.unit) if item.unit not in ("", EACH) else ONE
    return glossary.in_base_units(item.good, unit)


def rated_item(rate: Token, items: list[Item]) -> Item | None:
    """The good that a rate names, as in "50 cents an egg"."""
    near = (item for item in items if item.count is None and 0 < item.start - rate.end <= 2 * _NAMING)
    return next((item for item in near if item.on_sale), None)


def rate_of(rate: Token, items: list[Item], glossary: Glossary) -> tuple[str | None, Decimal | None]:
    """The good that a rate is for, where the message says, and the base units that it buys."""
    on_sale = [item for item in items if item.on_sale]
    earlier = [item for item in on_sale if item.start < rate.start]
    if item := rated_item(rate, on_sale) or next(iter(earlier[-1:] or on_sale), None):
        return item.good, rate_size(rate.unit, item, glossary)
    return None, Decimal(12 if rate.unit == DOZEN else 1)


def total_of(
    offers: list[Token], wanted: list[Item], items: list[Item], glossary: Glossary
) -> Decimal | None:
    """`wanted` are the goods in their final amounts, `items` every naming. None if it takes a guess."""
    between = (any(a.start < item.start < b.start for item in items) for a, b in pairwise(offers))
    if not offers[-1].unit and (not any(between) or _is_said_again(offers, items)):
        return offers[-1].value
    total, priced = ZERO, set()
    for offer, goods in _parts(offers, wanted, items):
        priced |= {item.good for item in goods}
        if not offer.unit:
            total += offer.value
        for item in goods if offer.unit else ():
            amount, size = base_amount(item, glossary), rate_size(offer.unit, item, glossary)
            if amount is None or size is None:
                return None
            total += offer.value * amount / size
    complete = priced == {item.good for item in wanted} or not any(offer.unit for offer in offers)
    return round(total, 6).normalize() + 0 if total and complete else None


def _is_said_again(offers: list[Token], items: list[Item]) -> bool:
    """One sum that is repeated, with no goods of its own, is no second part."""
    is_one_sum = len({offer.value for offer in offers}) == 1
    return is_one_sum and not all(goods for _, goods in _parts(offers, items, items))


def _parts(offers: list[Token], wanted: list[Item], items: list[Item]) -> list[tuple[Token, list[Item]]]:
    """Each offer with the good that it names, or else the run of goods before it, or after it."""
    edge = replace(offers[0], start=-1), replace(offers[0], start=2**62)
    runs = [
        [item for item in wanted if before.start < item.start < after.start]
        for before, after in pairwise([edge[0], *offers, edge[1]])
    ]
    parts = []
    for offer, run in zip(offers, runs[:-1] if runs[0] else runs[1:], strict=True):
        named = rated_item(offer, items) if offer.unit else None
        parts.append((offer, [item for item in wanted if item.good == named.good] if named else run))
    return parts
