import numpy as np
import pytest

from orthocast.science.applicability.forecast import Forecast, fit_forecast


def test_a_forecast_worked_by_hand():
    forecast = Forecast(intercept=0, slope=2, deviation=0.1, base_rate=0.5, diseases=8)
    assert forecast.expected_r(0.1) == pytest.approx(0.2)
    assert forecast.interval(0.1) == pytest.approx((0.2 - 0.1645, 0.2 + 0.1645), abs=1e-4)
    assert forecast.probability(0.1) == pytest.approx(0.5)
    assert forecast.probability(9) == pytest.approx(9 / 10, abs=1e-3)  # never nearer certainty


def test_intervals_and_probabilities_hold_on_new_pairs():
    rng = np.random.default_rng(0)
    sizes = rng.uniform(0, 0.4, 4000)
    r = 1.5 * sizes + 0.2 * np.sqrt(1.5 * sizes + 0.1) * rng.normal(size=4000)
    forecast = fit_forecast(sizes[:1000], r[:1000], [str(n // 2) for n in range(1000)])
    low, high = np.transpose([forecast.interval(size) for size in sizes[1000:]])
    assert ((low < r[1000:]) & (r[1000:] < high)).mean() == pytest.approx(0.9, abs=0.02)
    chances = [forecast.probability(size) for size in sizes[1000:]]
    assert np.mean(chances) == pytest.approx((r[1000:] >= 0.2).mean(), abs=0.02)
