"""The one place that finds a yes, and says whether the message as a whole is an acceptance."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from nlu.commands import Agree, Modifier, PriceRole
from nlu.grammar import topics
from nlu.grammar.clauses import Clause
from nlu.grammar.evidence import AGREEMENTS, Evidence
from nlu.grammar.prices import Price
from nlu.grammar.rules import Cue
from nlu.grammar.scopes import Scope
from nlu.grammar.words import MARKS, OWNING, word_class

APPROVAL, CONSENT, COMMIT = 1, 2, 3
_STRENGTHS = {"approval": APPROVAL, "consent": CONSENT, "commit": COMMIT}
# How sure the two classifiers must be, between them, of a yes that no rule has, and beside a misleading word.
_LEARNED, _AGAINST_RULES = 0.7, 0.93
# How sure the intent classifier must be to overrule the topic classifier.
_ALONE = 0.9
# The score for AcceptOffer that a yes needs when the message says other things, by its strength...
_AMID_TALK = {APPROVAL: 0.75, CONSENT: 0.25, COMMIT: 0.1}
# ...when those are known to be harmless, when they follow a plain "yes", and when there is a price.
_AMID_PLEASANTRIES = 0.25
_AFTER_A_YES = 0.45
_BESIDE_A_PRICE = 0.75
_OFF_TOPIC = 0.97  # for a mild yes in a message that is about something else
_RESTATING = frozenset(
    {"take", "get", "buy", "sell", "give", "i", "we", "you", "purchase", "order", ",", "so"}
)
_PLEASED = ("yes", "approve")
_ARTICLES = ("the", "a", "an", "my", "your", "our")
_OF_THE_SALE = word_class("of_the_sale")
_SUBJECTS = word_class("pronoun") - {"you"}
_STANDING_ALONE = word_class("pronoun") | word_class("auxiliary")  # a clause with one is a remark of its own


class _Yes(NamedTuple):
    start: int
    end: int
    strength: int


def find_agreement(evidence: Evidence) -> Agree | None:
    """A message's last word of agreement, with whatever modifies it."""
    if evidence.taught:
        whole = evidence.place(0, len(evidence.tags), [])
        return Agree(firm=True, **whole) if evidence.taught == "AcceptOffer" else None
    cues = evidence.found(*AGREEMENTS)
    yeses = [_Yes(cue.start, cue.end, _STRENGTHS[cue.rule.signal]) for cue in cues]
    mild = bool(cues) and all(cue.has("mild") for cue in cues)
    weak = mild or all(yes.strength == APPROVAL for yes in yeses)
    learned = [yes for yes in _learned(evidence) if weak or yes.strength > max(y.strength for y in yeses)]
    yeses += learned
    if not yeses:
        return None
    # A "yes" that is a sentence of its own is as good as "that works".
    alone = (
        cue for cue in cues if cue.has("answer") and evidence.tags[cue.end] == "." and evidence.rest(cue.end)
    )
    if not any(clause.topic in ("chat", "ack", "hedge") and not clause.bare for clause in evidence.clauses):
        yeses += [_Yes(cue.start, cue.end, CONSENT) for cue in alone if not evidence.rest(0, cue.start)]
    strength = max(yes.strength for yes in yeses)
    last = max(yeses, key=lambda yes: (yes.strength > APPROVAL, yes.end, -yes.start))
    scopes = [scope for scope in evidence.modifying(*last[:2]) if not _is_put_behind(scope, last, evidence)]
    answer = any(cue.has("answer") for cue in cues) or (not cues and any(map(_approves, evidence.clauses)))
    agree = Agree(strength > APPROVAL, answer, **evidence.place(last.start, last.end, scopes))
    only_mild = mild and all(yes.start <= cues[0].start for yes in learned)
    agree.mild = only_mild or _takes_something_else(evidence, last, cues)
    agree.that_price = "that_price" in evidence.cues
    if _is_a_reward(evidence, last):
        return replace(agree, modifiers=agree.modifiers | {Modifier.CONDITIONAL})
    if (
        not agree.modifiers
        and not any(cue.has("idiom") for cue in cues)
        and not _fits(evidence, last, strength, answer)
    ):
        return replace(agree, modifiers=frozenset({Modifier.DOUBTED}))
    return agree


