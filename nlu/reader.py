"""The reader's public face: text in, a `Reading` out."""

from pathlib import Path
from threading import Lock
from typing import Self, cast

from spacy.language import Language

from nlu.bids import draw_reading
from nlu.catalogue import Catalogue
from nlu.errors import TextTooLongError
from nlu.lexicon import load_lexicon
from nlu.pipeline import Tokenizer, build_pipeline, message_of
from nlu.reading import MAX_TEXT_LENGTH, Reading


class Reader:
    """Keeps nothing from one message to the next, and may be shared between threads."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._tokenizer = cast(Tokenizer, nlp.tokenizer)
        self._components = [component for _, component in nlp.pipeline]
        self._rules_decide = bool(nlp.meta.get("negotiation_rules", True))
        # A memory zone belongs to the whole vocabulary, so only one may be open at a time.
        self._lock = Lock()
        self.read("Warm up the dictionary, and the first-call caches.")

    @classmethod
    def load(cls, model: Path | None = None) -> Self:
        """The shipped model, or a folder made by `train`. Raises `ModelError`."""
        if model is None and not (Path(__file__).parent / "default_model").is_dir():
            return cls(build_pipeline(load_lexicon()))
        from nlu.model import load_model

        return cls(load_model(model))

    def read(self, text: str, role: str = "buyer", catalogue: Catalogue | None = None) -> Reading:
        if len(text) > MAX_TEXT_LENGTH:
            raise TextTooLongError(f"text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
        with self._lock, self.nlp.vocab.memory_zone():
            doc = self._tokenizer(text, catalogue)
            for component in self._components:
                doc = component(doc)
            message, scores = message_of(doc), doc.cats
        return draw_reading(message, role, scores, self._rules_decide)
