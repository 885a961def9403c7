"""What a message does: offer, request, accept, refuse or chat. Rules decide, or else the classifier."""

from enum import Enum
from typing import NamedTuple

from nlu.commands import Agree
from nlu.grammar.agreement import accepts
from nlu.grammar.evidence import Evidence
from nlu.grammar.items import Item
from nlu.grammar.rules import covered
from nlu.grammar.words import STOPS, word_class
from nlu.reading import PriceRole
from nlu.tokens import TOO_MANY

# The classifier's score that is enough...
SURE = 0.6  # to decide alone
_SURE_OF_REQUEST = 0.95  # to see a request with no goods in it
_SURE_OF_REFUSAL = 0.6  # to see a refusal that no rule has
_SURE_OF_CHAT = 0.8  # to call named goods mere talk
_BESIDE_A_NO = 0.3  # to see a refusal in a bare "no" among other talk
# ...and the score for RejectOffer under which it overrules a rule in a long message.
_OVERRULES_REFUSAL = 0.05
# Beside a refusal, only so many of the last goods are weighed.
_ITEMS_WEIGHED = 8

_ABOUT_GOODS = frozenset(
    {"GOOD", "ITEM", "?", "some", "or", "plus", "also", "too", "just", "more", "only", "the", "a"}
)


_SUBJECTS = word_class("pronoun") | word_class("auxiliary")
_UNDERSTOOD = ("greeting", "commit", "consent", "approval")


class Act(Enum):
    OFFER = "offer"
    REQUEST = "request"
    ACCEPT = "accept"
    REJECT = "reject"
    INFORM = "inform"
    NOT_UNDERSTOOD = "not understood"


_TAUGHT = {
    "Offer": Act.REQUEST,
    "AcceptOffer": Act.ACCEPT,
    "RejectOffer": Act.REJECT,
    "Information": Act.INFORM,
    "NotUnderstood": Act.NOT_UNDERSTOOD,
}


class Decision(NamedTuple):
    act: Act
    hedged: bool = False
    unsure: bool = False


def decide(evidence: Evidence, agree: Agree | None) -> Decision:
    if taught := _TAUGHT.get(evidence.taught or ""):
        return Decision(Act.OFFER if taught is Act.REQUEST and evidence.terms.price else taught)
    if accepts(evidence, agree):
        return Decision(Act.ACCEPT)
    act, unsure = (Act.OFFER, False) if evidence.terms.price else _act_without_price(evidence)
    if act is Act.REJECT and agree and agree.firm and not agree.modifiers and "complaint" in evidence.cues:
        act = Act.INFORM  # The yes has put the grumble behind it, and only a question keeps it from the bid.
    return Decision(act, act is not Act.REJECT and _is_hedged(evidence, act, agree), unsure)


def _is_hedged(evidence: Evidence, act: Act, agree: Agree | None) -> bool:
    """Whether a message that is no acceptance nevertheless leans towards one."""
    doubtful = not evidence.cues.keys().isdisjoint(("conditional", "doubted", "delayed"))
    if agree and (agree.firm or doubtful):
        return True
    if "accepting" in evidence.cues:
        return doubtful or act is not Act.OFFER
    return act is Act.INFORM and evidence.score("AcceptOffer") >= SURE


def _act_without_price(evidence: Evidence) -> tuple[Act, bool]:
    """The act, and whether it is a weak guess."""
    cues = evidence.cues
    roles = {price.role for price in evidence.prices}
    if TOO_MANY in evidence.tags:
        return Act.NOT_UNDERSTOOD, False
    if "notice" in cues:
        return Act.INFORM, False
    refusing = PriceRole.REFUSED in roles or _refuses(evidence)
    if _asks_for_goods(evidence, refusing):
        return Act.REQUEST, False
    haggling = PriceRole.LESS in roles or PriceRole.MORE in roles or "haggle" in cues
    scorned = refusing and evidence.score("RejectOffer") >= SURE
    if haggling and not scorned and evidence.chat_score < _SURE_OF_CHAT:
        return Act.REQUEST, False
    if refusing or "unwanted" in cues:
        return Act.REJECT, False
    asking = "enquiry" in cues or "removed" in cues or "request" in cues or "count" in cues
    if asking and evidence.chat_score < _SURE_OF_CHAT:
        return Act.REQUEST, False
    return _guess(evidence)


