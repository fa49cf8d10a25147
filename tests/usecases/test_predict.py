import json
import subprocess
import sys
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import orthocast
from orthocast.science.translate.profile import read_profile
from orthocast.science.translate.tissue_markers import TissueMarkers
from orthocast.usecases.demo import demo_experiment
from orthocast.usecases.genes import gene_table
from tests.simulated import experiment

COLUMNS = (
    "mouse_entrez mouse_symbol human_entrez human_symbol mouse_log2fc mouse_effect prediction "
    "percentile low high p_direction typical specific fit_prediction fit_low fit_high "
    "direction change"
)


@pytest.fixture(scope="module")
def colitis():
    return demo_experiment()


@pytest.fixture(scope="module")
def table(colitis):
    return orthocast.predict(colitis, tissue="colon")


@pytest.fixture(scope="module")
def real_colitis(data):
    return orthocast.effects(data / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz")


def by_gene(table):
    return table.set_index("mouse_symbol").sort_index()


def topics(table):
    reasons = table.attrs["applicability"]["reasons"]
    return dict(reason.split(": ", 1) for reason in reasons)


def noise(seed):
    genes = gene_table().orthologs["mouse_symbol"][:17_000]
    values = np.random.default_rng(seed).normal(8, 1, (len(genes), 6))
    return pd.DataFrame(values, pd.Index(genes), [f"{side}_{n}" for side in "cd" for n in "123"])


def test_the_table_is_ranked_and_its_columns_agree(table):
    assert list(table) == COLUMNS.split()
    assert table["prediction"].abs().is_monotonic_decreasing
    assert table["percentile"].iloc[0] == 100
    np.testing.assert_allclose(table["typical"] + table["specific"], table["prediction"])
    assert table.eval("low < prediction < high and fit_low <= fit_high").all()
    assert table["p_direction"].between(0.5, 1).all()


def test_the_mouse_columns_are_those_of_effects(colitis, table):
    effects = orthocast.effects(colitis).set_index("entrez").loc[table["mouse_entrez"]]
    np.testing.assert_array_equal(
        table[["mouse_log2fc", "mouse_effect"]], effects[["log2fc", "effect"]]
    )


def test_reversing_the_contrast_negates_the_prediction_and_keeps_the_verdict(colitis, table):
    flipped = orthocast.predict(colitis, tissue="colon", flip=True)
    assert (table["typical"] == 0).all()
    np.testing.assert_allclose(
        by_gene(flipped)[["prediction", "high"]], -by_gene(table)[["prediction", "low"]], atol=1e-6
    )
    assert flipped.attrs["applicability"]["summary"] == table.attrs["applicability"]["summary"]


def test_a_stated_disease_adds_the_tissues_usual_response(colitis, table):
    stated, flipped = (
        orthocast.predict(colitis, tissue="colon", disease="other", flip=flip)
        for flip in (False, True)
    )
    assert by_gene(stated)["typical"].equals(by_gene(flipped)["typical"])
    assert stated["typical"].std() > 0.1
    np.testing.assert_allclose(stated["typical"] + stated["specific"], stated["prediction"])
    assert by_gene(stated)["specific"].corr(by_gene(table)["prediction"]) == pytest.approx(1)


def test_a_recovery_that_is_stated_to_be_a_disease_is_questioned(data, real_colitis):
    recovery = data / "faults" / "recovery_d14_vs_d07.tsv.gz"
    table = orthocast.predict(recovery, tissue="colon", disease="other")
    assert "AGAINST_DISEASE" in [warning["code"] for warning in table.attrs["warnings"]]
    assert table.attrs["applicability"]["verdict"] == "unlikely"
    assert "Direction" not in topics(orthocast.predict(real_colitis, disease="other"))
    backwards = orthocast.predict(real_colitis, disease="other", flip=True)
    assert "Direction" in topics(backwards)
    assert backwards["p_direction"].max() < 0.6


def test_a_narrow_lead_of_another_tissues_markers_does_not_contradict_the_user():
    markers = TissueMarkers(("gut", "muscle", "brain"), np.arange(3)[:, None], np.zeros(3))
    expression = np.r_[85.5, 100, 10.5, np.arange(97)]
    profile = read_profile(*np.ones((3, 100)), expression)
    assert markers.recognise(profile) == "muscle"
    assert [markers.contradiction(profile, name) for name in markers.tissues] == [
        None,
        None,
        "muscle",
    ]


def test_a_recovering_colon_is_predicted_to_recover(data):
    table = orthocast.predict(data / "faults" / "recovery_d14_vs_d07.tsv.gz", tissue="colon")
    assert by_gene(table)["prediction"]["Mmp3"] < -1


def test_unrelated_experiments_in_one_tissue_get_different_predictions(data):
    studies = pd.read_table(data / "studies" / "studies.tsv")
    livers = studies.query("species == 'mouse' and tissue == 'liver'")["file"]
    tables = [orthocast.predict(data / "studies" / name, tissue="liver") for name in livers]
    r = pd.concat([by_gene(table)["prediction"] for table in tables], axis=1).corr().to_numpy()
    assert np.median(r[np.triu_indices(len(r), 1)]) < 0.6


def test_real_controls_split_at_random_get_next_to_nothing(data, real_colitis):
    matrix = pd.read_table(
        data / "studies" / "mouse_alzheimer_syn22108848_jax5xfad_11mo.tsv.gz", index_col=0
    )
    controls, rng = matrix.filter(regex="^c_"), np.random.default_rng(0)
    size = orthocast.predict(real_colitis)["prediction"].std()
    names = [f"{'cd'[n % 2]}_{n}" for n in range(controls.shape[1])]
    tables = [
        orthocast.predict(controls.set_axis(rng.permutation(names), axis=1)) for _ in range(5)
    ]
    assert np.median([table["prediction"].std() for table in tables]) < 0.05 * size
    assert "likely" not in [table.attrs["applicability"]["verdict"] for table in tables]


def test_a_training_study_is_recognised_in_any_form_and_a_new_one_is_not(real_colitis, table):
    for source, flip in (real_colitis, False), (real_colitis.round(4), True):
        assert "GSE131032" in topics(orthocast.predict(source, flip=flip))["Training data"]
    assert "Training data" not in topics(table)


def test_a_signal_is_not_clear_beside_no_significant_gene(data):
    table = orthocast.predict(data / "studies" / "mouse_ibd_tct_rag2.tsv.gz")
    assert topics(table)["Signal"].startswith("weak")
    assert table.attrs["applicability"]["verdict"] != "likely"


def test_a_rats_columns_are_named_after_it(data):
    table = orthocast.predict(data / "more_studies" / "rat_fasting_GSE7623_24h.tsv.gz")
    assert list(table) == COLUMNS.replace("mouse", "rat").split()


def test_a_misspelt_tissue_is_refused(colitis):
    with pytest.raises(orthocast.OrthocastError, match="did you mean liver"):
        orthocast.predict(colitis, tissue="livr")


def test_the_fit_method_predicts_its_own_line(colitis, table):
    fit = orthocast.predict(colitis, method="fit")
    assert "typical" not in fit
    assert by_gene(fit)["prediction"].equals(by_gene(table)["fit_prediction"])


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_blown_up_into_findings(table, seed):
    quiet = orthocast.predict(noise(seed), tissue="gut")
    assert quiet.attrs["applicability"]["verdict"] == "no_signal"
    assert quiet["specific"].std() < 0.03 * table["specific"].std()


@pytest.mark.parametrize("column", ["log2fc", "stat"])
def test_a_bare_column_of_effect_sizes_is_judged_by_its_modules(data, column):
    real = orthocast.effects(data / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz")
    bare = pd.DataFrame({"gene": real["symbol"], column: real["log2fc"]})
    shuffled = bare.assign(gene=bare["gene"].sample(frac=1, random_state=0).to_numpy())
    assert orthocast.applicability(bare)["clues"]["signal"] == 1
    assert orthocast.applicability(shuffled)["verdict"] == "no_signal"


def test_an_unseen_tissue_rests_on_all_tissues_and_says_so(colitis, table):
    unseen = orthocast.predict(colitis, tissue="retina")
    assert any("has not seen 'retina'" in note for note in unseen.attrs["notes"])
    assert unseen.attrs["applicability"]["tissue"] is None
    assert 0.3 < by_gene(unseen)["prediction"].corr(by_gene(table)["prediction"]) < 1


@pytest.mark.parametrize(("disease", "tissue"), [("nash", "liver"), ("coeliac", "gut")])
def test_the_tissue_is_inferred_from_expression(simulated_model, disease, tissue):
    table = orthocast.predict(experiment(disease=disease, seed=9), model=simulated_model)
    assert any(f"assumed {tissue}" in note for note in table.attrs["notes"])


def test_real_colitis_points_to_known_human_genes(cli, data, tmp_path):
    study = data / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz"
    done = cli("predict", study, "-o", tmp_path / "colitis.tsv")
    assert (done.status, done.out) == (0, "")
    assert "assumed gut" in done.err
    assert "Verdict: The prediction is likely" in done.err
    top = pd.read_table(tmp_path / "colitis.tsv").head(100).query("prediction > 0")
    assert {"S100A9", "MMP3"} <= {*top["human_symbol"]}


def test_the_command_prints_what_python_returns(cli, table):
    done = cli("demo")
    assert "simulated" in done.err
    printed = pd.read_table(StringIO(done.out), keep_default_na=False)
    pd.testing.assert_frame_equal(printed, table, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda matrix: matrix.drop(columns=["d_1", "d_2"]), [], "3"),
        (lambda matrix: matrix, ["--case", "d_1,d_2,c_1", "--control", "c_1,c_2,c_3"], "c_1"),
        (lambda matrix: experiment("human"), [], "human"),
        (lambda matrix: matrix.rename(index="x{}".format), [], "known"),
        (lambda matrix: matrix[:1000], [], "3,000"),
        (lambda matrix: matrix, ["--model", "nowhere.orthocast"], "nowhere"),
    ],
)
def test_bad_input_is_one_line_and_no_file(cli, tmp_path, change, options, cause):
    change(experiment()).to_csv(tmp_path / "input.csv")
    done = cli("predict", tmp_path / "input.csv", *options, "-o", tmp_path / "out.tsv")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert cause in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["input.csv"]


