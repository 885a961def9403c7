"""Puts one reply together: the business first, then answers to questions, and a word for what was shared."""

from dataclasses import replace

from agent.seller.acts import Act, Line
from agent.seller.conversation import Amounts, Terms, Verdict
from agent.seller.deals import Consent
from agent.seller.moves import (
    Audience,
    Bid,
    Fill,
    Incomplete,
    Moves,
    Pushback,
    Request,
    ShortBudget,
    Talk,
    Yes,
)
from agent.seller.policy import advice, bargaining
from agent.seller.policy.answers import ask_for_the_rest, respond
from agent.seller.pricing import Desk

# Remarks that get a few words before the rest of the reply. Any other topic gets an answer.
REMARKS = (
    "misunderstood", "not_stocked", "no_recipe", "rude", "occasion", "novice", "hardship", "hurry",
    "likes", "dislikes", "wellbeing", "compliment", "apology",
)  # fmt: skip
# These are answered only when nothing else is.
_PLEASANTRIES = ("greeting", "thanks", "ack", "approve", "chat", "stall", "")
_WORTH_ANSWERING_UNASKED = ("greeting", "wellbeing", "identity")
_MOST_ANSWERS = 2
# Lines that say where things stand by themselves.
_LAST_WORDS = (
    "farewell", "stand_aside", "stall", "decline", "thanks", "short_budget", "awaiting_confirmation",
    "not_you", "nothing_standing", "rules", "how_to_buy", "validity", "emptied",
)  # fmt: skip


def answer(moves: Moves, desk: Desk, *, must_answer: bool) -> Act | None:
    """None is silence, which only a message that was not for us may get."""
    if desk.memory.rival.sale_turn == desk.memory.turn_number and isinstance(
        moves.business, Yes | Bid | Request | Pushback
    ):
        return Act(Line("stand_aside"), "the rival has closed this deal") if must_answer else None
    if (
        not must_answer
        and not isinstance(moves.business, Yes | Bid | Request | Pushback | ShortBudget)
        and not _joins_in(moves, desk)
    ):
        return bargaining.better_offer(moves, desk)
    act = _business(moves, desk, must_answer)
    if act is None and moves.business is not None:
        return None
    if act and _rounds_up(act, moves, desk):
        act = act.led_by(Line("rounded_up"))
    if act and moves.audience is Audience.RIVAL:
        return act
    act = _with_talk(act, moves, desk)
    if (
        desk.conversation.owed_budget_news
        and not isinstance(moves.business, ShortBudget)
        and not isinstance(act.terms, Consent)
    ):
        return act.led_by(Line("short_budget"))
    return act


def _rounds_up(act: Act, moves: Moves, desk: Desk) -> bool:
    """Whether an offer has more of a good than was asked for, and the buyer has yet to be told why."""
    bundle = desk.bundle
    if not isinstance(act.terms, Terms) or act.terms.bundle != bundle:
        return False
    asked, earlier = desk.conversation.basket.as_asked(desk.stock), moves.before.basket.as_asked(desk.stock)

    def was_told(good: str) -> bool:
        quoted = any(quote.bundle.get(good) == bundle[good] for quote in desk.context.quotes)
        return quoted and earlier.get(good) == asked[good]

    return any(asked[good] < bundle[good] and not was_told(good) for good in bundle)


def _joins_in(moves: Moves, desk: Desk) -> bool:
    if moves.audience is Audience.RIVAL:
        return False
    topics = {talk.topic for talk in moves.talk}
    asked = (
        moves.business
        or topics - {*REMARKS, *_PLEASANTRIES, "farewell"}
        or topics & {*_WORTH_ANSWERING_UNASKED}
    )
    return bool(asked) or not desk.memory.rival.offered_last


def _business(moves: Moves, desk: Desk, must_answer: bool) -> Act | None:
    match move := moves.business:
        case Yes():
            return bargaining.answer_yes(move, moves, desk, must_answer)
        case Bid() | Request() | Pushback():
            return bargaining.answer_price(move, moves, desk, must_answer)
        case Fill():
            return advice.fill(move.lot, move.money, desk)
        case Incomplete():
            return ask_for_the_rest(move, moves, desk)
        case ShortBudget():
            return bargaining.answer_short_budget(move, desk)
    return None


def _with_talk(act: Act | None, moves: Moves, desk: Desk) -> Act:
    talks = list({talk.topic: talk for talk in reversed(moves.talk)}.values())[::-1]
    remarks = sorted(
        (talk for talk in talks if talk.topic in REMARKS), key=lambda talk: REMARKS.index(talk.topic)
    )
    questions = [talk for talk in talks if talk.topic not in (*REMARKS, *_PLEASANTRIES)]
    if act and isinstance(act.terms, Consent):
        desk, remarks = (
            replace(desk, selling=act.terms.terms),
            [t for t in remarks if t.topic != "misunderstood"],
        )
    if act is None and not questions:
        lone = remarks or sorted(talks, key=lambda talk: _PLEASANTRIES.index(talk.topic)) or [Talk("")]
        questions, remarks = lone[:1], remarks[1:]
    answered = 0
    for talk in questions:
        if answered < _MOST_ANSWERS and (reply := respond(talk, desk, act)):
            act, answered = _joined(act, reply), answered + 1
    assert act is not None  # respond always answers when there is nothing else to say
    words = (respond(talk, desk, act) for talk in remarks[:1])
    act = act.led_by(*(word.main for word in words if word))
    return (
        _back_to_business(act, desk) if not isinstance(act.terms, Consent) else advice.after_sale(act, desk)
    )


def _joined(first: Act | None, second: Act) -> Act:
    """An offer keeps the main place, and comes before any figures, so that a rival reads it right."""
    if first is None:
        return second
    if second.terms or (second.waiting and not first.terms):
        return second.led_by(*first.before, first.main, *first.after)
    said = (*first.before, first.main, *first.after)
    lines = tuple(line for line in (*second.before, second.main, *second.after) if line not in said)
    return replace(
        first,
        after=(*lines, *first.after) if first.idea is None else lines,
        reason=f"{first.reason}; {second.reason}",
        idea=second.idea,
        waiting=first.waiting or (second.waiting if isinstance(first.terms, Consent) else None),
        listed_prices=first.listed_prices | second.listed_prices,
    )


def _back_to_business(act: Act, desk: Desk) -> Act:
    """A reply that makes no offer and asks nothing ends by saying where things stand."""
    last, waiting = (act.after or (act.main,))[-1], desk.conversation.waiting
    if act.terms or act.waiting or desk.voice.asks(last):
        return act
    if isinstance(waiting, Amounts) and not waiting.enquiry:
        return act.followed_by(desk.voice.amounts_line("still_need_amounts", waiting.goods))
    standing = desk.context.standing is not None
    if standing and (waiting is None or isinstance(waiting, Verdict)):
        act = replace(act, waiting=Verdict(reminder=True))
    return act if last.key in _LAST_WORDS else act.followed_by(Line("offer_stands" if standing else "invite"))
