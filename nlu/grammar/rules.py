"""Loads the named rules in the TOML files beside this module, and finds where they match."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nlu.grammar.notation import UNKNOWN, Notation


@dataclass(frozen=True, slots=True)
class Rule:
    """One way of saying something. `signal` is what a match tells the code that weighs it."""

    name: str
    signal: str
    patterns: tuple[str, ...]
    examples: tuple[str, ...]
    near_misses: tuple[str, ...] = ()
    role: str | None = None  # "buyer" or "seller", for a rule that holds for one side only


class Cue(NamedTuple):
    """A rule's match, over the tokens from `start` up to `end`."""

    start: int
    end: int
    rule: Rule


Cues = dict[str, list[Cue]]


def covered(cues: Cues, *signals: str) -> set[int]:
    """The positions that the matches of some signals cover."""
    return {at for signal in signals for cue in cues.get(signal, ()) for at in range(cue.start, cue.end)}


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


_NOTATION = Notation(_read("words"))


def word_class(name: str) -> frozenset[str]:
    """The words of an entry in words.toml that lists single words."""
    characters = _NOTATION.phrase(name).first
    return frozenset(word for word, character in _NOTATION.alphabet.items() if character in characters)


class RuleSet:
    def __init__(self, *files: str) -> None:
        self.rules = [
            Rule(
                name,
                signal,
                tuple(entry["patterns"]),
                tuple(entry["examples"]),
                tuple(entry.get("near_misses", ())),
                entry.get("role"),
            )
            for file in files
            for signal, entries in _read(file).items()
            for name, entry in entries.items()
        ]
        self._by_first: dict[str, list[tuple[re.Pattern[str], Rule]]] = {}
        for rule in self.rules:
            pattern = _NOTATION.compile(" | ".join(rule.patterns))
            if pattern.optional or UNKNOWN in pattern.first:
                raise ValueError(f"rule {rule.name} must begin with a word")
            regex = re.compile(pattern.regex)
            for character in pattern.first:
                self._by_first.setdefault(character, []).append((regex, rule))

    def find(self, tags: list[str], role: str = "buyer") -> Cues:
        """Every match in the padded tags of a message, by signal and in order of position."""
        alphabet = _NOTATION.alphabet
        line = "".join([alphabet.get(tag, UNKNOWN) for tag in tags])
        cues: Cues = {}
        for start, character in enumerate(line):
            for regex, rule in self._by_first.get(character, ()):
                if (match := regex.match(line, start)) and rule.role in (None, role):
                    cues.setdefault(rule.signal, []).append(Cue(start, match.end(), rule))
        return cues


HOMOPHONES = RuleSet("homophones")
RULES = RuleSet("goods", "prices", "agreement", "doubt", "refusal", "talk")
FUNCTION_WORDS = word_class("function_word")
NOT_GOODS = word_class("not_goods")
AFTER_PRICE = word_class("after_price")
DESCRIPTIONS = word_class("description")
GRAMMAR_WORDS = frozenset(word for word in _NOTATION.alphabet if word.islower())
