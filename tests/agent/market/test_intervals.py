from random import Random

import pytest

from agent.market.arena.intervals import Estimate, difference, mean, ratio


def test_a_mean_uses_students_t():
    estimate = mean([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])
    assert (estimate.low, estimate.value, estimate.high) == pytest.approx((3.334, 5.5, 7.666), abs=0.002)


def test_one_observation_has_no_interval():
    assert mean([3]) == Estimate(3)


def test_pairing_removes_shared_noise():
    assert difference([11, 21, 31], [10, 20, 30]) == Estimate(1, 1, 1)
    assert ratio([20, 40, 60], [10, 20, 30]) == Estimate(2, 2, 2)


def test_there_is_no_ratio_to_a_loss():
    assert ratio([1, 2], [-1, 0]) is None


def test_the_ratios_interval_covers_the_truth_95_times_in_100():
    rng = Random(0)
    covered = 0
    for _ in range(600):
        baseline = [rng.gauss(10, 3) for _ in range(30)]
        estimate = ratio([base + rng.gauss(10, 3) for base in baseline], baseline)
        covered += estimate.low <= 2 <= estimate.high
    assert 0.92 < covered / 600 < 0.98
