"""The one way in which words bear on others: a rule's match marks all that lies within its reach."""

from bisect import bisect, bisect_left
from dataclasses import dataclass

from nlu.grammar.rules import Cue, Cues, covered
from nlu.lexicon.entries import MARKINGS, Reach
from nlu.words.classes import MARKS, STOPS, word_class
from nlu.words.tokens import MARGIN

YESES = ("commit", "consent", "approval")
_MARKINGS = frozenset(MARKINGS.split())
_FILLERS = word_class("lead_in") | MARKS


@dataclass(slots=True)
class Scope:
    marks: str
    reach: range
    cue: Cue


class Clauses:
    """A clause ends at a mark, or where a `clause` rule matches."""

    def __init__(self, tags: list[str], cues: Cues) -> None:
        self._tags, self._cues = tags, cues
        self._courteous = covered(cues, "courtesy")
        end = len(tags) - MARGIN
        after_marks = (at for at in range(MARGIN + 1, end) if tags[at - 1] in MARKS and tags[at] not in MARKS)
        ruled = (cue.start for cue in cues.get("clause", ()) if cue.start > MARGIN)
        self._starts = sorted({MARGIN, *after_marks, *ruled})
        self.ranges = [range(*ends) for ends in zip(self._starts, [*self._starts[1:], end], strict=True)]

    def index(self, at: int) -> int:
        return max(0, bisect(self._starts, at) - 1)

    def meant(self, stretch: range) -> list[int]:
        """The positions in a stretch that are more than a pause, a lead-in or a courtesy."""
        return [at for at in stretch if self._tags[at] not in _FILLERS and at not in self._courteous]

    def scopes(self) -> list[Scope]:
        """A match inside a courtesy or a yes is part of that idiom, as the "no" of "no problem" is."""
        idioms = covered(self._cues, "courtesy", *YESES)
        turns = [*(cue.start for cue in self._cues.get("turn", ())), len(self._tags)]
        scopes = []
        for cue in (cue for found in self._cues.values() for cue in found):
            marks = cue.rule.marks or cue.rule.signal
            if marks not in _MARKINGS or idioms.issuperset(range(cue.start, cue.end)):
                continue
            own, start, end = self.index(cue.end - 1), cue.start, cue.end
            if cue.rule.back:
                start = min(self._furthest(cue.rule.back, own, -1).start, start)
            if cue.rule.ahead:
                end = min(self._furthest(cue.rule.ahead, own, 1).stop, turns[bisect_left(turns, end)])
            scopes.append(Scope(marks, range(start, end), cue))
        return scopes

    def _furthest(self, reach: Reach, own: int, step: int) -> range:
        """The last clause that is reached, going by `step` from the match's own."""
        last, *onward = self.ranges[own::step]
        for clause in onward if reach != "clause" else ():
            if reach == "sentence" and self._tags[max(clause.start, last.start) - 1] in STOPS:
                break
            last = clause
            if reach == "neighbour" and self.meant(clause):
                break
        return last
