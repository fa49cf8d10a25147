import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, ranksums

from orthocast.science.lineage.standards import Standards, TierScores
from orthocast.science.lineage.tiers import Validation, rank_sum_z, score_tiers

SCORES = st.lists(st.integers(-5, 5), min_size=1, max_size=30).map(np.array)
STANDARDS = Standards(
    {1: np.arange(10), 2: np.arange(10, 20)}, {"a": np.arange(20, 30), "b": np.arange(30, 50)}
)


def fit(**shifts):
    scores = np.random.default_rng(0).standard_normal(500)
    scores[:20] += 3
    scores[100:130] += shifts.get("first", 0)
    scores[130:160] += shifts.get("second", 0)
    return TierScores(scores, np.zeros(3))


@given(SCORES, SCORES)
def test_the_rank_sum_statistic_is_scipys(high, low):
    assert rank_sum_z(high, low) == pytest.approx(ranksums(high, low).statistic, abs=1e-9)


def test_a_tier_joins_its_tests_by_their_mean():
    scores = fit().scores
    tests = [ranksums(scores[:20], low).statistic for low in np.split(scores, [20, 30, 50])[1:]]
    tiers = score_tiers([fit(), fit()], STANDARDS, None)
    assert tiers["z"][1] == pytest.approx(np.mean(tests))
    assert tiers["pvalue"][1] == pytest.approx(norm.sf(np.mean(tests)), rel=1e-9, abs=0)
    assert list(tiers["chosen"]) == [False, True]


@pytest.mark.parametrize(("mode", "chosen"), [("specific", 1), ("extreme", 2)])
def test_a_validation_set_chooses_the_tier_that_puts_it_on_top_or_at_both_ends(mode, chosen):
    fits = [fit(first=1, second=1), fit(first=4, second=-4)]
    tiers = score_tiers(fits, STANDARDS, Validation(np.arange(100, 160), mode))
    assert list(tiers["tier"][tiers["chosen"]]) == [chosen]
