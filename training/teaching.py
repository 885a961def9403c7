"""Puts corrections into a pipeline, which keeps them apart from the rest so that they can be taken back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from spacy.language import Language

from nlu.bid_reader import BID_READER, BidReader
from nlu.classifier.component import IntentClassifier, Trained
from nlu.classifier.weights import Weights
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.phrasebook import without_shipped_rules
from nlu.model import DEFAULT_MODEL
from nlu.pipeline import build_pipeline
from nlu.reader import Reader
from nlu.words.tokenizer import Tokenizer
from training.cases import Case
from training.corrections import apply_corrections, corrected_case
from training.encoding import AnyEncoder, add_encoder, encoder_in
from training.errors import TrainingError
from training.examples import CorrectedCase

_META_KEY = "corrections"
_OUTDATED_META = (_META_KEY, "sources_digest")
# All that a correction or its lessons can add to.
_TAUGHT_TABLES = {"goods", "units", "currencies", "sums", "corrections"}


class CorrectedReader(Reader):
    """Reads as `model` would with just these corrections. Raises TrainingError."""

    def __init__(self, model: Reader, cases: Sequence[CorrectedCase]) -> None:
        self.model, self.cases = model, cases
        self.learned = apply_corrections(uncorrected_lexicon(model.nlp), cases)
        super().__init__(with_lexicon(model.nlp, self.learned.lexicon))


def model_of(reader: Reader) -> Reader:
    return reader.model if isinstance(reader, CorrectedReader) else reader


def folder_of(model: Reader) -> Path | None:
    """None for the shipped model."""
    folder = model.nlp.path
    return None if folder is None or folder.resolve() == DEFAULT_MODEL.resolve() else folder


def assemble(
    lexicon: Lexicon, weights: Weights, topics: Weights | None, encoder: AnyEncoder | None
) -> Language:
    # A fresh pipeline, because one that has read the examples would save all their words.
    nlp = build_pipeline(lexicon)
    add_encoder(nlp, encoder)
    cast(IntentClassifier, nlp.add_pipe("intent_classifier")).use(weights)
    cast(BidReader, nlp.add_pipe(BID_READER)).use(topics)
    return nlp


def with_lexicon(model: Language, lexicon: Lexicon) -> Language:
    """Another pipeline with the same classifiers. Raises TrainingError."""
    if not model.has_pipe("intent_classifier"):
        raise TrainingError(
            f"{model.path}: the model has no intent classifier; train it again from its sources"
        )
    intents = cast(Trained, model.get_pipe("intent_classifier")).scorer.weights
    topics = cast(BidReader, model.get_pipe(BID_READER)).topics
    nlp = assemble(lexicon, intents, topics.weights if topics else None, encoder_in(model))
    nlp.meta |= {key: value for key, value in model.meta.items() if key not in _OUTDATED_META}
    return nlp


def record_of(uncorrected: Lexicon, cases: Sequence[CorrectedCase], out: Path) -> dict[str, Any]:
    """For the meta of the model in `out`. A file near it has a relative name, so both can be moved."""
    home = out.resolve().parent
    files: dict[str, list[dict[str, Any]]] = {}
    for each in cases:
        path = each.example.path.resolve()
        name = path.relative_to(home) if path.is_relative_to(home) else path
        files.setdefault(name.as_posix(), []).append(each.case.to_json())
    record = {"files": list(files.items()), "without": uncorrected.to_json(_TAUGHT_TABLES)}
    return {_META_KEY: record} if cases else {}


def held_by(model: Language) -> list[CorrectedCase]:
    """In the order taught. A model before format 3 does not tell its corrections from its patterns."""
    if model.path is None or _META_KEY not in model.meta:
        return []
    home = model.path.resolve().parent
    return [
        corrected_case(Case.model_validate(case), home / name)
        for name, cases in model.meta[_META_KEY]["files"]
        for case in cases
    ]


def uncorrected_lexicon(model: Language) -> Lexicon:
    lexicon = without_shipped_rules(cast(Tokenizer, model.tokenizer).lexicon)
    if _META_KEY not in model.meta:
        return lexicon
    untouched = lexicon.to_json(Lexicon.model_fields.keys() - _TAUGHT_TABLES)
    return Lexicon.from_json(untouched | model.meta[_META_KEY]["without"])
