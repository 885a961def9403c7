"""From masked examples to the classifier's weights, with accuracy and confidences from cross-validation."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nlu.classifier.features import KINDS, example_key, pair_features, word_features
from nlu.classifier.scorer import NOT_UNDERSTOOD, Scorer
from nlu.classifier.weights import Calibration, Floats, Weights
from training.calibration import PRIOR, fit_calibration
from training.examples import Example
from training.svm import Row, fit_svm

FOLDS = 5
KIND_WEIGHTS = {"w": 2.4, "p": 2.0, "c": 1.0}
SENTENCE_WEIGHT = 1.3
BIAS_WEIGHT = 0.5
COST = 1.0
OWN_EXAMPLE_WEIGHT = 4.0  # beside the shipped examples, which far outnumber a user's
# The shipped examples were labelled before a user's new intent existed, and some of them now belong to it.
# So they are weak evidence against it, and it has a head start that fades as it gains examples.
WEIGHT_AGAINST_NEW_INTENT = 0.1
HEAD_START = 0.4
HEAD_START_EXAMPLES = 8
OFF_TOPIC_SHARE = 0.15  # how much of what a model will hear is taken to be off topic


@dataclass(frozen=True, slots=True)
class Sample:
    """An example as the classifier sees it."""

    example: Example
    words: Sequence[str]
    vector: Floats | None = None

    @property
    def intent(self) -> str:
        return self.example.intent


@dataclass(frozen=True, slots=True)
class Fit:
    weights: Weights
    held_out: Sequence[str]  # each sample's best intent, from a model that had not seen it


def fit(
    samples: Sequence[Sample], off_topic: Sequence[Sample], seed: int, advance: Callable[[int], None]
) -> Fit:
    """Train FOLDS + 1 models, telling `advance` how many are done. `off_topic` only calibrates."""
    unencoded = {sample.intent for sample in samples if sample.vector is None}
    samples, off_topic = _with_vectors(samples, samples), _with_vectors(off_topic, samples)
    learner = _Learner(samples, seed, unencoded)
    folds = _assign_folds(samples, seed)
    scored: dict[int, tuple[list[float], float]] = {}
    for fold in range(FOLDS):
        held = np.flatnonzero(folds == fold).tolist()
        if 0 < len(held) < len(samples):
            scorer = Scorer(learner.learn(np.flatnonzero(folds != fold).tolist()))
            scored |= {index: scorer.score(samples[index].words, samples[index].vector) for index in held}
        advance(fold + 1)
    weights = learner.learn(range(len(samples)))
    advance(FOLDS + 1)
    calibration = _calibrate(weights, samples, scored, off_topic)
    held_out = [weights.labels[int(np.argmax(scored[index][0]))] for index in range(len(samples))]
    return Fit(replace(weights, calibration=calibration, taught=_taught(samples)), held_out)


def fit_once(samples: Sequence[Sample], seed: int) -> Weights:
    """Weights that are calibrated on one fold alone, which is quicker."""
    learner = _Learner(samples, seed)
    folds = _assign_folds(samples, seed)
    scorer = Scorer(learner.learn(np.flatnonzero(folds != 0).tolist()))
    scored = {index: scorer.score(samples[index].words) for index in np.flatnonzero(folds == 0).tolist()}
    weights = learner.learn(range(len(samples)))
    calibration = _calibrate(weights, samples, scored, [])
    return replace(weights, calibration=calibration, taught=_taught(samples))


def _with_vectors(samples: Sequence[Sample], corpus: Sequence[Sample]) -> Sequence[Sample]:
    """A shipped example that was not encoded gets the mean of those that were."""
    known = [sample.vector for sample in corpus if sample.vector is not None and not sample.example.own]
    if not known:
        return samples
    mean = np.mean(known, axis=0)
    return [replace(sample, vector=mean) if sample.vector is None else sample for sample in samples]


def _taught(samples: Sequence[Sample]) -> dict[str, str]:
    """A wordless example must not speak for every wordless message."""
    own = (sample for sample in samples if sample.example.own and not sample.example.exact)
    return {key: sample.intent for sample in own if (key := example_key(sample.words))}


def _assign_folds(samples: Sequence[Sample], seed: int) -> NDArray[np.intp]:
    """Each intent is dealt evenly. The sentences made from one example with @references stay together."""
    groups: defaultdict[Example, list[int]] = defaultdict(list)
    for index, sample in enumerate(samples):
        groups[sample.example].append(index)
    examples = list(groups)
    shuffled = [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))]
    folds = np.zeros(len(samples), np.intp)
    for turn, example in enumerate(sorted(shuffled, key=lambda example: example.intent)):
        folds[groups[example]] = turn % FOLDS
    return folds


def _calibrate(
    weights: Weights,
    samples: Sequence[Sample],
    scored: dict[int, tuple[list[float], float]],
    off_topic: Sequence[Sample],
) -> Calibration:
    sizes = Counter(example.intent for example in {sample.example for sample in samples})
    # An intent's only example says nothing: the model that scored it had never seen that intent.
    usable = [index for index in scored if sizes[samples[index].intent] > 1]
    scorer = Scorer(weights)
    results = [scored[index] for index in usable] + [scorer.score(s.words, s.vector) for s in off_topic]
    intents = [samples[index].intent for index in usable] + [NOT_UNDERSTOOD] * len(off_topic)
    if not usable:
        return PRIOR
    weight = np.ones(len(results), np.float32)
    weight[len(usable) :] = OFF_TOPIC_SHARE * len(usable) / max(len(off_topic), 1)
    right = np.array(intents)[:, None] == np.array([*weights.labels, NOT_UNDERSTOOD])
    scores, novelty = zip(*results, strict=True)
    return fit_calibration(np.array(scores), np.array(novelty), right, weight)


class _Learner:
    """Finds every sample's features once, and then learns from any subset of the samples."""

    def __init__(self, samples: Sequence[Sample], seed: int, unencoded: Set[str] = frozenset()) -> None:
        """The `unencoded` intents learn nothing from the vectors."""
        self._samples = samples
        self._seed = seed
        self._labels = sorted({sample.intent for sample in samples})
        shipped = {sample.intent for sample in samples if not sample.example.own}
        self._is_new = np.array([bool(shipped) and label not in shipped for label in self._labels])
        self._free = np.ones((len(self._dense(samples[0])), len(self._labels)), np.float32)
        self._free[1:, [label in unencoded for label in self._labels]] = 0
        by_word = {word: word_features(word) for word in {word for s in samples for word in s.words}}
        found = [
            [feature for word in set(sample.words) for feature in by_word[word]] + pair_features(sample.words)
            for sample in samples
        ]
        self._features = sorted({feature for features in found for feature in features})
        columns = {feature: column for column, feature in enumerate(self._features)}
        self._counts = [np.unique([columns[f] for f in features], return_counts=True) for features in found]
        self._kind_weights = np.array([KIND_WEIGHTS[feature[0]] for feature in self._features])

    def learn(self, chosen: Sequence[int]) -> Weights:
        columns = np.concatenate([self._counts[index][0] for index in chosen])
        frequency = np.bincount(columns, minlength=len(self._features))
        values = (self._kind_weights * (1 + np.log((1 + len(chosen)) / (1 + frequency)))).astype(np.float32)
        samples = [self._samples[index] for index in chosen]
        signs, costs = self._targets(samples)
        rows = [self._row(index, values) for index in chosen]
        sparse, dense = fit_svm(rows, signs, costs, len(self._features), self._seed, self._free)
        seen = np.flatnonzero(frequency)
        sizes = np.maximum((signs > 0).sum(axis=0), HEAD_START_EXAMPLES)
        head_start = self._is_new * HEAD_START * np.sqrt(HEAD_START_EXAMPLES / sizes)
        return Weights(
            labels=self._labels,
            features=[self._features[column] for column in seen.tolist()],
            values=values[seen],
            unseen_values=[KIND_WEIGHTS[kind] * (1 + math.log(1 + len(chosen))) for kind in KINDS],
            ngrams=sparse[seen],
            sentence=dense[1:] * SENTENCE_WEIGHT,
            bias=(dense[0] * BIAS_WEIGHT + head_start).astype(np.float32),
            calibration=PRIOR,
            taught={},
        )

    def _row(self, index: int, values: Floats) -> Row:
        columns, counts = self._counts[index]
        sizes = values[columns]
        scaled = counts * sizes / math.sqrt(counts @ np.square(sizes))
        return Row(columns, scaled.astype(np.float32), self._dense(self._samples[index]))

    @staticmethod
    def _dense(sample: Sample) -> Floats:
        weighed = np.zeros(0) if sample.vector is None else sample.vector * SENTENCE_WEIGHT
        return np.append(BIAS_WEIGHT, weighed).astype(np.float32)

    def _targets(self, samples: Sequence[Sample]) -> tuple[Floats, Floats]:
        belongs = np.array([sample.intent for sample in samples])[:, None] == np.array(self._labels)
        own = np.array([sample.example.own for sample in samples])
        weight = np.where(own & ~own.all(), OWN_EXAMPLE_WEIGHT, 1.0)
        # An intent with few examples would otherwise be drowned by the rest.
        sizes = weight @ belongs
        weight *= belongs @ np.sqrt(sizes.mean() / np.maximum(sizes, 1))
        costs = COST * weight[:, None] * np.where(np.outer(~own, self._is_new), WEIGHT_AGAINST_NEW_INTENT, 1)
        return np.where(belongs, 1, -1).astype(np.float32), costs.astype(np.float32)
