"""Chooses the act that answers a buyer's move."""

import re
from dataclasses import replace
from decimal import Decimal

from agent.seller import baking, bargaining, phrasing
from agent.seller.acts import Act, Line
from agent.seller.audience import Audience
from agent.seller.ledger import terms_of
from agent.seller.memory import Goods, Terms
from agent.seller.move import MAX_AMOUNT, MAX_GOODS_IN_ORDER, Move, Want
from agent.seller.pricing import Pricer
from agent.seller.protocol import OfferType, Stock

# The only words of the buyer's that we repeat: short, plain names of goods.
_SAFE_TO_REPEAT = re.compile(r"[^\W\d_]{1,20}([ -][^\W\d_]{1,20}){0,2}")
_WORTH_ANSWERING_UNASKED = {"greeting", "wellbeing", "identity", "other_currency", "price_for_what"}
_LEAVES_THE_FLOOR_OPEN = {
    "apology", "chat", "compliment", "costs_are_private", "identity", "joke", "no_answer", "not_understood",
    "spent", "wellbeing",
}  # fmt: skip


def answer(move: Move, pricer: Pricer, now: float, *, must_answer: bool) -> Act | None:
    """None is silence, which only a message that was not for us may get."""
    act = _choose(move, pricer, now, must_answer)
    if act is None or (act.bid and act.bid.type is OfferType.ACCEPT):
        return act
    if move.unknown_goods and move.audience is not Audience.RIVAL:
        names = [name.lower() for name in move.unknown_goods[:3] if _SAFE_TO_REPEAT.fullmatch(name)]
        note = Line("not_stocked", {"unknown": phrasing.join(names, "or") or "that"})
        act = replace(act, before=(note, *act.before))
    if move.aside and move.audience is not Audience.RIVAL:
        act = replace(act, before=(Line(move.aside), *act.before))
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
        return _better_offer(move, pricer, now)
    match move.want:
        case Want.AMOUNTS:
            return _ask_amounts(move, pricer)
        case Want.UNIT_PRICES:
            return _list_prices(move, pricer, now)
        case Want.ADVICE:
            return _advise(move, pricer, now)
        case Want.FILL:
            return _fill(move, pricer, now)
        case Want.CATALOGUE:
            key = "what_i_have" if move.unknown_goods else "catalogue"
            return Act(Line(key), "the buyer needs to know what I sell")
        case Want.LEAVE if move.remark == "undo" and pricer.ledger.sales:
            return Act(Line("no_undo"), "the platform cannot undo a sale")
        case Want.LEAVE:
            return Act(Line("farewell"), "the buyer has dropped the order")
    return _remark(move, pricer)


def _remark(move: Move, pricer: Pricer) -> Act:
    reason = f"nothing to price: {(move.aside or move.remark).replace('_', ' ')}"
    back_to_business = Line("offer_stands" if pricer.ledger.standing_offer(move.buyer) else "invite")
    if move.remark == "invite":
        return Act(back_to_business, reason)
    if move.remark == "paid" and pricer.ledger.sales:
        paid = phrasing.money(pricer.ledger.revenue, pricer.stock.currency)
        return Act(Line("paid", {"spent": paid}), reason)
    if move.remark in ("sales", "paid"):
        return Act(_sales(pricer), reason)
    if move.remark == "flavourings":
        return Act(_flavourings(pricer.stock), reason, after=(back_to_business,))
    spent = phrasing.money(pricer.ledger.revenue + pricer.memory.rival.revenue, pricer.stock.currency)
    after = (back_to_business,) if move.remark in _LEAVES_THE_FLOOR_OPEN else ()
    return Act(Line(move.remark, {"spent": spent}), reason, after=after)


def _flavourings(stock: Stock) -> Line:
    pairs = []
    for recipe in baking.recipes_in(stock):
        if goods := [phrasing.in_general(g, stock.units[g]) for g in recipe.flavourings if g in stock.units]:
            pairs.append(f"{phrasing.join(goods, 'or')} for a {recipe.singular}")
    return Line("flavourings", {"pairs": ", and ".join(pairs)}) if pairs else Line("no_answer")


def _sales(pricer: Pricer) -> Line:
    if pricer.ledger.unconfirmed:
        return Line("awaiting_confirmation")
    sold: Goods = {}
    for sale in pricer.ledger.sales:
        sold = baking.combined(sold, terms_of(sale).bundle)
    return (
        Line("sold_so_far", {"sold": phrasing.describe(sold, pricer.stock.units)})
        if sold
        else Line("no_sales")
    )


