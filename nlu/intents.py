"""Watson's list of intents, from the classifier's scores and the act that the rules decided."""

from collections.abc import Mapping

from nlu.grammar.acts import SURE, Act, Decision
from nlu.reading import Intent

NONE_OF_THESE = "NotUnderstood"
_INTENTS = {
    Act.OFFER: "Offer",
    Act.REQUEST: "Offer",
    Act.ACCEPT: "AcceptOffer",
    Act.REJECT: "RejectOffer",
    Act.INFORM: "Information",
    Act.NOT_UNDERSTOOD: NONE_OF_THESE,
}
_BUILT_IN = frozenset(_INTENTS.values())
_RULE_CONFIDENCE = 0.9
_GUESS_CONFIDENCE = 0.51


def intents_for(decision: Decision, scores: Mapping[str, float], rules_decide: bool) -> tuple[Intent, ...]:
    """Best first. A user's own intent that the classifier is sure of stays on top."""
    best = max(scores, key=scores.__getitem__, default=NONE_OF_THESE)
    if rules_decide and (best in _BUILT_IN or scores[best] < SURE):
        scores = _led_by(_INTENTS[decision.act], scores, decision.unsure)
    elif best == NONE_OF_THESE:
        scores = _led_by(best, scores, unsure=False)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return tuple([Intent(name, scores[name]) for name in ranked if name != NONE_OF_THESE])


def _led_by(winner: str, scores: Mapping[str, float], unsure: bool) -> Mapping[str, float]:
    """The scores with `winner` raised to the top, and the others shrunk into what that leaves."""
    own = scores.get(winner, 0.0)
    # When none of the intents fits, the winner leaves each of them under Watson's 0.2.
    least = _GUESS_CONFIDENCE if unsure and winner != NONE_OF_THESE else _RULE_CONFIDENCE
    if own >= least:
        return scores
    shrink = (1 - least) / (1 - own)
    return {name: score * shrink for name, score in scores.items()} | {winner: least}
