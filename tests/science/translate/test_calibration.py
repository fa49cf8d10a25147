import numpy as np
import pytest

from orthocast.science.translate.calibration import Evidence, Example, calibrate

GENES = 3000


def example(seed, carried=0.5):
    rng = np.random.default_rng(seed)
    typical, mixed, noise = rng.normal(size=(3, GENES)) * [[0.3], [rng.uniform(0.1, 0.8)], [1]]
    evidence = Evidence(typical, mixed, np.zeros(GENES), 1, np.ones(GENES, bool))
    return Example(str(seed), evidence, np.ones(GENES), 0.8 * typical + carried * mixed + noise)


def test_weights_intervals_and_signs_hold_on_new_pairs():
    calibration, new = calibrate([example(seed) for seed in range(30)]), example(99)
    weights = calibration.typical_weight, calibration.specific_weight
    assert weights == pytest.approx((0.8, 0.5), abs=0.03)
    columns, human = calibration.columns(new.evidence, new.effect_size), new.human_effect
    covered = (columns["low"] < human) & (human < columns["high"])
    assert covered.mean() == pytest.approx(0.9, abs=0.03)
    is_right = columns["prediction"] * human > 0
    assert columns["p_direction"].mean() == pytest.approx(is_right.mean(), abs=0.03)


def test_pairs_that_run_backwards_do_not_reverse_the_experiment():
    assert calibrate([example(seed, carried=-1) for seed in range(3)]).specific_weight > 0


def test_a_few_diseases_make_no_sign_near_certain():
    assert calibrate([example(seed, carried=20) for seed in range(3)]).sign_ceiling <= 0.3


def test_one_prediction_is_surer_of_its_sign_in_an_experiment_with_a_better_verdict():
    calibration = calibrate([example(seed) for seed in range(30)])
    mixed, none = example(99).evidence.mixed, np.zeros(GENES)
    backed, unbacked = (
        calibration.columns(Evidence(none, *parts, 1, np.ones(GENES, bool)), np.ones(GENES))
        for parts in ((mixed, none), (none, mixed))
    )
    np.testing.assert_array_equal(backed["prediction"], unbacked["prediction"])
    assert (backed["p_direction"] > unbacked["p_direction"]).all()
