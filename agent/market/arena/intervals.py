"""95% confidence intervals over independent observations, one for each seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev

_Z = 1.959964
_SMALL_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


@dataclass(frozen=True, slots=True)
class Estimate:
    """The bounds are None when there is only one observation."""

    value: float
    low: float | None = None
    high: float | None = None


def mean(values: Sequence[float]) -> Estimate:
    return _around(fmean(values), values)


def difference(values: Sequence[float], baseline: Sequence[float]) -> Estimate:
    return mean([value - base for value, base in zip(values, baseline, strict=True)])


def ratio(values: Sequence[float], baseline: Sequence[float]) -> Estimate | None:
    """The ratio of paired means, by the delta method. None unless the baseline's mean is positive."""
    scale = fmean(baseline)
    if scale <= 0:
        return None
    estimate = fmean(values) / scale
    residuals = [(value - estimate * base) / scale for value, base in zip(values, baseline, strict=True)]
    return _around(estimate, residuals)


def _around(value: float, spread: Sequence[float]) -> Estimate:
    if len(spread) < 2:
        return Estimate(value)
    margin = _student_t(len(spread) - 1) * stdev(spread) / sqrt(len(spread))
    return Estimate(value, value - margin, value + margin)


def _student_t(freedom: int) -> float:
    """The 97.5% point, by the Cornish-Fisher series where that is good to 0.1%."""
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _SMALL_T.get(freedom, _Z + sum(term / freedom**power for power, term in enumerate(terms, 1)))
