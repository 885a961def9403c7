"""A lexicon, with or without a round's catalogue, compiled for look-up."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from nlu.catalogue import Catalogue
from nlu.lexicon.entries import Lexicon, UnitEntry
from nlu.lexicon.loading import shipped_lexicon
from nlu.words.english import is_english, word_forms
from nlu.words.tokens import ONE, split

Words = tuple[str, ...]

EACH = "each"
YIELDING = ("UNSOLD", "RECIPE")
# Counting words are numbers to the grammar, although a good may be sold by one of them.
_COUNTING_UNITS = frozenset({"each", "ea", "dozen", "dozens", "doz", "dz"})
_WORDS = ("TRY", "RON", "ALL", "TOP", "CUP")  # currency codes that are likelier to be something else
_SHAPELESS = UnitEntry()
# The form that a good comes in, which people leave off its name.
_FORMS = frozenset(
    {"bean", "leaf", "leave", "powder", "extract", "bag", "bar", "seed", "pod", "flake", "fillet"}
)


@dataclass(frozen=True, slots=True)
class Term:
    """What a phrase stands for: a GOOD, UNSOLD, RECIPE, UNIT, NAME, CURRENCY, CENTS or SUM, and which."""

    label: str
    name: str


def words_of(phrase: str) -> Words:
    return tuple(token.text for token in split(phrase))


def spellings(phrases: Iterable[str]) -> Iterator[Words]:
    """Each phrase in the singular and the plural, also where its noun comes first: "bags of ice"."""
    for phrase in phrases:
        if words := words_of(phrase):
            noun = words.index("of") - 1 if "of" in words[1:] else len(words) - 1
            for form in word_forms(words[noun]):
                yield (*words[:noun], form, *words[noun + 1 :])


def lexicon_terms(lexicon: Lexicon) -> dict[Words, Term]:
    """Every phrase of a lexicon. Where two kinds claim one phrase, the later kind here has it."""
    terms = {words: Term("UNSOLD", good) for good in lexicon.unsold.goods for words in spellings([good])}
    for name, recipe in (lexicon.recipes or shipped_lexicon().recipes).items():
        terms |= dict.fromkeys(spellings([name, *recipe.synonyms]), Term("RECIPE", name))
    for code, currency in lexicon.currencies.items():
        names = currency.synonyms if code in _WORDS else (code, *currency.synonyms)
        terms |= dict.fromkeys(spellings(names), Term("CURRENCY", code))
        terms |= dict.fromkeys(spellings(currency.hundredths), Term("CENTS", code))
    terms |= {words: Term("SUM", name) for name in lexicon.sums for words in spellings([name])}
    for name, unit in lexicon.units.items():
        phrases = (words for words in spellings([name, *unit.synonyms]) if words[0] not in _COUNTING_UNITS)
        terms |= dict.fromkeys(phrases, Term("UNIT", name))
    for name, seller in lexicon.names.items():
        terms |= dict.fromkeys(map(words_of, [name, *seller.synonyms]), Term("NAME", name))
    for name, good in lexicon.goods.items():
        terms |= dict.fromkeys(spellings(good.synonyms), Term("GOOD", name))
    for name in lexicon.goods:
        terms |= dict.fromkeys(spellings([name]), Term("GOOD", name))
    terms.pop((), None)
    return terms


class Glossary:
    """What is on sale by the patterns alone."""

    currency = Catalogue().currency  # of a price that names none

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.terms = lexicon_terms(lexicon)
        self.words = frozenset(word for words in self.terms for word in words)
        self.unit_names = {
            words: name for name, unit in lexicon.units.items() for words in spellings([name, *unit.synonyms])
        }
        # A word that is both, as "pound" is, reaches the grammar as a unit.
        self.unit_currencies = {
            " ".join(words): code
            for code, currency in lexicon.currencies.items()
            for words in spellings(currency.synonyms)
            if words in self.unit_names
        }
        self.base_units = {name: self.unit_named(good.unit) for name, good in lexicon.goods.items()}
        # With a catalogue: each pattern good's name in bids. One that is missing here is not on sale.
        self.sold_as: dict[str, str] | None = None
        # Phrases that the entity ruler lacks, by first word and longest first.
        self.extra_terms: dict[str, list[tuple[Words, Term]]] = {}
        self.conversions = {
            name: {self.unit_named(unit): size for unit, size in good.conversions.items()}
            for name, good in lexicon.goods.items()
        }
        self.sound_alikes = {
            " ".join(words_of(word)): name
            for name, good in lexicon.goods.items()
            for word in good.sounds_like
        }
        for name in lexicon.goods:
            self._learn_unit(self.base_units[name])
        # These stay out of the ruler, so that any pattern added there takes the word from them.
        for words, term in list(self.terms.items()):
            if term.label in YIELDING:
                self._learn([words], term)

    @cached_property
    def joints(self) -> frozenset[tuple[str, str]]:
        """Neighbouring words of one phrase."""
        return frozenset(pair for words in self.terms for pair in pairwise(words))

    @cached_property
    def good_words(self) -> frozenset[str]:
        return self._words_labelled("GOOD")

    @cached_property
    def unit_words(self) -> frozenset[str]:
        return self._words_labelled("UNIT")

    @cached_property
    def money_words(self) -> frozenset[str]:
        return self._words_labelled("CURRENCY", "CENTS") - {"us", "u", "s", "a", "c", "."}

    def _words_labelled(self, *labels: str) -> frozenset[str]:
        phrases = (words for words, term in self.terms.items() if term.label in labels)
        return frozenset(word for words in phrases for word in words)

    def unit_named(self, spelling: str) -> str:
        words = words_of(spelling)
        return self.unit_names.get(words, " ".join(words) or EACH)

    def in_base_units(self, good: str, unit: str) -> Decimal | None:
        """How many of a good's base units one `unit` holds, or None when that would be a guess."""
        base = self.base_units.get(good, EACH)
        if unit == base:
            return ONE
        if (ratio := self.ratio(unit, base)) is not None:
            return ratio
        return self.conversions.get(good, {}).get(unit)

    def ratio(self, unit: str, base: str) -> Decimal | None:
        given, wanted = (self.lexicon.units.get(name, _SHAPELESS) for name in (unit, base))
        return given.size / wanted.size if given.measures and given.measures == wanted.measures else None

    def is_counted(self, good: str) -> bool:
        return self.lexicon.units.get(self.base_units.get(good, EACH), _SHAPELESS).measures == "count"

    def _learn_unit(self, unit: str) -> None:
        if unit not in self.lexicon.units and unit != EACH:
            self._learn(spellings([unit]), Term("UNIT", unit))

    def _learn(self, phrases: Iterable[Words], term: Term) -> None:
        for words in phrases:
            self.terms[words] = term
            rivals = self.extra_terms.setdefault(words[0], [])
            rivals.insert(0, (words, term))
            rivals.sort(key=lambda rival: -len(rival[0]))
            if not self.words.issuperset(words):
                self.words = self.words.union(words)


