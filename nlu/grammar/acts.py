"""What a message does: offer, request, accept, refuse or chat. Rules decide; the classifier takes the rest."""

from enum import Enum
from typing import NamedTuple

from nlu.grammar.acceptance import accepts
from nlu.grammar.evidence import Evidence
from nlu.grammar.rules import covered
from nlu.reading import PriceRole

# The classifier's scores: enough to decide alone, enough to see a request with no goods in it, enough to call
# named goods mere talk, and so little for RejectOffer that it overrules a rule in a long message.
SURE = 0.6
_SURE_OF_REQUEST = 0.95
_SURE_OF_CHAT = 0.8
_OVERRULES_REFUSAL = 0.05

_ABOUT_GOODS = frozenset(
    {"GOOD", "ITEM", "?", "some", "or", "plus", "also", "too", "just", "more", "only", "the", "a"}
)


class Act(Enum):
    OFFER = "offer"
    REQUEST = "request"
    ACCEPT = "accept"
    REJECT = "reject"
    INFORM = "inform"
    NOT_UNDERSTOOD = "not understood"


# The classifier gives a score of exactly 1 only to a user's own example, which must be able to correct a rule.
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


def decide(evidence: Evidence) -> Decision:
    scores = evidence.scores
    if 1 in scores.values() and (taught := _TAUGHT.get(max(scores, key=scores.__getitem__))):
        return Decision(Act.OFFER if taught is Act.REQUEST and evidence.terms.price else taught)
    if accepts(evidence):
        return Decision(Act.ACCEPT)
    act, unsure = (Act.OFFER, False) if evidence.terms.price else _act_without_price(evidence)
    return Decision(act, act is not Act.REJECT and _is_hedged(evidence, act), unsure)


def _is_hedged(evidence: Evidence, act: Act) -> bool:
    """Whether a message that is no acceptance nevertheless leans towards one."""
    cues = evidence.cues
    if "commit" in cues or "consent" in cues:
        return True
    doubtful = "condition" in cues or "hesitation" in cues
    if "accepting" in cues:
        return doubtful or act is not Act.OFFER
    return ("approval" in cues and doubtful) or (act is Act.INFORM and evidence.score("AcceptOffer") >= SURE)


def _act_without_price(evidence: Evidence) -> tuple[Act, bool]:
    """The act, and whether it is a weak guess."""
    cues = evidence.cues
    roles = {price.role for price in evidence.prices}
    if "notice" in cues:
        return Act.INFORM, False
    refusing = PriceRole.REFUSED in roles or _refuses(evidence)
    if _asks_for_goods(evidence, refusing):
        return Act.REQUEST, False
    haggling = PriceRole.LESS in roles or PriceRole.MORE in roles or "haggle" in cues
    if haggling and evidence.chat_score < _SURE_OF_CHAT:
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
    besides = len(evidence.rest()) - sum(cue.end - cue.start for cue in refusals or evidence.found("no"))
    if not refusals:
        return bool(evidence.live("no")) and (besides <= 0 or (besides <= 3 and evidence.chat_score < SURE))
    plain = besides <= 4 or len(refusals) > 1 or refusals[0].rule.name == "do_better"
    return plain or evidence.score("RejectOffer", unknown=1) >= _OVERRULES_REFUSAL


def _asks_for_goods(evidence: Evidence, refusing: bool) -> bool:
    """Beside a refusal, the goods that are named may only be the ones refused."""
    items, tags = evidence.terms.items, evidence.tags
    if not items:
        return False
    asked = covered(evidence.cues, "request", "enquiry")
    if refusing:
        refused = covered(evidence.cues, "refusal", "complaint", "refused", "unwanted", "no")
        bundle = next((item for item in items if item.at > max(refused, default=0)), None)
        anew = (
            bundle
            and bundle.count
            and not {"for", "sell", "on", "the"} & set(tags[bundle.at - 2 : bundle.at])
        )
        negated = {
            at
            for cue in evidence.found("refusal")
            for at in range(cue.start, cue.end + 3)
            if "," not in tags[cue.end : at] and "." not in tags[cue.end : at]
        }
        wanted = any(item.at in asked and item.at not in refused | negated for item in items)
        return bool(anew and bundle and bundle.at not in negated) or wanted
    rest = evidence.rest()
    if asked or _ABOUT_GOODS.issuperset(rest):
        return True
    if any(price.role is PriceRole.QUOTED for price in evidence.prices):
        return "?" in rest or "haggle" in evidence.cues
    counted = any(item.count is not None for item in items)
    if counted and (len(rest) - len(items) <= 3 or evidence.chat_score < _SURE_OF_CHAT):
        return True
    return evidence.score("Offer") >= (SURE if len(rest) - len(items) > 3 else evidence.chat_score)


def _guess(evidence: Evidence) -> tuple[Act, bool]:
    cues = evidence.cues
    label, score = max(evidence.scores.items(), key=lambda pair: pair[1], default=("NotUnderstood", 0.0))
    if (
        label == "RejectOffer"
        and score >= SURE
        and (score >= _SURE_OF_CHAT or not evidence.live("hesitation"))
    ):
        return Act.REJECT, False
    if label == "Offer" and score >= _SURE_OF_REQUEST and not evidence.prices and "accepting" not in cues:
        return Act.REQUEST, False
    understood = evidence.prices or evidence.terms.items or not cues.keys().isdisjoint(_UNDERSTOOD)
    if label == "NotUnderstood" and not understood:
        return Act.NOT_UNDERSTOOD, score < SURE
    return Act.INFORM, score < SURE or label not in ("Information", "NotUnderstood")


_UNDERSTOOD = ("greeting", "commit", "consent", "approval")
