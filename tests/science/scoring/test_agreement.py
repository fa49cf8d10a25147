import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthocast.science.scoring.agreement import (
    both_ways,
    correlation,
    overlap,
    specific_correlation,
)


@given(st.integers(0, 2**32))
def test_correlations_equal_the_textbook_formulas(seed):
    rng = np.random.default_rng(seed)
    x, y, z = rng.normal(size=(3, 3)) @ rng.normal(size=(3, 200)) + 5
    precision = np.linalg.inv(np.corrcoef([x, y, z]))
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert correlation(x, y) == pytest.approx(np.corrcoef(x, y)[0, 1])
    assert specific_correlation(x, y, z) == pytest.approx(partial, abs=1e-6)


def test_the_tissue_average_adds_nothing_to_itself():
    average, human = np.random.default_rng(0).normal(size=(2, 500)).astype(np.float32)
    assert specific_correlation(2 * average, human, average) == 0


def test_overlap_needs_both_a_large_change_and_the_same_sign():
    prediction, human = np.full((2, 40), 0.1)
    prediction[:4] = 9, -8, 7, 6
    human[[0, 1, 2, 9]] = 5, -5, -5, 5
    assert overlap(prediction, human) == 0.5


def test_correlations_worked_by_hand():
    x, y = np.array([1.0, 2, 3, 4]), np.array([1.0, 3, 2, 4])
    assert correlation(x, y) == pytest.approx(4 / 5)  # products 2.25 − .25 − .25 + 2.25, squares 5
    assert correlation(np.ones(4), y) == 0
    # Less its halves' means, x is (−½ ½ −½ ½) and y is (−1 1 −1 1).
    assert specific_correlation(x, y, np.array([0.0, 0, 1, 1])) == pytest.approx(1)


def test_scoring_both_ways_gives_nothing_for_ignoring_the_experiment():
    x, y = np.array([1.0, 2, 3, 4]), np.array([1.0, 3, 2, 4])
    assert both_ways(correlation, x, x, y) == pytest.approx(0)
    assert both_ways(correlation, x, -x, y) == pytest.approx(0.8)
    assert both_ways(overlap, x, x, y) == 0.5  # the top gene is right once, and wrong once
