import json

import numpy as np
import pytest

import orthocast
from orthocast.errors import NotFoundError
from tests.experiments import log_matrix, result_table
from tests.simulated import experiment


@pytest.fixture(scope="module")
def top():
    """The first row of a prediction."""
    return orthocast.predict(log_matrix(), tissue="gut", disease="other").iloc[0]


def values(table, *sections):
    return table[table["section"].isin(sections)].set_index("item")["value"]


def test_the_parts_add_up_to_the_numbers_of_predict(top):
    table = orthocast.explain(top["mouse_symbol"], log_matrix(), tissue="gut", disease="other")
    assert values(table, "specific").index[[0, -1]].tolist() == ["own change", "other responses"]
    assert all(table["meaning"])
    for part in "typical", "specific":
        assert values(table, part).sum() == pytest.approx(top[part])
    shown = values(table, "mouse", "prediction")
    assert shown.to_dict() == top[shown.index].to_dict()


def test_the_bootstrap_lines_give_fits_prediction_and_interval(top):
    table = orthocast.explain(top["human_symbol"], log_matrix(), method="fit")
    ends = np.array(table.attrs["lines"]) @ [1, top["mouse_effect"]]
    expected = top[["fit_prediction", "fit_low", "fit_high"]].tolist()
    assert [ends.mean(), *np.quantile(ends, [0.05, 0.95])] == pytest.approx(expected, abs=0.02)
    assert values(table, "typical", "specific").empty


@pytest.mark.parametrize("name", ["Trp53", "TP53", " tp53 ", 7157, "22059", "ENSG00000141510"])
def test_a_gene_is_found_by_any_of_its_names(name):
    assert orthocast.explain(name).attrs["gene"]["human_symbol"] == "TP53"


def test_without_an_experiment_the_genes_human_responses_are_shown():
    table = orthocast.explain("Cxcl10")
    assert values(table, "typical", "specific").empty
    assert any("ifn" in name and effect > 2 for name, effect in values(table, "human").items())
    assert values(table, "ortholog")["support"] >= 1


def test_colitis_is_explained_by_human_bowel_disease(data):
    colitis = data / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz"
    for flip, likeness in (False, "resembles"), (True, "is opposite to"):
        meanings = orthocast.explain("Mmp3", colitis, flip=flip).set_index("item")["meaning"]
        assert meanings["ibd (gut)"].startswith(f"the experiment {likeness}")


def test_a_gene_that_was_not_measured_says_so(top):
    table = orthocast.explain(top["mouse_symbol"], log_matrix().drop(top["mouse_symbol"]))
    assert values(table, "prediction", "specific").empty
    assert table.attrs["notes"][-1] == "The gene has no prediction: it is not in the input."


def test_an_unknown_gene_is_refused():
    with pytest.raises(NotFoundError, match="'Nonesuch' is not"):
        orthocast.explain("Nonesuch")


def test_the_training_pairs_come_from_the_compendium(simulated_compendium, simulated_model):
    gene = experiment().index[0]
    table = orthocast.explain(gene, model=simulated_model, compendium=simulated_compendium)
    assert len(values(table, "training pair")) == values(table, "fit")["pairs"] == 12
    pair = next(pair for pair in table.attrs["pairs"] if pair["animal"] == "mouse_nash_1")
    effects = orthocast.effects(experiment("mouse", "nash", 1)).set_index("symbol")
    assert pair["animal_effect"] == pytest.approx(effects["effect"][gene], abs=1e-5)
    assert "not trained" not in table.attrs["notes"][0]


def test_another_models_compendium_is_noted(simulated_compendium):
    table = orthocast.explain(experiment().index[0], compendium=simulated_compendium)
    assert "not trained on this compendium" in table.attrs["notes"][0]


def test_a_table_without_fold_changes_is_explained_as_json(cli, tmp_path):
    results = result_table().drop(columns="log2fc")
    results.to_csv(source := tmp_path / "results.csv", index=False)
    outcome = cli("explain", results["gene"][0], source, "-o", tmp_path / "gene.json")
    assert outcome.status == 0, outcome.err
    document = json.loads((tmp_path / "gene.json").read_text())
    items = [row["item"] for row in document["rows"]]
    assert "prediction" in items
    assert "mouse_log2fc" not in items
    assert len(document["lines"]) == 100