def _learned(evidence: Evidence) -> list[_Yes]:
    """A word such as "deal" that no rule took for a yes is just the kind that misleads a classifier."""
    score = evidence.score("AcceptOffer")
    misleading = evidence.covered("accepting") - evidence.agreeable
    if all(clause.bare for clause in evidence.clauses):
        spoken = [clause for clause in evidence.clauses if clause.topic]
        sure = any(clause.topic in _PLEASED and clause.confidence >= _LEARNED for clause in spoken[:1])
        pleased = sure or (score >= _ALONE and not all(clause.topic == "thanks" for clause in spoken))
        return [_Yes(clause.start, clause.end, APPROVAL) for clause in spoken[-1:] if pleased]
    yeses = []
    for clause in evidence.clauses:
        words, plain = evidence.tags[clause.start : clause.end], clause.confidence >= _ALONE
        if clause.topic not in _PLEASED or _names_something_else(words):
            continue
        if clause.topic == "approve":
            # Beside a sum, "right" may be checking it: "so that's $4 right".
            yeses += [_Yes(clause.start, clause.end, APPROVAL)] * (_approves(clause) and not evidence.prices)
        elif plain and "i" in words:  # In the first person, it needs no support from the rest of the message.
            yeses.append(_Yes(clause.start + words.index("i"), clause.end, COMMIT))
        elif not clause.bare:
            sure = 0.75 * clause.confidence + 0.25 * score >= (_AGAINST_RULES if misleading else _LEARNED)
            supported = (sure and score >= _AMID_PLEASANTRIES) or (plain and _is_a_sentence(clause, evidence))
            yeses += [_Yes(clause.start, clause.end, CONSENT)] * supported
    return yeses


def _approves(clause: Clause) -> bool:
    return clause.topic == "approve" and clause.confidence >= _LEARNED and not clause.question


def _names_something_else(words: list[str]) -> bool:
    """To a classifier, "I'll take the bus" is much like "I'll take the lot"."""
    pairs = pairwise(words)
    return any(first in _ARTICLES and noun.islower() and noun not in _OF_THE_SALE for first, noun in pairs)


def _takes_something_else(evidence: Evidence, yes: _Yes, cues: list[Cue]) -> bool:
    """No "ok" before it makes "I'll take the motorway" a purchase."""
    mild = any(cue.has("mild") and cue.end == yes.end for cue in cues)
    return mild and _names_something_else(evidence.tags[yes.end - 2 : yes.end])


def _is_a_sentence(clause: Clause, evidence: Evidence) -> bool:
    """Whether it is one of several, which leave the score of the whole message in doubt."""
    others = [other.sentence for other in evidence.clauses if other is not clause and not other.bare]
    return bool(others) and clause.sentence < min(others)


def _is_put_behind(scope: Scope, yes: _Yes, evidence: Evidence) -> bool:
    """A grumble or a pause is over once a firm yes follows it: "pricey. I'll take it"."""
    if scope.cue is None:
        return evidence.score("AcceptOffer") >= (_AMID_TALK[APPROVAL] if yes.strength == COMMIT else _ALONE)
    earlier = evidence.clause_at[scope.trigger.start].end <= yes.start
    return earlier and yes.strength > APPROVAL and scope.has("passing")


def _is_a_reward(evidence: Evidence, yes: _Yes) -> bool:
    """ "Lower the price and it's a deal" makes a demand; "they look fresh and I'll take them" does not."""
    link = yes.start - (evidence.tags[yes.start] not in ("and", "then"))
    if evidence.tags[link] not in ("and", "then"):
        return False
    demand = evidence.rest(evidence.clause_at[link - 1].start, link)
    if demand == ["go", "ahead"]:
        return False
    return bool(demand) and (demand[0] not in _SUBJECTS or evidence.tags[link + 1] != "i")


