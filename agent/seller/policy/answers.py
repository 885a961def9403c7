"""Answers what buyers ask, from the state of the round and the shop alone."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Choice, Clarity, Guess, Terms
from agent.seller.moves import MAX_GOODS_IN_ORDER, Incomplete, Moves, Talk
from agent.seller.policy import advice, baking
from agent.seller.round_view import RoundView

_Answer = Callable[[Talk, RoundView], Act | Line]
# Beside an offer these say nothing new, or would make a second one.
_COVERED_BY_AN_OFFER = (
    "quote", "price_for_what", "unclear_change", "farewell", "validity", "not_you", "specials",
)  # fmt: skip
# Beside other business, these lines take the place of those that end in a question.
_UNASKING = {"catalogue": "what_i_have", "unit_price": "unit_prices"}


def respond(talk: Talk, view: RoundView, beside: Act | None) -> Act | None:
    """None when the act that it would stand `beside` already covers it."""
    topic, own = talk.topic, talk.reply
    if beside and not own and _is_covered(talk, beside, view):
        return None
    found: Act | Line
    if own:
        found = own
    elif topic in _ANSWERS:
        has_business = beside and (beside.terms or beside.waiting)
        found = _ANSWERS[topic](talk, replace(view, may_offer=not has_business))
    else:
        found = Line(topic if view.voice.has(topic) else "no_answer" if topic else "not_understood")
    reason = f"the buyer's topic: {topic.replace('_', ' ')}" if topic else "I could not follow the message"
    act = Act(found, reason) if isinstance(found, Line) else found
    if beside and act.main.key in _UNASKING:
        return replace(act, main=replace(act.main, key=_UNASKING[act.main.key]), waiting=None)
    return None if beside and act.main.key in ("no_answer", "nothing_standing") else act


def is_canned(talk: Talk) -> bool:
    """Whether its answer is a stock line, rather than the user's own or one worked out from the round."""
    return talk.topic not in _ANSWERS and not talk.reply


def _is_covered(talk: Talk, beside: Act, view: RoundView) -> bool:
    if not (beside.terms or beside.waiting):
        return False
    about_prices = talk.topic in ("price", "availability") or (talk.topic == "breakdown" and not beside.terms)
    if (about_prices or (talk.topic == "price_list" and talk.goods)) and not view.selling:
        return set(talk.goods) <= view.bundle.keys()
    # An offer for a dish lists its recipe, and one that moves or names a larger lot is the bulk rate.
    answered = {
        "recipe": beside.main.key == "recipe_quote"
        or (bool(view.conversation.basket.bakes) and not (talk.goods or view.selling)),
        "rules": view.selling is not None and talk.yes_or_no,
        "free": beside.main.key in ("not_free", "not_free_amounts"),
        "advice": beside.main.key == "recipe_quote",
        "bulk": beside.lot is not None or beside.main.key in ("counter", "concede", "meet"),
    }
    return talk.topic in _COVERED_BY_AN_OFFER or answered.get(talk.topic, False)


def ask_for_the_rest(move: Incomplete, moves: Moves, view: RoundView) -> Act:
    waiting, voice = view.conversation.waiting, view.voice
    if isinstance(waiting, Choice):
        basket = view.conversation.basket
        counted = voice.bakes((replace(basket.bakes[0], count=int(waiting.number)),)) if basket.bakes else ""
        things = counted or voice.goods(dict.fromkeys(basket.extras, waiting.number))
        slots = {"things": things, "sum": voice.money(waiting.number)}
        return Act(Line("count_or_price", slots), "the number may be a count or a price", waiting=waiting)
    if isinstance(waiting, Guess):
        guess = waiting.basket
        # A buyer who thinks in dishes cannot check a list of ingredients.
        parts = [voice.bakes(guess.bakes), voice.goods(guess.extras)]
        in_dishes = ", plus ".join(filter(None, parts)) if guess.is_by_the_recipe(view.stock) else ""
        line = Line("did_you_mean", {"list": in_dishes or voice.goods(guess.bundle(view.stock))})
        return Act(line, "I am not sure that I followed the change", waiting=waiting)
    goods = waiting.goods if isinstance(waiting, Amounts) else ()
    if unclear := [good for good in move.unclear_units if good in goods]:
        line = voice.amounts_line("unclear_unit", goods, unclear[0])
        return Act(line, "the unit cannot be converted without a guess", waiting=waiting)
    key = "not_free_amounts" if any(talk.topic == "free" for talk in moves.talk) else "ask_amounts"
    return Act(voice.amounts_line(key, goods), "an amount is missing", waiting=waiting)


