"""Watson's list of intents, from the classifier's scores and the act that the rules decided."""

from collections.abc import Mapping

from nlu.grammar.acts import SURE, Act, Decision
from nlu.reading import BidType, Intent

NONE_OF_THESE = "NotUnderstood"
_INTENTS = {
    Act.OFFER: "Offer",
    Act.REQUEST: "Offer",
    Act.ACCEPT: "AcceptOffer",
    Act.REJECT: "RejectOffer",
    Act.INFORM: "Information",
    Act.NOT_UNDERSTOOD: NONE_OF_THESE,
}
BUILT_IN = frozenset(_INTENTS.values())
_RULE_CONFIDENCE = 0.9
_GUESS_CONFIDENCE = 0.51


def intent_of(kind: BidType) -> str:
    return kind.value if kind.value in BUILT_IN else "Offer"


def intents_for(decision: Decision, scores: Mapping[str, float], rules_decide: bool) -> tuple[Intent, ...]:
    """Best first. A user's own intent that the classifier is sure of stays on top."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best = ranked[0] if ranked else NONE_OF_THESE
    if rules_decide and (best in BUILT_IN or scores[best] < SURE):
        winner = _INTENTS[decision.act]
        # When none of the intents fits, the winner leaves each of them under Watson's 0.2.
        least = _GUESS_CONFIDENCE if decision.unsure and winner != NONE_OF_THESE else _RULE_CONFIDENCE
    else:
        winner, least = best, _RULE_CONFIDENCE if best == NONE_OF_THESE else 0
    # The winner is raised to the top, and the others shrink into what that leaves.
    own = scores.get(winner, 0.0)
    shrink = (1 - least) / (1 - own) if own < least else 1
    intents = [] if winner == NONE_OF_THESE else [Intent(winner, max(own, least))]
    for name in ranked:
        if name not in (winner, NONE_OF_THESE):
            intents.append(Intent(name, scores[name] * shrink))
    return tuple(intents)
