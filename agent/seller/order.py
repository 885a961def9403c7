"""Which goods a message is about, given what is already on the table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from agent.seller import baking
from agent.seller.cues import Cues, has_cue, tidy
from agent.seller.memory import Goods, Thread
from agent.seller.protocol import Stock
from nlu.reading import BidType, Entity, Reading

_SCALES = {"double": Decimal(2), "triple": Decimal(3), "halve": Decimal("0.5")}
_COUNTING_WORD_AFTER = re.compile(r"(more|extra|fewer|of (them|those|these|each))\b")


@dataclass(frozen=True, slots=True)
class Order:
    bundle: Goods = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # goods that need an amount
    inferred: bool = False  # worked out by us, so the buyer has not seen these exact amounts
    used_number: bool = False  # a number that looked like a price was an amount
    bakes: list[baking.Bake] = field(default_factory=list)


def resolve_order(
    reading: Reading, cues: Cues, thread: Thread, stock: Stock, quoted: Decimal | None
) -> Order | None:
    """The order as it now stands, or None when the message leaves it alone. `quoted` is our price for it."""
    return (
        _from_recipes(reading, cues, thread, stock)
        or _from_goods(reading, cues, thread, stock)
        or _from_bare_amounts(reading, cues, thread, quoted)
        or _from_scaling(cues, thread)
    )


def _is_small_talk(reading: Reading) -> bool:
    return reading.bid.type in (BidType.INFORMATION, BidType.NOT_UNDERSTOOD, BidType.REJECT_OFFER)


def _adds(reading: Reading, cues: Cues, start: int) -> bool:
    return "add_afterwards" in cues or has_cue(tidy(reading.text[:start]), "add")


def _from_recipes(reading: Reading, cues: Cues, thread: Thread, stock: Stock) -> Order | None:
    bakes = baking.bakes_named(reading, stock)
    if not bakes:
        return None
    asking = "supplies" in cues or "baking" in cues or "price_question" in cues
    terse = len(reading.text.split()) <= 7 and any(bake.counted for bake in bakes)
    if _is_small_talk(reading) and (not (asking or terse) or ("owned" in cues and not asking)):
        return None
    flavours = [bake.flavour for bake in bakes if bake.flavour]
    in_name = {flavour.start for flavour in flavours}
    mentions = [good for good in reading.goods if good.start not in in_name and good.good in stock.costs]
    wanted = [good for good in mentions if not good.negated]
    stated = {good.good: good.amount for good in wanted if good.amount}
    if stated and (baking.is_purpose_only(reading, cues, bakes) or not any(b.counted for b in bakes)):
        return None
    bare = [good.good for good in wanted if good.good not in stated]
    bundle = baking.goods_for(bakes, bare, stock)
    if any(good in bake.recipe.ingredients for bake in bakes for good in bare):
        # "Flour for 3 cakes" asks for the flour; "3 cakes, I have eggs" for everything else.
        bundle = {good: amount for good, amount in bundle.items() if (good in bare) != ("owned" in cues)}
    elif stated.keys() >= bundle.keys() - {flavour.value for flavour in flavours}:
        return None  # The buyer has listed the recipe's goods already.
    unwanted = {good.good for good in mentions if good.negated}
    whole = not stated and not unwanted and bundle.keys() >= baking.goods_for(bakes, [], stock).keys()
    bundle = {
        good: amount for good, amount in baking.combined(bundle, stated).items() if good not in unwanted
    }
    if _adds(reading, cues, bakes[0].start) and thread.table:
        bundle, whole = baking.combined(thread.table, bundle), False
    return Order(bundle, inferred=True, bakes=bakes if whole else []) if bundle else None


def _from_goods(reading: Reading, cues: Cues, thread: Thread, stock: Stock) -> Order | None:
    mentions = [good for good in reading.goods if good.good in stock.costs]
    if not mentions:
        return None
    named = {good: amount for good, amount in reading.bid.quantity.items() if good in stock.costs}
    base = thread.last_purchase if "again" in cues and thread.last_purchase else thread.table
    removed = {good.good: good.amount for good in mentions if good.negated and good.good not in named}
    if "fewer" in cues and base:
        removed, named = {good.good: good.amount or Decimal(1) for good in mentions}, {}
    bare = list(dict.fromkeys(g.good for g in mentions if g.good not in named and g.good not in removed))
    editing = bool(removed.keys() & base.keys())
    adding = _adds(reading, cues, mentions[0].start)
    answering = bool({*named, *bare, *removed} & {*thread.asked_amounts})
    if _is_small_talk(reading) and not (editing or answering or _asks_for_goods(cues, adding)):
        return None
    restarting = "only" in cues and "change" not in cues and not adding
    changing = any(cue in cues for cue in ("change", *_SCALES)) and bool({*named, *bare} & base.keys())
    keeps_rest = editing or adding or answering or changing or "again" in cues
    bundle = dict(base) if keeps_rest and not restarting else {}
    for good, amount in removed.items():
        bundle[good] = bundle.get(good, Decimal(0)) - amount if amount else Decimal(0)
    bundle = baking.combined(bundle, named) if adding and not answering else {**bundle, **named}
    missing = [good for good in thread.asked_amounts if answering and good not in {*named, *bare, *removed}]
    for good in bare:
        amount = _implied_amount(good, reading, cues, thread, base, adding)
        if amount is None and len(removed) == len(bare) == 1 and "change" in cues:
            (replaced,) = removed  # "swap the flour for sugar" keeps the amount when the unit is the same
            amount = base.get(replaced) if stock.units[replaced] == stock.units[good] else None
        if amount is None:
            missing.append(good)
        else:
            bundle[good] = amount
    bundle = {good: amount for good, amount in bundle.items() if amount > 0 and good not in missing}
    return Order(bundle, missing, inferred=bundle not in (named, thread.table))


def _asks_for_goods(cues: Cues, adding: bool) -> bool:
    asking = any(cue in cues for cue in ("price_question", "have_question", "only", "change"))
    return (adding or asking) and "owned" not in cues and "cheaper" not in cues


def _implied_amount(
    good: str, reading: Reading, cues: Cues, thread: Thread, base: Goods, adding: bool
) -> Decimal | None:
    """The amount of a good that was named without one."""
    if good in reading.bid.unclear_units:
        return None
    if good not in base:
        return thread.suggested.get(good)
    for cue, scale in _SCALES.items():
        if cue in cues:
            return base[good] * scale
    if "change" in cues and len(numbers := _loose_numbers(reading)) == 1:
        return numbers[0].numeric_value  # "bump the eggs up to 6"
    return None if adding else base[good]


def _loose_numbers(reading: Reading) -> list[Entity]:
    """Numbers that are not marked as money."""
    money = [entity for entity in reading.entities if entity.entity == "sys-currency"]
    return [
        entity
        for entity in reading.entities
        if entity.entity == "sys-number"
        and entity.numeric_value
        and not any(each.start <= entity.start < each.end for each in money)
    ]


@dataclass(frozen=True, slots=True)
class _Amount:
    """A number or a measure that stands by no good."""

    start: int
    end: int
    number: Decimal | None = None
    by_good: Mapping[str, Decimal] = field(default_factory=dict)  # a measure, where it converts exactly

    def of(self, good: str) -> Decimal | None:
        return self.number or self.by_good.get(good)


def _loose_amounts(reading: Reading) -> list[_Amount]:
    measures = [_Amount(each.start, each.end, by_good=each.amounts) for each in reading.measures]
    numbers = [
        _Amount(number.start, number.end, number.numeric_value)
        for number in _loose_numbers(reading)
        if not any(each.start <= number.start < each.end for each in measures)
    ]
    return sorted([*measures, *numbers], key=lambda amount: amount.start)


def _from_bare_amounts(reading: Reading, cues: Cues, thread: Thread, quoted: Decimal | None) -> Order | None:
    amounts = _loose_amounts(reading)
    if not amounts or reading.bid.unknown_goods:
        return None
    if asked := thread.asked_amounts:
        answers = amounts * len(asked) if "each" in cues and len(amounts) == 1 else amounts
        answered = {good: n for good, answer in zip(asked, answers, strict=False) if (n := answer.of(good))}
        missing = [good for good in asked if good not in answered]
        used = len(amounts) <= len(asked) and not _has_money(reading)
        return Order({**thread.table, **answered}, missing, inferred=True, used_number=used)
    first = amounts[0]
    after = tidy(reading.text[first.end :])
    sign = -1 if after.startswith(("fewer", "less")) else 1
    goods = _counted_goods(reading, cues, first, list(thread.table), quoted)
    if not (change := {good: sign * n for good in goods if (n := first.of(good))}):
        return None
    relative = sign < 0 or after.startswith(("more", "extra")) or _adds(reading, cues, first.start)
    bundle = baking.combined(thread.table, change) if relative else {**thread.table, **change}
    kept = {good: amount for good, amount in bundle.items() if amount > 0}
    return Order(kept, inferred=True, used_number=len(amounts) == 1 and not _has_money(reading))


def _has_money(reading: Reading) -> bool:
    return any(entity.entity == "sys-currency" for entity in reading.entities)


def _counted_goods(
    reading: Reading, cues: Cues, amount: _Amount, table: list[str], quoted: Decimal | None
) -> list[str]:
    """The goods on the table that a bare amount counts; none when it is a price."""
    after = tidy(reading.text[amount.end :])
    if after.startswith("of each"):
        return table
    if amount.number is None:
        measured = [good for good in table if amount.of(good)]
        return measured if len(measured) == 1 else []
    spelled_as_count = re.search("dozen|couple", reading.text[amount.start : amount.end].lower())
    # Nobody haggles upwards, so "make it 12" against a quote of $4 is an amount.
    above_quote = "change" in cues and amount.number % 1 == 0 and (quoted is None or amount.number > quoted)
    return (
        table
        if len(table) == 1 and (spelled_as_count or above_quote or _COUNTING_WORD_AFTER.match(after))
        else []
    )


def _from_scaling(cues: Cues, thread: Thread) -> Order | None:
    base = thread.table or thread.last_purchase
    for cue, scale in _SCALES.items():
        if cue in cues and base and "cheaper" not in cues:
            return Order({good: amount * scale for good, amount in base.items()}, inferred=True)
    if "again" in cues and thread.last_purchase:
        return Order(dict(thread.last_purchase), inferred=True)
    return None