def _refuses(evidence: Evidence) -> bool:
    refusals = evidence.live("refusal", "complaint")
    if not refusals and "no" not in evidence.cues:
        return False
    if not refusals:
        noes = evidence.live("no")
        wrong = any(
            clause.is_about("misunderstood") and evidence.chat_score < 0.9
            for clause in evidence.clauses
            if not clause.bare and len(evidence.rest(clause.start, clause.end)) > 1
        )
        last_word = bool(noes) and (wrong or not evidence.rest(noes[-1].end))
        return bool(noes) and (last_word or evidence.refusal_score > max(evidence.chat_score, _BESIDE_A_NO))
    besides = len(evidence.rest()) - sum(cue.end - cue.start for cue in refusals)
    plain = besides <= 4 or len(refusals) > 1 or refusals[0].has("idiom")
    return plain or evidence.score("RejectOffer", unknown=1) >= _OVERRULES_REFUSAL


def _asks_for_goods(evidence: Evidence, refusing: bool) -> bool:
    """Beside a refusal, the goods that are named may only be the ones refused."""
    items = evidence.terms.items
    if not items:
        return False
    asked = covered(evidence.cues, "request", "enquiry")
    if refusing:
        return any(_asked_despite_refusal(evidence, item, asked) for item in items[-_ITEMS_WEIGHED:])
    rest = evidence.rest()
    if asked or _ABOUT_GOODS.issuperset(rest):
        return True
    if any(price.role is PriceRole.QUOTED for price in evidence.prices):
        return "?" in rest or "haggle" in evidence.cues
    counted = any(item.count is not None for item in items)
    if counted and (len(rest) - len(items) <= 3 or evidence.chat_score < _SURE_OF_CHAT):
        return True
    sentence = not _SUBJECTS.isdisjoint(rest) or len(rest) - len(items) > 3
    return evidence.score("Offer") >= _SURE_OF_CHAT if sentence else evidence.chat_score < _SURE_OF_CHAT


def _asked_despite_refusal(evidence: Evidence, item: Item, asked: set[int]) -> bool:
    """Whether goods stand in a clause of their own, which asks for them: "Too dear. Just 2 eggs, then."."""
    tags, start = evidence.tags, item.at
    while (
        tags[start - 1] not in STOPS
        and tags[start - 1] != "but"
        and not (tags[start - 1] == "," and tags[start - 2] not in ("ITEM", "GOOD"))
    ):
        start -= 1
    objections = evidence.found("refusal", "complaint", "refused", "scorned", "unwanted")
    if any(cue.start <= item.at and cue.end > start for cue in objections):
        return False
    after_all = all(cue.end <= start for cue in objections)
    return item.at in asked or (
        after_all and item.count is not None and tags[item.at - 1] not in ("for", "the")
    )


def _guess(evidence: Evidence) -> tuple[Act, bool]:
    cues = evidence.cues
    label, score = max(evidence.scores.items(), key=lambda pair: pair[1], default=("NotUnderstood", 0.0))
    pleased = any(
        clause.is_about("ack", "approve", "compliment", "yes")
        for clause in evidence.clauses
        if not clause.bare
    )
    polite = "greeting" in cues or pleased or bool(evidence.live("delayed"))
    if evidence.refusal_score >= (_SURE_OF_REQUEST if polite else _SURE_OF_REFUSAL) and evidence.rest():
        return Act.REJECT, evidence.score("RejectOffer") < SURE
    if label == "Offer" and score >= _SURE_OF_REQUEST and not evidence.prices and "accepting" not in cues:
        return Act.REQUEST, False
    understood = evidence.prices or evidence.terms.items or not cues.keys().isdisjoint(_UNDERSTOOD)
    if label == "NotUnderstood" and not understood:
        return Act.NOT_UNDERSTOOD, score < SURE
    return Act.INFORM, score < SURE or label not in ("Information", "NotUnderstood")
