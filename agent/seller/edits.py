"""Goods named in a message: a new order, or an edit of the one on the table."""

import re
from decimal import Decimal

from agent.seller.amounts import SCALES, has_money, loose_numbers
from agent.seller.cues import Cues, has_cue, tidy
from agent.seller.memory import Goods
from agent.seller.move import Context, Order
from agent.seller.protocol import Stock
from agent.seller.recipes import RECIPES
from nlu.reading import BidType, GoodMention, Reading

_BY = re.compile(r"by\b")


def is_small_talk(reading: Reading) -> bool:
    return reading.bid.type in (BidType.INFORMATION, BidType.NOT_UNDERSTOOD, BidType.REJECT_OFFER)


def adds(reading: Reading, cues: Cues, start: int) -> bool:
    """Whether what is named at `start` comes on top of the order."""
    return "add_afterwards" in cues or has_cue(tidy(reading.text[:start]), "add")


def less_owned(bundle: Goods, reading: Reading, stock: Stock) -> Goods:
    """Takes out the goods in "I have 2 eggs at home", which the reader does not count as asked for."""
    asked = {mention.start for mention in reading.goods if not mention.negated}
    rest = dict(bundle)
    for entity in reading.entities:
        if entity.entity != "good" or entity.start in asked or entity.value not in rest:
            continue
        if has_cue(re.split(r"[.;!?]", tidy(reading.text[: entity.start]))[-1], "owned"):
            unit = stock.units[entity.value]
            counts = (
                number.numeric_value
                for number in loose_numbers(reading)
                if number.end <= entity.start
                and tidy(reading.text[number.end : entity.start]) in ("", f"{unit} of", f"{unit}s of")
            )
            rest[entity.value] -= next(counts, None) or rest[entity.value]
    return {good: amount for good, amount in rest.items() if amount > 0}


def from_goods(reading: Reading, cues: Cues, context: Context) -> Order | None:
    thread, stock = context.thread, context.stock
    mentions = [good for good in reading.goods if good.good in stock.costs]
    base = thread.last_purchase if "again" in cues and thread.last_purchase else context.order_so_far
    if not mentions:
        rest = less_owned(base, reading, stock)
        return (
            Order(rest, inferred=True, used_number=not has_money(reading), edits=True)
            if rest not in ({}, base)
            else None
        )
    named = {good: amount for good, amount in reading.bid.quantity.items() if good in stock.costs}
    if "not_now" in cues and not named:
        return None
    removed = {good.good: good.amount for good in mentions if good.negated and good.good not in named}
    if "fewer" in cues and base:
        removed, named = {good.good: good.amount or Decimal(1) for good in mentions}, {}
    steps = _steps(reading, mentions, base)
    named = {good: amount for good, amount in named.items() if good not in steps}
    bare = list(dict.fromkeys(g.good for g in mentions if g.good not in {*named, *removed, *steps}))
    if removed and not (named or bare or removed.keys() & {*base, *thread.asked_amounts}):
        # "No vanilla, thanks" turns down a tip and leaves the order as it is.
        return Order(dict(base), edits=True) if base else None
    added = _added(reading, cues, mentions)
    if "only" not in cues and "price_question" not in cues and "have_question" not in cues:
        added |= {good for good in bare if good not in base and _suggested(good, cues, context)}
    answering = bool({*named, *bare, *removed} & {*thread.asked_amounts})
    editing = bool(steps or removed.keys() & base.keys())
    if is_small_talk(reading) and not (editing or answering or _asks_for_goods(cues, bool(added))):
        return None
    restarting = "only" in cues and "change" not in cues and not added
    changing = any(cue in cues for cue in ("change", *SCALES)) and bool({*named, *bare} & base.keys())
    if (editing or added or changing or "again" in cues) and not restarting:
        bundle = dict(base)
    else:
        bundle = dict(thread.table) if answering and not restarting else {}
    kept = bool(bundle)
    for good, amount in removed.items():
        bundle[good] = bundle.get(good, Decimal(0)) - amount if amount else Decimal(0)
    for good, amount in {**named, **steps}.items():
        bundle[good] = amount + (bundle.get(good, Decimal(0)) if good in {*added, *steps} else 0)
    # A good that was only asked about is not part of an order with amounts, nor any of a whole priced offer.
    carries_on = answering or (added and not (named and thread.only_enquired))
    whole_offer = bundle == named and not bare and reading.bid.type is BidType.BUY_OFFER
    pending = thread.asked_amounts if carries_on and not whole_offer else []
    missing = [good for good in pending if good not in {*named, *bare, *removed}]
    if len(missing) == len(reading.measures) == 1 and missing[0] in reading.measures[0].amounts:
        good = missing.pop()  # "a dozen eggs and 2 cups"
        bundle[good] = reading.measures[0].amounts[good]
    for good in bare:
        amount = _implied_amount(good, reading, cues, context, base, good in added)
        if amount is None and len(removed) == len(bare) == 1 and "change" in cues:
            (replaced,) = removed  # "swap the flour for sugar" keeps the amount when the unit is the same
            amount = base.get(replaced) if stock.units[replaced] == stock.units[good] else None
        if amount is None:
            missing.append(good)
        else:
            bundle[good] = amount
    # A good that is being added to keeps its amount until we hear how many more.
    bundle = {g: n for g, n in bundle.items() if n > 0 and (g not in missing or g in added)}
    edits = bool(base) and (kept or bundle.items() <= base.items())
    one_number = len(loose_numbers(reading)) == 1 and not has_money(reading)
    counted = one_number and bool(steps or (bare and changing))
    inferred = bundle not in (named, thread.table)
    return Order(bundle, missing, inferred, used_number=counted and inferred, edits=edits)


