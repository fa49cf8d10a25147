import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import orthocast
from orthocast.errors import InputError
from orthocast.science.dataset import Dataset
from orthocast.usecases.effects import EFFECTS, measure_effects, open_dataset
from tests.experiments import UP, count_matrix, log_matrix, result_table, symbols

STATISTICS = ["ztest", "moderated"]
MATRIX = log_matrix(4, 4)
SHEET = pd.DataFrame(
    {
        "sample": MATRIX.columns,
        "state": ["KO, treated"] * 4 + ["WT"] * 4,
        "pair": [1, 2, 3, 4] * 2,
        "cage": [*"aabbccdd"],
        "weight": [20.5, 21, 22, 23, 24, 25, 26, None],
    }
)[::-1]


def table(source, **options):
    return measure_effects(source, **options).table.set_index("symbol")


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize(
    "matrix",
    [MATRIX, 2**MATRIX, MATRIX.sub(MATRIX.mean(axis=1), axis=0), count_matrix(4, 4)],
    ids=["log", "linear", "centred", "counts"],
)
def test_a_planted_change_is_recovered_on_every_scale(matrix, statistic):
    found = table(matrix, statistic=statistic).reindex(matrix.index)
    assert found["log2fc"][:UP].median() == pytest.approx(2, abs=0.2)
    assert found["effect"][UP : 2 * UP].median() < -1.5
    assert (found["effect"].mean(), found["effect"].std()) == pytest.approx((0, 1))


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("simulate", [log_matrix, count_matrix])
def test_noise_gives_next_to_no_significant_gene(simulate, statistic):
    noise = (simulate(genes=15_000, shift=0, seed=seed) for seed in range(3))
    assert sum((table(each, statistic=statistic)["qvalue"] < 0.05).sum() for each in noise) <= 3


@pytest.mark.parametrize(
    "contrast",
    [
        {"case": "d_4, d_3,d_2,D_1", "control": ["c_1", "c_2", "c_3", "c_4"]},
        {"samples": SHEET, "group": "State", "case": "KO, treated", "control": "wt"},
        {"samples": SHEET, "group": "cage", "case": "c,d", "control": "a,b", "flip": True},
    ],
)
def test_every_way_to_state_a_contrast_gives_the_same_result(contrast):
    pd.testing.assert_frame_equal(table(MATRIX, **contrast), table(MATRIX))


def test_prefixes_count_only_at_the_start_of_a_name():
    renamed = MATRIX.rename(columns={"d_1": "d_chronic_1", "c_1": "c_old_1", "c_4": "sick_d_4"})
    contrast = measure_effects(renamed).contrast
    assert (contrast.case[0], contrast.control) == ("d_chronic_1", ("c_old_1", "c_2", "c_3"))


def test_pairing_removes_differences_between_pairs():
    paired = MATRIX + np.tile(np.random.default_rng(1).normal(0, 2, (len(MATRIX), 4)), 2)
    options = {"samples": SHEET, "covariates": "pair"}
    np.testing.assert_allclose(
        table(paired, **options)["statistic"], table(MATRIX, **options)["statistic"]
    )


