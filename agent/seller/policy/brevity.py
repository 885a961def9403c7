"""Says only what has changed, when the buyer knows the order. Any other offer lists its goods."""

from dataclasses import replace

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import ZERO, Basket, Goods
from agent.seller.conversation import Clarity, Guess, Terms
from agent.seller.moves import Moves, Request
from agent.seller.round_view import RoundView

_ABOUT_THE_PRICE = (
    "counter", "concede", "part_way", "meet", "hold", "already_lower", "undercut", "step_in", "restate",
)  # fmt: skip
_LISTS = {"list", "sold", "lacking", "pairs", "words"}  # the slots that may hold other goods
_MOST_CHANGES = 2
_SHORT_LIST = 3  # goods, to which a new one is added by saying them all


def shortened(act: Act, moves: Moves, view: RoundView) -> Act:
    last = view.context.quotes[-1].bundle if view.context.quotes else None
    wants_it_again = any(talk.topic in ("misunderstood", "quote") for talk in moves.talk)
    lists_others = any(_LISTS & line.slots.keys() for line in act.lines)
    if not isinstance(act.terms, Terms) or wants_it_again or lists_others or _was_in_question(moves, view):
        return act
    move, basket, line = moves.business, view.conversation.basket, act.main
    edited = isinstance(move, Request) and move.edited and not move.in_full
    if act.terms.bundle != view.bundle or last != moves.before.basket.bundle(view.stock):
        return act
    if last == view.bundle and line.key in _ABOUT_THE_PRICE:
        name = view.voice.in_short(basket)
        is_vague = isinstance(name, Line) and view.conversation.lots  # "The same order" might be a lot.
        other_goods = view.rival.offer and view.rival.price_for(last) is None
        if is_vague or other_goods:
            return act
        return replace(act, main=Line(line.key, {**line.slots, "goods": name}))
    if edited and line.key in ("revised", "recipe_quote"):
        change = _change_of_count(moves.before.basket, basket, view) or _change_of_goods(last, view)
        return replace(act, main=Line("changed", {"change": change})) if change else act
    return act


def _was_in_question(moves: Moves, view: RoundView) -> bool:
    """A guess that the buyer has just confirmed is no longer."""
    waited = moves.before.waiting
    return isinstance(waited, Clarity) or (
        isinstance(waited, Guess) and waited.basket != view.conversation.basket
    )


def _change_of_count(old: Basket, new: Basket, view: RoundView) -> str:
    """ "One more cake"."""
    if len(old.bakes) != 1 or len(new.bakes) != 1 or old.bakes[0].count == new.bakes[0].count:
        return ""
    if replace(old, bakes=(replace(old.bakes[0], count=new.bakes[0].count),)) != new:
        return ""
    step, recipe = new.bakes[0].count - old.bakes[0].count, view.stock.recipes[new.bakes[0].recipe]
    name = recipe.singular if abs(step) == 1 else recipe.plural
    return f"{phrasing.spelled(abs(step))} {'more' if step > 0 else 'fewer'} {name}"


def _change_of_goods(old: Goods, view: RoundView) -> str:
    new = view.bundle
    changed = [good for good in {**old, **new} if old.get(good) != new.get(good)]
    joins_a_short_list = len(new) <= _SHORT_LIST and new.keys() - old.keys()
    if len(changed) > _MOST_CHANGES or len(changed) >= len(new) or joins_a_short_list:
        return ""
    return phrasing.join(
        phrasing.difference(good, view.stock.units[good], old.get(good, ZERO), new.get(good, ZERO))
        for good in changed
    )
