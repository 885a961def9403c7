"""Chooses the act that answers a buyer's move."""

import re
from dataclasses import replace
from decimal import Decimal

from agent.seller import baking, bargaining, phrasing
from agent.seller.acts import Act, Line
from agent.seller.audience import Audience
from agent.seller.dialogue import MAX_GOODS_IN_ORDER, Move, Want
from agent.seller.memory import Terms
from agent.seller.pricing import Pricer
from agent.seller.protocol import OfferType

# The only words of the buyer's that we repeat: short, plain names of goods.
_SAFE_TO_REPEAT = re.compile(r"[^\W\d_]{1,20}([ -][^\W\d_]{1,20}){0,2}")
_WORTH_ANSWERING_UNASKED = {"greeting", "wellbeing", "identity", "other_currency", "price_for_what"}


def answer(move: Move, pricer: Pricer, now: float, *, must_answer: bool) -> Act | None:
    """None is silence, which only a message that was not for us may get."""
    act = _choose(move, pricer, now, must_answer)
    if act is None or (act.bid and act.bid.type is OfferType.ACCEPT):
        return act
    if move.unknown_goods and move.audience is not Audience.RIVAL:
        names = [name.lower() for name in move.unknown_goods[:3] if _SAFE_TO_REPEAT.fullmatch(name)]
        note = Line("not_stocked", {"unknown": phrasing.join(names, "or") or "that"})
        act = replace(act, before=(note, *act.before))
    if pricer.memory.thread(move.buyer).owed_budget_news and move.want is not Want.SHORT_BUDGET:
        act = replace(act, before=(Line("short_budget"), *act.before))
    return act


def _choose(move: Move, pricer: Pricer, now: float, must_answer: bool) -> Act | None:
    memory = pricer.memory
    if memory.rival.sale_turn == memory.turn_number and move.want in (Want.PRICE, Want.ACCEPT):
        return Act(Line("stand_aside"), "the rival has closed this deal") if must_answer else None
    match move.want:
        case Want.PRICE:
            return _within_stated_budget(move, pricer, now, must_answer)
        case Want.ACCEPT:
            return bargaining.answer_acceptance(move, pricer, now, must_answer=must_answer)
        case Want.SHORT_BUDGET:
            return bargaining.answer_short_budget(move, pricer)
    if not must_answer and not _joins_in(move, pricer):
        return None
    match move.want:
        case Want.AMOUNTS:
            return _ask_amounts(move, pricer)
        case Want.UNIT_PRICES:
            return _list_prices(move, pricer, now)
        case Want.ADVICE:
            return _advise(move, pricer, now)
        case Want.CATALOGUE:
            return Act(Line("catalogue"), "the buyer needs to know what I sell")
        case Want.LEAVE:
            return Act(Line("farewell"), "the buyer has dropped the order")
    return Act(Line(move.remark), f"nothing to price: {move.remark.replace('_', ' ')}")


def _joins_in(move: Move, pricer: Pricer) -> bool:
    if move.audience is Audience.RIVAL:
        return False
    question = move.want not in (Want.REMARK, Want.LEAVE) or move.remark in _WORTH_ANSWERING_UNASKED
    return question or not pricer.memory.rival.offered_last


def _within_stated_budget(move: Move, pricer: Pricer, now: float, must_answer: bool) -> Act | None:
    """A budget that the buyer only claims moves us no more than an offer of that sum would."""
    budget, ours = move.stated_budget, pricer.own_price(move.buyer, move.bundle)
    if budget is None or ours is None or budget >= ours or move.price is not None:
        return bargaining.answer_price(move, pricer, now, must_answer=must_answer)
    act = bargaining.answer_price(replace(move, price=budget), pricer, now, must_answer=must_answer)
    if act and act.bid and (smaller := pricer.shrink(Terms(move.bundle, act.bid.price), budget)):
        price = min(smaller.price, pricer.own_price(move.buyer, smaller.bundle) or smaller.price)
        return bargaining.offer("smaller", Terms(smaller.bundle, price), "fitted to the stated budget")
    return act


def _ask_amounts(move: Move, pricer: Pricer) -> Act:
    units = pricer.stock.units
    slots = {"things": phrasing.join(phrasing.counted_as(good, units[good]) for good in move.goods)}
    for good in move.unclear_units:
        unit = "piece" if phrasing.is_counted_singly(units[good]) else phrasing.plain_name(units[good])
        slots |= {"good": phrasing.in_general(good, units[good]), "unit": unit}
        return Act(Line("unclear_unit", slots), "the unit cannot be converted without a guess")
    return Act(Line("ask_amounts_in_stock" if move.remark else "ask_amounts", slots), "an amount is missing")


def _list_prices(move: Move, pricer: Pricer, now: float) -> Act:
    stock = pricer.stock
    prices = pricer.unit_prices(move.buyer, move.goods[:MAX_GOODS_IN_ORDER], now)
    if not prices:
        return Act(Line("decline"), "the strategy declined")
    one = {good: phrasing.counted_as(good, stock.units[good], many=False) for good in prices}
    listed = phrasing.join(
        f"{phrasing.money(prices[good], stock.currency)} per {one[good]}" for good in prices
    )
    return Act(Line("unit_prices", {"prices": listed}), "the buyer asked for prices", listed_prices=prices)


def _advise(move: Move, pricer: Pricer, now: float) -> Act | None:
    """Offers as many of the cheapest bake as the named budget buys, or one."""
    recipes = baking.recipes_in(pricer.stock)
    recipe = min(recipes, key=lambda each: pricer.stock.cost_of(each.bundle(1)), default=None)
    one = pricer.quote(Move(Want.PRICE, recipe.bundle(1), buyer=move.buyer), now) if recipe else None
    if recipe is None or one is None:
        return Act(Line("catalogue"), "I know no recipe for these goods")
    count = max(1, int(min(move.stated_budget or Decimal(0), pricer.budget_left) // one.price))
    order = Move(Want.PRICE, recipe.bundle(count), bakes=[baking.Bake(recipe, count)], buyer=move.buyer)
    return bargaining.answer_price(order, pricer, now, must_answer=True)
