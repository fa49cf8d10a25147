import numpy as np
import pytest
from scipy import stats

from orthocast.science.rescue import fates, overall_rescue, rescue_of_scores

ARMS = np.repeat([0, 1, 2], [4, 3, 5])


def trials(truth, size=1, count=200, genes=400):
    """Simulated: ill animals are noisier and differ in severity, and the drug has side effects."""
    random = np.random.default_rng(0)
    disease, side, wander = np.linalg.qr(random.normal(size=(genes, 3)))[0].T * np.sqrt(genes)
    for _ in range(count):
        severity = np.array([0, 1, 1 - truth])[ARMS] + random.normal(0, 0.1, len(ARMS)) * (ARMS > 0)
        noise = random.normal(size=(len(ARMS), genes)) + np.outer(
            random.normal(0, 0.3, len(ARMS)), wander
        )
        means = np.outer(size * severity, disease) + np.outer(0.3 * (ARMS == 2), side)
        yield means + noise * np.array([0.3, 0.8, 0.5])[ARMS, None]


@pytest.mark.parametrize("truth", [-0.5, 0, 0.6, 1])
def test_the_estimate_is_centred_on_the_truth_and_its_interval_holds_it(truth):
    estimate, low, high = np.hstack([overall_rescue(values, ARMS) for values in trials(truth)])
    assert np.median(estimate) == pytest.approx(truth, abs=0.04)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
    assert np.median(high - low) < 1.5


def test_without_a_disease_any_rescue_fits():
    _, low, _ = np.hstack([overall_rescue(values, ARMS) for values in trials(0, size=0)])
    assert np.isinf(low).mean() > 0.85


def test_the_estimate_is_an_average_over_pairs_of_different_animals():
    values = next(trials(0.5))
    healthy, vehicle, treated = (values[arm == ARMS] for arm in range(3))
    noise = [arm.var(axis=0, ddof=1).sum() / len(arm) for arm in (vehicle, healthy)]
    disease = vehicle.mean(axis=0) - healthy.mean(axis=0)
    undone = (vehicle.mean(axis=0) - treated.mean(axis=0)) @ disease - noise[0]
    expected = undone / (disease @ disease - sum(noise))
    assert overall_rescue(values + 7, ARMS).estimate == pytest.approx(expected)


def test_with_a_sure_disease_the_interval_of_a_score_is_students():
    treated = np.array([3.0, 5, 4, 7, 2])
    _, low, high = rescue_of_scores(np.r_[[0] * 4, [10] * 3, treated][:, None], ARMS)
    expected = stats.ttest_1samp(1 - treated / 10, 0).confidence_interval()
    assert (*low, *high) == pytest.approx(expected)


def test_each_fate_needs_both_of_its_contrasts():
    cases = {
        "undone": (2, -2, 0),
        "partly undone": (2, -1, 1),
        "left": (-2, 0, -2),
        "worsened": (2, 1, 3),
        "overshot": (2, -3, -1),
        "new": (0, -2, -2),
        "unclear": (2, 0, 0),
        "": (0, 2, 0),
    }
    changes = np.array(list(cases.values()), float).T
    assert fates(changes, np.where(changes, 1e-6, 0.5)) == list(cases)
