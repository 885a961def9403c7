"""`train`: from sources to a model folder, with a report on how well they teach."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from nlu.catalogue import Catalogue
from nlu.classifier.scorer import NOT_UNDERSTOOD
from nlu.lexicon.entries import Lexicon
from nlu.model import FORMAT_KEY, FORMAT_VERSION, load_model
from nlu.pipeline import build_pipeline, placeholders
from nlu.watson.dialog import DIALOG_KEY
from nlu.words.tokenizer import Tokenizer
from training.corrections import apply_corrections, read_corrections
from training.curation import Contradiction, IntentScore, accuracy_of, score_intents, settle
from training.encoding import AnyEncoder, choose_encoder, vector_of
from training.errors import TrainingError
from training.examples import Example, read_sentences
from training.fitting import FOLDS, Sample, fit
from training.lessons import Lesson
from training.sources import NEGOTIATION_INTENTS, Sources, gather
from training.storage import check_destination, write_model
from training.teaching import assemble, held_by, record_of, uncorrected_lexicon, with_lexicon
from training.topics import learn_topics
from training.warnings import find_warnings
from training.watson.references import References

# The project's own range. Left to itself, spaCy would ask for at least the release that trained the model.
SPACY_RANGE = ">=3.8.7,<3.9"
MAX_EXAMPLES = 25_000
MAX_INTENTS = 300
OFF_TOPIC = Path(__file__).parent / "off_topic.txt"
ENOUGH_COUNTEREXAMPLES = 50
_FIGURES = frozenset({"NUMBER", "MONEY"})

# Called with a stage's name, the steps of it that are done, and their total.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, slots=True)
class TrainingReport:
    sources: Sources
    negotiation_rules: bool
    intents: Sequence[IntentScore]
    contradictions: Sequence[Contradiction]
    lessons: Sequence[Lesson] = ()
    warnings: Sequence[str] = ()
    own_intents: Sequence[IntentScore] = ()  # on the user's examples alone

    @property
    def accuracy(self) -> float:
        return accuracy_of(self.intents)

    @property
    def corrections(self) -> int:
        return sum(map(len, self.sources.lexicon.corrections.values()))


def train_model(
    paths: Sequence[Path],
    out: Path,
    *,
    extend: bool | None = None,
    encoder: str | None = None,
    seed: int = 0,
    progress: Progress = lambda stage, done, total: None,
    catalogue: Catalogue | None = None,
) -> TrainingReport:
    """Raises SourceError, TrainingError or ModelError, and then leaves `out` as it was."""
    check_destination(out)
    sources = gather(paths, extend, catalogue)
    _check_size(sources.examples)
    sentence_encoder = choose_encoder(encoder, sources.examples)
    taught = record_of(sources.lexicon, sources.corrections, out)
    sources, lessons = _corrected(sources, progress)

    masker = _Masker(sources.lexicon, sentence_encoder, progress)
    samples, contradictions = settle(
        filter(_speaks_for_lookalikes, masker.mask(sources.examples, "Reading examples"))
    )
    _check_size([sample.example for sample in samples])
    off_topic = []
    if sum(sample.intent == NOT_UNDERSTOOD for sample in samples) < ENOUGH_COUNTEREXAMPLES:
        sentences = [replace(each, intent=NOT_UNDERSTOOD) for each in read_sentences(OFF_TOPIC).examples]
        off_topic = masker.mask(sentences, "Reading off-topic text")
    progress("Training", 0, FOLDS + 1)
    result = fit(samples, off_topic, seed, lambda done: progress("Training", done, FOLDS + 1))

    negotiates = set(result.weights.labels) >= NEGOTIATION_INTENTS
    scores = score_intents(samples, result.held_out)
    warnings = find_warnings(sources, build_pipeline(sources.lexicon))
    own_scores = score_intents(samples, result.held_out, only_own=True)
    report = TrainingReport(sources, negotiates, scores, contradictions, lessons, warnings, own_scores)
    topics = learn_topics(sources, seed, progress)
    nlp = assemble(sources.lexicon, result.weights, topics, sentence_encoder)
    nlp.meta |= _about(sources.lexicon) | taught
    nlp.meta |= {
        "negotiation_rules": negotiates,
        "intents": [label for label in result.weights.labels if label != NOT_UNDERSTOOD],
        "seed": seed,
        "sources_digest": _digest(sources, samples),
        "performance": {"held_out_accuracy": round(report.accuracy, 4)},
    }
    if sources.dialog.nodes:
        nlp.meta[DIALOG_KEY] = sources.dialog.to_json()
    write_model(nlp, out)
    return report


def correct_model(
    base: Path, paths: Sequence[Path], out: Path, progress: Progress = lambda stage, done, total: None
) -> TrainingReport:
    """A model with these files' corrections, and none that they held before. Raises as `train_model`."""
    check_destination(out)
    old, materials = load_model(base), [read_corrections(path) for path in paths]
    cases = [case for case in held_by(old) if not any(map(case.is_from, paths))]
    cases += [case for each in materials for case in each.corrections]
    left_out = [note for each in materials for note in each.left_out]
    given = Sources(uncorrected_lexicon(old), (), False, left_out, corrections=cases)
    sources, lessons = _corrected(given, progress)
    nlp = with_lexicon(old, sources.lexicon)
    nlp.meta |= _about(sources.lexicon) | record_of(given.lexicon, cases, out)
    write_model(nlp, out)
    return TrainingReport(sources, nlp.meta.get("negotiation_rules", True), (), (), lessons)


