"""Amounts that stand by no good: "6", "two cups of each", "make it 3 batches", "double that"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from agent.seller import baking
from agent.seller.cues import Cues, has_cue, tidy
from agent.seller.memory import Goods
from agent.seller.move import Context, Order
from agent.seller.recipes import RECIPES
from nlu.reading import Entity, Reading

SCALES = {"double": Decimal(2), "triple": Decimal(3), "halve": Decimal("0.5")}
# A number under this share of our price is likelier a count than a bid, where the words allow both.
_TOO_LOW_FOR_A_BID = Decimal("0.4")
_SMALLEST_MEASURE = Decimal("0.25")
_COUNTING_WORD = re.compile(r"(more|extra|fewer|of (them|those|these|that))\b")
_FIGURE = re.compile(r"\d+")
_OF_EACH = re.compile(r"(more |fewer |less )?of (each|everything)\b")
_OF_THOSE = re.compile(r"(more )?of (them|those|these|that)\b")
_BAKE_WORD = re.compile(r"(more )?(batch(es)?|stacks?)\b")
_CLAUSE_END = re.compile(r"$|[,.!?]|(please|pls|then|instead|thanks|for|at|(do|would|will|can) (i|you))\b")


@dataclass(frozen=True, slots=True)
class _Amount:
    before: str
    words: str
    after: str
    number: Decimal | None = None
    by_good: Mapping[str, Decimal] = field(default_factory=dict)  # a measure, where it converts exactly

    def of(self, good: str) -> Decimal | None:
        return self.number or self.by_good.get(good)

    @property
    def step(self) -> int:
        """1 when it adds to the order, -1 when it takes away, 0 when it is the new amount."""
        words = {*self.words.split(), *re.findall(r"^\w+", self.after)}
        if words & {"fewer", "less"} or has_cue(self.before, "take_away"):
            return -1
        # "And for two?" asks about another amount.
        adding = has_cue(self.before, "add") and not self.after.startswith("?")
        return int(adding or bool(words & {"more", "extra", "another"}))


def has_money(reading: Reading) -> bool:
    return any(entity.entity == "sys-currency" for entity in reading.entities)


def loose_numbers(reading: Reading) -> list[Entity]:
    """Numbers that are not marked as money."""
    money = [entity for entity in reading.entities if entity.entity == "sys-currency"]
    return [
        entity
        for entity in reading.entities
        if entity.entity == "sys-number"
        and entity.numeric_value
        and not any(each.start <= entity.start < each.end for each in money)
    ]


def counts_something(reading: Reading) -> bool:
    """Whether the message holds a number that may be an amount or a price, unlike "2 minutes"."""
    ends = [figure.end() for figure in _FIGURE.finditer(reading.text)]
    # "That one" counts nothing.
    ends += [number.end for number in loose_numbers(reading) if number.numeric_value != 1]
    return any(not has_cue(tidy(reading.text[end:]), "other_count") for end in ends)


def from_bare_amounts(reading: Reading, cues: Cues, context: Context) -> Order | None:
    amounts = [amount for amount in _loose_amounts(reading) if not has_cue(amount.after, "other_count")]
    if not amounts or reading.bid.unknown_goods:
        return None
    if context.thread.asked_amounts:
        return _answered(reading, cues, amounts, context)
    if listed := _one_for_each(reading, cues, amounts, context.thread.table):
        return Order(listed, inferred=True, used_number=True, edits=True)
    first, used = amounts[0], len(amounts) == 1 and not has_money(reading)
    if order := _recounted_bakes(reading, cues, first, context):
        return Order(order.bundle, inferred=True, used_number=used, edits=order.edits, bakes=order.bakes)
    bundle = _recounted(reading, cues, first, context)
    if bundle is None:
        return None
    kept = {good: amount for good, amount in bundle.items() if amount > 0}
    table = context.thread.table
    return Order(kept, inferred=kept != table, used_number=used, edits=bool(table))


def from_scaling(cues: Cues, context: Context) -> Order | None:
    base = context.thread.table or context.thread.last_purchase
    for cue, scale in SCALES.items():
        if cue in cues and base and "cheaper" not in cues:
            return Order(_times(base, scale), inferred=True, edits=bool(context.thread.table))
    return None


def _times(bundle: Goods, scale: Decimal) -> Goods:
    return {good: amount * scale for good, amount in bundle.items()}


def _loose_amounts(reading: Reading) -> list[_Amount]:
    text, found = reading.text, {}
    for measure in reading.measures:
        found[measure.start] = _Amount(*_around(text, measure.start, measure.end), by_good=measure.amounts)
    for number in loose_numbers(reading):
        if not any(each.start <= number.start < each.end for each in reading.measures):
            found[number.start] = _Amount(*_around(text, number.start, number.end), number.numeric_value)
    return [found[start] for start in sorted(found)]


def _around(text: str, start: int, end: int) -> tuple[str, str, str]:
    return tidy(text[max(0, start - 80) : start]), tidy(text[start:end]), tidy(text[end : end + 40])


def _answered(reading: Reading, cues: Cues, amounts: list[_Amount], context: Context) -> Order:
    """The answer to our "how many?"."""
    asked = context.thread.asked_amounts
    answers = amounts * len(asked) if "each" in cues and len(amounts) == 1 else amounts
    answered = {good: n for good, answer in zip(asked, answers, strict=False) if (n := answer.of(good))}
    missing = [good for good in asked if good not in answered]
    used = len(amounts) <= len(asked) and not has_money(reading)
    base = context.order_so_far if amounts[0].step > 0 or "add_afterwards" in cues else context.thread.table
    return Order(baking.combined(base, answered), missing, inferred=True, used_number=used)


def _one_for_each(reading: Reading, cues: Cues, amounts: list[_Amount], table: Goods) -> Goods | None:
    """ "Make it 5 and 3" recounts two goods in the order that we listed them."""
    listed = 1 < len(amounts) == len(table) and amounts[-1].before.endswith("and")
    if not listed or "change" not in cues or has_money(reading):
        return None
    return {good: amount.of(good) or table[good] for good, amount in zip(table, amounts, strict=True)}


def _recounted_bakes(reading: Reading, cues: Cues, amount: _Amount, context: Context) -> Order | None:
    """A new count for the one recipe on the table, or for each of several."""
    thread = context.thread
    if amount.number is None or amount.number % 1:
        return None
    if len(thread.bakes) > 1 and _OF_EACH.match(amount.after) and not amount.step:
        bakes = [baking.Bake(RECIPES[name], int(amount.number)) for name in thread.bakes if name in RECIPES]
        return Order(baking.goods_for(bakes, list(thread.table), context.stock), edits=True, bakes=bakes)
    if len(thread.bakes) != 1:
        return None
    ((name, before),) = thread.bakes.items()
    answers_guess = (
        thread.count_assumed and len(reading.text.split()) <= 3 and _is_low(amount.number, context)
    )
    if not (_BAKE_WORD.match(amount.after) or answers_guess or _is_count(reading, cues, amount, context)):
        return None
    count = before + amount.step * int(amount.number) if amount.step else int(amount.number)
    if count < 1 or name not in RECIPES:
        return None
    bundle = {good: round(n * count / before, 2) for good, n in thread.table.items()}
    return Order(bundle, edits=True, bakes=[baking.Bake(RECIPES[name], count)])


def _recounted(reading: Reading, cues: Cues, amount: _Amount, context: Context) -> Goods | None:
    """The bundle that a bare amount makes; None when it is a price."""
    table = context.thread.table
    goods = list(table or context.thread.last_purchase)
    if _OF_EACH.match(amount.after):
        goods = list(table or context.stock.units)
    elif amount.number is None:
        # Of the goods that the measure suits, the one that was added last. A teaspoon does not suit flour.
        goods = [good for good in goods if (amount.of(good) or 0) >= _SMALLEST_MEASURE][-1:]
    elif (len(goods) > 1 or amount.number < 1) and _OF_THOSE.match(amount.after):
        lots = amount.number + 1 if table and amount.step > 0 else amount.number
        return _times(table or context.thread.last_purchase, lots)
    elif len(goods) != 1 or not _is_count(reading, cues, amount, context):
        return None
    change = {good: n * (amount.step or 1) for good in goods if (n := amount.of(good))}
    if not change or (amount.step < 0 and not table):
        return None
    return baking.combined(table, change) if amount.step else {**table, **change}


def _is_count(reading: Reading, cues: Cues, amount: _Amount, context: Context) -> bool:
    """Whether a plain number counts what is on the table, where it might have been a price."""
    if re.search("dozen|couple", amount.words):
        return not any(mention.per_unit for mention in reading.prices)
    if _COUNTING_WORD.match(amount.after):
        return not has_cue(amount.before, "paying")
    if amount.number is None or amount.number % 1 or not _CLAUSE_END.match(amount.after):
        return False
    if has_cue(amount.before, "counting"):
        return True
    quoted = any(amount.number in quote.bundle.values() for quote in context.quotes)
    if amount.before.endswith("take the") and (quoted or amount.words.isalpha()):
        return True  # "I'll take the 12", after quotes for 12 and for 6
    if "paying" in cues or context.last_bid is not None or not context.thread.table:
        return False
    ours = context.table_price
    if "change" in cues or "only" in cues:
        return ours is None or amount.number > ours or _is_low(amount.number, context)
    return False


def _is_low(number: Decimal, context: Context) -> bool:
    ours = context.table_price
    return ours is not None and context.last_bid is None and number < ours * _TOO_LOW_FOR_A_BID
