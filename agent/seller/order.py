"""Which goods a message is about, given what is already on the table."""

import re
from dataclasses import replace
from decimal import ROUND_CEILING

from agent.seller import amounts, baking, edits, phrasing
from agent.seller.cues import Cues, has_cue, tidy
from agent.seller.memory import Goods
from agent.seller.move import Context, Order
from agent.seller.protocol import Stock
from agent.seller.recipes import RECIPES
from nlu.reading import BidType, Reading

_LEAD_IN = re.compile(r"(\w+, ?)?((and|(and )?(what|how) about)( for)?|the (whole|full))?")


def resolve_order(reading: Reading, cues: Cues, context: Context) -> Order | None:
    """The order as it now stands, or None when the message leaves it alone."""
    order = (
        _from_recipes(reading, cues, context)
        or edits.from_goods(reading, cues, context)
        or _from_earlier_offer(cues, context)
        or _from_all_offers(cues, context)
        or amounts.from_bare_amounts(reading, cues, context)
        or amounts.from_scaling(cues, context)
        or _from_reference(cues, context)
    )
    return _in_whole_pieces(order, context.stock) if order else None


def _in_whole_pieces(order: Order, stock: Stock) -> Order:
    """Nobody sells half an egg."""
    whole = {
        good: amount.to_integral_value(ROUND_CEILING)
        for good, amount in order.bundle.items()
        if phrasing.is_counted_singly(stock.units[good]) and amount % 1
    }
    return replace(order, bundle={**order.bundle, **whole}, inferred=True) if whole else order


def _from_earlier_offer(cues: Cues, context: Context) -> Order | None:
    others = [quote.bundle for quote in context.quotes if quote.bundle != context.thread.table]
    if not others or "earlier_offer" not in cues:
        return None
    return Order(dict(context.quotes[0].bundle if "first" in cues else others[-1]), inferred=True)


def _from_all_offers(cues: Cues, context: Context) -> Order | None:
    """ "Both together", when one good is on the table and we have quoted for another."""
    table = context.thread.table
    others = [quote.bundle for quote in context.quotes if quote.bundle.keys() - table.keys()]
    if len(table) != 1 or not others or "all_quoted" not in cues or "each" in cues:
        return None
    return Order({**others[-1], **table}, inferred=True, edits=True)


def _from_reference(cues: Cues, context: Context) -> Order | None:
    """ "The same again", or "add that" after a tip."""
    thread = context.thread
    if "take_tip" in cues and thread.idea and not thread.asked_amounts:
        return Order({**thread.table, **thread.idea}, inferred=True, edits=True)
    if "again" in cues and thread.last_purchase:
        return Order(dict(thread.last_purchase), inferred=True)
    return None


def _from_recipes(reading: Reading, cues: Cues, context: Context) -> Order | None:
    thread, stock = context.thread, context.stock
    bakes = baking.bakes_named(reading, stock)
    if not bakes or not _asks_for_bakes(reading, cues, bakes):
        return None
    if _only_explains_a_yes(reading, cues, bakes, context):
        return None
    flavours = [bake.flavour for bake in bakes if bake.flavour]
    in_name = {flavour.start for flavour in flavours}
    mentions = [good for good in reading.goods if good.start not in in_name and good.good in stock.costs]
    wanted = [good for good in mentions if not good.negated]
    stated = {good.good: good.amount for good in wanted if good.amount}
    counted = any(bake.counted for bake in bakes)
    if stated and (baking.is_purpose_only(reading, cues, bakes) or not counted):
        return None
    if not counted and len(bakes) == 1 and thread.bakes:
        # "Pancakes instead" keeps the count, and "vanilla for the cakes" means those on the table.
        count = thread.bakes.get(bakes[0].recipe.name) or sum(thread.bakes.values())
        bakes = [replace(bakes[0], count=count, counted=not thread.count_assumed)]
    elif not counted and len(bakes) == 1 and "good_for_bake" in cues:
        bakes = [replace(bakes[0], count=bakes[0].recipe.count_from(thread.pantry) or 1)]
    # "Enough for 2 cakes" may answer "how many eggs?".
    bare = [good.good for good in wanted if good.good not in stated] or (
        thread.asked_amounts if not mentions and "whole_recipe" not in cues else []
    )
    bundle, whole = _needed(bakes, bare, cues, context)
    if whole and not mentions and not flavours and "change" in cues and thread.bakes:
        bundle = baking.goods_for(bakes, list(thread.table), stock)  # A recount keeps the flavouring.
    if whole and stated.keys() >= bundle.keys() - {flavour.value for flavour in flavours}:
        return None  # The buyer has listed the recipe's goods already.
    unwanted = {good.good for good in mentions if good.negated}
    kept = {good: n for good, n in baking.combined(bundle, stated).items() if good not in unwanted}
    kept = edits.less_owned(kept, reading, stock)
    bundle, whole = kept, whole and kept == bundle
    if whole and "completing" in cues:
        return _completed(bundle, context)
    if not whole and bare and (set(bare) <= set(thread.asked_amounts) or thread.bakes):
        return Order({**thread.table, **bundle}, [g for g in thread.asked_amounts if g not in bundle], True)
    if thread.table and (step := _step(reading, cues, bakes[0])):
        return _stepped(bakes if whole else [], bundle, step, context)
    return Order(bundle, inferred=True, bakes=bakes if whole else []) if bundle else None


