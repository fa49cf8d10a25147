import numpy as np
import pandas as pd
import pytest
from scipy import stats

from orthocast.errors import InputError
from orthocast.usecases.effects import measure_effects
from tests.experiments import result_table

FULL = result_table().assign(
    pvalue=lambda table: 2 * stats.norm.sf(table["stat"].abs()),
    qvalue=lambda table: stats.false_discovery_control(table["pvalue"]),
)


def measured(table, **options):
    return measure_effects(table, **options).table


@pytest.mark.parametrize("columns", [["stat"], ["log2fc", "stat"], ["log2fc", "pvalue"]])
def test_a_statistic_or_a_p_value_gives_the_rest(columns):
    table = measured(FULL[["gene", *columns]])
    np.testing.assert_allclose(
        table[["statistic", "pvalue", "qvalue"]], FULL[["stat", "pvalue", "qvalue"]]
    )
    np.testing.assert_allclose(table["effect"], stats.zscore(FULL["stat"], ddof=1))
    assert table["log2fc"].notna().all() == ("log2fc" in columns)


def test_q_values_are_undone_and_a_gene_without_one_is_missing():
    given = FULL[["gene", "log2fc", "qvalue"]].copy()
    given.loc[0, "qvalue"] = np.nan
    np.testing.assert_allclose(measured(given)["statistic"], FULL["stat"][1:], atol=0.02)


def test_a_fold_change_alone_has_no_significance():
    table = measured(FULL[["gene", "log2fc"]])
    assert table["statistic"].tolist() == FULL["log2fc"].tolist()
    assert table[["pvalue", "qvalue"]].isna().all(axis=None)


def test_a_p_value_rounded_to_zero_counts_as_the_smallest_given():
    table = measured(FULL[["gene", "log2fc", "pvalue"]].round({"pvalue": 3}))
    assert table["statistic"].abs().max() == pytest.approx(stats.norm.isf(0.0005))


def test_flip_reverses_the_signs_only():
    signed = ["log2fc", "statistic", "effect"]
    expected = measured(FULL)
    expected[signed] *= -1
    pd.testing.assert_frame_equal(measured(FULL, flip=True), expected)


def test_the_row_of_smallest_p_stands_for_a_gene():
    stronger = FULL[:1].assign(log2fc=-1, stat=-9, pvalue=1e-19)
    table = measured(pd.concat([FULL, stronger], ignore_index=True)).set_index("symbol")
    assert (len(table), table.loc[FULL["gene"][0], "statistic"]) == (len(FULL), -9)


@pytest.mark.parametrize(
    ("rows", "columns", "reason"),
    [
        ("qvalue < 0.05", ["log2fc", "qvalue"], "FILTERED_TABLE"),
        ("pvalue < 0.05", ["stat"], "FILTERED_TABLE"),
        ("abs(log2fc) > 0.5", ["log2fc"], "FILTERED_TABLE"),
        ("log2fc > 0", ["log2fc", "pvalue"], "ONE_DIRECTION"),
    ],
)
def test_a_cut_table_is_refused(rows, columns, reason):
    with pytest.raises(InputError) as refusal:
        measured(FULL.query(rows)[["gene", *columns]])
    assert refusal.value.reason == reason


def test_a_gene_that_is_switched_on_keeps_its_place_at_the_top():
    given = FULL.copy()
    given.loc[0, ["log2fc", "stat", "pvalue"]] = np.inf, np.nan, 1e-30
    top = measured(given).set_index("symbol").loc[given["gene"][0]]
    assert top["statistic"] == pytest.approx(stats.norm.isf(5e-31))
    assert top["log2fc"] == pytest.approx(FULL["log2fc"].abs().max(), rel=0.001)