def _may_mean_something_else(evidence: Evidence, yes: _Yes) -> bool:
    """The "it" of "I got a fine and I want to pay it" is whatever the sentence was about."""
    own = evidence.clause_at[yes.end - 1]
    earlier = [clause for clause in evidence.clauses[: own.index] if clause.sentence == own.sentence]
    story = any(
        clause.is_about("chat") and len(evidence.rest(clause.start, clause.end)) > 2 for clause in earlier
    )
    concluded = any(cue.start <= yes.start for cue in evidence.found("turn"))
    rivals = any(clause.is_about("walk_away") for clause in earlier)  # "Hers is better, so I'm taking it"
    pronoun = not {"it", "them"}.isdisjoint(evidence.tags[yes.start + 1 : yes.end])
    return pronoun and (rivals or (story and not concluded))


def _has_a_rider(evidence: Evidence, yes: _Yes) -> bool:
    """An unfamiliar phrase that hangs on a yes may be a condition: "deal, weather permitting"."""
    own = evidence.clause_at[yes.end - 1]
    restated = any(evidence.clause_at[price.at].sentence > own.sentence for price in evidence.prices)
    return not restated and any(
        clause.sentence == own.sentence
        and not (clause.bare or clause.question)
        and (clause.topic in ("chat", "hedge") or not clause.is_about(clause.topic))
        and len(words := evidence.rest(clause.start, clause.end)) > 1
        and words[0] not in OWNING
        and all(word.islower() for word in words)
        and _STANDING_ALONE.isdisjoint(evidence.tags[clause.start : clause.end])
        for clause in evidence.clauses[own.index + 1 : own.index + 2]
    )


def _fits(evidence: Evidence, yes: _Yes, strength: int, answer: bool) -> bool:
    """The weaker a yes is, the less else the message may say."""
    score = evidence.score("AcceptOffer", unknown=1)
    others = [clause for clause in evidence.clauses if not clause.bare]
    hedged = strength < COMMIT and any(c.is_about("hedge") and c.start <= yes.start < c.end for c in others)
    if hedged or _has_a_rider(evidence, yes) or _may_mean_something_else(evidence, yes):
        return False
    if not others:
        said = [clause for clause in evidence.clauses if clause.topic]
        plain = len(evidence.agreeable) - evidence.tags.count("NAME") <= 2 or (
            score >= _AMID_TALK[COMMIT] and all(clause.is_about(*_PLEASED) for clause in said)
        )
        return strength > APPROVAL or plain or score >= _AMID_PLEASANTRIES
    vague = (c for c in others if c.topic in (*_PLEASED, "chat") or not c.is_about(c.topic))
    if strength == APPROVAL and any(_names_something_else(evidence.tags[c.start : c.end]) for c in vague):
        return False
    own, questions = evidence.clause_at[yes.end - 1], [clause for clause in others if clause.question]
    if all(clause.is_about(*topics.BESIDE_A_YES) for clause in others) and (
        own.bare or own.confidence >= _LEARNED
    ):
        return strength > APPROVAL or score >= _AMID_PLEASANTRIES
    if strength == APPROVAL:
        subjects = {clause.topic for clause in others if clause.is_about(clause.topic)} - {
            *topics.BESIDE_A_YES
        }
        if subjects - {"chat"}:
            return score >= _OFF_TOPIC and not questions
        plain = answer and not subjects and evidence.tags[yes.end] in MARKS
        return score >= (_AFTER_A_YES if plain else _AMID_TALK[APPROVAL]) and not questions
    if strength == CONSENT and any(c.topic in topics.WEIGHING or not c.is_about(c.topic) for c in questions):
        return score >= _AMID_TALK[APPROVAL]
    # Whatever else is said then stands apart from the yes, and has commands of its own.
    business = evidence.terms.items or evidence.prices or questions
    apart = own.bare and (strength == COMMIT or bool(business) or own is evidence.clauses[-1])
    return apart or score >= _AMID_TALK[strength]


