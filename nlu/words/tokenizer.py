"""The pipeline's tokenizer. A Doc keeps the text as it was typed, with each word's mended form in NORM."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

from spacy import attrs
from spacy.tokens import Doc
from spacy.vocab import Vocab

from nlu.catalogue import Catalogue
from nlu.grammar.rules import Grammar, grammar_of
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.glossary import Glossary, RoundGlossary
from nlu.reading import Entity, Reading
from nlu.scene import Scene
from nlu.watson.entities import OwnEntities
from nlu.words.spelling import Speller
from nlu.words.tokens import Token, split

_CATALOGUES_KEPT = 128
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can carry one, and spaCy cannot


@dataclass(slots=True)
class Message:
    """What the components know of one text, in plain Python because spaCy's tokens are slow to walk."""

    text: str
    glossary: Glossary
    grammar: Grammar
    words: list[str]
    tokens: list[Token]
    entities: list[Entity]
    own_entities: list[Entity]
    scene: Scene | None = None
    reading: Reading | None = None


# Kept beside the Doc rather than in it, so that the Doc holds only what DocBin can store.
MESSAGES: WeakKeyDictionary[Doc, Message] = WeakKeyDictionary()


class Tokenizer:
    """Splits and mends a text. It keeps the lexicon, rules included, and saves it with the model."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        # spaCy's own norms would make every currency sign a "$".
        vocab.lex_attr_getters[attrs.NORM] = str.lower  # type: ignore[attr-defined]
        self._lexicon = Lexicon()
        self._compiled = lru_cache(_CATALOGUES_KEPT)(self._compile)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.vocab,), self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        self.from_bytes(data)

    @property
    def lexicon(self) -> Lexicon:
        return self._lexicon

    def use(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._compiled.cache_clear()

    @property
    def glossary(self) -> Glossary:
        return self._compiled(None)[0]

    def _compile(self, catalogue: Catalogue | None) -> tuple[Glossary, Speller, OwnEntities]:
        if catalogue is None:
            glossary = Glossary(self._lexicon)
            return glossary, Speller(glossary, grammar_of(self._lexicon)), OwnEntities(self._lexicon)
        patterns, speller, own = self._compiled(None)
        glossary = RoundGlossary(patterns, catalogue)
        return glossary, Speller(glossary, speller.grammar), own

    def __call__(self, text: str, catalogue: Catalogue | None = None) -> Doc:
        message = self.message(text, catalogue)
        words, spaces, norms = _pieces(_HALF_CHARACTER.sub("\ufffd", text), message.tokens, message.glossary)
        doc = Doc(self.vocab, words=words, spaces=spaces)
        for index, norm in norms.items():
            doc[index].norm_ = norm
        MESSAGES[doc] = message
        return doc

    def message(self, text: str, catalogue: Catalogue | None = None) -> Message:
        glossary, speller, own_entities = self._compiled(catalogue)
        tokens = speller.mend(split(text))
        own = own_entities.find(text) if self._lexicon.entities else []
        return Message(text, glossary, speller.grammar, [token.text for token in tokens], tokens, own, own)

    def to_bytes(self, **_: Any) -> bytes:
        return json.dumps(self._lexicon.to_json(), indent=1).encode()

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        self.use(Lexicon.from_json(json.loads(data)))
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        path.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> Self:
        return self.from_bytes(path.read_bytes())


def _pieces(
    text: str, tokens: list[Token], glossary: Glossary
) -> tuple[list[str], list[bool], dict[int, str]]:
    """A Doc's words and spaces, which add up to the text, and the norms that are not just lower case."""
    words: list[str] = []
    spaces: list[bool] = []
    norms = {}
    done, last = 0, ""
    for token in [*tokens, Token("", "", len(text), len(text))]:
        if token.start < done:
            continue
        gap = text[done : token.start]
        if gap == " " and words:
            spaces[-1] = True
        elif gap and (last, token.text) in glossary.joints:
            # The hyphen of "all-purpose" would keep the ruler from seeing one phrase.
            words[-1] += gap
            norms[len(words) - 1] = last
        elif gap:
            _add_gap(gap, words, spaces)
        if word := text[token.start : token.end]:
            if word.lower() != token.text:
                norms[len(words)] = token.text
            words.append(word)
            spaces.append(False)
        done, last = token.end, token.text
    return words, spaces, norms


def _add_gap(gap: str, words: list[str], spaces: list[bool]) -> None:
    """Markup, quotation marks and extra spaces, which the grammar does not see."""
    if words and gap[0] == " ":
        spaces[-1], gap = True, gap[1:]
    spaced = len(gap) > 1 and gap[-1] == " "
    words.append(gap[: len(gap) - spaced])
    spaces.append(spaced)