def _corrected(sources: Sources, progress: Progress) -> tuple[Sources, Sequence[Lesson]]:
    corrected = apply_corrections(sources.lexicon, sources.corrections, progress)
    left_out = [*sources.left_out, *corrected.left_out]
    return replace(sources, lexicon=corrected.lexicon, left_out=left_out), corrected.lessons


def _about(lexicon: Lexicon) -> dict[str, object]:
    return {
        FORMAT_KEY: FORMAT_VERSION,
        "name": "humaine_reader",
        "spacy_version": SPACY_RANGE,
        "entities": _entity_names(lexicon),
    }


def _speaks_for_lookalikes(sample: Sample) -> bool:
    """The classifier sees no numbers, and whether a message with some is a yes or a no may turn on them."""
    return not sample.example.exact or sample.intent == "Offer" or _FIGURES.isdisjoint(sample.words)


def _check_size(examples: Sequence[Example]) -> None:
    intents = {example.intent for example in examples}
    if len(intents) < 2:
        raise TrainingError(
            f"a model needs differing examples of at least two intents, and the sources have {len(intents)}; "
            "add some, or use --extend to build on the shipped ones"
        )
    if len(intents) > MAX_INTENTS or len(examples) > MAX_EXAMPLES:
        raise TrainingError(
            f"the sources have {len(examples):,} examples of {len(intents):,} intents; "
            f"the limits are {MAX_EXAMPLES:,} and {MAX_INTENTS}"
        )


class _Masker:
    """Turns examples into what the classifier will see when the model runs."""

    def __init__(self, lexicon: Lexicon, encoder: AnyEncoder | None, progress: Progress) -> None:
        self._nlp = build_pipeline(lexicon)
        self._tokenizer = cast(Tokenizer, self._nlp.tokenizer)
        self._references = References(lexicon)
        self._encoder = encoder
        self._progress = progress

    def mask(self, examples: Sequence[Example], stage: str) -> list[Sample]:
        samples = []
        for done, example in enumerate(examples, 1):
            for text in self._references.expand(example.text):
                vector = vector_of(self._encoder, example, text)
                doc = self._nlp(self._tokenizer(text, example.catalogue))
                samples.append(Sample(example, tuple(placeholders(doc)), vector))
            if done % 100 == 0 or done == len(examples):
                self._progress(stage, done, len(examples))
        return samples


def _entity_names(lexicon: Lexicon) -> list[str]:
    built_in = {"good": lexicon.goods, "avatarName": lexicon.names, "sys-currency": lexicon.currencies}
    return ["sys-number", *(name for name, table in built_in.items() if table), *lexicon.entities]


def _digest(sources: Sources, samples: Iterable[Sample]) -> str:
    """Taken after masking, so that it also changes when the reader starts to see an example differently."""
    topics = [(example.intent, example.text) for example in sources.topics if example.own]
    seen = [sources.lexicon.to_json(), [(sample.intent, sample.words) for sample in samples], topics]
    return hashlib.sha256(json.dumps(seen, sort_keys=True).encode()).hexdigest()