def _asks_for_bakes(reading: Reading, cues: Cues, bakes: list[baking.Bake]) -> bool:
    if any(cue in cues for cue in ("supplies", "baking", "price_question")):
        return True
    terse = len(reading.text.split()) <= 7 and (
        "change" in cues
        or _step(reading, cues, bakes[0]) < 0
        or any(bake.counted or _LEAD_IN.fullmatch(tidy(reading.text[: bake.start])) for bake in bakes)
    )
    return not edits.is_small_talk(reading) or (terse and "owned" not in cues)


def _only_explains_a_yes(reading: Reading, cues: Cues, bakes: list[baking.Bake], context: Context) -> bool:
    """ "I'll take it, it's for my cake" orders no cake."""
    if reading.bid.type is not BidType.ACCEPT_OFFER or context.standing is None or "firm_yes" not in cues:
        return False
    on_table = context.thread.bakes
    return baking.is_purpose_only(reading, cues, bakes) and all(
        bake.count == 1
        and not edits.adds(reading, cues, bake.start)
        and (bake.recipe.name in on_table if on_table else "for_my_own" in cues)
        for bake in bakes
    )


def _needed(bakes: list[baking.Bake], bare: list[str], cues: Cues, context: Context) -> tuple[Goods, bool]:
    """The goods meant, and whether they are the whole recipe: "flour for 3 cakes" asks for the flour."""
    bundle = baking.goods_for(bakes, bare, context.stock)
    ingredient = any(good in bake.recipe.ingredients for bake in bakes for good in bare)
    flavour_only = bool(bundle.keys() & bare) and "good_for_bake" in cues
    if not (ingredient or flavour_only):
        return bundle, True
    return {good: n for good, n in bundle.items() if (good in bare) != ("owned" in cues)}, False


def _completed(needed: Goods, context: Context) -> Order:
    """The table, with whatever else `needed` takes besides what the buyer has bought."""
    table, pantry = context.thread.table, context.thread.pantry
    lacking = {good: n - pantry.get(good, 0) for good, n in needed.items() if n > pantry.get(good, 0)}
    fuller = {**table, **{good: n for good, n in lacking.items() if n > table.get(good, 0)}}
    return Order(fuller or needed, inferred=True, edits=bool(table), suffices=bool(table) and fuller == table)


def _step(reading: Reading, cues: Cues, bake: baking.Bake) -> int:
    if "fewer" in cues or has_cue(tidy(reading.text[: bake.start]), "take_away"):
        return -1
    return int(edits.adds(reading, cues, bake.start) or edits.adds(reading, cues, bake.name_start))


def _stepped(bakes: list[baking.Bake], bundle: Goods, step: int, context: Context) -> Order:
    """The table with these bakes added or taken away."""
    thread = context.thread
    changed = baking.combined(thread.table, {good: amount * step for good, amount in bundle.items()})
    counts = dict(thread.bakes)
    for bake in bakes:
        counts[bake.recipe.name] = counts.get(bake.recipe.name, 0) + step * bake.count
    now = [baking.Bake(RECIPES[name], n) for name, n in counts.items() if n > 0 and name in RECIPES]
    kept = {good: amount for good, amount in changed.items() if amount > 0}
    return Order(kept, inferred=True, edits=True, bakes=now if bakes and thread.bakes else [])
