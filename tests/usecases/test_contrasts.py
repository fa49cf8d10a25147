import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from tests.experiments import UP, log_matrix
from tests.formats.test_single_cell import simulated
from tests.simulated import experiment

ARMS = ["water"] * 4 + ["low"] * 4 + ["high"] * 4
DOSES = ["none"] * 4 + ["5 mg/kg"] * 4 + ["20 mg/kg"] * 4


@pytest.fixture(scope="module")
def matrix():
    """The first genes rise by 0.1 for each mg/kg."""
    values = log_matrix(6, 6, shift=0)
    values.iloc[:UP] += 0.1 * np.repeat([0, 5, 20], 4)
    return values


def contrasts(matrix, columns=None, **options):
    sheet = pd.DataFrame({"sample": matrix.columns, "arm": ARMS, "dose": DOSES, **(columns or {})})
    return orthocast.contrasts(
        matrix, samples=sheet, **{"group": "arm", "control": "water"} | options
    )


def changes(table, matrix):
    """The mean fold change of the genes that respond, by contrast."""
    responding = table[table["symbol"].isin(matrix.index[:UP])]
    return responding.groupby("contrast", sort=False)["log2fc"].mean().round(1).to_dict()


def warning(table, code):
    return " ".join(each["message"] for each in table.attrs["warnings"] if each["code"] == code)


def test_each_level_and_the_trend_have_their_true_size(matrix):
    table = contrasts(matrix, trend="dose")
    assert changes(table, matrix) == {
        "low vs water": 0.5,
        "high vs water": 2,
        "trend over dose": 0.1,
    }
    assert changes(contrasts(matrix, control="HIGH", case="water"), matrix) == {"water vs high": -2}


def test_one_contrast_equals_effects(matrix):
    ours = contrasts(matrix, case="high").drop(columns="contrast")
    names = list(matrix)
    pd.testing.assert_frame_equal(
        ours, orthocast.effects(matrix, case=names[8:], control=names[:4])
    )


def test_arms_drawn_at_random_differ_in_no_gene():
    table = contrasts(log_matrix(6, 6, shift=0), trend="dose")
    assert (table["qvalue"] < 0.05).sum() <= 1
    assert "low vs water: The groups do not separate" in warning(table, "GROUPS_NOT_SEPARATED")


def test_a_small_level_is_named_and_skipped(matrix):
    table = contrasts(matrix, {"arm": [*ARMS[:6], "", "NA", *ARMS[8:]]}, trend="dose")
    assert list(changes(table, matrix)) == ["high vs water"]
    assert "low has 2" in warning(table, "LEVEL_SKIPPED")
    assert "Skipped trend over dose" in warning(table, "LEVEL_SKIPPED")


def test_a_stray_letter_case_joins_its_level_but_whole_groups_stay_apart(matrix):
    table = contrasts(matrix, {"arm": ["AA"] * 4 + ["Aa"] * 4 + ["KO"] * 3 + ["ko"]}, control="AA")
    assert changes(table, matrix) == {"Aa vs AA": 0.5, "KO vs AA": 2}


def test_an_interaction_is_the_response_less_that_of_the_baseline(matrix):
    values = log_matrix(6, 6, shift=0)
    values.iloc[:UP] += np.repeat([0, 1, 0.5, 3], 3)
    columns = {"arm": np.repeat(["water", "drug"] * 2, 3), "genotype": ["WT"] * 6 + ["KO"] * 6}
    table = contrasts(values, columns, within="genotype", baseline="WT")
    assert changes(table, values) == {
        "drug vs water in WT": 1,
        "drug vs water in KO": 2.5,
        "drug vs water, KO minus WT": 1.5,
    }
    table = contrasts(values, columns, within="genotype", baseline="KO")
    assert changes(table, values)["drug vs water, WT minus KO"] == -1.5


def test_split_parts_are_fitted_apart_and_a_thin_one_is_skipped(matrix):
    columns = {"arm": ["water", "high"] * 6, "cell": ["T"] * 8 + ["B"] * 4}
    table = contrasts(matrix, columns, split="cell")
    names = list(matrix)[:8]
    alone = orthocast.effects(matrix, case=names[1::2], control=names[::2])
    assert set(table["contrast"]) == {"T: high vs water"}
    pd.testing.assert_frame_equal(table.drop(columns="contrast"), alone)
    assert warning(table, "LEVEL_SKIPPED").startswith("Skipped B.")


def test_cells_summed_by_type_are_compared_within_each():
    cells, options = simulated(shift=2), {"group": "group", "columns": {"cell_type": "type"}}
    table = orthocast.contrasts(cells, control="WT", **options)
    found = (table["qvalue"] < 0.05).groupby(table["contrast"]).sum()
    assert found["B cell: KO vs WT"] <= 2 < 45 <= found["T cell: KO vs WT"]


def test_a_gene_missing_from_one_arm_keeps_its_other_contrasts(matrix):
    values = matrix.copy()
    values.iloc[0, 4:8] = np.nan
    table = contrasts(values)
    assert table["contrast"][table["symbol"] == values.index[0]].tolist() == ["high vs water"]


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({}, {"control": None}, "Give `control`.*water, low, high"),
        ({}, {"control": "watr"}, "'watr' is not"),
        ({}, {"baseline": "WT"}, "`within`"),
        ({}, {"covariates": "dose"}, "confounded"),
        ({"arm": ["water"] * 2 + ["low"] * 10}, {}, "Nothing can be compared.*water has 2"),
        ({"dose": np.repeat(["0", "6h", "2d"], 4)}, {"trend": "dose"}, "mixes units"),
        ({"dose": range(12)}, {"trend": "dose"}, "varies within"),
        ({}, {"trend": "arm"}, "needs numbers"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(matrix, columns, options, cause):
    with pytest.raises(InputError, match=cause):
        contrasts(matrix, columns, **options)


@pytest.fixture(scope="module")
def long_table():
    """A response, and its reverse."""
    first, second = experiment(), experiment(seed=1)
    arms = [
        first.iloc[:, :4],
        first.iloc[:, 4:],
        2 * second.iloc[:, :4].to_numpy() - second.iloc[:, 4:],
    ]
    names = [f"{arm}_{i}" for arm in ("well", "ill", "opposite") for i in range(4)]
    return orthocast.contrasts(pd.concat(arms, axis=1).set_axis(names, axis=1), control="well")


@pytest.mark.parametrize("verb", ["predict", "pathways"])
def test_a_verb_answers_for_every_contrast_of_the_table(long_table, cli, tmp_path, verb):
    table = getattr(orthocast, verb)(long_table)
    assert list(table["contrast"].unique()) == ["ill vs well", "opposite vs well"]
    long_table.to_csv(path := tmp_path / "long.csv", index=False)
    alone = getattr(orthocast, verb)(path, columns={"comparison": "opposite vs well"})
    own = table[table["contrast"] == "opposite vs well"].reset_index(drop=True)
    pd.testing.assert_frame_equal(own[alone.columns], alone)
    assert cli(verb, path).out.count("\n") == 1 + len(table)


def test_a_report_is_of_one_contrast(long_table, tmp_path):
    with pytest.raises(InputError, match="choose one"):
        orthocast.predict(long_table, report=tmp_path / "out.html")


def test_compare_ranks_the_contrasts_of_the_table(long_table):
    table = orthocast.compare(long_table, experiment("human")).set_index("experiment")
    assert table["r"]["ill vs well"] > 0.2 > -0.2 > table["r"]["opposite vs well"]