def test_repeated_counts_add_up():
    counts = count_matrix()
    split = pd.concat([counts // 2, (counts - counts // 2).rename(index=str.upper)])
    pd.testing.assert_frame_equal(table(split), table(counts))


@pytest.mark.parametrize(("collapse", "log2fc"), [("highest-mean", 0), ("largest-fold-change", 3)])
def test_one_probe_stands_for_its_gene(collapse, log2fc):
    gene = MATRIX.index[-1]
    dim = MATRIX.loc[[gene]] - np.repeat([1, 4], 4)
    found = table(pd.concat([dim, MATRIX]), collapse=collapse).loc[gene, "log2fc"]
    assert found == pytest.approx(log2fc, abs=0.6)


def test_every_row_is_accounted_for():
    odd = {"Mystery1": "used", MATRIX.index[0]: "merged", "1-Mar": "dropped", "A /// B": "dropped"}
    extra = (MATRIX[: len(odd)] - 1).set_axis(list(odd))
    matrix = pd.concat([MATRIX, extra]).rename_axis("gene")
    matrix.iloc[1], matrix.iloc[2, :3] = 5.0, np.nan
    account = orthocast.validate(matrix)
    assert account["id"].tolist() == matrix.index.tolist()
    assert account["status"].tolist()[-4:] == list(odd.values())
    assert account["reason"].tolist()[:3] == [
        "",
        "the same value in every sample",
        "fewer than two values in a group",
    ]
    found = table(matrix)
    assert len(found) == (account["status"] == "used").sum()
    assert found.loc["Mystery1", "entrez"] is pd.NA


def test_validate_needs_no_contrast_but_checks_one_that_is_given():
    matrix = MATRIX.add_prefix("sample ")
    assert (orthocast.validate(matrix)["status"] == "used").all()
    with pytest.raises(InputError, match="Too few samples"):
        orthocast.validate(matrix, case="sample d_1", control="sample c_1")


def test_the_notes_echo_species_scale_and_direction():
    notes = " ".join(orthocast.effects(2 ** log_matrix(species="human"), flip=True).attrs["notes"])
    assert "Species: human, detected" in notes
    assert "Scale: linear; taken as log2(x)" in notes
    assert "higher in 3 case samples (c_1, c_2, c_3)" in notes


@pytest.mark.parametrize(
    ("source", "options", "reason"),
    [
        (MATRIX.add_prefix("x"), {}, "NO_CONTRAST"),
        (MATRIX, {"case": "d_1,d_2,d_3"}, "NO_CONTRAST"),
        (MATRIX, {"samples": SHEET, "group": "state"}, "NO_CONTRAST"),
        (MATRIX, {"case": "d_1,d_2,d_2", "control": "c_1,c_2,c_3"}, "TOO_FEW_SAMPLES"),
        (MATRIX, {"case": "d_1,d_2,c_1", "control": "c_1,c_2,c_3"}, "GROUPS_OVERLAP"),
        (MATRIX, {"case": "d_1,d_2,d_9", "control": "c_1,c_2,c_3"}, "UNKNOWN_SAMPLE"),
        (MATRIX, {"samples": SHEET, "covariates": "cage"}, "CONFOUNDED_DESIGN"),
        (MATRIX, {"samples": SHEET, "covariates": "sample"}, "CONFOUNDED_DESIGN"),
        (MATRIX, {"samples": SHEET, "covariates": "weight"}, "MISSING_COVARIATE"),
        (
            MATRIX,
            {"samples": SHEET, "covariates": "pair", "statistic": "ztest"},
            "COVARIATES_UNSUPPORTED",
        ),
        (MATRIX.assign(c_2=0.0), {}, "EMPTY_SAMPLE"),
        (MATRIX - 8, {"scale": "counts"}, "NEGATIVE_COUNTS"),
        (MATRIX, {"statistic": "limma"}, "BAD_OPTION"),
        (log_matrix(species="human"), {"species": "mouse"}, "WRONG_SPECIES"),
        (result_table(), {"case": "a", "control": "b"}, "CONTRAST_IN_TABLE"),
        (measure_effects(MATRIX), {"flip": True}, "ALREADY_MEASURED"),
    ],
)
def test_a_mistake_has_its_own_reason(source, options, reason):
    with pytest.raises(InputError) as refusal:
        orthocast.effects(source, **options)
    assert refusal.value.reason == reason


def test_the_dataset_is_left_as_it_was():
    dataset = open_dataset(count_matrix())
    before = dataset.values.copy()
    measure_effects(dataset)
    pd.testing.assert_frame_equal(dataset.values, before)


def test_stored_effects_come_back_equal():
    effects = measure_effects(MATRIX, samples=SHEET, covariates="pair")
    back = EFFECTS.unpack(EFFECTS.pack(effects))
    pd.testing.assert_frame_equal(back.frame(), effects.frame())
    assert (back.contrast.case, back.notes) == (effects.contrast.case, effects.notes)


CELLS = st.sampled_from([0, 0, 1, 2, 7, 30, 500, 1e6, 0.25, -3, 1e300, np.nan]) | st.integers(0, 99)
FEW_GENES = symbols(12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("statistic", STATISTICS)
@given(
    arrays(float, st.tuples(st.integers(1, 12), st.just(6)), elements=CELLS, fill=st.nothing()),
    st.sampled_from([None, "counts", "linear", "log"]),
)
def test_any_matrix_gives_finite_effects_or_a_domain_error(statistic, values, scale):
    frame = pd.DataFrame(
        values, FEW_GENES[: len(values)], ["d_1", "d_2", "d_3", "c_1", "c_2", "c_3"]
    )
    try:
        found = table(Dataset("matrix", frame), statistic=statistic, scale=scale)
    except InputError:
        return
    assert np.isfinite(found.drop(columns="entrez")).all(axis=None)
    assert found["qvalue"].between(found["pvalue"] - 1e-12, 1).all()


def test_names_may_come_as_an_index_or_as_numbers():
    by_index = {
        "case": MATRIX.filter(like="d_").columns,
        "control": MATRIX.filter(like="c_").columns,
    }
    pd.testing.assert_frame_equal(
        orthocast.validate(MATRIX, **by_index), orthocast.validate(MATRIX)
    )
    sheet = pd.DataFrame({"sample": MATRIX.columns, "ill": MATRIX.columns.str.startswith("d") * 1})
    by_level = table(MATRIX, samples=sheet, group="ill", case=1, control=0)
    pd.testing.assert_frame_equal(by_level, table(MATRIX))


@pytest.mark.parametrize("name", ["statistic", None])
def test_a_series_is_a_statistic_for_each_gene(name):
    statistics = table(MATRIX)["statistic"]
    pd.testing.assert_series_equal(table(statistics.rename(name))["statistic"], statistics)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (MATRIX.T, "genes are in the columns"),
        (MATRIX.to_numpy(), "path or a pandas DataFrame"),
        (count_matrix(4, 4).iloc[:, :1], "give their folder"),
        (count_matrix(4, 4).head(20) % 3, "too few reads: 20"),
    ],
)
def test_data_in_the_wrong_shape_is_told_the_way_out(source, words):
    with pytest.raises(InputError, match=words):
        orthocast.effects(source)


@pytest.mark.parametrize("is_its_name", [True, False])
def test_a_hash_comments_a_sample_out_unless_it_is_part_of_its_name(is_its_name):
    matrix = MATRIX.rename(columns={"d_1": "#d_1"}) if is_its_name else MATRIX
    sheet = SHEET.replace({"sample": {"d_1": "#d_1"}})
    assert len(open_dataset(matrix, samples=sheet).samples) == 7 + is_its_name


def test_a_contrast_compares_the_samples_of_a_table_that_also_holds_results():
    counts = count_matrix().add_prefix("s")
    both = counts.assign(KO_log2FoldChange=np.linspace(-1, 1, len(counts)), KO_padj=0.5)
    contrast = {"case": list(counts.filter(like="d_")), "control": list(counts.filter(like="c_"))}
    expected = measure_effects(counts, **contrast).table
    pd.testing.assert_frame_equal(measure_effects(both, **contrast).table, expected)
    assert open_dataset(both).kind == "table"
