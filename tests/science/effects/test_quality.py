from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.notes import warnings_in
from orthocast.science.effects.quality import separation
from orthocast.usecases.effects import measure_effects, open_dataset
from tests.experiments import count_matrix, log_matrix


def flags(effects):
    return effects.quality.query("flag != ''").set_index("sample")["flag"].to_dict()


def codes(effects):
    return [warning["code"] for warning in warnings_in(effects.notes)]


@pytest.mark.parametrize("size", [3, 10])
def test_sound_groups_are_said_to_separate(size):
    effects = measure_effects(count_matrix(size, size))
    assert (flags(effects), codes(effects)) == ({}, [])
    assert any(note.startswith("The groups separate:") for note in effects.notes)


def test_groups_that_do_not_differ_are_said_not_to_separate():
    effects = measure_effects(count_matrix(10, 10, shift=0))
    assert codes(effects) == ["GROUPS_NOT_SEPARATED"]
    nearer = effects.quality.query("distance_other < distance_own")["sample"]
    assert flags(effects) == dict.fromkeys(nearer, "nearer")
    assert ", ".join(nearer) in warnings_in(effects.notes)[0]["message"]


def test_a_mild_case_is_named_but_not_called_swapped():
    matrix = log_matrix(6, 6)
    matrix["d_1"] = log_matrix(6, 6, shift=0.8)["d_1"]
    effects = measure_effects(matrix)
    assert flags(effects) == {"d_1": "nearer"}
    assert "d_1" in separation(effects.quality)


@pytest.mark.parametrize(("own", "code"), [(1.1, None), (1.5, "NEARER_OTHER_GROUP")])
def test_a_sample_between_the_groups_is_named_and_one_well_across_is_a_warning(own, code):
    quality = {"distance_own": [own, *[0.5] * 5], "distance_other": [1] * 6}
    note = separation(quality | {"sample": list("ZBCDEF"), "flag": [""] * 6})
    assert (": Z." in note, getattr(note, "code", None)) == (True, code)


def test_every_swap_in_a_real_colitis_study_is_named(data):
    dataset = open_dataset(data / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz")
    sound = measure_effects(dataset)
    assert codes(sound) == []
    for case, control in product(sound.contrast.case, sound.contrast.control):
        swapped = dataset.values.rename(columns={case: control, control: case})
        assert {case, control} <= {*flags(measure_effects(replace(dataset, values=swapped)))}


@pytest.mark.parametrize("size", [3, 10])
def test_swapped_samples_are_named(size):
    effects = measure_effects(count_matrix(size, size).rename(columns={"d_2": "c_3", "c_3": "d_2"}))
    assert flags(effects) == {"d_2": "swapped", "c_3": "swapped"}
    assert any(note.startswith("Probably swapped") and "d_2, c_3" in note for note in effects.notes)


@pytest.mark.parametrize("size", [3, 10])
def test_an_outlier_is_named(size):
    matrix = log_matrix(size, size)
    matrix["c_2"] += np.random.default_rng(1).normal(0, 1.5, len(matrix))
    assert flags(measure_effects(matrix)) == {"c_2": "outlier"}


def test_a_swap_shows_through_a_batch_that_is_adjusted_for():
    matrix = log_matrix(6, 6).rename(columns={"d_1": "c_1", "c_1": "d_1"})
    matrix.iloc[:, ::2] += np.random.default_rng(1).normal(0, 3, (len(matrix), 1))
    sheet = pd.DataFrame({"sample": matrix.columns, "batch": [*"ab"] * 6})
    assert set(flags(measure_effects(matrix, samples=sheet, covariates="batch"))) == {"d_1", "c_1"}


def test_coordinates_and_distances_equal_their_definitions():
    matrix = log_matrix(4, 4, genes=450)
    quality = measure_effects(matrix).quality
    profiles = (matrix.T - matrix.mean(axis=1)).to_numpy()
    left, sizes, _ = np.linalg.svd(profiles, full_matrices=False)
    np.testing.assert_allclose(quality[["pc1", "pc2"]].abs(), np.abs(left * sizes)[:, :2])
    shares = sizes[:2] ** 2 / np.square(sizes).sum()
    np.testing.assert_allclose(quality.loc[0, ["pc1_share", "pc2_share"]].astype(float), shares)
    rest, others = profiles[1:4], profiles[4:]
    squares = 4 * (profiles[:4].var(axis=0) + others.var(axis=0))
    spread = (3 * rest.var(axis=0) + 4 * others.var(axis=0) + np.median(squares)) / 11
    telling = np.argsort(np.square(rest.mean(axis=0) - others.mean(axis=0)) / spread)[-50:]
    expected = [
        np.sqrt((np.square(profiles[0] - group.mean(axis=0)) / spread)[telling].mean())
        for group in (rest, others)
    ]
    np.testing.assert_allclose(quality[["distance_own", "distance_other"]].iloc[0], expected)


@pytest.mark.parametrize("study", ["cholestasis_PRJNA1004741_pnac", "ibd_tct_rag2"])
def test_the_signal_is_not_clear_where_no_gene_differs(data, study):
    effects = measure_effects(data / "studies" / f"mouse_{study}.tsv.gz")
    assert effects.table["qvalue"].min() > 0.05
    assert any(r.startswith("Signal: weak") for r in orthocast.applicability(effects)["reasons"])
