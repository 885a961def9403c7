"""The intent classifier: a linear model over word and character n-grams, and optionally a sentence vector."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import srsly
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from nlu.encoder import SENTENCE_VECTOR
from nlu.pipeline import placeholders

Floats = NDArray[np.float32]

NOT_UNDERSTOOD = "NotUnderstood"
# Only a user's own example, word for word, gets a confidence of 1.
MOST_CONFIDENT_GUESS = 0.999
# A feature's first letter is its kind: a word, a pair of words, or a run of characters.
KINDS = "wpc"
_ROWS_KEPT = 8192


def word_features(word: str) -> list[str]:
    if word.isupper() or not word[:1].isalpha():  # a placeholder or a mark, whose spelling says nothing
        return [f"w{word}"]
    padded = f"<{word}>"
    runs = (padded[start : start + size] for size in (2, 3, 4, 5) for start in range(len(padded) - size + 1))
    return [f"w{word}", *dict.fromkeys(f"c{run}" for run in runs)]


def pair_features(words: Sequence[str]) -> list[str]:
    return [f"p{first}\t{second}" for first, second in dict.fromkeys(pairwise(["<", *words, ">"]))]


def example_key(words: Iterable[str]) -> str:
    """What two sentences share when they differ only in goods, amounts, punctuation and who is called."""
    key = " ".join(word for word in words if word not in {".", ",", "!", "@"})
    return key.removeprefix("NAME ")


@dataclass(frozen=True, slots=True)
class Calibration:
    """A softmax over the intents and "none of these", which gains as more of the wording is unfamiliar."""

    slope: float
    none: float
    none_per_novelty: float

    def shares(self, scores: Iterable[float], novelty: float) -> list[float]:
        """Each intent's confidence. What they leave of 1 belongs to none of them."""
        slope, none = self.slope, self.none + self.none_per_novelty * novelty
        odds = [math.exp(power if (power := score * slope - none) < 600 else 600) for score in scores]
        scale = MOST_CONFIDENT_GUESS / (sum(odds) + 1)
        return [each * scale for each in odds]


@dataclass(frozen=True, slots=True)
class Weights:
    """All that training learns. Each matrix has a column for each label."""

    labels: Sequence[str]
    features: Sequence[str]
    values: Floats  # each feature's size in a message, before the message is scaled to length 1
    unseen_values: Sequence[float]  # the same for a feature of each kind that no example has
    ngrams: Floats
    sentence: Floats  # a row for each dimension of the sentence vector; none without an encoder
    bias: Floats
    calibration: Calibration
    taught: Mapping[str, str]  # the example_key of each of the user's own examples -> its intent

    def to_files(self) -> dict[str, bytes]:
        settings = {
            "labels": self.labels,
            "unseen_values": self.unseen_values,
            "calibration": asdict(self.calibration),
            "taught": self.taught,
        }
        arrays = BytesIO()
        np.savez_compressed(
            arrays,
            features=np.frombuffer(json.dumps(self.features, separators=(",", ":")).encode(), np.uint8),
            values=self.values,
            ngrams=self.ngrams.astype(np.float16),
            sentence=self.sentence,
            bias=self.bias,
        )
        return {"settings.json": json.dumps(settings, indent=1).encode(), "weights.npz": arrays.getvalue()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        settings = json.loads(files["settings.json"])
        with np.load(BytesIO(files["weights.npz"]), allow_pickle=False) as arrays:
            return cls(
                features=json.loads(arrays["features"].tobytes()),
                calibration=Calibration(**settings.pop("calibration")),
                taught={example_key(key.split()): label for key, label in settings.pop("taught").items()},
                ngrams=arrays["ngrams"],
                **{name: arrays[name].astype(np.float32) for name in ("values", "sentence", "bias")},
                **settings,
            )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.to_files().items():
            (folder / name).write_bytes(data)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.from_files(
            {name: (folder / name).read_bytes() for name in ("settings.json", "weights.npz")}
        )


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
