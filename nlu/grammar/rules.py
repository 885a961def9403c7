"""Loads the named rules in the TOML files beside this module, and finds where they match."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

from nlu.grammar.notation import ANY, UNKNOWN, Notation
from nlu.tokens import MARGIN


@dataclass(frozen=True, slots=True)
class Rule:
    """One way of saying something. `signal` is what a match tells the code that weighs it."""

    name: str
    signal: str
    heading: str  # both, as in its file: "refusal.no_deal"
    patterns: tuple[str, ...]
    examples: tuple[str, ...]
    near_misses: tuple[str, ...] = ()
    role: str | None = None  # "buyer" or "seller", for a rule that holds for one side only


@dataclass(slots=True)
class Cue:
    """A rule's match, over the tokens from `start` up to `end`."""

    start: int
    end: int
    rule: Rule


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


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


_NOTATION = Notation(
    _read("words"), ("closing", "opening", "gap", "soft", "determiner", "modal", "thing", "roughly")
)


def word_class(name: str) -> frozenset[str]:
    """The words of an entry in words.toml that lists single words."""
    characters = {start[0] for start in _NOTATION.phrase(name).starts}
    return frozenset(word for word, character in _NOTATION.alphabet.items() if character in characters)


class RuleSet:
    def __init__(self, *files: str) -> None:
        self.rules = [
            Rule(
                name,
                signal,
                f"{signal}.{name}",
                tuple(entry["patterns"]),
                tuple(entry["examples"]),
                tuple(entry.get("near_misses", ())),
                entry.get("role"),
            )
            for file in files
            for signal, entries in _read(file).items()
            for name, entry in entries.items()
        ]
        # Rules are tried only where the next two tokens can begin them. Under "" are those for any second.
        self._index: dict[str, dict[str, tuple[_Matcher, ...]]] = {}
        patterns = [_NOTATION.compile(" | ".join(rule.patterns)) for rule in self.rules]
        words = {letter: word for word, letter in _NOTATION.alphabet.items()} | {"": ""}
        for rule, pattern in zip(self.rules, patterns, strict=True):
            starts = {start.removesuffix(ANY) for start in pattern.starts}
            if "" in starts or ANY in {start[0] for start in starts}:
                raise ValueError(f"rule {rule.name} must begin with a word")
            matcher = re.compile(pattern.regex).match, rule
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
                line = line or "".join(map(_NOTATION.alphabet.get, tags, repeat(UNKNOWN)))
                if (match := matches(line, start)) and rule.role in (None, role):
                    cues.setdefault(rule.signal, []).append(Cue(start, match.end(), rule))
        return cues


HOMOPHONES = RuleSet("homophones")
RULES = RuleSet("goods", "prices", "agreement", "doubt", "refusal", "talk")
FUNCTION_WORDS = word_class("function_word")
NOT_GOODS = word_class("not_goods")
AFTER_PRICE = word_class("after_price")
DESCRIPTIONS = word_class("description")
GRAMMAR_WORDS = frozenset(word for word in _NOTATION.alphabet if word.islower())