def _added(reading: Reading, cues: Cues, mentions: list[GoodMention]) -> set[str]:
    """A verb holds for each good that follows it, until another verb takes over."""
    added, adding, start = set(), "add_afterwards" in cues or "amount_question" in cues, 0
    for mention in mentions:
        words = tidy(reading.text[start : mention.start])
        if has_cue(f"| {words}" if start else words, "add"):
            adding = True
        elif start and has_cue(words, "change"):
            adding = False
        if adding and not mention.negated:
            added.add(mention.good)
        start = mention.end
    return added


def _steps(reading: Reading, mentions: list[GoodMention], base: Goods) -> Goods:
    """Changes such as "cut the eggs by 2", with their sign."""
    steps: Goods = {}
    for mention in mentions:
        following = tidy(reading.text[mention.end :]).removeprefix("up ").removeprefix("down ")
        numbers = (n.numeric_value for n in loose_numbers(reading) if n.start >= mention.end)
        if mention.good in base and _BY.match(following):
            size = mention.amount or next(numbers, None) or Decimal(1)
            steps[mention.good] = -size if has_cue(tidy(reading.text), "decrease") else size
    return steps


def _asks_for_goods(cues: Cues, adding: bool) -> bool:
    asking = any(cue in cues for cue in ("price_question", "have_question", "only", "change", "to_go_with"))
    tells = "owned" in cues and "only" not in cues
    return (adding or asking) and not (tells or "cheaper" in cues or "quality" in cues)


def _suggested(good: str, cues: Cues, context: Context) -> Decimal | None:
    """The amount that our tip had in mind, or that would flavour the bakes on the table."""
    thread = context.thread
    if "definite" in cues and good in thread.idea:
        return thread.idea[good]
    recipes = [(RECIPES[name], count) for name, count in thread.bakes.items() if name in RECIPES]
    amount = sum(each.flavourings[good].most * count for each, count in recipes if good in each.flavourings)
    return Decimal(amount) if amount else None


def _implied_amount(
    good: str, reading: Reading, cues: Cues, context: Context, base: Goods, adding: bool
) -> Decimal | None:
    """The amount of a good that was named without one."""
    if good in reading.bid.unclear_units:
        return None
    if good not in base:
        if "definite" in cues and good in context.thread.set_aside:
            return context.thread.set_aside[good]  # "put the flour back"
        return (context.thread.idea.get(good) or _suggested(good, cues, context)) if adding else None
    for cue, scale in SCALES.items():
        if cue in cues:
            return base[good] * scale
    if "change" in cues and not reading.bid.quantity and len(numbers := loose_numbers(reading)) == 1:
        return numbers[0].numeric_value  # "bump the eggs up to 6"
    return None if adding else base[good]
