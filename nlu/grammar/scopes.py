"""The one way in which words bear on others: a rule's match marks all that lies within its reach.

A modifier ("not", "if", "she said") and a verb ("add", "only") are both found like this.
"""

from bisect import bisect_left
from dataclasses import dataclass

from nlu.commands import Modifier
from nlu.grammar.clauses import Clause
from nlu.grammar.rules import Cue, Cues
from nlu.grammar.topics import STANCES
from nlu.lexicon import MARKINGS, Reach

MODIFIERS = {modifier.value: modifier for modifier in Modifier}
_MARKINGS = frozenset(MARKINGS.split())


@dataclass(slots=True)
class Scope:
    """`trigger` is where the words stand that mark the positions in `reach`."""

    marks: str
    trigger: range
    reach: range
    cue: Cue | None = None

    def has(self, trait: str) -> bool:
        return self.cue is not None and self.cue.has(trait)

    def covers(self, start: int, end: int) -> bool:
        return self.reach.start < end and start < self.reach.stop


def find_scopes(
    cues: Cues, clauses: list[Clause], clause_at: list[Clause], agreeable: set[int]
) -> list[Scope]:
    """A trigger inside a yes or a courtesy is part of that idiom, as the "no" of "no problem" is."""
    scopes = []
    turns = [cue.start for cue in cues.get("turn", ())] + [len(clause_at)]
    for signal, found in cues.items():
        for cue in found:
            marks = cue.rule.marks or signal
            if marks not in _MARKINGS:
                continue
            trigger = range(cue.start, cue.end)
            if marks in MODIFIERS and trigger and agreeable.issuperset(trigger):
                continue
            own = clause_at[max(cue.start, cue.end - 1)].index
            start, end = cue.start, cue.end
            if cue.rule.back:
                start = min(_furthest(cue.rule.back, clauses[own::-1]).start, start)
            if cue.rule.ahead:
                end = min(_furthest(cue.rule.ahead, clauses[own:]).end, turns[bisect_left(turns, end)])
            scopes.append(Scope(marks, trigger, range(start, end), cue))
    # "New order" turns to other business, and takes nothing back.
    moving_on = {clause_at[cue.end - 1].index for cue in cues.get("next", ()) if cue.has("passing")}
    for clause in clauses:
        if (
            not clause.bare
            and clause.is_about(*STANCES)
            and (clause.topic != "start_over" or clause.index not in moving_on)
        ):
            scopes.append(Scope(STANCES[clause.topic], range(clause.start, clause.end), range(clause.start)))
    return scopes


def _furthest(reach: Reach, onward: list[Clause]) -> Clause:
    """The last clause that is reached. `onward` starts with the trigger's own."""
    if reach == "message":
        return onward[-1]
    if reach == "sentence":
        return [clause for clause in onward if clause.sentence == onward[0].sentence][-1]
    if reach == "neighbour":
        return next((clause for clause in onward[1:] if not clause.bare), onward[-1])
    return onward[0]
