"""The notation of the rule files, compiled to regular expressions in which one character is one token.

word  KIND  '?'     a token by its tag              <name>    a phrase from words.toml
a | b   ( )         alternatives and grouping       ? * +     optional and repeated
_                   any one word                    ...       a few words of the same clause
^  $                a clause may start, end here    !x  &x    x does not, does come next
-x                  the token before is not x
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_LEXEME = re.compile(r"<\w+>|'\S'|'s\b|\.\.\.|\w+|\S")
# Bounded, so that no text makes a rule slow.
_REPEATS = {"?": "?", "*": "{0,12}", "+": "{1,12}"}
_LOOKS = {"!": "?!", "&": "?=", "-": "?<!"}
_SHORTHANDS = {"^": "(?<={opening})", "$": "(?={closing})", "_": "(?:(?!{mark}).)", "...": "{gap}{{0,24}}?"}
UNKNOWN = "\x01"


@dataclass(frozen=True, slots=True)
class Pattern:
    regex: str
    # Characters that a match can start with, for the index. UNKNOWN stands for any.
    first: frozenset[str]
    optional: bool = False
    one_token: bool = False


class Notation:
    """Compiles patterns, giving each word that they mention a character of its own."""

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self.alphabet: dict[str, str] = {}
        self._sources = phrases
        self._phrases: dict[str, Pattern] = {}

    def compile(self, source: str) -> Pattern:
        lexemes = _LEXEME.findall(source)[::-1]
        pattern = self._alternatives(lexemes)
        if lexemes:
            raise ValueError(f"unbalanced brackets in: {source}")
        return pattern

    def phrase(self, name: str) -> Pattern:
        if name not in self._phrases:
            self._phrases[name] = self.compile(self._sources[name])
        return self._phrases[name]

    def _alternatives(self, lexemes: list[str]) -> Pattern:
        options = [self._sequence(lexemes)]
        while lexemes and lexemes[-1] == "|":
            lexemes.pop()
            options.append(self._sequence(lexemes))
        if len(options) == 1:
            return options[0]
        first = frozenset().union(*(option.first for option in options))
        longer = [option.regex for option in options if not option.one_token]
        single = "".join(sorted(set().union(*(option.first for option in options if option.one_token))))
        if not longer:
            return Pattern(f"[{single}]", first, one_token=True)
        regex = "|".join([*longer, f"[{single}]"] if single else longer)
        return Pattern(f"(?:{regex})", first, any(option.optional for option in options))

    def _sequence(self, lexemes: list[str]) -> Pattern:
        parts = []
        while lexemes and lexemes[-1] not in ("|", ")"):
            part = self._atom(lexemes)
            if lexemes and lexemes[-1] in _REPEATS:
                repeat = lexemes.pop()
                part = Pattern(f"(?:{part.regex}){_REPEATS[repeat]}", part.first, repeat != "+")
            parts.append(part)
        if len(parts) == 1:
            return parts[0]
        needed = next((n for n, part in enumerate(parts) if not part.optional), len(parts))
        first = frozenset().union(*(part.first for part in parts[: needed + 1]))
        return Pattern("".join(part.regex for part in parts), first, needed == len(parts))

    def _atom(self, lexemes: list[str]) -> Pattern:
        lexeme = lexemes.pop()
        if lexeme == "(":
            inner = self._alternatives(lexemes)
            lexemes.pop()
            return inner
        if lexeme in _LOOKS:
            return Pattern(f"({_LOOKS[lexeme]}{self._atom(lexemes).regex})", frozenset(), optional=True)
        if lexeme in _SHORTHANDS:
            template = _SHORTHANDS[lexeme]
            regex = template.format_map(
                {n: self.phrase(n).regex for n in re.findall(r"{([a-z]+)}", template)}
            )
            return Pattern(regex, frozenset() if lexeme in "^$" else frozenset(UNKNOWN), lexeme != "_")
        if lexeme[0] == "<":
            return self.phrase(lexeme[1:-1])
        word = lexeme[1] if lexeme[0] == lexeme[-1] == "'" else lexeme
        character = self.alphabet.setdefault(word, chr(0x100 + len(self.alphabet)))
        return Pattern(character, frozenset(character), one_token=True)