def accepts(evidence: Evidence, agree: Agree | None) -> bool:
    """Whether there is an unmodified yes, and any goods and prices beside it only repeat the offer."""
    if agree is None or agree.modifiers or "UNREADABLE" in evidence.tags:
        return False
    said_apart = "approval" in evidence.cues and any(clause.bare for clause in evidence.clauses)
    if not (agree.firm or said_apart) and any(map(_approves, evidence.clauses)):
        return False  # "That's right" is a yes only to a seller who has just asked.
    firm = evidence.found("commit", "consent")
    asks = any(clause.question and not clause.bare for clause in evidence.clauses)
    if (
        asks
        and evidence.score("AcceptOffer") < _AMID_TALK[CONSENT if "commit" in evidence.cues else APPROVAL]
    ):
        return False
    if evidence.live("haggle", "removed", "unwanted", "enquiry") or _orders_more(evidence, agree, firm):
        return False
    for price in evidence.prices:
        if price.role in (PriceRole.LESS, PriceRole.MORE, PriceRole.REFUSED):
            if price.at not in evidence.agreeable:
                return False
        elif price.role is PriceRole.PROPOSED and _is_counter(evidence, price, firm):
            return False
    return True


def _orders_more(evidence: Evidence, agree: Agree, firm: list[Cue]) -> bool:
    start = firm[0].start if firm else 0
    edits = [
        s for s in evidence.scopes if s.marks in ("add", "set", "only", "next") and s.trigger.start > start
    ]
    if any(at > start for at in evidence.counts):
        return True
    # The "coffee" of "see you at the coffee shop" is no order.
    requests = evidence.live("request")
    items = [item for item in evidence.terms.items if item.on_sale or item.count or requests]
    if not items:
        return False
    asks_again = any(evidence.tags[cue.start] not in _RESTATING for cue in requests)
    last = items[-1].at
    asked = evidence.clause_at[last].question and last > start
    return not agree.firm or asks_again or asked or any(scope.covers(last, last + 1) for scope in edits)


def _is_counter(evidence: Evidence, price: Price, firm: list[Cue]) -> bool:
    """Whether a price beside a yes is the speaker's own new one."""
    tags = evidence.tags
    lone_yes = len({yes.start for yes in evidence.found(*AGREEMENTS)}) == 1
    if tags[price.at + 1] == "only" or tags[price.at + 1 : price.at + 3] == [",", "not"]:
        return True
    if any(yes.start <= price.at < yes.end for yes in firm):
        # "I can accept $5", with no other yes, is how an offer is made.
        offered = tags[price.at - 2 : price.at] in (["can", "accept"], ["will", "accept"], ["to", "accept"])
        return offered and lone_yes and not evidence.rest(price.at) and len(evidence.clauses) < 2
    commits = [yes for yes in firm if yes.rule.signal == "commit"]
    asked = evidence.clause_at[price.at].question
    if any(yes.has("confirming") for yes in commits):
        return asked
    haggling = asked or (price.cue is not None and price.cue.has("bargaining"))
    named = price.explicit and price.cue is not None and price.cue.rule.signal != "agreed"
    for_it = lone_yes and tags[price.at - 1] == "for"
    if (
        not (haggling or for_it or (named and not commits))
        and evidence.score("AcceptOffer") >= _BESIDE_A_PRICE
    ):
        return not firm and len(evidence.rest()) < 2  # The seller still checks the price against its offer.
    if commits and price.at < commits[0].start:
        # "$5? Deal!" repeats a price; "I'll give you $5, deal" and "for $5, it's a deal" name one.
        fronted = tags[price.at - 1] in ("for", "at") and tags[price.at - 2] in MARKS
        return named or fronted or MARKS.isdisjoint(tags[price.at : commits[0].start])
    return not commits or haggling or (for_it and commits[0].has("offering"))
