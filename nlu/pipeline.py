"""The spaCy pipeline: our tokenizer, spaCy's entity ruler fed from the lexicon, then terms and amounts."""

from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, cast

import spacy
from spacy.language import Language
from spacy.pipeline import EntityRuler
from spacy.tokens import Doc
from spacy.util import registry

from nlu.amounts.money import join_money
from nlu.amounts.numbers import join_numbers
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.glossary import YIELDING, Glossary, Term
from nlu.watson.entities import number_entities, term_entities
from nlu.words.terms import Match, join_terms
from nlu.words.tokenizer import MESSAGES, Message, Tokenizer
from nlu.words.tokens import MARGIN, Token

TOKENIZER = "humaine.Tokenizer.v1"
RULER = "entity_ruler"
_BY_PLACE = attrgetter("start", "end")
_MASKS = {"UNSOLD": "GOOD", "UNREADABLE": "NUMBER", "FRACTION": "NUMBER", "CODE": "NUMBER", "TIME": "NUMBER"}
_SHOWN = frozenset({"GOOD", "UNSOLD", "RECIPE", "UNIT", "NAME", "CURRENCY", "CENTS", "NUMBER", "MONEY"})
_TERMS = _SHOWN - {"NUMBER", "MONEY"} | {"SUM"}


def message_of(doc: Doc) -> Message:
    return MESSAGES[doc]


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)


registry.tokenizers.register(TOKENIZER, func=create_tokenizer)


@Language.factory("humaine_terms")
class TermFinder:
    """Settles what the entity ruler's matches are in this round and in this sentence."""

    def __init__(self, nlp: Language, name: str) -> None:
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        if doc not in MESSAGES:  # it was stored, or made by another tokenizer
            MESSAGES[doc] = cast(Tokenizer, self._nlp.tokenizer).message(doc.text)
        message = MESSAGES[doc]
        message.tokens = join_terms(message.tokens, _ruled(doc, message.tokens), message.glossary)
        return doc

    def to_bytes(self, **_: Any) -> bytes:
        return b""

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        """spaCy's ruler, read from bytes, lists its phrases but no longer matches them."""
        self._refill_ruler()
        return self

    def from_disk(self, path: Path, **_: Any) -> Self:
        """A model of format 1 matched on the text of its tokens, which then held the mended words."""
        self._refill_ruler(unless="NORM")
        return self

    def _refill_ruler(self, unless: str = "") -> None:
        ruler = cast(EntityRuler, self._nlp.get_pipe(RULER)) if self._nlp.has_pipe(RULER) else None
        if ruler is not None and ruler.phrase_matcher_attr != unless:
            patterns, ruler.phrase_matcher_attr = ruler.patterns, "NORM"
            ruler.clear()
            ruler.add_patterns(patterns)


def _ruled(doc: Doc, tokens: list[Token]) -> list[Match]:
    if not (spans := doc.ents):
        return []
    firsts = {tokens[at].start: at for at in reversed(range(len(tokens)))}
    lasts = {token.end: at for at, token in enumerate(tokens, 1)}
    return [
        (firsts[span.start_char], lasts[span.end_char], Term(label, span.id_ or span.text.lower()))
        for span in spans
        if (label := span.label_) in _TERMS and span.start_char in firsts and span.end_char in lasts
    ]


@Language.component("humaine_amounts", assigns=["doc.ents"])
def find_amounts(doc: Doc) -> Doc:
    """Reads numbers and money, which completes the entities."""
    message = message_of(doc)
    numbered = join_numbers(message.tokens)
    message.tokens = join_money(numbered, message.glossary)
    entities = (
        number_entities(numbered) + term_entities(message.tokens, message.glossary) + message.own_entities
    )
    message.entities = sorted(entities, key=_BY_PLACE)
    _show_entities(doc, message.tokens)
    return doc


def _show_entities(doc: Doc, tokens: list[Token]) -> None:
    """Ours replace the ruler's. Those with a label of the user's own stay, where there is room."""
    spans, done = [], 0
    for token in tokens:
        if token.tag in _SHOWN and token.start >= done:
            value = str(token.value) if token.tag == "NUMBER" else token.name
            value = f"{token.value} {value}" if token.tag == "MONEY" else value
            if span := doc.char_span(token.start, token.end, token.tag, span_id=value):
                spans.append(span)
                done = token.end
    if others := [span for span in doc.ents if span.label_ not in _TERMS]:
        spans += [old for old in others if all(old.end <= new.start or new.end <= old.start for new in spans)]
    doc.set_ents(spans)


def build_pipeline(lexicon: Lexicon) -> Language:
    """All that needs no training."""
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})
    tokenizer = cast(Tokenizer, nlp.tokenizer)
    tokenizer.use(lexicon)
    if patterns := ruler_patterns(tokenizer.glossary):
        ruler = nlp.add_pipe(
            RULER, config={"validate": True, "phrase_matcher_attr": "NORM", "overwrite_ents": True}
        )
        cast(EntityRuler, ruler).add_patterns(patterns)
    nlp.add_pipe("humaine_terms")
    nlp.add_pipe("humaine_amounts")
    return nlp


def ruler_patterns(glossary: Glossary) -> list[dict[str, Any]]:
    return [
        {"label": term.label, "id": term.name, "pattern": " ".join(words)}
        for words, term in glossary.terms.items()
        if term.label not in YIELDING
    ] + [entry.model_dump() for entry in glossary.lexicon.ruler]


def placeholders(doc: Doc) -> list[str]:
    """The words that the intent classifier sees: GOOD, UNIT, NUMBER, MONEY and NAME stand for theirs.

    A user's own entity keeps its words, and adds "@" and its name at the end.
    """
    message = message_of(doc)
    tokens = message.tokens[MARGIN:-MARGIN]
    words = [token.text if token.tag == "RECIPE" else _MASKS.get(token.tag, token.tag) for token in tokens]
    return words + [f"@{entity.entity}" for entity in message.own_entities]
