from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.usecases.effects import open_dataset
from tests.experiments import UP, log_matrix

NAMES = [f"{arm}_{i}" for arm in ("healthy", "vehicle", "good", "idle") for i in range(4)]


@pytest.fixture(scope="module")
def matrix():
    """`good` undoes the genes that rise, leaves those that fall, and lowers fifty others."""
    values = log_matrix(8, 8, shift=0).set_axis(NAMES, axis=1)
    values.iloc[:UP] += np.repeat([0, 2, 0, 2], 4)
    values.iloc[UP : 2 * UP, 4:] -= 2
    values.iloc[-50:, 8:12] -= 2
    return values


def sets(matrix):
    genes = list(matrix.index)
    return {
        "up": genes[:50],
        "down": genes[UP : UP + 50],
        "side": genes[-50:],
        "idle": genes[900:950],
    }


def test_a_drug_is_told_what_it_undoes_leaves_and_causes(matrix):
    good, idle = orthocast.rescue(matrix, gene_sets=sets(matrix)).itertuples()
    assert 0.4 < good.rescue_low < 0.5 < good.rescue_high < 0.6
    assert -0.1 < idle.rescue_low < 0 < idle.rescue_high < 0.1
    assert (good.pathways_undone, good.pathways_left, good.pathways_new) == ("up", "down", "side")
    counts = good.genes_undone, good.genes_left, good.genes_new
    assert counts == pytest.approx((UP, UP, 50), abs=12)
    assert set(good.top_new_genes.split(", ")) <= set(matrix.index[-50:])
    assert (idle.pathways_undone, idle.pathways_new) == ("", "")


def test_pathways_and_genes_have_rows_of_their_own(matrix):
    options = {"treated": "good", "gene_sets": sets(matrix)}
    pathways = orthocast.rescue(matrix, by="pathway", **options).set_index("pathway")
    assert pathways["rescue"][["up", "down"]].tolist() == pytest.approx([1, 0], abs=0.05)
    genes = orthocast.rescue(matrix, by="gene", **options).set_index("symbol")
    assert (genes["status"][matrix.index[-50:]] == "new").sum() >= 48


def test_a_batch_that_falls_unevenly_is_adjusted_for(matrix):
    batch = np.array([0, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 0, 1])
    shifted = matrix + np.outer(np.random.default_rng(0).normal(size=len(matrix)), batch)
    sheet = pd.DataFrame({"sample": NAMES, "arm": [name[:-2] for name in NAMES], "batch": batch})
    table = orthocast.rescue(shifted, samples=sheet, group="arm", covariates="batch")
    assert table["rescue"].tolist() == pytest.approx([0.5, 0], abs=0.04)


@pytest.mark.parametrize("undone", [1, 0])
def test_the_human_rescue_is_of_the_genes_that_change_in_patients(undone):
    patients = orthocast.atlas("ibd").set_index("symbol")
    values = log_matrix(6, 6, shift=0, genes=8000).set_axis(NAMES[:12], axis=1)
    human = patients.reindex(values.index.str.upper())
    theirs = human["log2fc"].where(human["qvalue"] < 0.05, 0).to_numpy()
    own = np.random.default_rng(1).normal(0, 0.3, len(values)) * (human["qvalue"] > 0.5).to_numpy()
    values += np.outer(theirs, np.repeat([0, 1, 1 - undone], 4))
    values += np.outer(own, np.repeat([0, 1, undone], 4))
    table = orthocast.rescue(values, disease="ibd", scale="centred")
    assert table["human_rescue"][0] == pytest.approx(undone, abs=0.05)
    assert 0.1 < table["rescue"][0] < 0.9
    assert table.attrs["warnings"] == []
    opposed = orthocast.rescue(
        values, disease="ibd", healthy="vehicle", vehicle="healthy", scale="centred"
    )
    assert [each["code"] for each in opposed.attrs["warnings"]] == ["DISEASE_UNLIKE_PATIENTS"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"treated": "vehicle"}, "must all differ"), ({"healthy": "sham"}, "'sham' is not")],
)
def test_bad_arms_are_refused(matrix, options, cause):
    with pytest.raises(InputError, match=cause):
        orthocast.rescue(matrix, **options)


def test_a_small_drug_arm_is_skipped_but_a_small_healthy_one_is_refused(matrix):
    assert orthocast.rescue(matrix.iloc[:, :-2])["treated"].tolist() == ["good"]
    with pytest.raises(InputError, match="healthy has 2"):
        orthocast.rescue(matrix.iloc[:, 2:])


def test_zinc_undoes_half_of_wilsons_disease(data):
    file = data / "triples" / "mouse_wilson_disease_GSE125637_zinc.tsv.gz"
    [zinc] = orthocast.rescue(file).itertuples()
    assert 0.3 < zinc.rescue_low < zinc.rescue_high < 0.7
    assert "HALLMARK_G2M_CHECKPOINT" in zinc.pathways_partly_undone


def test_real_vehicle_mice_posing_as_a_drug_rescue_nothing(data):
    dataset = open_dataset(data / "triples" / "mouse_cholestasis_PRJNA1004741_dlpc.tsv.gz")
    values = dataset.values.filter(regex="healthy|vehicle")
    for posing in list(combinations(values.filter(like="vehicle"), 3))[::4]:
        table = orthocast.rescue(values.rename(columns={name: f"drug_{name}" for name in posing}))
        assert table["rescue_low"][0] < 0 < table["rescue_high"][0]
        assert table["genes_undone"][0] == 0


def test_swapping_healthy_and_vehicle_mirrors_a_real_rescue(data):
    file = data / "triples" / "mouse_wilson_disease_GSE125637_zinc.tsv.gz"
    rescue = orthocast.rescue(file)["rescue"][0]
    swapped = orthocast.rescue(file, healthy="vehicle", vehicle="healthy")["rescue"][0]
    assert swapped == pytest.approx(1 - rescue, abs=1e-4)
