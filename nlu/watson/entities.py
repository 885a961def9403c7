"""Watson's entities: the built-in four, and a user's own."""

import logging
import time
from collections.abc import Iterator
from decimal import Decimal

import regex

from nlu.lexicon.entries import Lexicon
from nlu.lexicon.glossary import Glossary, Words, spellings, words_of
from nlu.reading import Entity
from nlu.words.english import is_english
from nlu.words.spelling import nearest
from nlu.words.tokens import MARGIN, Token, split

_FUZZY_CONFIDENCE = 0.9
# Seconds for all of a user's patterns on one text, and for each. Nested repeats could take for ever.
PATTERNS_TIME, PATTERN_TIME = 0.025, 0.01

log = logging.getLogger(__name__)


def _numeric(entity: str, token: Token, unit: str | None = None) -> Entity:
    value = token.value
    if token.text.isdigit():
        return Entity(entity, token.start, token.end, str(value), 1, value, unit)
    written = format(value, "f")
    if len(written) > 17 and "." in written:
        written = f"{value:.15f}".rstrip("0").rstrip(".")
    elif "." in written and written.removeprefix("0") not in token.text.replace(",", ""):
        # Watson keeps the zeros that were typed; arithmetic should add none.
        written = written.rstrip("0").rstrip(".")
    return Entity(entity, token.start, token.end, written, 1, Decimal(written), unit)


def number_entities(tokens: list[Token]) -> list[Entity]:
    """Every number, those inside money too, as in the form of Watson's output that the agent API shows."""
    return [
        _numeric("sys-number", token)
        for at, token in enumerate(tokens[MARGIN:-MARGIN], MARGIN)
        if token.tag == "NUMBER" and (token.form != "pronoun" or tokens[at + 1].tag in ("GOOD", "UNIT"))
    ]


def term_entities(tokens: list[Token], glossary: Glossary) -> list[Entity]:
    entities = []
    for at, token in enumerate(tokens[MARGIN:-MARGIN], MARGIN):
        if token.tag == "GOOD":
            unit = tokens[at - 1 - (tokens[at - 1].tag == "of")]
            measured = unit.tag == "UNIT" and glossary.in_base_units(token.name, unit.name) is not None
            entities.append(Entity("good", unit.start if measured else token.start, token.end, token.name))
        elif token.tag == "MONEY":
            entities.append(_numeric("sys-currency", token, token.name))
        elif token.tag == "NAME":
            entities.append(Entity("avatarName", token.start, token.end, token.name))
    return entities


class OwnEntities:
    """Finds the entities of entities.toml. As in Watson, they may overlap any others."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._phrases: dict[str, list[tuple[Words, str, str, float]]] = {}
        self._patterns: list[tuple[regex.Pattern[str], str, str]] = []
        self._fuzzy = {name for name, entity in lexicon.entities.items() if entity.fuzzy}
        self._fuzzy_words = {word for name in self._fuzzy for word in lexicon.entities[name].words()}
        for name, entity in lexicon.entities.items():
            for value, entry in entity.values.items():
                self._patterns += [(regex.compile(pattern), name, value) for pattern in entry.patterns]
                phrases = entry.synonyms if entry.patterns else (value, *entry.synonyms)
                forms = dict.fromkeys(spellings(phrases) if entity.fuzzy else (), _FUZZY_CONFIDENCE)
                for words, confidence in (forms | dict.fromkeys(map(words_of, phrases), 1)).items():
                    if words:
                        self._phrases.setdefault(words[0], []).append((words, name, value, confidence))
        for rivals in self._phrases.values():
            rivals.sort(key=lambda rival: (-len(rival[0]), -rival[3]))

    def find(self, text: str) -> list[Entity]:
        found = list(self._find_patterns(text))
        return found + self._find_phrases(split(text)) if self._phrases else found

    def _find_patterns(self, text: str) -> Iterator[Entity]:
        deadline = time.thread_time() + PATTERNS_TIME
        for pattern, name, value in self._patterns:
            allowed = max(0, min(PATTERN_TIME, deadline - time.thread_time()))
            try:
                for match in pattern.finditer(text, timeout=allowed):
                    if match[0]:
                        yield Entity(name, *match.span(), value, groups=match.regs)
            except TimeoutError:
                log.warning("the pattern of @%s:%s ran out of time on one message", name, value)

    def _find_phrases(self, tokens: list[Token]) -> list[Entity]:
        typed = tuple(token.text for token in tokens)
        mended = tuple(map(self._mended, typed)) if self._fuzzy_words else typed
        found = []
        taken_until: dict[str, int] = {}
        for at in range(len(tokens)):
            for first in dict.fromkeys((typed[at], mended[at])):
                for words, name, value, confidence in self._phrases.get(first, ()):
                    end = at + len(words)
                    exact = typed[at:end] == words
                    if at >= taken_until.get(name, 0) and (
                        exact or (name in self._fuzzy and mended[at:end] == words)
                    ):
                        taken_until[name] = end
                        sureness = confidence if exact else _FUZZY_CONFIDENCE
                        found.append(Entity(name, tokens[at].start, tokens[end - 1].end, value, sureness))
        return found

    def _mended(self, word: str) -> str:
        if len(word) < 4 or not word.isalpha() or word in self._fuzzy_words or is_english(word):
            return word
        return nearest(word, self._fuzzy_words) or word