def _joins_in(move: Move, pricer: Pricer) -> bool:
    if move.audience is Audience.RIVAL:
        return False
    question = move.want not in (Want.REMARK, Want.LEAVE) or move.remark in _WORTH_ANSWERING_UNASKED
    return question or not pricer.memory.rival.offered_last


def _better_offer(move: Move, pricer: Pricer, now: float) -> Act | None:
    """The rival may name a price in answer to words that asked us nothing."""
    rival = pricer.memory.rival
    if rival.offer is None or rival.offer_turn != pricer.memory.turn_number or move.want is Want.LEAVE:
        return None
    same = Move(Want.PRICE, dict(rival.offer.bundle), buyer=move.buyer, audience=move.audience)
    return bargaining.answer_price(same, pricer, now, must_answer=False)


def _within_stated_budget(move: Move, pricer: Pricer, now: float, must_answer: bool) -> Act | None:
    """A budget that the buyer only claims moves us no more than an offer of that sum would."""
    budget = pricer.budget_left if move.trims and move.stated_budget is None else move.stated_budget
    act = bargaining.answer_price(move, pricer, now, must_answer=must_answer)
    if budget is None or move.price is not None or not (act and act.bid and act.bid.price > budget):
        return act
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
    stock, standing = pricer.stock, pricer.ledger.standing_offer(move.buyer)
    if standing and standing.bundle == move.bundle and len(move.bundle) == 1:
        ((good, amount),) = move.bundle.items()
        rate = _rate(good, standing.price / amount, stock)
        return Act(Line("works_out", {"prices": rate}), "the buyer asked what my offer comes to")
    prices = pricer.unit_prices(move.buyer, move.goods[:MAX_GOODS_IN_ORDER], now)
    if not prices:
        return Act(Line("decline"), "the strategy declined")
    listed = phrasing.join(_rate(good, price, stock) for good, price in prices.items())
    key = "breakdown" if move.bundle else "unit_price" if len(prices) == 1 else "unit_prices"
    return Act(Line(key, {"prices": listed}), "the buyer asked for prices", listed_prices=prices)


def _rate(good: str, price: Decimal, stock: Stock) -> str:
    one = phrasing.counted_as(good, stock.units[good], many=False)
    return f"{phrasing.money(price, stock.currency)} per {one}"


def _advise(move: Move, pricer: Pricer, now: float) -> Act | None:
    """Offers the order with what it lacks, or as many of the cheapest bake as the named budget buys."""
    idea = baking.suggest(move.bundle, pricer.memory.thread(move.buyer).pantry, pricer.stock)
    if idea and move.stated_budget is None:
        ours = pricer.own_price(move.buyer, move.bundle)
        fits = ours is None or bargaining.leaves_room(ours, pricer)
        bundle = baking.combined(move.bundle, idea.goods) if fits else move.bundle
        quote = pricer.quote(Move(Want.PRICE, bundle, buyer=move.buyer), now)
        if quote is None:
            return Act(Line("decline"), "the strategy declined")
        act = bargaining.offer(
            "with_tip" if fits else "basket_full", Terms(bundle, quote.price), quote.reason
        )
        return replace(act, before=(bargaining.tip(idea, pricer.stock),) if fits else ())
    recipes = baking.recipes_in(pricer.stock)
    recipe = min(recipes, key=lambda each: pricer.stock.cost_of(each.bundle(1)), default=None)
    if recipe is None:
        return Act(Line("catalogue"), "I know no recipe for these goods")
    return _fill(replace(move, bundle=recipe.bundle(1), bakes=[baking.Bake(recipe, 1)]), pricer, now)


def _fill(move: Move, pricer: Pricer, now: float) -> Act | None:
    """Offers the bundle as many times over as the named budget buys, or once."""
    one = pricer.quote(Move(Want.PRICE, move.bundle, buyer=move.buyer), now)
    if one is None:
        return Act(Line("decline"), "the strategy declined")
    affordable = min(move.stated_budget or Decimal(0), pricer.budget_left) // one.price
    count = max(1, int(min(affordable, MAX_AMOUNT // max(move.bundle.values()))))
    order = Move(
        Want.PRICE,
        {good: amount * count for good, amount in move.bundle.items()},
        stated_budget=move.stated_budget,
        bakes=[replace(bake, count=bake.count * count) for bake in move.bakes],
        buyer=move.buyer,
    )
    return _within_stated_budget(order, pricer, now, must_answer=True)
