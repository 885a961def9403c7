"""A one-against-the-rest linear SVM with squared hinge loss, fitted by dual coordinate descent.

The method is that of Hsieh, Chang, Lin, Keerthi and Sundararajan (2008), run for all labels at once. It is
here because scikit-learn and SciPy would add far more to the install than these few lines do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nlu.classifier.weights import Floats

MAX_EPOCHS = 15
TOLERANCE = 0.05


@dataclass(frozen=True, slots=True)
class Row:
    """One example: its distinct sparse columns with their values, and the columns that every example has."""

    columns: NDArray[np.intp]
    values: Floats
    dense: Floats


def fit_svm(
    rows: Sequence[Row], signs: Floats, costs: Floats, width: int, seed: int, free: Floats | float = 1
) -> tuple[Floats, Floats]:
    """The sparse and the dense weights. `signs` (1 or -1) and `costs` are by example and label.

    A dense weight stays 0 where `free`, which has their shape, is 0.
    """
    label_count = signs.shape[1]
    sparse = np.zeros((width, label_count), np.float32)
    dense = np.zeros((len(rows[0].dense), label_count), np.float32)
    duals = np.zeros_like(signs)  # each already multiplied by its sign
    slack = 0.5 / costs
    lengths = np.array([row.values @ row.values + row.dense @ row.dense for row in rows])
    steps = 1 / (lengths[:, None] + slack)
    random = np.random.default_rng(seed)
    for _ in range(MAX_EPOCHS):
        before = duals.copy()
        for index in random.permutation(len(rows)).tolist():
            row, sign, dual = rows[index], signs[index], duals[index]
            touched = sparse.take(row.columns, axis=0)
            error = sign - row.values @ touched - row.dense @ dense - slack[index] * dual
            change = sign * np.maximum(sign * (dual + error * steps[index]), 0) - dual
            if change.any():
                dual += change
                sparse[row.columns] = touched + row.values[:, None] * change
                dense += row.dense[:, None] * change * free
        if np.abs((duals - before) / steps).max() < TOLERANCE:
            break
    return sparse, dense
