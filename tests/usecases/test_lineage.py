import json

import numpy as np
import pandas as pd
import pytest

import orthocast
from benchmarks.lineage_tasks import markers, negative_sets, scored_matrix, standards_table
from orthocast.errors import InputError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.writing import write_table
from orthocast.usecases.genes import gene_table
from orthocast.usecases.lineage import RANKING, annotate, rank_by_lineage
from tests.lineages import names, recovered, standards, tissue

MATRIX = tissue()
KNOWN = standards(range(20))
either_method = pytest.mark.parametrize("method", ["ensemble", "nanodissection"])


def chosen(ranking):
    return next(tier["tier"] for tier in ranking.attrs["tiers"] if tier["chosen"])


def renamed(column):
    """From the simulated names to real genes' identifiers."""
    ids = gene_table().orthologs[column].astype(str)
    return dict(zip(MATRIX.index, ids, strict=False))


@either_method
def test_every_gene_is_ranked_and_the_unlisted_lineage_leads(method):
    matrix = MATRIX.copy()
    matrix.loc["G999"] = 0.0
    ranking = orthocast.lineage(matrix, KNOWN, method=method)
    assert list(ranking)[:3] == ["gene", "score", "rank"]
    assert sorted(ranking["gene"]) == sorted(matrix.index)
    assert list(ranking["rank"]) == list(range(1, len(matrix) + 1))
    assert ranking["score"].is_monotonic_decreasing
    assert ranking["gene"].iloc[-1] == "G999"
    assert recovered(ranking) >= 0.75
    json.dumps(ranking.attrs, allow_nan=False)


@either_method
def test_random_standards_do_not_rank_first_for_having_been_trained_on(method):
    datasets = [read_dataset(tissue(samples=150))]
    tables = pd.concat(
        rank_by_lineage(datasets, standards(range(start, start + 40)), method=method).table
        for start in range(300, 1500, 120)
    )
    noise = tables[tables["gene"].isin(names(range(300, 1500)))].groupby("standard")["rank"].mean()
    assert noise["positive"] == pytest.approx(noise[""], abs=75)
    assert tables["precision"][tables["rank"] == 100].mean() < 0.2


@either_method
@pytest.mark.parametrize("size", [20, 300])
def test_a_tier_of_random_genes_changes_neither_the_tier_nor_the_ranking(method, size):
    tiers = range(5), range(5, 20)
    clean = orthocast.lineage(MATRIX, standards(*tiers), method=method)
    noisy = orthocast.lineage(MATRIX, standards(*tiers, range(500, 500 + size)), method=method)
    assert chosen(clean) == chosen(noisy) == 2
    pd.testing.assert_series_equal(
        *(frame.set_index("gene")["score"].sort_index() for frame in (clean, noisy)), atol=1e-3
    )


def test_a_tier_of_two_good_markers_is_used():
    assert chosen(orthocast.lineage(tissue(strength=1.5), standards([0], [1, 2]))) == 2


def test_an_svm_on_all_tiers_at_once_is_worse():
    known, noise = range(20), range(500, 800)
    tiered = orthocast.lineage(MATRIX, standards(known, noise), method="nanodissection")
    merged = orthocast.lineage(MATRIX, standards([*known, *noise]), method="nanodissection")
    assert recovered(merged) < recovered(tiered) - 0.2


@either_method
def test_a_validation_set_overrules_the_standards(method):
    table = standards(range(10), range(180, 220))
    first, second = (pd.DataFrame({"gene": names(g)}) for g in (range(30, 60), range(220, 240)))
    assert chosen(orthocast.lineage(MATRIX, table, method=method, validation=first)) == 1
    assert chosen(orthocast.lineage(MATRIX, table, method=method, validation=second)) == 2


@either_method
def test_the_samples_that_carry_the_signal_are_named(method):
    matrix = tissue(strength=0)
    matrix.iloc[:60, [3, 17]] += 1.5
    samples = orthocast.lineage(matrix, KNOWN, method=method).attrs["samples"]
    assert {sample["sample"] for sample in samples[:2]} == {"s0_3", "s0_17"}


def test_the_ensemble_works_from_one_marker_and_no_negatives():
    ranking = orthocast.lineage(tissue(strength=1.5), standards([0], negatives=()))
    assert recovered(ranking, known=1) > 0.8
    assert ranking["precision"].isna().all()


