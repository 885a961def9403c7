"""The notation of the rule files, compiled to regular expressions in which one character is one token.

It is explained in docs/rules.md. A mistake in a pattern raises ValueError.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from nlu.errors import suggestion

_LEXEME = re.compile(r"<\w+>|'\S'|'s\b|\.\.\.|\w+|\S")
# Bounded, so that no text makes a rule slow.
_REPEATS = {"?": "?", "*": "{0,12}", "+": "{1,12}"}
_LOOKS = {"!": "?!", "&": "?=", "-": "?<!", "=": "?<="}
UNKNOWN = "\x01"  # a word that no pattern mentions
ANY = "\x02"
_FIRST_LETTER = ord("\n") + 1  # "." matches no line break
_EMPTY = frozenset({""})
_SHORTHANDS = {
    "^": ("(?<={opening})", {""}),
    "$": ("(?={closing})", {""}),
    "_": ("(?:(?!{mark}).)", {ANY}),
    "...": ("{gap}{{0,24}}?", {"", ANY, ANY + ANY}),
}


@dataclass(frozen=True, slots=True)
class Pattern:
    regex: str
    # The first two characters of every possible match, or all of a shorter one. ANY stands for any.
    starts: frozenset[str]
    one_token: bool = False


class Notation:
    """Compiles patterns, giving each word that they mention a character of its own."""

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self.alphabet: dict[str, str] = {}
        self._sources = phrases
        self._phrases: dict[str, Pattern] = {}
        self._unfinished: set[str] = set()

    def compile(self, source: str) -> Pattern:
        lexemes = _LEXEME.findall(source)[::-1]
        if lexemes.count("(") != lexemes.count(")"):
            raise ValueError("its brackets do not pair up")
        pattern = self._alternatives(lexemes)
        if lexemes:
            raise ValueError("its brackets do not pair up")
        return pattern

    def phrase(self, name: str) -> Pattern:
        if name not in self._phrases:
            if name not in self._sources:
                raise ValueError(f"there is no phrase <{name}>{suggestion(name, self._sources)}")
            if name in self._unfinished:
                raise ValueError(f"<{name}> is defined by itself")
            self._unfinished.add(name)
            self._phrases[name] = self.compile(self._sources[name])
        return self._phrases[name]

    def _alternatives(self, lexemes: list[str]) -> Pattern:
        options = [self._sequence(lexemes)]
        while lexemes and lexemes[-1] == "|":
            lexemes.pop()
            options.append(self._sequence(lexemes))
        if len(options) == 1:
            return options[0]
        starts = frozenset().union(*(option.starts for option in options))
        longer = [option.regex for option in options if not option.one_token]
        letters = set().union(*(option.starts for option in options if option.one_token))
        single = re.escape("".join(sorted(letters)))
        if not longer:
            return Pattern(f"[{single}]", starts, one_token=True)
        return Pattern(f"(?:{'|'.join([*longer, f'[{single}]'] if single else longer)})", starts)

    def _sequence(self, lexemes: list[str]) -> Pattern:
        parts = []
        while lexemes and lexemes[-1] not in ("|", ")"):
            part = self._atom(lexemes)
            if lexemes and lexemes[-1] in _REPEATS:
                repeat = lexemes.pop()
                starts = part.starts if repeat == "?" else _followed(part.starts, part.starts | _EMPTY)
                part = Pattern(
                    f"(?:{part.regex}){_REPEATS[repeat]}", starts if repeat == "+" else starts | _EMPTY
                )
            parts.append(part)
        if not parts:
            raise ValueError("an alternative is empty")
        if len(parts) == 1:
            return parts[0]
        return Pattern(
            "".join(part.regex for part in parts), reduce(_followed, (part.starts for part in parts))
        )

    def _atom(self, lexemes: list[str]) -> Pattern:
        if not lexemes:
            raise ValueError("it ends too soon")
        lexeme = lexemes.pop()
        if lexeme == "(":
            inner = self._alternatives(lexemes)
            del lexemes[-1:]
            return inner
        if lexeme in _LOOKS:
            inner = self._atom(lexemes)
            # What must come next narrows the index as well, although what follows it is then unknown.
            ahead = frozenset(start and start[0] + ANY for start in inner.starts)
            return Pattern(f"({_LOOKS[lexeme]}{inner.regex})", ahead if lexeme == "&" else _EMPTY)
        if lexeme in _SHORTHANDS:
            template, starts = _SHORTHANDS[lexeme]
            phrases = {name: self.phrase(name).regex for name in re.findall(r"{([a-z]+)}", template)}
            return Pattern(template.format_map(phrases), frozenset(starts))
        if lexeme[0] == "<":
            return self.phrase(lexeme[1:-1])
        if lexeme == "'":
            raise ValueError("it has an apostrophe, but contractions are written out, as in: do not")
        word = lexeme[1] if lexeme[0] == lexeme[-1] == "'" else lexeme
        if word.istitle() and len(word) > 1:
            raise ValueError(f"{word} would never match: write a word in lower case, and a kind in capitals")
        character = self.alphabet.setdefault(word, chr(_FIRST_LETTER + len(self.alphabet)))
        return Pattern(re.escape(character), frozenset(character), one_token=True)


def _followed(starts: frozenset[str], by: frozenset[str]) -> frozenset[str]:
    short = [start for start in starts if len(start) == 1]
    firsts = {start[:1] for start in by} if short else ()
    longer = {start + first for start in short for first in firsts}
    return starts.difference(short, _EMPTY).union(longer, by if "" in starts else ())
