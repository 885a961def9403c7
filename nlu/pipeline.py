"""The spaCy pipeline: our tokenizer, an entity ruler fed from the lexicon, then terms and amounts.

A Doc holds the mended words. The rest, offsets into the text as it was sent included, is in its `Message`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, cast

import spacy
from spacy.language import Language
from spacy.pipeline import EntityRuler
from spacy.pipeline.entityruler import DEFAULT_ENT_ID_SEP
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from nlu.catalogue import Catalogue
from nlu.entities import OwnEntities, number_entities, term_entities
from nlu.grammar.money import join_money
from nlu.grammar.numbers import join_numbers
from nlu.lexicon import Lexicon
from nlu.reading import Entity
from nlu.spelling import Speller
from nlu.stock import RoundStock, Stock, Term
from nlu.terms import join_terms
from nlu.tokens import MARGIN, Token, split

TOKENIZER = "humaine.Tokenizer.v1"
RULER = "entity_ruler"
_STAND_IN = "_"
_CATALOGUES_KEPT = 128
_BY_PLACE = attrgetter("start", "end")
_MASKS = {"UNSOLD": "GOOD", "UNREADABLE": "NUMBER", "FRACTION": "NUMBER", "CODE": "NUMBER", "TIME": "NUMBER"}


@dataclass(slots=True)
class Message:
    """What the components know of one text, in plain Python because spaCy's tokens are slow to walk."""

    text: str
    stock: Stock
    words: list[str]
    tokens: list[Token]
    entities: list[Entity]
    own_entities: list[Entity]


def message_of(doc: Doc) -> Message:
    message: Message = doc.user_data["message"]
    return message


class Tokenizer:
    """Splits and mends a text. It keeps the lexicon, and saves it with the model."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self.use(Lexicon())

    def use(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.stock = Stock(lexicon)
        self._own_entities = OwnEntities(lexicon)
        self._compiled = lru_cache(_CATALOGUES_KEPT)(self._compile)

    def _compile(self, catalogue: Catalogue | None) -> tuple[Stock, Speller]:
        stock = RoundStock(self.stock, catalogue) if catalogue else self.stock
        return stock, Speller(stock)

    def __call__(self, text: str) -> Doc:
        message = self._message(text, None)
        return Doc(self.vocab, words=message.words, user_data={"message": message})

    def masked(self, text: str, catalogue: Catalogue | None) -> Doc:
        """The same Doc, with a stand-in for each word that no pattern has.

        The vocabulary keeps every word that it meets. This way it never grows, at less cost than a
        `memory_zone`, and threads can share it.
        """
        message = self._message(text, catalogue)
        known = self.stock.words
        words = [word if word in known else _STAND_IN for word in message.words]
        return Doc(self.vocab, words=words, user_data={"message": message})

    def _message(self, text: str, catalogue: Catalogue | None) -> Message:
        stock, speller = self._compiled(catalogue)
        tokens = speller.mend(split(text))
        own = self._own_entities.find(text) if self.lexicon.entities else []
        return Message(text, stock, [token.text for token in tokens], tokens, own, own)

    def to_bytes(self, **_: Any) -> bytes:
        return json.dumps(self.lexicon.to_json(), indent=1).encode()

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        self.use(Lexicon.from_json(json.loads(data)))
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        path.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> Self:
        return self.from_bytes(path.read_bytes())


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    def create(nlp: Language) -> Tokenizer:
        return Tokenizer(nlp.vocab)

    return create


registry.tokenizers.register(TOKENIZER, func=create_tokenizer)


@Language.factory("humaine_terms")
class TermFinder:
    """Settles what the entity ruler's matches are in this round and in this sentence.

    It asks the ruler's matcher for all of them, because `doc.ents` keeps only one of two that overlap.
    """

    def __init__(self, nlp: Language, name: str) -> None:
        self._ruler = cast(EntityRuler, nlp.get_pipe(RULER)) if nlp.has_pipe(RULER) else None
        strings = nlp.vocab.strings
        self._term = cache(lambda key: Term(*strings.as_string(key).split(DEFAULT_ENT_ID_SEP, 1)))

    def __call__(self, doc: Doc) -> Doc:
        message = message_of(doc)
        matches = self._ruler.phrase_matcher(doc) if self._ruler is not None else []
        ruled = [(start, end, self._term(key)) for key, start, end in matches]
        message.tokens = join_terms(message.tokens, ruled, message.stock)
        return doc


@Language.component("humaine_amounts")
def find_amounts(doc: Doc) -> Doc:
    """Reads numbers and money, which completes the entities."""
    message = message_of(doc)
    numbered = join_numbers(message.tokens)
    message.tokens = join_money(numbered, message.stock)
    entities = number_entities(numbered) + term_entities(message.tokens, message.stock) + message.own_entities
    message.entities = sorted(entities, key=_BY_PLACE)
    return doc


def build_pipeline(lexicon: Lexicon) -> Language:
    """Everything but the intent classifier. `nlp(text)` gives the Doc that `Reader.read` works from."""
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})
    tokenizer = cast(Tokenizer, nlp.tokenizer)
    tokenizer.use(lexicon)
    if patterns := ruler_patterns(tokenizer.stock):
        cast(EntityRuler, nlp.add_pipe(RULER, config={"validate": True})).add_patterns(patterns)
    nlp.add_pipe("humaine_terms")
    nlp.add_pipe("humaine_amounts")
    return nlp


def ruler_patterns(stock: Stock) -> list[dict[str, Any]]:
    return [
        {"label": term.label, "id": term.name, "pattern": " ".join(words)}
        for words, term in stock.terms.items()
    ]


def placeholders(doc: Doc) -> list[str]:
    """The words that the classifier sees: GOOD, UNIT, NUMBER, MONEY and NAME stand for theirs.

    A user's own entity keeps its words, and adds "@" and its name at the end.
    """
    message = message_of(doc)
    words = [_MASKS.get(token.tag, token.tag) for token in message.tokens[MARGIN:-MARGIN]]
    return words + [f"@{entity.entity}" for entity in message.own_entities]
