"""A linear model over word and character n-grams, and optionally a sentence vector."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np

from nlu.classifier.features import KINDS, example_key, pair_features, word_features
from nlu.classifier.weights import MOST_CONFIDENT_GUESS, Floats, Weights

NOT_UNDERSTOOD = "NotUnderstood"
_ROWS_KEPT = 8192


class Scorer:
    """Scores a message by adding up one row for each word and each pair."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._unseen = dict(zip(KINDS, np.square(weights.unseen_values).tolist(), strict=True))
        self._rows = {name: row for row, name in enumerate(weights.features)}
        self._word = lru_cache(_ROWS_KEPT)(lambda word: self._sum(word_features(word)))
        self._pair = lru_cache(_ROWS_KEPT)(lambda pair: self._sum([pair]))

    def __reduce__(self) -> tuple[type[Self], tuple[Weights]]:
        return type(self), (self.weights,)

    def _sum(self, features: list[str]) -> Floats:
        """After the labels' columns come the squared size of the known features and of the unseen ones."""
        rows = [self._rows[name] for name in features if name in self._rows]
        values = self.weights.values.take(rows)
        unseen = sum(self._unseen[name[0]] for name in features if name not in self._rows)
        return np.append(
            values @ self.weights.ngrams.take(rows, axis=0), np.array([values @ values, unseen], np.float32)
        )

    def score(self, words: Sequence[str], vector: Floats | None = None) -> tuple[list[float], float]:
        """A score for each label, and the share of the wording that no example has."""
        rows = [*map(self._word, dict.fromkeys(words)), *map(self._pair, pair_features(words))]
        total = np.add.reduce(rows, dtype=float)
        known, unseen = total[-2:].tolist()
        bias = self.weights.bias if vector is None else self.weights.bias + vector @ self.weights.sentence
        return (total[:-2] / math.sqrt(known + unseen) + bias).tolist(), unseen / (known + unseen)

    def confidences(self, words: Sequence[str], vector: Floats | None = None) -> dict[str, float]:
        """Each intent's confidence, NotUnderstood included. They add up to 1."""
        weights = self.weights
        if weights.taught and (intent := weights.taught.get(example_key(words))):
            return dict.fromkeys([*weights.labels, NOT_UNDERSTOOD], 0.0) | {intent: 1.0}
        shares = weights.calibration.shares(*self.score(words, vector))
        confidences = dict(zip(weights.labels, shares, strict=True))
        confidences[NOT_UNDERSTOOD] = 0.0
        confidences[NOT_UNDERSTOOD] = min(1 - sum(confidences.values()), MOST_CONFIDENT_GUESS)
        return confidences
