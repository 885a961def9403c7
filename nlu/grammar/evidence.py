"""Everything found in one message, for the code that decides its act and draws its commands."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import TypedDict

from nlu.commands import Modifier
from nlu.grammar.clauses import Clause, TopicFinder, split_clauses
from nlu.grammar.items import Outline
from nlu.grammar.prices import Price
from nlu.grammar.rules import Cue, Cues, covered
from nlu.grammar.scopes import MODIFIERS, Scope, find_scopes
from nlu.grammar.totals import Terms
from nlu.grammar.words import MARKS
from nlu.tokens import MARGIN

AGREEMENTS = ("commit", "consent", "approval")
_NOTICEABLE = 0.15
_PAUSES = MARKS - {"?"}


@dataclass(slots=True)
class Evidence:
    outline: Outline
    cues: Cues
    counts: set[int]  # the positions of bare numbers that count goods
    prices: list[Price]
    terms: Terms
    scores: Mapping[str, float]  # the intent classifier's
    find_topic: TopicFinder
    tags: list[str] = field(init=False)
    agreeable: set[int] = field(init=False)  # the positions that are part of a yes or a courtesy
    clauses: list[Clause] = field(init=False)
    clause_at: list[Clause] = field(init=False)
    scopes: list[Scope] = field(init=False)
    _modifiers: list[Scope] = field(init=False)
    # Each price or good asks for these again, which would make a long message slow.
    _covered: dict[tuple[str, ...], set[int]] = field(init=False, default_factory=dict)
    _rests: dict[tuple[int, int | None], list[str]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.tags = self.outline.tags
        self.agreeable = covered(self.cues, *AGREEMENTS, "courtesy")
        self.clauses = clauses = split_clauses(self.tags, self.cues, self.agreeable, self.find_topic)
        inside = [clause for clause in clauses for _ in range(clause.start, clause.end)]
        self.clause_at = clauses[:1] * MARGIN + inside + clauses[-1:] * MARGIN
        self.scopes = find_scopes(self.cues, clauses, self.clause_at, self.agreeable)
        self._modifiers = [scope for scope in self.scopes if scope.marks in MODIFIERS]

    def covered(self, *signals: str) -> Set[int]:
        if signals not in self._covered:
            self._covered[signals] = covered(self.cues, *signals)
        return self._covered[signals]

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
        if (start, end) not in self._rests:
            stretch = enumerate(self.tags[start : -MARGIN if end is None else end], start)
            said = [tag for at, tag in stretch if tag not in _PAUSES and at not in self.agreeable]
            self._rests[start, end] = said
        return self._rests[start, end]

    def modifying(self, start: int, end: int) -> list[Scope]:
        return [scope for scope in self._modifiers if scope.reach.start < end and start < scope.reach.stop]

    def place(self, start: int, end: int, scopes: list[Scope] | None = None) -> "Place":
        """The fields that every command has, for the tokens from `start` up to `end`."""
        tokens = self.outline.tokens
        found = self.modifying(start, end) if scopes is None else scopes
        return {
            "start": tokens[max(start, MARGIN)].start,
            "end": tokens[min(end, len(tokens) - MARGIN) - 1].end,
            "clause": self.clause_at[start].index,
            "modifiers": frozenset([MODIFIERS[scope.marks] for scope in found]),
        }

    @property
    def taught(self) -> str | None:
        """Only a user's own example gets a score of exactly 1, and it must be able to correct a rule."""
        return max(self.scores, key=self.scores.__getitem__) if 1 in self.scores.values() else None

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


class Place(TypedDict):
    start: int
    end: int
    clause: int
    modifiers: frozenset[Modifier]
