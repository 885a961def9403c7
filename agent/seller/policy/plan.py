"""Picks what is worth saying now: the answers and the business, and then only what there is room for."""

from dataclasses import replace

from agent.seller.acts import Act, Line
from agent.seller.conversation import Verdict
from agent.seller.deals import Consent
from agent.seller.moves import Audience, Moves, Talk
from agent.seller.policy import asides, brevity
from agent.seller.policy.answers import is_canned, respond
from agent.seller.round_view import RoundView

WORDS = 35  # of a reply, in which a list counts as one
# These get a few words before the rest, the most pressing first. Any other topic gets an answer.
_MUST_BE_SAID = ("misunderstood", "not_stocked", "no_recipe")
REMARKS = (
    *_MUST_BE_SAID, "dislikes", "have", "rude", "occasion", "hardship", "wellbeing", "novice", "likes",
    "compliment", "hurry",
)  # fmt: skip
# These are answered only when nothing else is.
PLEASANTRIES = ("greeting", "apology", "thanks", "ack", "approve", "chat", "stall", "")
_MOST_ANSWERS = 2
_WORDS_FOR_TWO = 50
_GENERAL = ("rules", "recipe", "catalogue")  # Another answer to the same line is more to the point.
# One answer does for these topics and the one that they are like.
_ALIKE = {
    "price_list": "price", "breakdown": "price", "how_to_buy": "rules", "spent": "money_left",
    "yield": "can_bake", "complete": "can_bake", "which_bake": "advice", "why_price": "good_price",
    "servings": "recipe",
}  # fmt: skip
_COMMON_KNOWLEDGE = (
    "rules", "scoring", "how_to_buy", "how_to_bake", "time", "money_left", "nothing_spent", "pantry",
    "recipe", "servings", "that_makes", "can_bake", "flavourings", "worth", "both_sellers", "sales_final",
    "all_need",
)  # fmt: skip
_NOTHING_TO_ACCEPT = ("nothing_standing", "already_sold")
_WHAT_IT_MAKES = {"that_makes", "have_enough", "can_bake", "enough"}
_SUMS = {"sum", "total", "left", "spent", "budget", "prices", "words"}  # the slots that may hold money


def plan(business: Act | None, moves: Moves, view: RoundView) -> Act:
    if business and isinstance(business.terms, Consent):
        view = replace(view, selling=business.terms.terms)
    # A line that was meant for the rival gets our offer and no more.
    talks = [] if business and moves.audience is Audience.RIVAL else _distinct(moves.talk)
    moves = replace(moves, talk=tuple(replace(talk, reply=view.own_reply(talk.topic)) for talk in talks))
    act, remarks = _answered(business, moves.talk, view)
    act = _with_remarks(asides.with_warnings(act, moves, view), remarks, view)
    act = _awaiting_a_verdict(act, view)
    lot, act = act.lot, replace(act, lot=None)
    for aside in asides.candidates(act, lot, moves, view):
        if _has_room(act, aside.main, view):
            # A lot follows the offer at once.
            after = (aside.main, *act.after) if aside.lot else (*act.after, aside.main)
            act = replace(
                act, after=after, lot=aside.lot, idea=aside.idea or act.idea, told=act.told + aside.told
            )
            break
    return brevity.shortened(act, moves, view)


def is_common_knowledge(act: Act) -> bool:
    """Whether it only tells what any seller would, which the buyer needs to hear once."""
    return act.main.key in _COMMON_KNOWLEDGE and not (act.terms or act.waiting)


def _distinct(talks: tuple[Talk, ...]) -> list[Talk]:
    return [talk for at, talk in enumerate(talks) if all(talk.topic != each.topic for each in talks[:at])]


def _has_room(act: Act, line: Line, view: RoundView) -> bool:
    return view.voice.length((*act.lines, line)) <= WORDS and view.voice.is_fresh(line)


def _answered(act: Act | None, talks: tuple[Talk, ...], view: RoundView) -> tuple[Act, list[Talk]]:
    """The business with the answers, and the remarks that have had no word yet."""
    by_topic = {talk.topic: talk for talk in talks}
    greeting = () if "farewell" in by_topic else ("greeting",)  # "Good day" is a goodbye too.
    remarks = [by_topic[topic] for topic in (*REMARKS, *greeting) if topic in by_topic]
    questions = [talk for talk in talks if talk.topic not in (*REMARKS, *PLEASANTRIES)]
    if any(talk.reply for talk in questions):  # The user's own reply stands alone.
        questions = [talk for talk in questions if not is_canned(talk)]
    questions.sort(key=lambda talk: talk.topic in _GENERAL)
    if act and questions and act.main.key in _NOTHING_TO_ACCEPT:
        act = None  # The "ok" only led up to the question.
    answered: set[str] = set()
    for talk in questions:
        subject = _ALIKE.get(talk.topic, talk.topic)
        if len(answered) < _MOST_ANSWERS and subject not in answered and (reply := respond(talk, view, act)):
            both = _joined(act, reply)
            if not answered or talk.reply or view.voice.length(both.lines) <= _WORDS_FOR_TWO:
                act, answered = both, answered | {subject}
    if act is None:
        lone = remarks or [by_topic[topic] for topic in PLEASANTRIES if topic in by_topic] or [Talk("")]
        act, remarks = respond(lone[0], view, None), remarks[1:]
    assert act is not None  # respond always answers when there is nothing else to say
    return act, remarks


def _with_remarks(act: Act, remarks: list[Talk], view: RoundView) -> Act:
    """Those that must be said, or else the first that there is room for."""
    lines = [(talk, line) for talk in remarks if (line := _remark(talk, act, view))]
    needed = [line for talk, line in lines if talk.topic in _MUST_BE_SAID or talk.reply]
    return act.led_by(*(needed or [line for _, line in lines if _has_room(act, line, view)][:1]))


def _remark(talk: Talk, act: Act, view: RoundView) -> Line | None:
    if talk.reply or talk.topic == "greeting":
        return talk.reply or Line("hello")
    if talk.topic == "misunderstood":
        return None if view.selling else Line("my_mistake")
    reply = respond(talk, view, act)
    return reply.main if reply else None


def _joined(first: Act | None, second: Act) -> Act:
    """The answer comes first, but after a sale. With a sum in it, it follows an offer, for a rival's sake."""
    if first is None:
        return second
    main, other = (second, first) if second.terms or (second.waiting and not first.terms) else (first, second)
    said = {line.key for line in main.lines}
    said |= _WHAT_IT_MAKES if said & _WHAT_IT_MAKES else set()
    lines = tuple(line for line in other.lines if line.key not in said)
    has_sums = any(_SUMS & line.slots.keys() for line in lines)
    sells = isinstance(main.terms, Consent)
    leads = not (sells or (main.terms and has_sums)) and (main is second or main.terms or main.waiting)
    return replace(
        main.led_by(*lines) if leads else main.followed_by(*lines),
        reason=f"{first.reason}; {second.reason}",
        idea=main.idea or other.idea,
        waiting=main.waiting or (other.waiting if sells else None),
        listed_prices=first.listed_prices | second.listed_prices,
        told=first.told + second.told,
    )


def _awaiting_a_verdict(act: Act, view: RoundView) -> Act:
    """After a reply that offers and asks nothing, a yes can only be to the offer that stands."""
    idle = not asides.hands_over(act, view)
    if idle and view.context.standing and isinstance(view.conversation.waiting, Verdict | None):
        return replace(act, waiting=Verdict(reminder=True))
    return act
