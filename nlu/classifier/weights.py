"""What training learns, and the two files that hold it."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nlu.classifier.features import example_key

Floats = NDArray[np.float32]

# Only a user's own example, word for word, gets a confidence of 1.
MOST_CONFIDENT_GUESS = 0.999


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
