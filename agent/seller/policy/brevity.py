"""Says only what has changed, when the buyer knows the order. Any other offer lists its goods."""

from dataclasses import replace

from agent.seller import phrasing
from agent.seller.acts import Act, Line
from agent.seller.basket import ZERO, Basket, Goods
from agent.seller.conversation import Clarity, Guess, Terms
from agent.seller.moves import Moves, Request
from agent.seller.pricing import Desk

_ABOUT_THE_PRICE = (
    "counter", "concede", "part_way", "meet", "hold", "already_lower", "undercut", "step_in", "restate",
)  # fmt: skip
_LISTS = {"list", "sold", "lacking", "pairs", "words"}  # the slots that may hold other goods
_MOST_CHANGES = 2
_SHORT_LIST = 3  # goods, to which a new one is added by saying them all


def shortened(act: Act, moves: Moves, desk: Desk) -> Act:
    last = desk.context.quotes[-1].bundle if desk.context.quotes else None
    in_doubt = _was_in_question(moves, desk) or any(
        talk.topic in ("misunderstood", "quote") for talk in moves.talk
    )
    if not isinstance(act.terms, Terms) or in_doubt or any(_LISTS & line.slots.keys() for line in act.lines):
        return act
    move, basket, line = moves.business, desk.conversation.basket, act.main
    edited = isinstance(move, Request) and move.edited and not move.in_full
    if act.terms.bundle != desk.bundle or last != moves.before.basket.bundle(desk.stock):
        return act
    if last == desk.bundle and line.key in _ABOUT_THE_PRICE:
        name = desk.voice.in_short(basket)
        is_vague = isinstance(name, Line) and desk.conversation.lots  # "The same order" might be a lot.
        other_goods = desk.context.rival.offer and desk.context.rival.price_for(last) is None
        return (
            act
            if is_vague or other_goods
            else replace(act, main=Line(line.key, {**line.slots, "goods": name}))
        )
    if edited and line.key in ("revised", "recipe_quote"):
        change = _change_of_count(moves.before.basket, basket, desk) or _change_of_goods(last, desk)
        return replace(act, main=Line("changed", {"change": change})) if change else act
    return act


def _was_in_question(moves: Moves, desk: Desk) -> bool:
    """A guess that the buyer has just confirmed is no longer."""
    waited = moves.before.waiting
    return isinstance(waited, Clarity) or (
        isinstance(waited, Guess) and waited.basket != desk.conversation.basket
    )


def _change_of_count(old: Basket, new: Basket, desk: Desk) -> str:
    """ "One more cake"."""
    if len(old.bakes) != 1 or len(new.bakes) != 1 or old.bakes[0].count == new.bakes[0].count:
        return ""
    if replace(old, bakes=(replace(old.bakes[0], count=new.bakes[0].count),)) != new:
        return ""
    step, recipe = new.bakes[0].count - old.bakes[0].count, desk.stock.recipes[new.bakes[0].recipe]
    name = recipe.singular if abs(step) == 1 else recipe.plural
    return f"{phrasing.spelled(abs(step))} {'more' if step > 0 else 'fewer'} {name}"


def _change_of_goods(old: Goods, desk: Desk) -> str:
    new = desk.bundle
    changed = [good for good in {**old, **new} if old.get(good) != new.get(good)]
    joins_a_short_list = len(new) <= _SHORT_LIST and new.keys() - old.keys()
    if len(changed) > _MOST_CHANGES or len(changed) >= len(new) or joins_a_short_list:
        return ""
    return phrasing.join(
        phrasing.difference(good, desk.stock.units[good], old.get(good, ZERO), new.get(good, ZERO))
        for good in changed
    )