def _rules(talk: Talk, view: RoundView) -> Line:
    bakes = phrasing.join(recipe.plural for recipe in view.stock.recipes.values())
    budget = view.voice.money(view.budget_left) if view.stock.budget else "your budget"
    return Line(
        talk.topic if bakes else "how_to_buy", {"budget": budget, "length": _left(view), "bakes": bakes}
    )


def _scoring(talk: Talk, view: RoundView) -> Act | Line:
    """What was asked about: a flavouring, a dish, what they have bought, or else the rule."""
    if baking.names_a_flavouring(talk, view):
        return baking.flavourings(talk, view)
    rule, worth = _rules(talk, view), baking.worths(view)
    score, flavoured = baking.score_of(view.pantry, view), baking.flavoured(talk, view)
    details = (score, *flavoured) if score else (worth,)
    lines = tuple(filter(None, (*details, baking.bonus(view) if flavoured or not score else None)))
    if talk.bakes and worth and not talk.yes_or_no:
        return Act(worth, "what a dish scores", after=flavoured)
    return Act(rule, "the buyer asked about the scoring", after=lines)


def _how_to_bake(_: Talk, view: RoundView) -> Act:
    act, makes = Act(Line("how_to_bake"), "how the round ends"), baking.bakes_from(view.pantry, view)
    return act.followed_by(Line("have_enough", {"bakes": makes})) if makes else act


def _left(view: RoundView) -> str:
    return phrasing.duration(view.memory.duration * (1 - view.memory.time_used(view.now)))


def _time(_: Talk, view: RoundView) -> Line:
    return Line("time", {"length": phrasing.duration(view.memory.duration), "left": _left(view)})


def _money(_: Talk, view: RoundView) -> Act:
    if view.stock.budget is None:
        return Act(Line("budget_unknown", {"spent": view.voice.money(view.spent)}), "by the sales heard")
    sums = {"spent": view.spent, "left": view.budget_left, "budget": view.spent + view.budget_left}
    slots = {name: view.voice.money(value) for name, value in sums.items()}
    act = Act(Line("money_left" if view.spent else "nothing_spent", slots), "by the sales heard")
    offer = view.context.standing if view.may_offer else None
    if offer and offer.price <= view.budget_left:
        return act.followed_by(
            Line("would_leave", {"left": view.voice.money(view.budget_left - offer.price)})
        )
    return act


def _pantry(talk: Talk, view: RoundView) -> Act | Line:
    if not view.pantry and view.context.unconfirmed:
        return Line("awaiting_confirmation")
    if not view.pantry:
        act = Act(Line("no_sales"), "I have heard no sale")
        return act.followed_by(baking.included(talk, view)) if view.bundle else act
    act = Act(Line("pantry", {"sold": view.voice.goods(view.pantry)}), "the sales that I have heard")
    if absent := [good for good in talk.goods if good not in view.pantry]:
        return act.followed_by(Line("none_bought", {"good": view.voice.in_general(absent)}))
    makes = baking.bakes_from(view.pantry, view)
    return act.followed_by(Line("that_makes", {"bakes": makes})) if makes else act


def _booked(talk: Talk, view: RoundView) -> Line:
    if view.context.unconfirmed:
        return Line("awaiting_confirmation")
    sales = view.deals.sales
    return Line("booked", {"sold": view.voice.goods(sales[-1].terms.bundle)}) if sales else Line("not_booked")


