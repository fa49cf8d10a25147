import numpy as np
import pytest

from orthocast.runner import Runner
from orthocast.science.translate.fit import SHARD, fit


@pytest.fixture(scope="module")
def pairs():
    rng = np.random.default_rng(0)
    mouse = rng.normal(size=(80, 2 * SHARD + 17))
    human = 1 - 0.5 * mouse + 0.3 * rng.normal(size=mouse.shape)
    mouse[rng.random(mouse.shape) < 0.2] = np.nan
    return mouse, human


def test_one_seed_gives_one_result_on_any_number_of_threads(pairs):
    one, many = (fit(*pairs, seed=4, runner=Runner(threads)) for threads in (1, 5))
    np.testing.assert_array_equal(one.slopes, many.slopes)
    np.testing.assert_array_equal(one.intercepts, many.intercepts)
    assert not np.array_equal(one.slopes, fit(*pairs, seed=5).slopes)


def test_the_true_line_is_approached_from_the_identity(pairs):
    cautious, best = (fit(*pairs, seed=0, penalty=rule) for rule in ("one-se", "minimum"))
    assert (best.intercept.mean(), best.slope.mean()) == pytest.approx((1, -0.5), abs=0.03)
    assert 0.8 < cautious.intercept.mean() < best.intercept.mean()
    assert best.slope.mean() < cautious.slope.mean() < -0.3


def test_a_null_gene_stays_null_where_the_species_agree(pairs):
    lines = fit(pairs[0], pairs[0], seed=0)
    assert not lines.predict(np.zeros(len(lines.slope))).any()


@pytest.mark.parametrize("through_origin", [slice(0), slice(None, None, 3), slice(None)])
def test_the_interval_is_the_5th_to_95th_percentile_of_the_resamples(pairs, through_origin):
    lines = fit(*pairs, seed=0)
    lines.intercepts[through_origin] = 0
    mouse = np.random.default_rng(1).normal(size=len(lines.slope))
    resamples = lines.intercepts + lines.slopes * mouse[:, None]
    assert resamples.shape[1] == 100
    expected = np.percentile(resamples, [5, 95], axis=1)
    np.testing.assert_allclose(lines.interval(mouse), expected, atol=1e-5)
