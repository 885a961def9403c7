"""The reader's public face: text in, a `Reading` out."""

from pathlib import Path
from typing import Self, cast

from spacy.language import Language

from nlu.bids import draw_reading
from nlu.catalogue import Catalogue
from nlu.errors import TextTooLongError
from nlu.model import load_model
from nlu.pipeline import RULER, Tokenizer, message_of
from nlu.reading import MAX_TEXT_LENGTH, Reading


class Reader:
    """Keeps nothing from one message to the next, and may be shared between threads."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._tokenizer = cast(Tokenizer, nlp.tokenizer)
        # The ruler's matches are used, but not `doc.ents`, which it is slow to fill.
        self._components = [component for name, component in nlp.pipeline if name != RULER]
        self._rules_decide = bool(nlp.meta.get("negotiation_rules", True))
        self.read("Loads the dictionary, so that the first message does not wait.")

    @classmethod
    def load(cls, model: Path | None = None) -> Self:
        """The shipped model, or a folder made by `train`. Raises `ModelError`."""
        return cls(load_model(model))

    def read(self, text: str, role: str = "buyer", catalogue: Catalogue | None = None) -> Reading:
        if len(text) > MAX_TEXT_LENGTH:
            raise TextTooLongError(f"text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
        doc = self._tokenizer.masked(text, catalogue)
        for component in self._components:
            doc = component(doc)
        return draw_reading(message_of(doc), role, doc.cats, self._rules_decide)