def _prices(talk: Talk, view: RoundView) -> Act | Line:
    standing, voice = view.context.standing, view.voice
    if talk.bakes and not talk.goods and view.may_offer and talk.topic == "price":
        return _dish_prices(talk.bakes, view)
    asks_for_a_total = talk.topic == "price" and not (talk.goods or standing)
    if asks_for_a_total and view.rival.offer and view.may_offer:
        return _same_as_the_rival(view.rival.offer, view)
    waited = view.conversation.waiting
    meant = view.bundle if standing or not view.may_offer else view.conversation.focus
    meant = waited.goods if isinstance(waited, Amounts) and not waited.enquiry else meant
    goods = talk.goods or (() if talk.topic == "price_list" else tuple(meant))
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
    waiting = Amounts(goods, enquiry=True) if goods and not isinstance(waited, Amounts) else None
    return Act(line, "the buyer asked for prices", listed_prices=prices, waiting=waiting)


def _dish_prices(bakes: tuple[Bake, ...], view: RoundView) -> Act:
    """From the unit prices, which then cap the quote that follows."""
    recipes = [view.stock.recipes[bake.recipe] for bake in bakes]
    goods = list({good: 0 for recipe in recipes for good in recipe.ingredients})
    if len(prices := view.unit_prices(goods)) < len(goods):
        return advice.DECLINED
    sums = {each.singular: sum(prices[good] * n for good, n in each.ingredients.items()) for each in recipes}
    listed = phrasing.join(f"{view.voice.money(Decimal(total))} per {dish}" for dish, total in sums.items())
    return Act(Line("unit_prices", {"prices": listed}), "the buyer asked for prices", listed_prices=prices)


def _availability(talk: Talk, view: RoundView) -> Act | Line:
    if not talk.goods:
        return Line("catalogue")
    line = view.voice.amounts_line("ask_amounts_in_stock", talk.goods)
    return Act(
        line, "the goods are in stock", waiting=Amounts(talk.goods, enquiry=True) if view.selling else None
    )


def _units(talk: Talk, view: RoundView) -> Line:
    goods = talk.goods or view.conversation.focus or tuple(view.stock.units)[:MAX_GOODS_IN_ORDER]
    return Line("units", {"list": phrasing.join(view.voice.sold_by(good) for good in goods)})


def _advice(talk: Talk, view: RoundView) -> Act | Line:
    if talk.topic == "advice" and baking.names_a_flavouring(talk, view) and view.may_offer:
        return baking.flavourings(talk, view)
    if talk.bakes and view.pantry and not (talk.money or view.bundle):
        return baking.enough(replace(talk, topic="complete"), view)
    if view.may_offer:
        act = advice.advise(talk.money, view, may_add=not talk.yes_or_no)
        return act.led_by(Line("specials")) if talk.topic == "specials" else act
    best = advice.best_recipe(view)
    if best is None or talk.topic == "specials":
        return Line("specials") if talk.topic == "specials" else advice.no_recipe_suits(view)
    return Act(
        Line("best_value", {"bake": best.plural}),
        "advice",
        idea=Basket((Bake(best.name),)) if view.selling else None,
    )


def _specials(talk: Talk, view: RoundView) -> Act | Line:
    has_goods_in_mind = view.conversation.basket or talk.goods
    return _advice(talk, replace(view, may_offer=False) if has_goods_in_mind else view)


def _same_as_the_rival(offer: Terms, view: RoundView) -> Act:
    return advice.offer("plain_quote", view.conversation.basket_for(offer.bundle, view.stock), view)


def _rivals_price(_: Talk, view: RoundView) -> Act | Line:
    latest = view.rival.latest
    slots = {"list": view.voice.goods(latest.bundle), "sum": view.voice.money(latest.price)} if latest else {}
    if view.rival.offer and view.may_offer and not view.context.standing:
        return _same_as_the_rival(view.rival.offer, view).followed_by(Line("rival_price", slots))
    return Line("rival_price" if latest else "no_rival_price", slots)