class RoundGlossary(Glossary):
    """What is on sale in one round. A catalogue that lists no goods leaves those of the patterns on sale."""

    def __init__(self, patterns: Glossary, catalogue: Catalogue) -> None:
        self.lexicon, self.words = patterns.lexicon, patterns.words
        self.unit_names, self.unit_currencies = patterns.unit_names, patterns.unit_currencies
        self.sound_alikes, self.joints = patterns.sound_alikes, patterns.joints
        self.terms = dict(patterns.terms)
        self.extra_terms = {word: list(terms) for word, terms in patterns.extra_terms.items()}
        self.base_units, self.sold_as = patterns.base_units, patterns.sold_as
        self.conversions = patterns.conversions
        self.currency = catalogue.currency
        if (code := words_of(self.currency)) and code not in self.terms and self.currency not in _WORDS:
            self._learn([code], Term("CURRENCY", self.currency))
        for name in catalogue.names:
            self._learn(filter(None, [words_of(name)]), Term("NAME", name))
        for word in catalogue.recipes:
            if self.terms.get(words_of(word), Term("UNSOLD", word)).label == "UNSOLD":
                self._learn(spellings([word]), Term("RECIPE", word))
        if catalogue.goods:
            self._stock(catalogue, patterns)

    def _stock(self, catalogue: Catalogue, patterns: Glossary) -> None:
        self.base_units = {good.name: self.unit_named(good.unit) for good in catalogue.goods}
        self.sold_as, self.conversions = {name: name for name in self.base_units}, {}
        spoken = {
            good.name: re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", good.name) for good in catalogue.goods
        }
        for unit in self.base_units.values():
            self._learn_unit(unit)
        for words, name in _short_names(spoken).items():
            if words not in patterns.terms or patterns.terms[words].label in YIELDING:
                self._learn([words], Term("SHORT", name))
        for name, phrase in spoken.items():
            self._learn(spellings([phrase, *_respaced(words_of(phrase))]), Term("GOOD", name))
        for name, phrase in spoken.items():
            # Last, so that a good keeps its exact name when that is also another's plural.
            self._learn(filter(None, [words_of(phrase)]), Term("GOOD", name))
        for known in patterns.base_units:
            term = self.terms.get(words_of(known))
            if term and term.label == "GOOD" and term is not patterns.terms.get(words_of(known)):
                self.sold_as[known] = term.name
                self._carry_conversions(term.name, known, patterns)

    def _carry_conversions(self, name: str, known: str, patterns: Glossary) -> None:
        if (scale := self.ratio(patterns.base_units[known], self.base_units[name])) is None:
            scale = ONE if patterns.base_units[known] == self.base_units[name] else None
        if scale is not None:
            self.conversions[name] = {
                unit: size * scale for unit, size in patterns.conversions[known].items()
            }

    @cached_property
    def good_words(self) -> frozenset[str]:
        return self._words_labelled("GOOD", "SHORT")


def _respaced(words: Words) -> Iterator[str]:
    """A name with its spaces left out, or a compound with one put in: "lightbulb", "note book"."""
    yield (closed := "".join(words))
    for cut in range(4, min(len(closed), 16) - 3) if len(words) == 1 else ():
        if is_english(closed[:cut]) and is_english(closed[cut:]):
            yield f"{closed[:cut]} {closed[cut:]}"


def _short_names(spoken: dict[str, str]) -> dict[Words, str]:
    """Parts of names that can mean only one good: "oil" for "olive oil", "coffee" for "coffee beans"."""
    owners: dict[Words, set[str]] = {}
    for name, phrase in spoken.items():
        words = words_of(phrase)
        if len(words) > 1 and words[-1].isalpha():
            without_form = " ".join(words[:-1]) if words[-1].rstrip("s") in _FORMS else ""
            for short in spellings([words[-1], without_form]):
                owners.setdefault(short, set()).add(name)
    return {short: names.pop() for short, names in owners.items() if len(names) == 1}