def test_matrices_on_different_scales_with_different_genes_and_ids_add_up():
    symbols, entrez = renamed("human_symbol"), renamed("human_entrez")
    first = tissue(samples=12).drop(names(range(50, 60))).rename(symbols)
    linear = (2 ** tissue(samples=12, seed=1)).iloc[::-1].rename(entrez)
    counts = (2 ** tissue(samples=12, seed=2) * np.arange(1, 13)).round().iloc[:-100].rename(entrez)
    known = KNOWN.assign(gene=KNOWN["gene"].map(symbols))
    original = {new: old for names in (symbols, entrez) for old, new in names.items()}
    alone, pooled = (
        ranking.assign(gene=ranking["gene"].map(original))
        for ranking in (orthocast.lineage(m, known) for m in (first, [first, linear, counts]))
    )
    assert sorted(pooled["gene"]) == sorted(MATRIX.index)
    assert recovered(pooled) >= max(recovered(alone) + 0.15, 0.7)


@pytest.mark.parametrize("column", ["human_symbol", "human_entrez", "mouse_symbol", "mouse_entrez"])
def test_standards_may_use_another_id_type_case_or_species(column):
    symbols = renamed("human_symbol")
    matrix = MATRIX.rename(symbols)
    expected = orthocast.lineage(matrix, KNOWN.assign(gene=KNOWN["gene"].map(symbols)))
    other = KNOWN.assign(gene=KNOWN["gene"].map(renamed(column)).str.lower())
    pd.testing.assert_frame_equal(orthocast.lineage(matrix, other), expected)


def test_row_order_and_a_fainter_repeat_of_a_gene_change_nothing():
    untidy = pd.concat([MATRIX.iloc[:5, ::-1].set_axis(MATRIX.columns, axis=1) - 1, MATRIX[::-1]])
    scores = [orthocast.lineage(m, KNOWN).set_index("gene")["score"] for m in (MATRIX, untidy)]
    pd.testing.assert_series_equal(scores[0], scores[1][scores[0].index], atol=1e-3)


def test_contradicted_and_missing_standards_are_dropped_and_named():
    ranking = orthocast.lineage(MATRIX, standards([*range(20), 60, 9999]))
    assert ranking.attrs["dropped"] == {
        "both positive and negative": ["G60"],
        "missing from the matrix, or constant in it": ["G9999"],
    }
    assert "both positive and negative: G60." in " ".join(ranking.attrs["notes"])
    assert ranking.set_index("gene")["standard"]["G60"] == ""


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (standards([60, 9999]), {}, "Too few standards are left: 0 positive.*G60.*G9999"),
        (standards(range(20), negatives=()), {"method": "nanodissection"}, "0 negative, where"),
        (standards(*([n] for n in range(21))), {}, "21 tiers"),
        (KNOWN, {"method": "svm"}, "one of ensemble, nanodissection"),
        (KNOWN, {"validation": KNOWN}, "Every validation gene is a standard"),
    ],
)
def test_what_cannot_be_ranked_is_a_clear_error(table, options, cause):
    with pytest.raises(InputError, match=cause):
        orthocast.lineage(MATRIX, table, **options)


def test_a_table_of_results_is_refused():
    results = MATRIX.iloc[:, :1].set_axis(["log2fc"], axis=1) - 8
    with pytest.raises(InputError, match="not a table of results"):
        orthocast.lineage(results, KNOWN)


def test_a_long_table_of_contrasts_is_refused():
    results = MATRIX.iloc[:, :1].set_axis(["log2fc"], axis=1).rename_axis("symbol").reset_index()
    long = pd.concat([results.assign(contrast=name) for name in ("low", "high")])
    with pytest.raises(InputError, match="several comparisons"):
        orthocast.lineage(long, KNOWN)


def test_a_stored_ranking_reads_back_the_same():
    ranking = rank_by_lineage([read_dataset(MATRIX)], KNOWN)
    stored = RANKING.unpack(RANKING.pack(ranking)).frame()
    pd.testing.assert_frame_equal(stored, ranking.frame())
    assert stored.attrs == ranking.frame().attrs


