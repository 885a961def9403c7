"""Finds the clauses that are on a topic of which the user gave examples. The network has all the others."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from nlu.classifier.features import example_key
from nlu.classifier.scorer import Scorer
from nlu.classifier.weights import Weights
from nlu.grammar.rules import Cue, Rule
from nlu.labels import TOPICS
from nlu.words.classes import MARKS, STOPS, word_class
from nlu.words.tokens import MARGIN

# Topic files that hold an edit or a stance, with the signal as which a user's own example there counts.
AS_SIGNALS = {
    **{name: name for name in ("add", "remove", "only", "keep")},
    "change": "set",
    "order": "request",
    "offer": "proposed",
    "yes": "commit",
    "approve": "approval",
    "hedge": "doubted",
}
# Those that point at an earlier order, with the orders that it then starts from.
AS_STARTS = {
    "start_over": (),
    "same_again": ("bought",),
    "earlier_offer": ("before",),
    "first_offer": ("first",),
    "take_tip": ("order", "tip"),
}
IDLE_TOPICS = ("everything", "plain", "reversed")
_WORD_FOR_WORD = frozenset({*AS_SIGNALS, *AS_STARTS, *IDLE_TOPICS, "chat"})
SHIPPED_TOPICS = _WORD_FOR_WORD | {*TOPICS, "refuse"}

_SURE = 0.5
_LEAD_INS = word_class("lead_in")
_OPENERS = word_class("asking") | word_class("auxiliary")
_LISTING = word_class("listing") | MARKS | {"ITEM", "GOOD", "RECIPE", "MONEY"}
_MASKS = {"COUNT": "NUMBER", "UNREADABLE": "NUMBER", "flavoured": "GOOD"}


def topic_words(tags: Sequence[str]) -> list[str]:
    """What the classifier sees: no marks but a question's, and no lead-in such as "well, Celia"."""
    words = [_MASKS.get(tag, tag) for tag in tags if tag == "?" or tag not in MARKS]
    first = next((at for at, word in enumerate(words) if word not in _LEAD_INS), 0)
    return words[first:] if words[first:] != ["?"] else words


def _clauses(tags: list[str]) -> Iterator[range]:
    """One starts after a mark, unless a list goes on, and at the "and" before a question."""
    end, starts = len(tags) - MARGIN, [MARGIN]
    for at in range(MARGIN + 1, end):
        if tags[at - 1] in MARKS and tags[at] not in MARKS:
            following = tags[at : next(n for n in range(at, len(tags)) if tags[n] in MARKS)]
            listed = tags[at - 2] in _LISTING and _LISTING.issuperset(following)
            if tags[at - 1] in STOPS or not listed:
                starts.append(at)
        elif tags[at] in ("and", "but") and tags[at + 1] in _OPENERS:
            starts.append(at)
    return (range(*ends) for ends in pairwise([*starts, end]))


def _key(words: Sequence[str]) -> str:
    return example_key(words).removesuffix(" ?")


class OwnTopics:
    def __init__(self, weights: Weights) -> None:
        self.weights, self._scorer = weights, Scorer(weights)
        self._taught = {_key(key.split()): topic for key, topic in weights.taught.items()}
        self._examples: dict[str, list[set[str]]] = {}
        for key, topic in self._taught.items():
            self._examples.setdefault(topic, []).append(set(key.split()))

    @property
    def names(self) -> set[str]:
        return set(self._examples)

    def find(self, tags: list[str]) -> Iterator[Cue]:
        """Each clause is given as the match of a rule that says its topic."""
        whole = range(MARGIN, len(tags) - MARGIN)
        for clause in [whole] if _key(topic_words(tags)) in self._taught else _clauses(tags):
            if topic := self._topic(topic_words(tags[clause.start : clause.stop])):
                end = next((at + 1 for at in reversed(clause) if tags[at] not in MARKS), clause.stop)
                yield Cue(clause.start, end, Rule("topic", f"topics/{topic}", says=topic, own=True))

    def _topic(self, words: list[str]) -> str | None:
        if (key := _key(words)) in self._taught or _LISTING.issuperset(words):
            return self._taught.get(key)
        scores, novelty = self._scorer.score(words)
        topic = self.weights.labels[scores.index(max(scores))]
        if topic in _WORD_FOR_WORD or max(self.weights.calibration.shares(scores, novelty)) < _SURE:
            return None
        # The network knows a shipped topic better, but for wording that is half the user's.
        said = set(key.split())
        alike = (2 * len(said & each) >= len(said | each) for each in self._examples.get(topic, ()))
        return topic if topic not in SHIPPED_TOPICS or any(alike) else None
