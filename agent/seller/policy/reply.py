"""Decides whether to speak, and does the message's business. `plan` then picks what to say beside it."""

from agent.seller.acts import Act, Line
from agent.seller.moves import Audience, Bid, Fill, Incomplete, Moves, Pushback, Request, ShortBudget, Yes
from agent.seller.policy import advice, bargaining
from agent.seller.policy.answers import ask_for_the_rest
from agent.seller.policy.plan import PLEASANTRIES, REMARKS, plan
from agent.seller.round_view import RoundView

_WORTH_ANSWERING_UNASKED = {"greeting", "wellbeing"}


def answer(moves: Moves, view: RoundView, *, must_answer: bool) -> Act | None:
    """None is silence, which only a message that was not for us may get."""
    bargains = isinstance(moves.business, Yes | Bid | Request | Pushback)
    if bargains and view.rival.sale_turn == view.memory.turn_number:
        return Act(Line("stand_aside"), "the rival has closed this deal") if must_answer else None
    if must_answer or bargains or isinstance(moves.business, ShortBudget) or _joins_in(moves, view):
        act = _business(moves, view, must_answer)
        return None if moves.business and act is None else plan(act, moves, view)
    act = bargaining.better_offer(moves, view)
    return act and plan(act, Moves(audience=moves.audience, before=moves.before), view)


def _joins_in(moves: Moves, view: RoundView) -> bool:
    if moves.audience is Audience.RIVAL:
        return False
    topics = {talk.topic for talk in moves.talk}
    asked = (
        moves.business or topics - {*REMARKS, *PLEASANTRIES, "farewell"} or topics & _WORTH_ANSWERING_UNASKED
    )
    return bool(asked) or not view.rival.offered_last


def _business(moves: Moves, view: RoundView, must_answer: bool) -> Act | None:
    match move := moves.business:
        case Yes():
            return bargaining.answer_yes(move, moves, view, must_answer)
        case Bid() | Request() | Pushback():
            return bargaining.answer_price(move, moves, view, must_answer)
        case Fill():
            return advice.fill(move.lot, move.money, view)
        case Incomplete():
            return ask_for_the_rest(move, moves, view)
        case ShortBudget():
            return bargaining.answer_short_budget(move, view)
    return None
