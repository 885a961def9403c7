"""The intent classifier as a component of the pipeline."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from nlu.classifier.own_encoder import SENTENCE_VECTOR
from nlu.classifier.scorer import Scorer
from nlu.classifier.weights import Weights
from nlu.pipeline import placeholders


class Trained:
    """A pipeline component with weights, which it stores in each of the ways that spaCy asks for."""

    _scorer: Scorer | None = None

    @property
    def scorer(self) -> Scorer:
        if self._scorer is None:
            raise ValueError("this component is untrained; make a model with `humaine-agent train`")
        return self._scorer

    def use(self, weights: Weights) -> None:
        self._scorer = Scorer(weights)

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        self.scorer.weights.save(Path(path))

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        self.use(Weights.load(Path(path)))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return bytes(srsly.msgpack_dumps(self.scorer.weights.to_files()))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.use(Weights.from_files(srsly.msgpack_loads(data)))
        return self


class IntentClassifier(Trained):
    """Sets `doc.cats`."""

    def __call__(self, doc: Doc) -> Doc:
        doc.cats = self.scorer.confidences(placeholders(doc), doc.user_data.get(SENTENCE_VECTOR))
        return doc


@Language.factory("intent_classifier", assigns=["doc.cats"])
def make_intent_classifier(nlp: Language, name: str) -> IntentClassifier:
    return IntentClassifier()