def test_saved_rankings_give_each_predicted_gene_its_likely_lineage(tmp_path):
    symbols, entrez = renamed("human_symbol"), renamed("human_entrez")
    matrix = tissue(strength=2).rename(entrez)
    for name, genes in (("first", range(20)), ("second", range(60, 80))):
        table = pd.DataFrame({"gene": [entrez[g] for g in names(genes)], "role": "positive"})
        write_table(orthocast.lineage(matrix, table.assign(set=name)), tmp_path / f"{name}.tsv")
    prediction = pd.DataFrame({"human_symbol": [*map(symbols.get, names([40, 100, 900])), "NONE"]})
    prediction.attrs["notes"] = ["kept"]
    annotated = annotate(prediction, sorted(tmp_path.iterdir()))
    assert list(annotated["lineage"]) == ["first", "second", "", ""]
    assert list(annotated["lineage_precision"] > 0.7) == [True, True, False, False]
    assert annotated.attrs == prediction.attrs


def test_a_label_needs_a_precise_rank_and_a_gene_that_marks_no_other_cell_type():
    ducts = ["CFTR", "SOX9", "KRT7", "EPCAM", "MUC6", "ELF3"]
    ranking = pd.DataFrame({"gene": [*ducts, "ZNF1", "TREM2", "ZNF2", "ZNF3"], "lineage": "duct"})
    ranking["precision"] = [0.9] * 9 + [0.4]
    ranking["standard"] = [""] * 8 + ["negative", ""]
    labelled = annotate(pd.DataFrame({"human_symbol": ranking["gene"]}), ranking)
    assert list(labelled["human_symbol"][labelled["lineage"] == "duct"]) == [*ducts, "ZNF1"]


def test_trem2_is_no_cholangiocyte_gene_though_both_rise_in_fatty_liver(data):
    liver = data / "lineage/liver_GSE135251.tsv.gz"
    for source in None, data / "lineage/markers_panglaodb.tsv":
        ranking = orthocast.lineage(liver, source, positive="Cholangiocytes")
        labelled = annotate(pd.DataFrame({"human_symbol": ranking["gene"]}), ranking)
        labels = labelled.set_index("human_symbol")["lineage"]
        assert list(labels[["KRT7", "TREM2"]]) == ["Cholangiocytes", ""]


def test_one_markers_paralogues_do_not_outrank_the_cell_types_own_genes(data):
    liver = data / "lineage/liver_GSE135251.tsv.gz"
    ranks = orthocast.lineage(liver, positive="Hepatic stellate cells").set_index("gene")["rank"]
    assert ranks[["COL1A1", "LUM"]].max() < 20 < 50 < ranks[["GSTM1", "GSTM4"]].min()


def test_a_bundled_cell_type_finds_its_unlisted_genes_only_in_its_own_tissue(data):
    ranking = orthocast.lineage(data / "lineage/glomeruli_GSE30528.tsv.gz", positive="Podocytes")
    unlisted = ranking.set_index("gene").loc[["SYNPO", "DDN"]]
    assert list(unlisted["standard"]) == ["", ""]
    assert unlisted["rank"].max() <= 50
    assert not ranking.attrs["warnings"]
    elsewhere = orthocast.lineage(data / "lineage/blood_SDY420.tsv.gz", positive="Podocytes")
    assert [warning["code"] for warning in elsewhere.attrs["warnings"]] == ["MARKERS_INDISTINCT"]


def test_a_ranking_without_precision_cannot_annotate():
    ranking = orthocast.lineage(MATRIX, standards([0]))
    with pytest.raises(InputError, match="single marker"):
        annotate(pd.DataFrame({"human_symbol": ["G1"]}), ranking)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("method", "top"), [("ensemble", 50), ("nanodissection", 150)])
def test_podocyte_genes_left_out_of_the_standards_rank_near_the_top_in_real_glomeruli(method, top):
    name, left_out = "glomeruli_GSE30528", ["NPHS2", "PTPRO"]
    known = sorted(markers("Podocytes") - set(left_out))
    table = standards_table([known], negative_sets(name, "Podocytes"))
    ranking = rank_by_lineage([scored_matrix(name)], table, method=method).table
    assert ranking.set_index("gene")["rank"][left_out].max() <= top


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"standards": ["G1"]}, "not a list"),
        ({"validation": ["G1"]}, "not a list"),
        ({"matrices": [MATRIX.iloc[:, [n]] for n in range(4)]}, "give their folder"),
    ],
)
def test_arguments_of_the_wrong_kind_are_told_the_way_out(arguments, words):
    with pytest.raises(InputError, match=words):
        orthocast.lineage(**{"matrices": MATRIX, "standards": KNOWN} | arguments)