def test_applicability_prints_json_with_either_classifier(cli, colitis, table, tmp_path):
    colitis.to_csv(tmp_path / "input.csv")
    ours, papers = (
        json.loads(cli("applicability", tmp_path / "input.csv", "--tissue", "gut", *options).out)
        for options in ([], ["--classifier", "paper"])
    )
    assert ours["probability"] == table.attrs["applicability"]["probability"]
    assert [reason.partition(":")[0] for reason in ours["reasons"]] == [
        *("Signal", "Gene coverage", "Human responses"),
        *("Tissue support", "Track record"),
    ]
    votes = [threshold["improves"] for threshold in papers["thresholds"]]
    assert (len(votes), papers["probability"]) == (117, np.mean(votes))


def test_predicting_loads_no_heavy_library(tmp_path):
    experiment().to_csv(tmp_path / "input.csv")
    program = (
        "import sys; from orthocast.cli.main import run;"
        "assert run(['predict', 'input.csv', '-o', 'out.tsv']) == 0;"
        "print(*sys.modules.keys() & {'numba', 'sklearn', 'scipy', 'grpc', 'rich', 'jinja2'})"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, check=True
    )
    assert done.stdout.split() == []


def test_a_heavy_tailed_statistic_of_noise_is_no_signal_without_p_values():
    matrix = noise(0)
    case, control = matrix.filter(like="d_"), matrix.filter(like="c_")
    results = pd.DataFrame({"log2fc": case.mean(axis=1) - control.mean(axis=1)})
    results["stat"] = stats.ttest_ind(case, control, axis=1).statistic
    assert orthocast.applicability(results)["verdict"] == "no_signal"


