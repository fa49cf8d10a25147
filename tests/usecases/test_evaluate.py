import json
from dataclasses import replace

import pandas as pd
import pytest

import orthocast
from benchmarks.accuracy import score_public_pairs
from orthocast.errors import InputError
from orthocast.usecases.evaluate import EVALUATION


@pytest.fixture(scope="module")
def simulated(simulated_compendium):
    return orthocast.evaluate(simulated_compendium, full=True)


@pytest.fixture(scope="module")
def real(real_compendium, data):
    return score_public_pairs(real_compendium, data)


def test_the_ensemble_follows_the_animal_in_simulated_data(simulated):
    r = simulated.summary().set_index("predictor")["r"]
    assert r["ensemble"] > max(r["mouse"] - 0.1, r["ensemble_wrong_animal"] + 0.2)
    assert r["ensemble_disease_other"] > max(r["ensemble"], r["tissue_average"]) + 0.05


def test_treatments_are_scored_apart_and_never_as_a_stated_disease(simulated_compendium):
    studies = simulated_compendium.studies
    design = studies["design"].mask(studies["disease"] == "nash", "treatment")
    table = orthocast.evaluate(
        replace(simulated_compendium, studies=studies.assign(design=design))
    ).frame()
    treatments = table[table["design"] == "treatment"]
    assert set(treatments["disease"]) == {"nash"}
    assert not {"tissue_average", "ensemble_disease_other"} & set(treatments["predictor"])


def test_a_grown_model_is_scored_beside_its_base(simulated_compendium):
    evaluation = orthocast.evaluate(simulated_compendium, base="starter")
    r = evaluation.summary().set_index("predictor")["r"]
    assert f"r changes by {r['ensemble'] - r['base']:+.3f}" in evaluation.notes[0]


def test_the_document_is_plain_json_and_survives_storage(simulated):
    document = json.loads(json.dumps(simulated.document(), allow_nan=False))
    assert EVALUATION.unpack(EVALUATION.pack(simulated)).document() == document
    grid = pd.DataFrame(document["thresholds"])
    assert set(grid.groupby("predictor").size()) == {117}
    assert set(grid.query("predictor == 'mouse'")["tp_ratio"]) == {1}
    assert set(document["applicability"]["brier"]) == {
        "probability",
        "base_rate",
    }
    assert {row["species"] for row in document["same_species_ceiling"]} == {"mouse", "human"}


def test_two_diseases_evaluate_fit_alone_and_one_is_an_error(cli, simulated_compendium, tmp_path):
    for pairs, status in ((2, 1), (4, 0)):
        small = replace(simulated_compendium, pairs=simulated_compendium.pairs[:pairs])
        orthocast.save(small, tmp_path / "compendium")
        assert (
            cli("evaluate", tmp_path / "compendium", "-o", tmp_path / "out.json").status == status
        )
    document = json.loads((tmp_path / "out.json").read_text())
    assert {row["predictor"] for row in document["diseases"]} == {
        *("mouse", "human_average", "tissue_average", "fit", "fit_minimum_error")
    }
    with pytest.raises(InputError, match="two or more diseases"):
        orthocast.evaluate(replace(small, pairs=small.pairs[:0]))


@pytest.mark.parametrize(
    ("design", "r", "overlap"), [("disease", 0.100, 0.128), ("treatment", 0.186, 0.188)]
)
def test_the_animals_own_scores_match_an_independent_prototype(real, design, r, overlap):
    scores = real.summary().set_index(["design", "predictor"])[["r", "overlap"]]
    assert scores.loc[design, "animal"].tolist() == pytest.approx([r, overlap], abs=0.005)


def test_the_ensemble_keeps_its_accuracy_on_held_out_diseases_and_treatments(real):
    scores = real.summary().set_index(["design", "predictor"])[["r", "overlap"]]
    assert (scores.loc["disease", "ensemble"] >= [0.21, 0.185]).all()
    assert (scores.loc["treatment", "ensemble"] >= [0.225, 0.21]).all()
    assert scores["r"]["disease", "ensemble_disease_other"] >= 0.29
    gains = real.differences().query("predictor == 'ensemble' and design == 'disease'")
    assert (gains[["r_low", "overlap_low"]] > 0).all(axis=None)


def test_the_prediction_beats_the_rats_own_fold_change(real):
    rats = pd.DataFrame(real.document()["species"]).query("species == 'rat'")
    r = rats.pivot_table("r", "design", "predictor")
    assert (r["ensemble"] > r["animal"]).all()


def test_the_verdict_tells_good_models_from_weak_ones(real):
    scores = real.document()["applicability"]
    assert scores["spearman"] >= 0.55
    assert scores["brier"]["probability"] < 0.8 * scores["brier"]["base_rate"]
    r = pd.DataFrame(scores["verdicts"]).set_index("verdict")["r"]
    assert r["likely"] > 0.3
    assert r["unlikely"] < 0.12


def test_intervals_and_directions_are_calibrated_on_held_out_diseases(real):
    intervals = real.document()["intervals"]
    assert 0.87 <= intervals["coverage"] <= 0.93
    assert 0.87 <= intervals["top_tenth_coverage"] <= 0.93
    bands = real.calibration()
    errors = (bands["agreeing"] - bands["expected"]).abs()
    assert errors[bands["genes"] > 0.01 * bands["genes"].sum()].max() < 0.03
    assert errors.max() < 0.07  # the last band holds the genes of a few diseases
