import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from tests.experiments import log_matrix
from tests.gene_sets import gene_sets, write_gmt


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


def test_colitis_is_inflamed_before_and_after_translation(data):
    table = orthocast.pathways(data / "studies/mouse_ibd_GSE131032_dss_d7_8.tsv.gz", "hallmark")
    inflammation = table.set_index("pathway").loc["HALLMARK_INTERFERON_GAMMA_RESPONSE"]
    assert inflammation["status"] == "both"
    assert inflammation["prediction_nes"] > 2
