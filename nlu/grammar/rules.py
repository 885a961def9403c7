"""Compiles a lexicon's rules, and finds where they match."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

from nlu.errors import RuleError
from nlu.grammar.notation import ANY, UNKNOWN, Notation
from nlu.lexicon.entries import Lexicon, Reach, RuleEntry
from nlu.lexicon.loading import shipped_lexicon
from nlu.lexicon.phrasebook import without_shipped_rules
from nlu.words.classes import CLASSES
from nlu.words.tokens import MARGIN

# `re` compiles a set several times faster when its characters are all below 256, as the first ones are.
_COMMONEST = ("closing", "opening", "gap", "soft", "determiner", "modal", "thing", "roughly")
_TABLES = {"phrases", "homophones", "rules"}


@dataclass(frozen=True, slots=True)
class Rule:
    """One way of saying something. `signal` is what a match tells the code that weighs it."""

    signal: str
    heading: str  # as in its file: "negated.joking"
    patterns: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()
    role: str | None = None
    traits: tuple[str, ...] = ()
    says: str | None = None
    marks: str | None = None
    back: Reach | None = None
    ahead: Reach | None = None
    own: bool = False  # the user's


@dataclass(slots=True)
class Cue:
    """A rule's match, over the tokens from `start` up to `end`."""

    start: int
    end: int
    rule: Rule

    def has(self, trait: str) -> bool:
        return trait in self.rule.traits


Cues = dict[str, list[Cue]]
_Matcher = tuple[Callable[[str, int], re.Match[str] | None], Rule]


def covered(cues: Cues, *signals: str) -> set[int]:
    """The positions that the matches of some signals cover."""
    positions: set[int] = set()
    for signal in signals:
        if signal in cues:
            for cue in cues[signal]:
                positions.update(range(cue.start, cue.end))
    return positions


def _rules_in(table: Mapping[str, Mapping[str, RuleEntry]], own: bool = False) -> list[Rule]:
    return [
        Rule(signal, f"{signal}.{name}", **dict(entry), own=own)
        for signal, entries in table.items()
        for name, entry in entries.items()
    ]


class RuleSet:
    def __init__(self, rules: list[Rule], notation: Notation) -> None:
        self.rules = rules
        self._alphabet = notation.alphabet
        # Rules are tried only where the next two tokens can begin them. Under "" are those for any second.
        self._index: dict[str, dict[str, tuple[_Matcher, ...]]] = {}
        compiled = [_compile(rule, notation) for rule in self.rules]
        words = {letter: word for word, letter in notation.alphabet.items()} | {"": ""}
        for starts, matcher in compiled:
            for start in starts:
                if len(start) == 1 or start[0] not in starts:
                    by_second, second = self._index.setdefault(words[start[0]], {"": ()}), words[start[1:]]
                    by_second[second] = (*by_second.get(second, ()), matcher)
        for by_second in self._index.values():
            by_second |= {second: found + by_second[""] for second, found in by_second.items() if second}

    def find(self, tags: list[str], role: str = "buyer") -> Cues:
        """Every match in the padded tags of a message, by signal and in order of position."""
        index, line = self._index, ""
        cues: Cues = {}
        for start, by_second in enumerate(map(index.get, tags[MARGIN - 1 : -MARGIN]), MARGIN - 1):
            if by_second is None:
                continue
            for matches, rule in by_second.get(tags[start + 1]) or by_second[""]:
                line = line or "".join(map(self._alphabet.get, tags, repeat(UNKNOWN)))
                if (match := matches(line, start)) and rule.role in (None, role):
                    cues.setdefault(rule.signal, []).append(Cue(start, match.end(), rule))
        return cues


def _compile(rule: Rule, notation: Notation) -> tuple[set[str], _Matcher]:
    try:
        pattern = notation.compile(" | ".join(rule.patterns))
        matches = re.compile(pattern.regex).match
    except (ValueError, re.error) as error:
        raise RuleError(rule.heading, str(error)) from None
    starts = {start.removesuffix(ANY) for start in pattern.starts}
    if "" in starts or ANY in {start[0] for start in starts}:
        raise RuleError(rule.heading, "each pattern must begin with a word")
    return starts, (matches, rule)


class Grammar:
    def __init__(self, own: Lexicon) -> None:
        shipped = shipped_lexicon()
        notation = Notation(CLASSES | shipped.phrases | own.phrases)
        try:
            for name in (*_COMMONEST, *shipped.phrases, *own.phrases):
                notation.phrase(name)
        except ValueError as error:
            raise RuleError(name, str(error)) from None
        self.homophones = RuleSet(_rules_in(own.homophones), notation)
        self.rules = RuleSet(_rules_in(own.rules, own=True) + _rules_in(shipped.rules), notation)
        self.words = frozenset(notation.alphabet)


def grammar_of(lexicon: Lexicon) -> Grammar:
    """The shipped rules and a lexicon's own, and the shipped homophones if it has none. Raises RuleError."""
    tables = shipped_lexicon().to_json({"homophones"}) | without_shipped_rules(lexicon).to_json(_TABLES)
    return _compiled(json.dumps(tables))


@lru_cache(4)
def _compiled(tables: str) -> Grammar:
    return Grammar(Lexicon.from_json(json.loads(tables)))
