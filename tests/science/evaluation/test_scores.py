"""Each reported score on a case small enough to work by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from orthocast.science.evaluation import measures
from orthocast.science.evaluation.holdout import Trial
from orthocast.science.evaluation.results import Evaluation, verdict_scores
from orthocast.science.scoring.thresholds import Observed

NONE = pd.DataFrame()


@pytest.fixture
def outcome():
    prediction, human = np.array([2.0, 1, -1, 0.5]), np.array([2.5, -1, -1, 3])
    trial = Trial(
        {"ensemble": prediction},
        {},
        {"ensemble": np.array([prediction - 1, prediction + 1])},
        np.zeros(4),
        {"ensemble": np.array([0.82, 0.61, 0.63, 0.52])},
    )
    sides = (Observed(values, values, np.zeros(4)) for values in (prediction, human))
    return measures.Outcome(trial, np.ones(4, bool), *sides, "mouse")


def test_interval_scores(outcome):
    (row,) = measures.interval_quality(outcome)
    assert (row["coverage"], row["top_tenth_coverage"]) == (0.5, 1)
    assert row["interval_score"] == 2 + 20 * (1 + 1.5) / 4  # the width, and two misses


def test_bands_of_direction(outcome):
    rows = pd.DataFrame(measures.directions(outcome)).assign(disease="a")
    bands = Evaluation(NONE, NONE, NONE, NONE, directions=rows).calibration()
    np.testing.assert_allclose(bands, [[0.5, 1, 1, 0.52], [0.6, 2, 0.5, 0.62], [0.8, 1, 1, 0.82]])


def test_pathway_r_is_of_the_means_of_large_sets():
    sets = csr_array(np.eye(4).repeat([10, 10, 10, 2], axis=1))
    prediction, human = (
        np.repeat(means, [10, 10, 10, 2]) for means in ([1, 2, 3, 9], [1, 3, 2, -9])
    )
    assert measures.pathway_correlation(prediction, human, sets) == pytest.approx(0.5)


def test_means_go_over_pairs_and_then_over_diseases_of_one_design():
    scores = pd.DataFrame({"disease": list("aaabc"), "r": [0, 0.1, 0.2, 0.5, 0.9]})
    scores = scores.assign(design=["disease"] * 4 + ["treatment"], predictor="mouse")
    better = scores.assign(predictor="ensemble", r=scores["r"] + [0.1, 0.1, 0.1, 0.3, 0])
    evaluation = Evaluation(pd.concat([scores, better]), NONE, NONE, NONE)
    summary = evaluation.summary().query("predictor == 'mouse'")[["r", "r_low", "r_high"]]
    np.testing.assert_allclose(summary, [[0.3, 0.1, 0.5], [0.9, 0.9, 0.9]])
    np.testing.assert_allclose(evaluation.differences()["r"], [0.2, 0])


def test_rates_at_a_threshold():
    counts = pd.DataFrame([[2, 6, 8, 84], [4, 4, 6, 86]], columns=["tp", "fp", "fn", "tn"])
    rows = counts.assign(predictor=["mouse", "fit"], disease="a", qvalue=1, fold_change_share=0.1)
    fit = Evaluation(rows, rows, NONE, NONE).thresholds().iloc[1]
    rates = fit[["tp_fraction", "sensitivity", "specificity", "tp_ratio"]].tolist()
    assert rates == pytest.approx([4 / 8, 4 / 10, 86 / 90, 2])


def test_scores_of_the_verdict():
    verdicts = pd.DataFrame(
        [
            ("a", "m1", "likely", 0.8, 0.4, 0.5),
            ("a", "m1", "likely", 0.8, 0.4, 0.1),
            ("b", "m2", "uncertain", 0.5, 0.2, 0.4),
            ("c", "m3", "unlikely", 0.1, 0.0, 0.0),
        ],
        columns=["disease", "animal", "verdict", "probability", "expected_r", "r"],
    ).eval(
        "base_rate = 0.5\nexpected_r_low = expected_r - 0.25\nexpected_r_high = expected_r + 0.25"
    )
    scores = verdict_scores(verdicts)
    brier = ((0.2**2 + 0.8**2) / 2 + 0.5**2 + 0.1**2) / 3
    assert scores["brier"] == pytest.approx({"probability": brier, "base_rate": 0.25})
    assert scores["spearman"] == pytest.approx(0.5)  # ranks 3 2 1 against 2 3 1
    assert (scores["useful"], scores["r_coverage"]) == pytest.approx((1.5 / 3, 2.5 / 3))
    assert scores["verdicts"][0] == {"verdict": "likely", "experiments": 1, "r": 0.3}