@pytest.mark.parametrize("columns", [["log2fc", "statistic"], ["log2fc"], ["statistic"]])
def test_a_table_without_p_values_is_translated_but_not_called_clear(real_colitis, columns):
    table = orthocast.predict(real_colitis[["symbol", *columns]])
    assert topics(table)["Signal"].startswith("not tested")
    assert table["specific"].std() > 0.05


def test_a_tissue_that_the_markers_contradict_is_questioned(real_colitis):
    notes = {
        name: orthocast.predict(real_colitis, tissue=name).attrs["notes"]
        for name in ("colon", "brain")
    }
    assert "Tissue: gut." in notes["colon"]
    assert "Tissue: brain, as given, but its marker genes point to gut." in notes["brain"]


def test_a_few_diseases_make_nothing_near_certain(simulated_model):
    verdict = orthocast.applicability(experiment(), model=simulated_model, tissue="gut")
    assert 1 / 8 <= verdict["probability"] <= 7 / 8
    assert "6 held-out diseases" in verdict["reasons"][-1]


def test_a_tissue_that_is_no_text_is_a_clear_error(colitis):
    for verb in partial(orthocast.predict, colitis), partial(orthocast.explain, "Il1b"):
        with pytest.raises(orthocast.OrthocastError, match="tissue"):
            verb(tissue=np.nan)
