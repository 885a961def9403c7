import numpy as np
import pytest

from nlu.classifier.weights import Weights
from nlu.model import DEFAULT_MODEL, read_meta
from training.build import train_model

STALE = "the shipped model is stale; run: humaine-agent train --out nlu/default_model"


@pytest.mark.slow
def test_the_shipped_model_is_what_its_sources_give(tmp_path):
    train_model([], tmp_path / "model")
    folders = (DEFAULT_MODEL, tmp_path / "model")
    shipped_digest, fresh_digest = (read_meta(folder)["sources_digest"] for folder in folders)
    assert shipped_digest == fresh_digest, STALE
    # Arithmetic differs a little between processors, so the weights are only nearly equal.
    shipped, fresh = (Weights.load(folder / "intent_classifier") for folder in folders)
    assert np.array_equal(shipped.features, fresh.features), STALE
    assert np.allclose(shipped.ngrams, fresh.ngrams, atol=0.03), STALE
    assert shipped.calibration.slope == pytest.approx(fresh.calibration.slope, rel=0.05), STALE


def test_the_shipped_model_is_small():
    assert sum(file.stat().st_size for file in DEFAULT_MODEL.rglob("*")) < 5_000_000
