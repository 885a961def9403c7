"""Answers what buyers ask, from the state of the round and the shop alone."""

from collections.abc import Callable
from dataclasses import replace

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import Bake, Basket
from agent.seller.conversation import Amounts, Choice, Clarity, Guess
from agent.seller.moves import MAX_GOODS_IN_ORDER, Incomplete, Moves, Talk
from agent.seller.policy import advice, baking, prices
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
    worth, bonus, flavoured = baking.worths(view), baking.bonus(view), baking.flavoured(talk, view)
    if talk.bakes and worth and not talk.yes_or_no:
        return Act(worth, "what a dish scores", after=flavoured)
    score = baking.score_of(view.pantry, view)
    details = (score, *flavoured, bonus if flavoured else None) if score else (worth, bonus)
    return Act(_rules(talk, view), "the buyer asked about the scoring", after=tuple(filter(None, details)))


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
    **dict.fromkeys(("price", "price_list", "breakdown"), prices.of_goods),
    **dict.fromkeys(("not_stocked", "no_recipe"), _not_stocked),
    "catalogue": lambda talk, view: _advice(talk, view) if talk.money else Line("catalogue"),
    "rules": _rules,
    "scoring": _scoring,
    "how_to_bake": _how_to_bake,
    "good_price": prices.good_price,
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
    "rival_price": prices.rivals,
    "quote": prices.quote,
    "next_order": _next_order,
    "misunderstood": _misunderstood,
    "costs": lambda talk, view: Line("costs_are_private"),
    "validity": lambda talk, view: Line("validity" if view.context.standing else "nothing_standing"),
    "undo": lambda talk, view: Line("no_undo" if view.conversation.pantry else "sales_final"),
    "why_us": prices.why_us,
}
