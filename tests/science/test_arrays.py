import numpy as np
import pytest

from orthocast.science.arrays import descending, median


@pytest.mark.parametrize("size", [0, 1, 7, 5000])
def test_ties_and_gaps_keep_their_given_order(size):
    values = np.random.default_rng(size).choice([-np.inf, -1, -0.0, 0, 2.5, np.inf, np.nan], size)
    np.testing.assert_array_equal(descending(values), np.argsort(-values, kind="stable"))
    ranked = values[descending(values)]
    np.testing.assert_array_equal(descending(ranked), np.arange(size))


@pytest.mark.parametrize("size", [1, 2, 7, 5000])
def test_the_median_is_numpys(size):
    values = np.random.default_rng(size).normal(size=size)
    assert median(values) == np.median(values)
