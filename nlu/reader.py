"""The reader's public face: text in, a `Reading` out."""

from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Self, cast

from spacy.language import Language

from nlu.amounts.numbers import NUMBER_WORDS
from nlu.catalogue import Catalogue
from nlu.errors import TextTooLongError
from nlu.model import completed, load_model
from nlu.pipeline import message_of
from nlu.reading import MAX_TEXT_LENGTH, Reading
from nlu.scene import Scene
from nlu.watson.dialog import Dialog
from nlu.words.classes import EVERYDAY
from nlu.words.tokenizer import Tokenizer

_COMMON_PIECES = (*".,!?$:\n", "USD", "'s", "'ll", "'d", "'m", "'ve", "'re", "'t", "n't")


class Reader:
    """Keeps nothing from one message to the next, and may be shared between threads."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = completed(nlp)
        self._tokenizer = cast(Tokenizer, nlp.tokenizer)
        self._dialog = Dialog.of_model(nlp.meta)
        self._turn = Lock()  # a vocabulary has one memory zone at a time
        # A word that the vocabulary lacks is built anew for each message, which is slow.
        words = EVERYDAY | NUMBER_WORDS | self._tokenizer.glossary.words
        for word in (*words, *map(str.capitalize, words), *map(str, range(100)), *_COMMON_PIECES):
            nlp.vocab[word]
        self.read("Loads the dictionary, so that the first message does not wait.")

    @classmethod
    def load(cls, model: Path | None = None) -> Self:
        """The shipped model, or a folder made by `train`. Raises `ModelError`."""
        return cls(load_model(model))

    def read(
        self, text: str, role: str = "buyer", catalogue: Catalogue | None = None, scene: Scene | None = None
    ) -> Reading:
        if len(text) > MAX_TEXT_LENGTH:
            raise TextTooLongError(f"text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
        # In the zone, the vocabulary forgets this message's new words, so memory stays flat.
        with self._turn, self.nlp.vocab.memory_zone():
            doc = self._tokenizer(text, catalogue)
            doc._.role, message_of(doc).scene = role, scene
            reading = cast(Reading, message_of(self.nlp(doc)).reading)
        if scene and self._dialog.nodes:
            own = self._dialog.own_reply(reading, lambda reply: self.read(reply, "seller", catalogue))
            reading = reading._replace(own_reply=own)
        return reading._replace(reread=_Rereading(self, text, role, catalogue))


@dataclass(frozen=True, slots=True)
class _Rereading:
    """Unlike a `partial`, it leaves two readings of one message equal."""

    reader: Reader
    text: str
    role: str
    catalogue: Catalogue | None

    def __call__(self, scene: Scene) -> Reading:
        return self.reader.read(self.text, self.role, self.catalogue, scene)

    def sellers_line(self, text: str) -> Reading:
        return self.reader.read(text, "seller", self.catalogue)
