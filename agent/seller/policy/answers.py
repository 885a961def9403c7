"""Answers what buyers ask, from the state of the round and the shop alone."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Choice, Clarity, Guess
from agent.seller.moves import MAX_GOODS_IN_ORDER, Incomplete, Moves, Talk
from agent.seller.policy import advice, baking
from agent.seller.pricing import Desk

_Answer = Callable[[Talk, Desk], Act | Line]
# Beside an offer these say nothing new, or would make a second one.
_COVERED_BY_AN_OFFER = (
    "quote",
    "free",
    "price_for_what",
    "unclear_change",
    "farewell",
    "validity",
    "not_you",
)


def respond(talk: Talk, desk: Desk, beside: Act | None) -> Act | None:
    """None when the act that it would stand `beside` already covers it."""
    topic = talk.topic
    if beside and (beside.terms or beside.waiting):
        priced = topic in ("price", "price_list", "availability") or (
            topic == "breakdown" and not beside.terms
        )
        priced = priced and not desk.selling
        if topic in _COVERED_BY_AN_OFFER or (priced and set(talk.goods) <= desk.bundle.keys()):
            return None
    found: Act | Line
    if own := desk.voice.reply_to(topic):
        found = own
    elif topic in _ANSWERS:
        found = _ANSWERS[topic](talk, replace(desk, may_offer=beside is None or beside.terms is None))
    else:
        found = Line(topic if desk.voice.has(topic) else "no_answer" if topic else "not_understood")
    if topic == "misunderstood" and beside:
        found = Line("my_mistake")
    reason = f"the buyer's topic: {topic.replace('_', ' ')}" if topic else "I could not follow the message"
    return Act(found, reason) if isinstance(found, Line) else found


def ask_for_the_rest(move: Incomplete, moves: Moves, desk: Desk) -> Act:
    waiting, voice = desk.conversation.waiting, desk.voice
    if isinstance(waiting, Choice):
        basket = desk.conversation.basket
        counted = voice.bakes((replace(basket.bakes[0], count=int(waiting.number)),)) if basket.bakes else ""
        things = counted or voice.goods(dict.fromkeys(basket.extras, waiting.number))
        slots = {"things": things, "sum": voice.money(waiting.number)}
        return Act(Line("count_or_price", slots), "the number may be a count or a price", waiting=waiting)
    if isinstance(waiting, Guess):
        line = Line("did_you_mean", {"list": voice.goods(waiting.basket.bundle(desk.stock))})
        return Act(line, "I am not sure that I followed the change", waiting=waiting)
    goods = waiting.goods if isinstance(waiting, Amounts) else ()
    if unclear := [good for good in move.unclear_units if good in goods]:
        line = voice.amounts_line("unclear_unit", goods, unclear[0])
        return Act(line, "the unit cannot be converted without a guess", waiting=waiting)
    key = "not_free_amounts" if any(talk.topic == "free" for talk in moves.talk) else "ask_amounts"
    return Act(voice.amounts_line(key, goods), "an amount is missing", waiting=waiting)


def _rules(talk: Talk, desk: Desk) -> Act:
    bakes = phrasing.join(recipe.plural for recipe in desk.stock.recipes.values())
    budget = desk.voice.money(desk.stock.budget) if desk.stock.budget else "your budget"
    slots = {"budget": budget, "length": phrasing.duration(desk.memory.duration)}
    line = Line(talk.topic if bakes else "how_to_buy", slots | {"bakes": bakes})
    return Act(
        line, f"the buyer asked about the {talk.topic}", after=baking.worths(desk) * (talk.topic == "scoring")
    )


def _time(_: Talk, desk: Desk) -> Line:
    length = desk.memory.duration
    left = length * (1 - desk.memory.time_used(desk.now))
    return Line("time", {"length": phrasing.duration(length), "left": phrasing.duration(left)})


def _money(_: Talk, desk: Desk) -> Act:
    if desk.stock.budget is None:
        return Act(Line("budget_unknown", {"spent": desk.voice.money(desk.spent)}), "by the sales heard")
    sums = {"spent": desk.spent, "left": desk.budget_left, "budget": desk.spent + desk.budget_left}
    slots = {name: desk.voice.money(value) for name, value in sums.items()}
    offer = None if desk.selling else desk.context.standing
    rest = desk.budget_left - offer.price if offer else Decimal(-1)
    after = (Line("would_leave", {"left": desk.voice.money(rest)}),) * (rest >= 0)
    return Act(
        Line("money_left" if desk.spent else "nothing_spent", slots), "by the sales heard", after=after
    )


def _pantry(talk: Talk, desk: Desk) -> Act | Line:
    if not desk.pantry and desk.deals.is_selling(desk.buyer):
        return Line("awaiting_confirmation")
    if not desk.pantry:
        return Act(
            Line("no_sales"), "I have heard no sale", after=(baking.included(talk, desk),) * bool(desk.bundle)
        )
    have = Line("pantry", {"sold": desk.voice.goods(desk.pantry)})
    makes = baking.bakes_from(desk.pantry, desk)
    return Act(
        have, "the sales that I have heard", after=(Line("that_makes", {"bakes": makes}),) * bool(makes)
    )


def _booked(talk: Talk, desk: Desk) -> Line:
    sales = [sale.terms for sale in desk.deals.sales[-1:]]
    if desk.deals.is_selling(desk.buyer) or not sales:
        return Line("awaiting_confirmation" if desk.deals.is_selling(desk.buyer) else "not_booked")
    return Line("booked", {"sold": desk.voice.goods(sales[0].bundle)})


def _prices(talk: Talk, desk: Desk) -> Act | Line:
    standing, voice = desk.context.standing, desk.voice
    if talk.bakes and talk.goods:
        return baking.ingredients(talk, desk)
    goods = talk.goods or (desk.conversation.focus if talk.topic != "price_list" and not standing else ())
    if standing and talk.topic != "price_list" and set(goods) <= standing.bundle.keys():
        # The total, shared out as our costs are.
        markup = standing.price / (desk.stock.cost_of(standing.bundle) or 1)
        rates = {good: desk.stock.costs[good] * markup for good in goods or standing.bundle}
        slots = {"prices": voice.rates(rates), "total": voice.money(standing.price)}
        return Act(Line("works_out", slots), "the buyer asked what my offer comes to")
    prices = desk.unit_prices(list(goods or desk.stock.units)[:MAX_GOODS_IN_ORDER])
    if not prices:
        return advice.DECLINED
    line = Line("unit_price" if len(prices) == 1 else "unit_prices", {"prices": voice.rates(prices)})
    waiting = (
        Amounts(goods, enquiry=True) if goods and not isinstance(desk.conversation.waiting, Amounts) else None
    )
    return Act(line, "the buyer asked for prices", listed_prices=prices, waiting=waiting)


def _availability(talk: Talk, desk: Desk) -> Act | Line:
    if not talk.goods:
        return Line("catalogue")
    line = desk.voice.amounts_line("ask_amounts_in_stock", talk.goods)
    return Act(
        line, "the goods are in stock", waiting=Amounts(talk.goods, enquiry=True) if desk.selling else None
    )


def _units(talk: Talk, desk: Desk) -> Line:
    goods = talk.goods or desk.conversation.focus or tuple(desk.stock.units)[:MAX_GOODS_IN_ORDER]
    return Line("units", {"list": phrasing.join(desk.voice.sold_by(good) for good in goods)})


def _advice(talk: Talk, desk: Desk) -> Act | Line:
    if desk.may_offer:
        act = advice.advise(talk.money, desk)
        return act.led_by(Line("specials")) if talk.topic == "specials" else act
    best = advice.best_recipe(desk)
    if best is None or talk.topic == "specials":
        return Line("specials" if talk.topic == "specials" else "what_i_have")
    return Act(
        Line("best_value", {"bake": best.plural}),
        "advice",
        idea=Basket((Bake(best.name),)) if desk.selling else None,
    )


def _specials(talk: Talk, desk: Desk) -> Act | Line:
    return _advice(talk, replace(desk, may_offer=desk.may_offer and not desk.conversation.basket))


def _rivals_price(_: Talk, desk: Desk) -> Act | Line:
    latest = desk.memory.rival.latest
    slots = {"list": desk.voice.goods(latest.bundle), "sum": desk.voice.money(latest.price)} if latest else {}
    if desk.memory.rival.offer and desk.may_offer and not desk.context.standing:
        same = desk.conversation.basket_for(desk.memory.rival.offer.bundle, desk.stock)
        return advice.offer("plain_quote", same, desk).followed_by(Line("rival_price", slots))
    return Line("rival_price" if latest else "no_rival_price", slots)


def _why_us(_: Talk, desk: Desk) -> Line:
    ours = desk.context.standing
    theirs = desk.memory.rival.price_for(ours.bundle) if ours else None
    if ours and theirs:
        return Line("cheaper_here" if ours.price < theirs else "not_cheaper_here")
    return Line("why_us")


def _quote(_: Talk, desk: Desk) -> Line:
    paid = {"spent": desk.voice.money(desk.deals.revenue)}
    return Line("paid", paid) if desk.deals.sales else Line("nothing_standing")


def _next_order(talk: Talk, desk: Desk) -> Act | Line:
    if not talk.goods:
        return Line("next_order", {"good": desk.voice.subjects(desk.conversation.queued)})
    line = desk.voice.amounts_line("next_amounts", talk.goods)
    return Act(line, "the next order lacks an amount", waiting=Amounts(talk.goods))


def _misunderstood(_: Talk, desk: Desk) -> Act:
    line = (
        Line("what_was_wrong", {"list": desk.voice.goods(desk.bundle)})
        if desk.bundle
        else Line("start_again")
    )
    return Act(line, "the buyer says that I misunderstood", waiting=Clarity())


def _named(talk: Talk, desk: Desk) -> Line:
    return Line(talk.topic, {"unknown": phrasing.repeatable(talk.names)})


def _not_stocked(talk: Talk, desk: Desk) -> Act:
    return Act(_named(talk, desk), "the buyer asked for something that I lack", after=(Line("what_i_have"),))


_ANSWERS: dict[str, _Answer] = {
    **dict.fromkeys(("rules", "scoring"), _rules),
    **dict.fromkeys(("money_left", "spent"), _money),
    **dict.fromkeys(("can_bake", "yield", "complete"), baking.enough),
    **dict.fromkeys(("price", "price_list", "breakdown"), _prices),
    **dict.fromkeys(("not_stocked", "no_recipe"), _not_stocked),
    "catalogue": lambda talk, desk: _advice(talk, desk) if talk.money else Line("catalogue"),
    "time": _time,
    "pantry": _pantry,
    "booked": _booked,
    "recipe": baking.ingredients,
    "flavourings": baking.flavourings,
    "which_bake": baking.which_bake,
    "included": baking.included,
    "availability": _availability,
    "units": _units,
    "advice": _advice,
    "specials": _specials,
    "rival_price": _rivals_price,
    "quote": _quote,
    "next_order": _next_order,
    "misunderstood": _misunderstood,
    "costs": lambda talk, desk: Line("costs_are_private"),
    "validity": lambda talk, desk: Line("validity" if desk.context.standing else "nothing_standing"),
    "undo": lambda talk, desk: Line("no_undo" if desk.conversation.pantry else "not_booked"),
    "why_us": _why_us,
}
