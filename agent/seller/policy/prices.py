"""Answers about prices: ours for goods and dishes, the rival's, and what an order is worth."""

from decimal import Decimal

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake
from agent.seller.conversation import Amounts, Terms
from agent.seller.moves import MAX_GOODS_IN_ORDER, Talk
from agent.seller.policy import advice, baking
from agent.seller.round_view import RoundView


def of_goods(talk: Talk, view: RoundView) -> Act | Line:
    standing, voice = view.context.standing, view.voice
    if talk.bakes and not talk.goods and view.may_offer and talk.topic == "price":
        return _dish_prices(talk.bakes, view)
    asks_for_a_total = talk.topic == "price" and not (talk.goods or standing)
    if asks_for_a_total and view.rival.offer and view.may_offer:
        return _same_as_the_rival(view.rival.offer, view)
    goods = talk.goods or (() if talk.topic == "price_list" else _under_discussion(view))
    # When this reply has an offer of its own, the one that stood is out of date.
    is_about_our_offer = view.may_offer and talk.topic != "price_list"
    if standing and is_about_our_offer and set(goods) <= standing.bundle.keys():
        # The total, shared out as our costs are.
        markup = standing.price / (view.stock.cost_of(standing.bundle) or 1)
        rates = {good: view.stock.costs[good] * markup for good in goods or standing.bundle}
        slots = {"prices": voice.rates(rates), "total": voice.money(standing.price)}
        return Act(Line("works_out", slots), "the buyer asked what my offer comes to")
    prices = view.unit_prices(list(goods or view.stock.units)[:MAX_GOODS_IN_ORDER])
    if not prices:
        return advice.DECLINED
    line = Line("unit_price" if len(prices) == 1 else "unit_prices", {"prices": voice.rates(prices)})
    asked_already = isinstance(view.conversation.waiting, Amounts)
    waiting = Amounts(goods, enquiry=True) if goods and not asked_already else None
    return Act(line, "the buyer asked for prices", listed_prices=prices, waiting=waiting)


def _under_discussion(view: RoundView) -> tuple[str, ...]:
    waiting = view.conversation.waiting
    if isinstance(waiting, Amounts) and not waiting.enquiry:
        return waiting.goods
    return tuple(view.bundle) if view.context.standing or not view.may_offer else view.conversation.focus


def _dish_prices(bakes: tuple[Bake, ...], view: RoundView) -> Act:
    """From the unit prices, which then cap the quote that follows."""
    recipes = [view.stock.recipes[bake.recipe] for bake in bakes]
    goods = list({good: 0 for recipe in recipes for good in recipe.ingredients})
    if len(prices := view.unit_prices(goods)) < len(goods):
        return advice.DECLINED
    sums = {each.singular: sum(prices[good] * n for good, n in each.ingredients.items()) for each in recipes}
    listed = phrasing.join(f"{view.voice.money(Decimal(total))} per {dish}" for dish, total in sums.items())
    return Act(Line("unit_prices", {"prices": listed}), "the buyer asked for prices", listed_prices=prices)


def _same_as_the_rival(offer: Terms, view: RoundView) -> Act:
    return advice.offer("plain_quote", view.conversation.basket_for(offer.bundle, view.stock), view)


def quote(_: Talk, view: RoundView) -> Act | Line:
    if view.rival.offer and view.may_offer:  # "And you?"
        return _same_as_the_rival(view.rival.offer, view)
    paid = {"spent": view.voice.money(view.deals.revenue)}
    return Line("paid", paid) if view.deals.sales else Line("nothing_standing")


def rivals(_: Talk, view: RoundView) -> Act | Line:
    latest = view.rival.latest
    slots = {"list": view.voice.goods(latest.bundle), "sum": view.voice.money(latest.price)} if latest else {}
    if view.rival.offer and view.may_offer and not view.context.standing:
        return _same_as_the_rival(view.rival.offer, view).followed_by(Line("rival_price", slots))
    return Line("rival_price" if latest else "no_rival_price", slots)


def why_us(_: Talk, view: RoundView) -> Line:
    ours = view.context.standing
    theirs = view.rival.price_for(ours.bundle) if ours else None
    if ours and theirs:
        return Line("cheaper_here" if ours.price < theirs else "not_cheaper_here")
    return Line("why_us")


def good_price(talk: Talk, view: RoundView) -> Act | Line:
    """What the order would add to their score, and how our price compares."""
    if not view.bundle:
        return baking.worths(view) or Line("why_price")
    act = Act(baking.value_of_the_order(view), "what the order is worth to the buyer")
    compared = why_us(talk, view)
    return act if compared.key == "why_us" else act.followed_by(compared)
