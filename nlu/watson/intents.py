"""Watson's list of intents, from the classifier's scores and the bid."""

from collections.abc import Mapping

from nlu.reading import BidType, Intent

NONE_OF_THESE = "NotUnderstood"
BUILT_IN = frozenset({"Offer", "AcceptOffer", "RejectOffer", "Information", NONE_OF_THESE})
SURE = 0.6  # the score from which a user's own intent stands
_SURE_CONFIDENCE = 0.9
_GUESS_CONFIDENCE = 0.51


def intent_of(kind: BidType) -> str:
    return kind.value if kind.value in BUILT_IN else "Offer"


def intents_for(kind: BidType | None, unsure: bool, scores: Mapping[str, float]) -> tuple[Intent, ...]:
    """Best first. Any `kind` of bid leads, unless the classifier is sure of a user's own intent."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best = ranked[0] if ranked else NONE_OF_THESE
    if kind and (best in BUILT_IN or scores[best] < SURE):
        winner = intent_of(kind)
        # When none of the intents fits, the winner leaves each of them under Watson's 0.2.
        least = _GUESS_CONFIDENCE if unsure and winner != NONE_OF_THESE else _SURE_CONFIDENCE
    else:
        winner, least = best, _SURE_CONFIDENCE if best == NONE_OF_THESE else 0
    # The winner is raised to the top, and the others shrink into what that leaves.
    own = scores.get(winner, 0.0)
    shrink = (1 - least) / (1 - own) if own < least else 1
    intents = [] if winner == NONE_OF_THESE else [Intent(winner, max(own, least))]
    for name in ranked:
        if name not in (winner, NONE_OF_THESE):
            intents.append(Intent(name, scores[name] * shrink))
    return tuple(intents)
