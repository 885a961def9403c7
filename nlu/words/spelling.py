"""Mends shorthand, contractions, misspellings and dictation slips, and leaves ordinary words alone."""

import re
from collections.abc import Collection

from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import extract

from nlu.amounts.money import COINS
from nlu.amounts.numbers import NUMBER_WORDS
from nlu.grammar.rules import Grammar
from nlu.lexicon.glossary import Glossary
from nlu.words.classes import EVERYDAY
from nlu.words.english import BARE_CONTRACTIONS, expand_contraction, is_english
from nlu.words.tokens import MARGIN, Token

_KNOWN = EVERYDAY | NUMBER_WORDS | frozenset(COINS)
_STRETCHED = re.compile(r"(.)\1{2,}")
_EDGE = ["."] * MARGIN
_LONGEST_WORD = 24
# Looking for the nearest word is the slow part, and a message with more slips than this is not English.
_MOST_REPAIRS = 40


def nearest(
    word: str, candidates: Collection[str], preferred: Collection[str] = (), any_start: bool = False
) -> str | None:
    """The candidate that `word` is a slip for: one edit away, or two in a long word."""
    slips = extract(word, candidates, scorer=OSA.distance, score_cutoff=1 + (len(word) > 6), limit=None)
    ranked = [
        (distance, sorted(match) != sorted(word), match not in preferred, -len(match), match)
        for match, distance, _ in slips
        if any_start or match[0] == word[0] or sorted(match) == sorted(word)
    ]
    return min(ranked)[-1] if ranked else None


# What is meant inside an order: "three uh eggs", "two n a half".
_AMID_AMOUNTS: dict[str, list[str]] = {
    "n": ["and"],
    "uh": [],
    "um": [],
    "er": [],
    "erm": [],
    "uhh": [],
    "umm": [],
}


class Speller:
    def __init__(self, glossary: Glossary, grammar: Grammar) -> None:
        self._stock = glossary
        self.grammar = grammar
        own_words = {word for entity in glossary.lexicon.entities.values() for word in entity.words()}
        self._shorthand = {
            short.lower(): full.lower().split()
            for short, full in glossary.lexicon.spellings.items()
            if short.lower() not in glossary.good_words
        }
        self._settled = (
            (_KNOWN | glossary.words | own_words) - self._shorthand.keys() - BARE_CONTRACTIONS.keys()
        )
        # By first letter: a slip keeps that, or swaps it with the second.
        self._targets: dict[str, list[str]] = {}
        for word in (word for word in (*self._settled, *BARE_CONTRACTIONS) if len(word) > 2):
            self._targets.setdefault(word[0], []).append(word)
        self._countable = (
            NUMBER_WORDS | glossary.good_words | glossary.unit_words | glossary.money_words | {"of"}
        )
        self._kinds = (
            dict.fromkeys(glossary.unit_words - _KNOWN - {"."}, "UNIT")
            | dict.fromkeys(glossary.money_words, "CURRENCY")
            | {words[-1]: "GOOD" for words, term in glossary.terms.items() if term.label in ("GOOD", "SHORT")}
            | dict.fromkeys(glossary.sound_alikes, "GOOD")
            | {"2": "2", "4": "4"}
            | {word: "UNIT" for word in ("cup", "cups", "pound", "pounds") if word in glossary.unit_words}
        )

    def mend(self, tokens: list[Token]) -> list[Token]:
        mended: list[Token] = []
        settled, repairs = self._settled, 0
        for token in tokens:
            word = token.tag
            if word in _AMID_AMOUNTS and mended and self._is_part_of_amount(mended[-1]):
                mended += _pieces(token, spoken) if (spoken := _AMID_AMOUNTS[word]) else []
                continue
            if word in settled or not word[0].islower():
                mended.append(token)
                continue
            words = self._expand(word)
            if words is None and is_english(word):
                words = [self._misheard_good(word, mended)]
            elif words is None and word in self.grammar.words:
                words = [word]
            elif words is None:
                repairs += 1
                words = self._repair(word, mended) if repairs <= _MOST_REPAIRS else [word]
            mended += _pieces(token, words)
        self._mend_homophones(mended)
        return mended

    def _is_part_of_amount(self, token: Token) -> bool:
        return token.tag == "DIGITS" or token.tag in self._countable

    def _expand(self, word: str) -> list[str] | None:
        if "'" in word or word in BARE_CONTRACTIONS:
            return self._shorthand.get(word) or [part for part in expand_contraction(word) if part]
        return self._shorthand.get(word)

    def _repair(self, word: str, before: list[Token]) -> list[str]:
        for attempt in (_STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word)):
            if attempt in self._settled or attempt in self._shorthand:
                return self._expand(attempt) or [attempt]
        if not 3 < len(word) <= _LONGEST_WORD:
            return [word]
        if unglued := self._unglue(word):
            return unglued
        # Only after an amount is a slip in the first letter likelier than another word.
        counted = bool(before) and (before[-1].tag in self._countable or before[-1].tag == "DIGITS")
        alike = [target for letter in word[:2] for target in self._targets.get(letter, ())]
        match = nearest(word, alike, self._countable)
        if counted and match not in self._countable:
            match = nearest(word, self._stock.good_words, any_start=True) or match
        return (self._expand(match) or [match]) if match else [word]

    def _unglue(self, word: str) -> list[str] | None:
        """Words typed without their spaces: "twentyfive", "cupsofmilk"."""
        for cut in range(len(word), 1, -1):
            if word[:cut] in self._countable and (cut > 2 or word[:cut] == "of"):
                rest = self._unglue(word[cut:]) if cut < len(word) else []
                if rest is not None:
                    return [word[:cut], *rest]
        return None

    def _misheard_good(self, word: str, before: list[Token]) -> str:
        """A real word is taken for a good only where little else could stand: "2 cups of floor"."""
        kinds = [self._kinds.get(token.tag, token.tag) for token in before[-2:]]
        counted = len(word) > 6 and kinds[-1:] in (["UNIT"], ["DIGITS"])
        if counted or (len(word) > 3 and kinds == ["UNIT", "of"]):
            match = nearest(word, self._stock.good_words)
            return match if match and OSA.distance(word, match) == 1 else word
        return word

    def _mend_homophones(self, tokens: list[Token]) -> None:
        kinds = self._kinds
        tags = _EDGE + [kinds.get(token.text, token.tag) for token in tokens] + _EDGE
        for meant, cues in self.grammar.homophones.find(tags).items():
            for cue in cues:
                token = tokens[cue.end - 1 - MARGIN]
                token.tag = token.text = meant


def _pieces(token: Token, words: list[str]) -> list[Token]:
    """Shares out a token's characters among the words that it stands for, as "gi" and "mme"."""
    pieces, start = [], token.start
    for left, word in zip(range(len(words) - 1, -1, -1), words, strict=True):
        typed = token.text[start - token.start :]
        end = token.end if not left else min(start + Prefix.similarity(word, typed), token.end - left)
        end = max(end, start + 1)
        pieces.append(Token(word, word, start, end))
        start = min(end, token.end - 1)
    return pieces
