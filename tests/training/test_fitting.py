from pathlib import Path

import numpy as np
import pytest

from nlu.classifier.features import KINDS, pair_features, word_features
from nlu.classifier.scorer import Scorer
from nlu.classifier.weights import Calibration
from training.calibration import fit_calibration
from training.curation import score_intents, settle
from training.examples import Example
from training.fitting import Sample, fit
from training.svm import Row, fit_svm


def sample(text, intent, own=False):
    return Sample(Example(text, intent, Path("a.txt"), own=own), text.split())


def test_the_svm_reaches_the_minimum_of_its_loss():
    random = np.random.default_rng(0)
    points = random.normal(size=(60, 5)).astype(np.float32) * 0.3
    signs = np.sign(points[:, :2] + random.normal(size=(60, 2)) * 0.2).astype(np.float32)
    rows = [Row(np.arange(3), point[:3], point[3:]) for point in points]
    weights = np.vstack(fit_svm(rows, signs, np.ones_like(signs), width=3, seed=0))
    gradient = weights - 2 * points.T @ (signs * np.maximum(1 - signs * (points @ weights), 0))
    assert np.abs(gradient).max() < 0.3 < np.abs(weights).max() / 3


def test_calibration_recovers_the_truth():
    random, truth = np.random.default_rng(0), Calibration(2.5, -1, 3)
    scores, novelty = random.normal(size=(4000, 3)), random.random(4000)
    shares = [truth.shares(*pair) for pair in zip(scores, novelty, strict=True)]
    right = np.array([random.multinomial(1, [*share, 0]) for share in shares], bool)
    fitted = fit_calibration(scores, novelty, right, np.ones(4000))
    assert (fitted.slope, fitted.none, fitted.none_per_novelty) == pytest.approx((2.5, -1, 3), abs=0.25)


def test_held_out_accuracy_is_chance_when_there_is_nothing_to_learn():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghijklmnop"), 9)) for _ in range(200)]
    samples = [sample(word, "ab"[n % 2]) for n, word in enumerate(words)]
    # Several sentences from one example must not vouch for each other.
    samples += [Sample(each.example, [*each.words, "again"]) for each in samples]
    result = fit(samples, [], 0, lambda done: None)
    assert 70 < sum(score.right for score in score_intents(samples, result.held_out)) < 130
    assert np.argmax(Scorer(result.weights).score([words[1]])[0]) == 1


@pytest.mark.parametrize(
    "text", ["no deal", "deal deal zebra", "", " ".join(f"w{n}x" for n in range(500))], ids=len
)
def test_packed_scoring_is_the_plain_dot_product(text):
    samples = [sample("no deal", "a"), sample("no way", "a"), sample("a deal", "b"), sample("good deal", "b")]
    weights = fit(samples, [], 0, lambda done: None).weights
    words = text.split()
    features = [each for word in set(words) for each in word_features(word)] + pair_features(words)
    rows = [weights.features.index(each) for each in features if each in weights.features]
    unseen = sum(weights.unseen_values[KINDS.index(f[0])] ** 2 for f in features if f not in weights.features)
    squares = np.square(weights.values[rows]).sum() + unseen
    scores, novelty = Scorer(weights).score(words)
    assert scores == pytest.approx(
        weights.values[rows] @ weights.ngrams[rows] / squares**0.5 + weights.bias, abs=1e-5
    )
    assert novelty == pytest.approx(unseen / squares, abs=1e-5)


def test_the_users_last_word_wins_a_contradiction():
    shipped, first, last = (
        sample("fine .", "a"),
        sample("fine", "b", own=True),
        sample("fine !", "c", own=True),
    )
    kept, contradictions = settle([shipped, first, last, sample("fine ?", "a")])
    assert [each.intent for each in kept] == ["c", "a"]
    assert [(each.earlier.intent, each.winner.intent) for each in contradictions] == [("a", "c"), ("b", "c")]


def test_shipped_examples_that_disagree_are_both_kept():
    kept, (contradiction,) = settle([sample("fine", "a"), sample("fine .", "a"), sample("fine", "b")])
    assert ([each.intent for each in kept], contradiction.winner) == (["a", "b"], None)
