"""Everything found in one message, for the code that decides its act."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nlu.grammar.prices import Price
from nlu.grammar.rules import Cue, Cues, covered
from nlu.grammar.totals import Terms
from nlu.tokens import MARGIN

AGREEMENTS = ("commit", "consent", "approval")
STOPS = frozenset({".", "?"})
_NOTICEABLE = 0.15
MARKS = STOPS | {",", ":", "-", "(", ")"}


@dataclass(slots=True)
class Evidence:
    tags: list[str]
    cues: Cues
    prices: list[Price]
    terms: Terms
    scores: Mapping[str, float]  # the classifier's
    agreeable: set[int] = field(init=False)  # the positions that are part of a yes or a courtesy

    def __post_init__(self) -> None:
        self.agreeable = covered(self.cues, *AGREEMENTS, "courtesy")

    def found(self, *signals: str) -> list[Cue]:
        found: list[Cue] = []
        for signal in signals:
            found += self.cues.get(signal, ())
        return found

    def live(self, *signals: str) -> list[Cue]:
        """Matches that are not inside a yes or a courtesy, as the "no" of "no problem" is."""
        return [
            cue for cue in self.found(*signals) if not self.agreeable.issuperset(range(cue.start, cue.end))
        ]

    def rest(self, start: int = 0, end: int | None = None) -> list[str]:
        """What is said besides yeses, courtesies and pauses."""
        start = max(start, MARGIN)
        stretch = enumerate(self.tags[start : -MARGIN if end is None else end], start)
        return [tag for at, tag in stretch if (tag == "?" or tag not in MARKS) and at not in self.agreeable]

    def sentence(self, at: int) -> range:
        """The sentence around a position, without the stops at its ends."""
        start = end = at
        while self.tags[start - 1] not in STOPS:
            start -= 1
        while self.tags[end] not in STOPS:
            end += 1
        return range(start, end)

    def score(self, intent: str, unknown: float = 0.0) -> float:
        return self.scores.get(intent, unknown)

    @property
    def refusal_score(self) -> float:
        """For a message with no terms, which cannot be the offer that its haggling words suggest."""
        refusal = self.score("RejectOffer")
        return refusal / (1 - self.score("Offer")) if refusal >= _NOTICEABLE else refusal

    @property
    def chat_score(self) -> float:
        return self.score("Information") + self.score("NotUnderstood")
