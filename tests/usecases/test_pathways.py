import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import orthocast
from benchmarks.pathway_findings import TABLES, control_splits, shares
from orthocast.errors import InputError
from tests.experiments import log_matrix
from tests.gene_sets import gene_sets, write_gmt
from tests.prerequisites import ROOT


@pytest.fixture(scope="module")
def table():
    return orthocast.pathways(log_matrix(), gene_sets(), tissue="gut")


def test_the_sets_that_move_are_found_with_their_signs(table):
    sets = table.set_index("pathway")
    assert sets["mouse_nes"]["up"] > 2 > -2 > sets["mouse_nes"]["down"]
    assert set(sets.index[sets["mouse_qvalue"] < 0.01]) == {"up", "down"}
    assert table["prediction_nes"].abs().is_monotonic_decreasing


def test_typical_and_specific_are_the_means_of_a_sets_genes(table):
    genes = orthocast.predict(log_matrix(), tissue="gut").set_index("human_symbol")
    means = genes.loc[gene_sets()["up"], ["typical", "specific"]].mean()
    np.testing.assert_allclose(table.set_index("pathway").loc["up", means.index].tolist(), means)


def test_mouse_sets_in_a_file_give_the_same_as_human_ones(table, tmp_path):
    gmt = write_gmt(tmp_path / "mouse.gmt", gene_sets("mouse"))
    pd.testing.assert_frame_equal(orthocast.pathways(log_matrix(), gmt, tissue="gut"), table)


def test_no_set_is_marked_without_a_signal():
    table = orthocast.pathways(log_matrix(shift=0), gene_sets(), tissue="gut")
    assert set(table["status"]) == {""}
    assert "no signal" in table.attrs["notes"][-1]


def test_both_rankings_are_exported_for_gsea(tmp_path):
    orthocast.pathways(log_matrix(), gene_sets(), method="fit", rnk=tmp_path / "dss.rnk")
    genes = orthocast.predict(log_matrix(), method="fit").set_index("human_symbol")
    for side, column in ("mouse", "mouse_effect"), ("prediction", "prediction"):
        scores = pd.read_csv(tmp_path / f"dss.{side}.rnk", sep="\t", header=None, index_col=0)[1]
        assert scores.is_monotonic_decreasing
        np.testing.assert_allclose(scores[genes.index], genes[column])


def test_sets_of_unknown_genes_are_refused(tmp_path):
    sets = {"yeast": [f"YAL{number:03}W" for number in range(40)]}
    with pytest.raises(InputError, match="None of the 1 gene sets"):
        orthocast.pathways(log_matrix(), sets, rnk=tmp_path / "dss")
    assert not list(tmp_path.iterdir())


COLITIS = "studies/mouse_ibd_GSE131032_dss_d7_8.tsv.gz"
INFLAMED = ["HALLMARK_INTERFERON_GAMMA_RESPONSE", "HALLMARK_TNFA_SIGNALING_VIA_NFKB"]


def found(table, side):
    """The sign of each set or cell type at q < 0.05."""
    table = table[table[f"{side}_qvalue"] < 0.05]
    return dict(zip(table.iloc[:, 0], np.sign(table[f"{side}_nes"]), strict=True))


@pytest.mark.parametrize("columns", [None, *TABLES.values()], ids=["matrix", *TABLES])
def test_colitis_has_interferon_and_tnf_up_and_down_when_reversed(data, columns):
    source = data / COLITIS
    if columns:
        source = orthocast.effects(source)[["symbol", *columns]]
    has_test = columns is None or "pvalue" in columns
    expected = INFLAMED if has_test else INFLAMED[:1]  # only the strongest sets are found then
    for flip, sign in (False, 1), (True, -1):
        table = orthocast.pathways(source, flip=flip)
        for side in "mouse", "prediction":
            assert {found(table, side).get(name) for name in expected} == {sign}
    codes = [warning["code"] for warning in table.attrs["warnings"]]
    assert ("SETS_WITHOUT_PVALUES" in codes) != has_test


def test_an_unrelated_experiment_moves_other_pathways(data):
    table = orthocast.pathways(data / "studies/mouse_muscle_disuse_GSE161693_hls7d.tsv.gz")
    assert found(table, "mouse")
    assert 1 not in map(found(table, "mouse").get, INFLAMED)


def test_healthy_mice_split_at_random_give_next_to_nothing(data):
    studies = "cholestasis_PRJNA1004741_pnac", "influenza_muscle_d3", "brain_aging_GDS2082_old"
    matrices = (pd.read_table(data / f"studies/mouse_{n}.tsv.gz", index_col=0) for n in studies)
    splits = (split for matrix in matrices for split in control_splits(matrix, 2))
    rows = pd.DataFrame(row for split in splits for row in shares(split, as_tables=True))
    means = rows.groupby(["input", "sets"])[["mouse", "prediction"]].mean()
    assert means.max(axis=None) <= 0.05


@pytest.mark.parametrize(
    ("study", "up", "down", "absent"),
    [
        ("liver_fibrosis_E-MTAB-13804_ccl4", "Hepatic stellate cells", "Hepatocytes", "Neurons"),
        ("alzheimer_syn22108848_jax5xfad_11mo", "Microglia", "Neurons", "Hepatocytes"),
        ("ckd_GSE118339_uuo14d", "Fibroblasts", "Proximal tubule cells", "Microglia"),
    ],
)
def test_each_disease_has_its_own_cell_types_which_reverse_with_it(data, study, up, down, absent):
    for flip, sign in (False, 1), (True, -1):
        table = orthocast.cell_types(data / f"studies/mouse_{study}.tsv.gz", flip=flip)
        assert absent not in set(table["cell_type"])
        for side in "mouse", "prediction":
            assert [found(table, side).get(name) for name in (up, down)] == [sign, -sign]


@pytest.mark.parametrize("verb", [orthocast.pathways, orthocast.cell_types])
def test_only_a_stated_disease_adds_the_typical_response(verb):
    plain, stated = (verb(log_matrix(), tissue="gut", disease=name) for name in (None, "other"))
    assert not plain["typical"].any()
    assert stated["typical"].all()


def test_testing_pathways_loads_no_heavy_library():
    job = (
        "import sys, orthocast; from tests.experiments import log_matrix;"
        "orthocast.pathways(log_matrix(), 'reactome'); orthocast.cell_types(log_matrix());"
        "assert not {'scipy', 'sklearn', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", job], check=True, cwd=ROOT)
