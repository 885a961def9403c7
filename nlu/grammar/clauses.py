"""Cuts a message into clauses, which bound what a modifier reaches and each have one topic."""

from bisect import bisect, insort
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from nlu.grammar.rules import Cues
from nlu.grammar.words import MARKS, STOPS, word_class
from nlu.tokens import MARGIN

# From a clause's words to its likeliest topic, and the confidence in that.
TopicFinder = Callable[[Sequence[str]], tuple[str, float]]

SURE_OF_TOPIC = 0.5
_WARES = frozenset({"ITEM", "GOOD", "RECIPE"})
_IN_A_LIST = _WARES | word_class("listing")
_LEAD_INS = word_class("lead_in")
_FILLERS = _LEAD_INS - {"ok", "hmm", "hey", "yo"}
_THINGS = _WARES | {"COUNT", "NUMBER", "MEASURE", "MONEY"}
_ELLIPTIC = _IN_A_LIST | _LEAD_INS | {"MONEY", "what", "how", "about", "for", "with", "them", "it"}
_SUBJECTS = word_class("pronoun") | word_class("determiner") | _THINGS | {"NAME"}
_ASKING = word_class("asking")
_AUXILIARIES = word_class("auxiliary") - {"be"}
_FRONTED = word_class("owning") | {"GOOD", "RECIPE", "about"}
_END = attrgetter("end")
_MASKS = {"COUNT": "NUMBER", "UNREADABLE": "NUMBER", "flavoured": "GOOD"}


@dataclass(slots=True)
class Clause:
    """The tokens from `start` up to `end`, with the mark that closes them."""

    index: int
    start: int
    end: int
    sentence: int
    bare: bool = True  # nothing but a yes, a courtesy or a lead-in
    question: bool = False
    elliptic: bool = False  # nothing but goods, dishes and amounts
    topic: str = ""
    confidence: float = 0.0

    def is_about(self, *topics: str) -> bool:
        return self.confidence >= SURE_OF_TOPIC and self.topic in topics


def topic_words(tags: Sequence[str]) -> list[str]:
    """What the topic classifier sees: no marks but a question's, and no lead-in such as "well, Celia"."""
    words = [_MASKS.get(tag, tag) for tag in tags if tag == "?" or tag not in MARKS]
    first = next((at for at, word in enumerate(words) if word not in _LEAD_INS), 0)
    return words[first:] if words[first:] != ["?"] else words


def split_clauses(tags: list[str], cues: Cues, agreeable: set[int], find_topic: TopicFinder) -> list[Clause]:
    clauses: list[Clause] = []
    sentence = 0
    for index, (start, end) in enumerate(pairwise(_bounds(tags, cues))):
        clause = Clause(index, start, end, sentence)
        sentence += tags[end - 1] in STOPS
        said = [tags[at] for at in range(start, end) if at not in agreeable and tags[at] not in MARKS]
        clause.bare = _LEAD_INS.issuperset(said)
        if words := topic_words(tags[start:end]):
            inverted = words[0] in _AUXILIARIES and not _SUBJECTS.isdisjoint(
                words[1 : 2 + (words[1:2] == ["not"])]
            )
            imperative = words[0] in ("do", "have") and "you" not in words[1:3] and "i" not in words[1:3]
            opens_as_one = (
                words[0] in _ASKING or words[0] == "any" or (inverted and not imperative and not clause.bare)
            )
            clause.question = words[-1] == "?" or opens_as_one
            clause.elliptic = _ELLIPTIC.issuperset(said) and (
                not _THINGS.isdisjoint(said) or {"one", "of"} <= {*said} or {"one", "more"} <= {*said}
            )
            if clause.elliptic:
                clause.topic, clause.confidence = "order", 1
            elif not _FILLERS.issuperset(words):
                clause.topic, clause.confidence = find_topic(words)
        clauses.append(clause)
    for cue in [cue for found in cues.values() for cue in found if cue.rule.says]:
        clause = clauses[
            bisect(clauses, cue.start + (tags[cue.start] in MARKS), hi=len(clauses) - 1, key=_END)
        ]
        overruled = clause.confidence > SURE_OF_TOPIC and not cue.has("plain")
        if cue.has("plain") or not (overruled or agreeable.issuperset(range(cue.start, cue.end))):
            clause.topic, clause.confidence = cue.rule.says or "", 1 if cue.has("plain") else SURE_OF_TOPIC
    return clauses


def _bounds(tags: list[str], cues: Cues) -> list[int]:
    """Where each clause starts, and where the last one ends."""
    last = len(tags) - MARGIN
    starts = [MARGIN] + [at for at in range(MARGIN + 1, last) if tags[at - 1] in MARKS and _breaks(tags, at)]
    if "clause" in cues:
        yeses = (*cues.get("commit", ()), *cues.get("consent", ()))
        within_a_yes = {at for yes in yeses for at in range(yes.start + 1, yes.end)}
        for cue in cues["clause"]:
            at = max(cue.start, MARGIN)
            opening = starts[bisect(starts, at) - 1]
            # "The milk I don't want" is one clause, with its object in front.
            fronted = tags[at] == "i" and _FRONTED.issuperset(tags[opening:at])
            if opening == at or at in within_a_yes or fronted:
                continue
            # The "do you" of "how many eggs do you have" starts nothing new.
            unfinished = tags[at] in _AUXILIARIES or tags[at - 2 : at] in (["many", "GOOD"], ["much", "GOOD"])
            if not unfinished or _ASKING.isdisjoint(topic_words(tags[opening:at])[:2]):
                insort(starts, at)
    return [*starts, last]


def _breaks(tags: list[str], at: int) -> bool:
    """Whether a clause starts after a mark. The rest of a list does not: "2 eggs, a cake and some milk"."""
    if tags[at] in MARKS or tags[at - 1] in STOPS:
        return tags[at] not in MARKS
    end = at
    while tags[end] in _IN_A_LIST:
        end += 1
    return tags[end] not in MARKS or _WARES.isdisjoint(tags[at:end])
