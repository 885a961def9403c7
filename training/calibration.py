"""Fits the three numbers that turn scores into confidences, on scores of examples that were held out."""

import numpy as np
from numpy.typing import NDArray

from nlu.classifier.weights import Calibration, Floats

# Typical fitted values. They decide the result only where there are very few examples.
PRIOR = Calibration(slope=4.0, none=-2.0, none_per_novelty=2.0)
PRIOR_STRENGTH = 0.3


def fit_calibration(scores: Floats, novelty: Floats, right: NDArray[np.bool_], weight: Floats) -> Calibration:
    """Maximum likelihood by Newton's method. `right` has one more column than `scores`: none of these."""
    terms = np.zeros((*right.shape, 3))
    terms[:, :-1, 0] = scores
    terms[:, -1, 1] = 1
    terms[:, -1, 2] = novelty
    prior = np.array([PRIOR.slope, PRIOR.none, PRIOR.none_per_novelty])
    fitted = prior.copy()
    for _ in range(50):
        logits = terms @ fitted
        believed = _softmax(logits)
        wanted = _softmax(np.where(right, logits, -np.inf))
        gradient = np.einsum("n,nk,nkt->t", weight, believed - wanted, terms)
        spread = (terms - np.einsum("nk,nkt->nt", believed, terms)[:, None]).reshape(-1, 3)
        curvature = (spread * (weight[:, None] * believed).reshape(-1, 1)).T @ spread
        step = np.linalg.solve(
            curvature + PRIOR_STRENGTH * np.eye(3), gradient + PRIOR_STRENGTH * (fitted - prior)
        )
        fitted -= step / max(1, np.abs(step).max())  # a long step can overshoot
        if np.abs(step).max() < 1e-3:
            break
    slope, none, none_per_novelty = fitted.round(3).tolist()
    # Examples that contradict each other throughout could otherwise turn the ranking over.
    return Calibration(max(slope, 1.0), none, none_per_novelty)


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return shares
