"""Finds the new words that corrections show, for a good, a unit or a sum, so that they carry over.

Each is a guess that is tried: it is kept only if the patterns alone then read the correction's terms.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any, cast

from nlu.amounts.items import base_amount
from nlu.amounts.numbers import NUMBER_WORDS
from nlu.amounts.totals import total_of
from nlu.lexicon.entries import Lexicon
from nlu.mentions import outline_message
from nlu.pipeline import build_pipeline, message_of
from nlu.wire import json_number
from nlu.words.classes import DESCRIPTIONS, EVERYDAY, FUNCTION_WORDS
from nlu.words.english import word_forms
from nlu.words.tokenizer import Message, Tokenizer
from nlu.words.tokens import ONE, Token
from training.examples import CorrectedCase

_LONGEST_PHRASE = 3
_MOST_GUESSES = 12  # a message that allows more shows nothing clearly
_SMALLEST, _LARGEST = Decimal("0.000001"), 10**9
_BEFORE_A_PRICE = {
    *("for", "at", "you", "pay", "offer", "about", "do", "take", "say", "is", "it", "just", "only", "maybe"),
    *(".", ",", ":", "?", "NAME"),
}


@dataclass(frozen=True, slots=True)
class Lesson:
    phrase: str
    meaning: str  # "is chocolate"
    tables: dict[str, Any]  # what the lexicon gains
    place: str
    about: str = ""  # the good

    def __str__(self) -> str:
        return f'"{self.phrase}" {self.meaning}'


class Probe:
    """Reads the goods and sums of a message by the exact steps alone."""

    def __init__(self, lexicon: Lexicon, lessons: Sequence[Lesson] = ()) -> None:
        self.lexicon, self.lessons = lexicon, lessons
        self._nlp = build_pipeline(lexicon)

    def taught(self, lesson: Lesson) -> "Probe":
        return Probe(self.lexicon.merge(Lexicon.from_json(lesson.tables)), (*self.lessons, lesson))

    def message(self, case: CorrectedCase) -> Message:
        return message_of(self._nlp(cast(Tokenizer, self._nlp.tokenizer)(case.text, case.catalogue)))

    def amounts(self, case: CorrectedCase) -> dict[str, list[Decimal]]:
        """Each good that is named, with every amount that it is given."""
        message, amounts = self.message(case), dict[str, list[Decimal]]()
        for item in (item for item in outline_message(message).items if item.on_sale):
            amounts.setdefault(item.good, []).extend(filter(None, [base_amount(item, message.glossary)]))
        return amounts

    def goods_wrong(self, case: CorrectedCase) -> int:
        """A good that is not even named counts twice. An unwanted one counts only if a lesson named it."""
        if (right := case.right.quantity) is None:
            return 0
        read, learned = self.amounts(case), {lesson.about for lesson in self.lessons}
        missed = sum(amount not in read.get(good, ()) for good, amount in right.items())
        return missed + len(right.keys() - read.keys()) + len((learned & read.keys()) - right.keys())

    def price_wrong(self, case: CorrectedCase) -> int:
        """The price must be a sum in the message, or what its sums come to."""
        message, right = self.message(case), case.right
        outline = outline_message(message)
        sums = [
            t for t in outline.tokens if t.tag == "NUMBER" or (t.tag, t.name) == ("MONEY", right.currency)
        ]
        wanted = [item for item in outline.items if base_amount(item, message.glossary)]
        total = total_of(sums, wanted, outline.items, message.glossary) if sums else None
        return right.price is not None and right.price not in (total, *(token.value for token in sums))


_Guesser = Callable[[Probe, CorrectedCase], Iterator[Lesson]]
_Faults = Callable[[Probe, CorrectedCase], int]


def learn_words(probe: Probe, cases: Sequence[CorrectedCase], advance: Callable[[int], None]) -> Probe:
    """A probe with all the lessons. The last word on a phrase wins, so the newest case comes first."""
    for done, case in enumerate(reversed(cases), 1):
        # Goods come first because a rate is multiplied by them.
        for guess, wrong in _PARTS:
            wiser = _mended(probe, case, guess, wrong)
            if wiser and not any(_spoils(probe, wiser, other) for other in cases):
                probe = wiser
        advance(done)
    return probe


def _mended(probe: Probe, case: CorrectedCase, guess: _Guesser, wrong: _Faults) -> Probe | None:
    """One lesson after another until the part is right. None if it was, or if no clear way leads there."""
    start = probe
    while faults := wrong(probe, case):
        guesses = list(guess(probe, case))
        trials = [probe.taught(each) for each in guesses] if len(guesses) <= _MOST_GUESSES else []
        left = [wrong(trial, case) for trial in trials]
        if min(left, default=faults) >= faults:
            return None
        probe, *rivals = (trial for trial, count in zip(trials, left, strict=True) if count == min(left))
        best = probe.lessons[-1]
        if any(best.phrase == r.lessons[-1].phrase or best.about == r.lessons[-1].about for r in rivals):
            return None
    return None if probe is start else probe


def _spoils(before: Probe, after: Probe, case: CorrectedCase) -> bool:
    stems = (lesson.phrase.rstrip("s") for lesson in after.lessons[len(before.lessons) :])
    return any(stem in case.text.lower() for stem in stems) and any(
        wrong(after, case) and not wrong(before, case) for _, wrong in _PARTS
    )


def _new_phrases(message: Message) -> Iterator[tuple[Token, str, Token]]:
    """Each run of words that the reader has no use for, between its neighbours."""

    def is_new(at: int) -> bool:
        word = tokens[at].tag
        return word == "UNSOLD" or (word.isalpha() and word.islower() and word not in known)

    tokens = message.tokens
    known = EVERYDAY | FUNCTION_WORDS | DESCRIPTIONS | NUMBER_WORDS | message.grammar.words
    for new, places in groupby(range(len(tokens)), is_new):
        run = list(places)
        if new and len(run) <= _LONGEST_PHRASE:
            yield tokens[run[0] - 1], " ".join(tokens[at].text for at in run), tokens[run[-1] + 1]


def _guess_goods(probe: Probe, case: CorrectedCase) -> Iterator[Lesson]:
    message, named, right = probe.message(case), probe.amounts(case), case.right
    phrases = list(_new_phrases(message))
    # In "2 noggins of moo for two fins", the word before "of" is the unit and the one after it the good.
    nouns = [phrase for before, phrase, _ in phrases if before.tag == "of"]
    # Where the conversation gave the good, "4 pronto" shows no name for it.
    if not (nouns or right.only_when):
        nouns = [phrase for _, phrase, after in phrases if after.tag != "of"]
    for good, amount in (right.quantity or {}).items():
        if amount in named.get(good, ()):
            continue
        base = right.units.get(good, "each")
        entry = {} if good in probe.lexicon.goods else {"unit": base}
        if good not in named:
            for phrase in dict.fromkeys(nouns):
                tables: dict[str, Any] = {"goods": {good: entry | {"synonyms": [phrase]}}}
                yield Lesson(phrase, f"is {good}", tables, case.place, good)
            continue
        units = {
            item.unit: item.count
            for item in outline_message(message).items
            if item.good == good and item.unit and base_amount(item, message.glossary) is None
        } | {_singular(p): _count(before) for before, p, after in phrases if after.tag in ("of", "GOOD")}
        for unit, count in units.items():
            if size := _each(amount, count):
                tables = {"goods": {good: entry | {"conversions": {unit: size}}}, "units": {unit: {}}}
                meaning = f"of {good} is {json_number(size)} {base}".removesuffix(" each")
                yield Lesson(unit, meaning, tables, case.place, good)


def _guess_sums(probe: Probe, case: CorrectedCase) -> Iterator[Lesson]:
    if (case.right.quantity or {}).keys() - probe.amounts(case).keys():
        return  # a new word may as well be the good that was not found
    message, price, code = probe.message(case), case.right.price or Decimal(0), case.right.currency
    tokens = message.tokens
    # Where a price may stand: the "diet" of "I'm on a diet" is none.
    priced = {token.start for before, token in pairwise(tokens) if before.tag in _BEFORE_A_PRICE}
    counted = {p: _count(count) for count, p, _ in _new_phrases(message) if count.start in priced}
    for article, number, noun in zip(tokens, tokens[1:], tokens[2:], strict=False):
        # The number of "a five spot" is part of its name, and says what it is worth.
        numbered = article.tag in ("a", "an") and number.tag == "NUMBER" and number.value == price
        is_noun = noun.tag.islower() and noun.tag not in FUNCTION_WORDS | DESCRIPTIONS
        if numbered and is_noun and article.start in priced:
            counted = {f"{number.text} {noun.text}": ONE}
    for phrase, count in counted.items():
        if value := _each(price, count):
            word = _singular(phrase)
            if value == 1:
                yield Lesson(word, f"is {code}", {"currencies": {code: {"synonyms": [word]}}}, case.place)
            else:
                tables = {"sums": {word: {"value": value, "currency": code}}}
                yield Lesson(word, f"is {json_number(value)} {code}", tables, case.place)


def _count(token: Token) -> Decimal | None:
    return token.value if token.tag == "NUMBER" else ONE if token.tag in ("a", "an", "another") else None


def _each(total: Decimal, count: Decimal | None) -> Decimal | None:
    """What one is worth, if that can be said exactly."""
    if not count or not _SMALLEST <= total / count <= _LARGEST:
        return None
    return total / count if (total / count).quantize(_SMALLEST) * count == total else None


def _singular(phrase: str) -> str:
    *words, noun = phrase.split()
    return " ".join([*words, next((form for form in word_forms(noun) if len(form) < len(noun)), noun)])


_PARTS: tuple[tuple[_Guesser, _Faults], ...] = (
    (_guess_goods, Probe.goods_wrong),
    (_guess_sums, Probe.price_wrong),
)