def _why_us(_: Talk, view: RoundView) -> Line:
    ours = view.context.standing
    theirs = view.rival.price_for(ours.bundle) if ours else None
    if ours and theirs:
        return Line("cheaper_here" if ours.price < theirs else "not_cheaper_here")
    return Line("why_us")


def _good_price(talk: Talk, view: RoundView) -> Act | Line:
    """What the order would add to their score, and how our price compares."""
    if not view.bundle:
        return baking.worths(view) or Line("why_price")
    act = Act(baking.value_of_the_order(view), "what the order is worth to the buyer")
    compared = _why_us(talk, view)
    return act if compared.key == "why_us" else act.followed_by(compared)


def _shared(talk: Talk, view: RoundView) -> Line:
    """A word on what the buyer has told us, which names it where we could make it out."""
    person, goods = view.conversation.shared.person, view.voice.in_general(talk.goods)
    if talk.topic == "occasion":
        return Line("occasion_for", {"person": person}) if person else Line("occasion")
    if talk.topic == "dislikes":
        either = view.voice.in_general(talk.goods, "or")
        return Line("cannot_have", {"good": either}) if either else Line("dislikes")
    if talk.goods and view.pantry.keys() >= {*talk.goods}:
        return Line("ack")
    return (
        Line("has_some", {"good": goods}) if goods and not view.voice.is_fresh(Line("have")) else Line("have")
    )


def _quote(_: Talk, view: RoundView) -> Act | Line:
    if view.rival.offer and view.may_offer:  # "And you?"
        return _same_as_the_rival(view.rival.offer, view)
    paid = {"spent": view.voice.money(view.deals.revenue)}
    return Line("paid", paid) if view.deals.sales else Line("nothing_standing")


def _next_order(talk: Talk, view: RoundView) -> Act | Line:
    if not talk.goods:
        return Line("next_order", {"good": view.voice.subjects(view.conversation.queued)})
    line = view.voice.amounts_line("next_amounts", talk.goods)
    return Act(line, "the next order lacks an amount", waiting=Amounts(talk.goods))


def _misunderstood(_: Talk, view: RoundView) -> Act:
    line = (
        Line("what_was_wrong", {"list": view.voice.goods(view.bundle)})
        if view.bundle
        else Line("start_again")
    )
    return Act(line, "the buyer says that I misunderstood", waiting=Clarity())


def _not_stocked(talk: Talk, view: RoundView) -> Act:
    bakes = phrasing.join(recipe.plural for recipe in view.stock.recipes.values())
    key = "no_recipe" if bakes and talk.topic == "no_recipe" else "not_stocked"
    act = Act(Line(key, {"unknown": phrasing.repeatable(talk.names), "bakes": bakes}), "I lack that")
    return act if key == "no_recipe" else act.followed_by(Line("what_i_have"))


_ANSWERS: dict[str, _Answer] = {
    **dict.fromkeys(("occasion", "dislikes", "have"), _shared),
    **dict.fromkeys(("money_left", "spent"), _money),
    **dict.fromkeys(("can_bake", "yield", "complete"), baking.enough),
    **dict.fromkeys(("price", "price_list", "breakdown"), _prices),
    **dict.fromkeys(("not_stocked", "no_recipe"), _not_stocked),
    "catalogue": lambda talk, view: _advice(talk, view) if talk.money else Line("catalogue"),
    "rules": _rules,
    "scoring": _scoring,
    "how_to_bake": _how_to_bake,
    "good_price": _good_price,
    "servings": baking.servings,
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
    "costs": lambda talk, view: Line("costs_are_private"),
    "validity": lambda talk, view: Line("validity" if view.context.standing else "nothing_standing"),
    "undo": lambda talk, view: Line("no_undo" if view.conversation.pantry else "sales_final"),
    "why_us": _why_us,
}
