"""One simulated comparison, and an unrelated one, laid out as many tools write them."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from orthocast.errors import InputError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.tables import Upload
from orthocast.notes import warnings_in
from orthocast.usecases.genes import gene_table
from tests.formats.test_datasets import workbook

GENES = gene_table().orthologs[1000:1300].reset_index(drop=True)


def simulated(seed):
    random = np.random.default_rng(seed)
    t, se = random.normal(0, 2.5, len(GENES)), random.uniform(0.2, 0.6, len(GENES))
    p = 2 * stats.norm.sf(np.abs(t))
    fc, q = t * se, stats.false_discovery_control(p)
    return pd.DataFrame(
        {"gene": GENES["mouse_symbol"], "entrez": GENES["mouse_entrez"], "t": t, "p": p, "q": q}
        | {"fc": fc, "se": se, "ln": fc * np.log(2), "lnse": se * np.log(2)}
        | {"log10": fc * np.log10(2), "ratio": 2**fc, "signed": np.sign(fc) * 2 ** np.abs(fc)}
        | {"f": t**2, "minus": -t, "logp": -np.log10(p), "mean": random.uniform(5, 900, len(t))}
        | {"lnp": np.log(p), "assigned": "NM_1 // " + GENES["mouse_symbol"] + " // a protein // 7"}
        | {"way": np.where(fc > 0, "up", "down"), "shrunk": 0.7 * fc, "linear": 2 ** np.abs(fc)}
    )


KO, HET = simulated(0), simulated(1)


def laid_out(layout, source=KO):
    """`header=column|...`, where a column that `source` lacks is a constant."""
    pairs = [part.rpartition("=")[::2] for part in layout.split("|")]
    columns = [source.get(name, pd.Series(name, source.index)) for _, name in pairs]
    return pd.concat(columns, axis=1).set_axis([header for header, _ in pairs], axis=1)


def upload(table):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return Upload("results.csv", text.encode())


def dataset(table, **columns):
    return read_dataset(upload(table), columns=columns)


def read(table, **columns):
    found = dataset(table, **columns)
    assert found.kind == "table"
    return found.values


def refusal(table, **columns):
    with pytest.raises(InputError) as caught:
        dataset(table, **columns)
    return caught.value


def assert_reads_as(values, source, roles="log2fc stat pvalue"):
    assert list(values) == roles.split()
    names = {"log2fc": "fc", "stat": "t", "pvalue": "p", "qvalue": "q"}
    expected = source.set_index("gene")[[names[role] for role in values]]
    assert len(values) == len(expected)
    np.testing.assert_allclose(values, expected.loc[values.index])


ALL, NO_STAT = "log2fc stat pvalue qvalue", "log2fc pvalue qvalue"
TOOLS = {
    "DESeq2": ("=gene|baseMean=mean|log2FoldChange=fc|lfcSE=se|stat=t|pvalue=p|padj=q", ALL),
    "DESeq2, LRT": ("=gene|log2FoldChange=fc|stat=f|pvalue=p|padj=q", NO_STAT),
    "edgeR, shrunk and raw": ("=gene|unshrunk.logFC=se|logFC=fc|F=f|PValue=p|FDR=q", NO_STAT),
    "limma write.fit": ("ID=gene|A=mean|Coef=fc|t=t|P.value=p|P.value.adj=q|F=f|F.p.value=se", ALL),
    "scanpy": ("group=KO|names=gene|scores=t|logfoldchanges=fc|pvals=p|pvals_adj=q", ALL),
    "Seurat 3": ("=gene|p_val=p|avg_logFC=ln|pct.1=se|p_val_adj=q", NO_STAT),
    "Seurat 5": ("=gene|p_val=p|avg_log2FC=fc|pct.1=se|p_val_adj=q", NO_STAT),
    "presto": ("feature=gene|avgExpr=mean|logFC=ln|statistic=f|auc=se|pval=p|padj=q", NO_STAT),
    "MAST": ("primerid=gene|Pr(>Chisq)=p|coef=fc|ci.hi=se|fdr=q", NO_STAT),
    "muscat": ("gene=gene|cluster_id=B|logFC=fc|p_val=p|p_adj.glb=se|p_adj.loc=q", NO_STAT),
    "glmGamPoi": ("name=gene|pval=p|adj_pval=q|f_statistic=f|df1=1|lfc=fc", NO_STAT),
    "sleuth": ("target_id=gene|pval=p|qval=q|b=ln|se_b=lnse", ALL),
    "early Cuffdiff": ("gene=gene|ln(fold_change)=ln|test_stat=minus|p_value=p|q_value=q", ALL),
    "Galaxy": ("GeneID=gene|log2(FC)=fc|StdErr=se|Wald-Stats=t|P-value=p|P-adj=q", ALL),
    "Novogene": ("gene_name=gene|KOvsWT_log2FoldChange=fc|KOvsWT_pvalue=p|KOvsWT_padj=q", NO_STAT),
    "BGI": ("Symbol=gene|log2 (KO/WT)=fc|Pvalue (KO/WT)=p|Qvalue (KO/WT)=q", NO_STAT),
    "CLC": ("Name=gene|Log₂ fold change=fc|Fold change=signed|P-value=p|FDR p-value=q", NO_STAT),
    "TAC": ("ID=gene|KO Avg (log2)=mean|Fold Change=signed|P-val=p|FDR P-val=q", NO_STAT),
    "TAC 3": (
        "Gene Symbol=gene|Fold Change (linear) (KO vs. WT)=signed|ANOVA p-value (KO vs. WT)=p"
        "|FDR p-value (KO vs. WT)=q",
        NO_STAT,
    ),
    "Partek": (
        "Gene Symbol=gene|p-value(Sex)=se|p-value(KO vs. WT)=p|stepup(p-value(KO vs. WT))=q"
        "|T(KO vs. WT)=t|Ratio(KO vs. WT)=ratio|Fold-Change(KO vs. WT)=signed"
        "|Fold-Change(KO vs. WT) (Description)=way",
        ALL,
    ),
    "Partek Flow": (
        "Gene=gene|P-value (KO vs WT)=p|FDR step up (KO vs WT)=q|Ratio (KO vs WT)=ratio",
        NO_STAT,
    ),
    "IPA": (
        "Expr Fold Change=signed|Expr p-value=p|Expr False Discovery Rate (q-value)=q|ID=gene",
        NO_STAT,
    ),
    "GeneSpring": ("Symbol=gene|p (Corr)=q|p=p|Regulation=way|FC (abs)=linear", NO_STAT),
    "GEO2R's volcano": ("Symbol=gene|log2(fold change)=fc|-log10(Pvalue)=logp", "log2fc pvalue"),
    "Perseus": (
        "Gene names=gene|-Log Student's T-test p-value KO_WT=logp"
        "|Student's T-test Difference KO_WT=fc",
        "log2fc pvalue",
    ),
    "short names": ("gene=gene|FC_KO=ratio|p_KO=p|q_KO=q|T_1=mean|P_1=mean", NO_STAT),
    "a labelled change alone": ("gene=gene|KO_vs_SD_logFC=fc|pvalue=p|BH adj. P=q", NO_STAT),
    "a distant log2": ("gene=gene|FoldChange KO/WT (log2)=fc|pvalue=p", "log2fc pvalue"),
    "base 10": ("gene=gene|log10FC=log10|abs_log2FC_rank=mean|p=p", "log2fc pvalue"),
    "glued headers": ("gene=gene|KOvsWTlog2FC=fc|KOvsWTpvalue=p|KOvsWTFDR=q", NO_STAT),
    "Partek, labelled unevenly": (
        "Gene Symbol=gene|p-value(Sex)=se|p-value(KO vs. WT)=p|FoldChange(KO/WT)=signed",
        "log2fc pvalue",
    ),
    "EBSeq": ("=gene|PPEE=q|PPDE=se|PostFC=ratio|RealFC=linear", "log2fc qvalue"),
    "scran's logged p": ("=gene|log.p.value=lnp|summary.logFC=fc", "log2fc pvalue"),
    "a distant adjustment": ("g=gene|logFC KO=fc|unadjusted KO p=p|adjusted KO pval=q", NO_STAT),
    "a ratio's natural log": ("gene=gene|ln(KO/WT)=ln|pval=p", "log2fc pvalue"),
    "lymph nodes": ("gene=gene|LN_FC=ratio|LN_PValue=p|LN_FDR=q", NO_STAT),
    "status epilepticus": ("gene=gene|SE_log2FC=fc|SE_pvalue=p|SE_padj=q", NO_STAT),
    "the upper lobe": ("gene=gene|upper_log2FC=fc|upper_pvalue=p|upper_padj=q", NO_STAT),
    "derived columns": (
        "gene=gene|absolute log2FC=se|log2FC=fc|log2FC CI upper=mean|log2FC>1=0|padj=q|pval=p",
        NO_STAT,
    ),
    "Affymetrix": ("ID=mean|logFC=fc|t=t|P.Value=p|adj.P.Val=q|gene_assignment=assigned", ALL),
    "standard errors": ("gene=gene|log2FoldChange=fc|lfcSE=se", "log2fc stat"),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tools_table_gives_the_same_results(tool):
    layout, roles = TOOLS[tool]
    assert_reads_as(read(laid_out(layout)), KO, roles)


def test_galaxys_deseq2_needs_no_header():
    text = KO[["gene", "mean", "fc", "se", "t", "p", "q"]].to_csv(index=False, header=False)
    assert_reads_as(read(text), KO, ALL)


@pytest.mark.parametrize(
    "names",
    [
        ["T_1", "T_2", "P_1", "P_2", "FC_1", "FC_2"],
        ["Stat3_KO", "Stat3_WT", "Z1", "Q 2", "ratio"],
        ["a", "b", "c", "T", "P"],
    ],
)
def test_samples_that_sound_like_results_stay_samples(names):
    found = dataset(laid_out("|".join(["gene=gene", *(f"{name}=mean" for name in names)])))
    assert (found.kind, list(found.values)) == ("matrix", names)


def test_the_samples_beside_results_can_be_read_instead():
    table = laid_out(
        "|".join(["gene=gene", *map("{}=mean".format, "abcdef"), "KO_lfc=fc|KO_pval=p"])
    )
    assert list(dataset(table, layout="matrix").values) == list("abcdef")


def test_a_corrupt_first_row_is_not_taken_for_a_header():
    table = KO[["gene", "mean", "fc", "se", "t", "p", "q"]].astype(object)
    table.loc[0, "fc"] = "oops"
    assert "row 1 " in refusal(table.to_csv(index=False, header=False)).message


def test_a_p_value_may_be_a_bound():
    assert read("gene,logFC,p\nA,1,<0.001\nB,-1,0.5\n")["pvalue"].tolist() == [0.001, 0.5]


def test_unused_numbers_are_all_named():
    unused = [f"extra{i}" for i in range(9)]
    table = laid_out("|".join(["gene=gene|logFC=fc|p=p", *(f"{name}=se" for name in unused)]))
    assert f"not used: {', '.join(unused)}." in dataset(table).notes[1]


def side_by_side(first, second, order=slice(None)):
    other = laid_out(second, HET[order].reset_index(drop=True))
    return pd.concat([laid_out(first), other], axis=1)


@pytest.mark.parametrize(
    ("first", "second", "choice"),
    [
        ("gene=gene|logFC=fc|t=t|P.Value=p", "logFC=fc|t=t|P.Value=p", {"log2fc": "logFC.1"}),
        ("gene=gene|logFC.x=fc|t.x=t|pval.x=p", "logFC.y=fc|t.y=t|pval.y=p", {"stat": "t.y"}),
        ("g=gene|A lfc=fc|A z=t|A p=p", "B p=p|B z=t|B lfc=fc", {"comparison": "B"}),
        (
            "g=gene|P7_FC_log2=fc|P7_t=t|P7_p=p",
            "Stat3_FC_log2=fc|Stat3_t=t|Stat3_p=p",
            {"comparison": "Stat3"},
        ),
        (
            "g=gene|CD4+ FC=ratio|CD4+ t=t|CD4+ pval=p",
            "CD4- FC=ratio|CD4- t=t|CD4- pval=p",
            {"fold_change": "CD4- FC"},
        ),
        (
            "gene=gene|logFC...2=fc|t...3=t|p...4=p",
            "logFC...5=fc|t...6=t|p...7=p",
            {"log2fc": "logFC...5"},
        ),
    ],
)
def test_a_comparison_beside_others_is_chosen_and_brings_its_own_tests(first, second, choice):
    table = side_by_side(first, second)
    assert refusal(table).reason == "SEVERAL_FOLD_CHANGES"
    assert_reads_as(read(table, **choice), HET)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "0_names=gene|0_logfoldchanges=fc|0_pvals=p",
            "1_names=gene|1_logfoldchanges=fc|1_pvals=p",
        ),
        ("Gene=gene|logFC_0=fc|p_0=p", "Gene=gene|logFC_1=fc|p_1=p"),
    ],
)
def test_comparisons_that_are_sorted_apart_keep_their_own_genes(first, second):
    table = side_by_side(first, second, slice(None, None, -1))
    assert_reads_as(read(table, comparison="1"), HET, "log2fc pvalue")
    assert_reads_as(read(table, comparison="0"), KO, "log2fc pvalue")


@pytest.mark.parametrize("groups", list(permutations(["RAW", "MAP", "BH", "KO"], 2)))
@pytest.mark.parametrize(
    ("layout", "roles"),
    [
        ("logFC_@=fc|pvalue_@=p|padj_@=q", NO_STAT),
        ("@_vs_WT.log2FoldChange=fc|@_vs_WT.p=p", "log2fc pvalue"),
        ("@ fold change=ratio|@ p=p", "log2fc pvalue"),
        ("logFC_@=fc", "log2fc"),
    ],
)
def test_a_group_that_is_named_like_a_method_is_still_a_group(groups, layout, roles):
    first, second = (layout.replace("@", group) for group in groups)
    table = side_by_side(f"gene=gene|{first}", second)
    question = refusal(table)
    assert question.reason == "SEVERAL_FOLD_CHANGES"
    for choice, source in zip(question.choices.values(), (KO, HET), strict=True):
        assert_reads_as(read(table, **choice), source, roles)


@pytest.mark.parametrize(
    "layout",
    [
        "logFC_raw=fc|logFC_MAP=shrunk|raw_p=p|p_BH=q",
        "log2FC_MLE=fc|log2FC_MAP=shrunk|pvalue_MAP=p|padj_MAP=q",
        "logFC_BH=fc|pvalue=p|pvalue_BH=q",
    ],
)
def test_methods_are_not_taken_for_groups(layout):
    assert_reads_as(read(laid_out(f"gene=gene|{layout}")), KO, NO_STAT)


def test_tests_may_name_their_comparison_more_briefly():
    table = side_by_side("gene=gene|logFC_KO_vs_WT=fc|KO.pval=p", "logFC_HET_vs_WT=fc|HET.pval=p")
    assert_reads_as(read(table, log2fc="logFC_HET_vs_WT"), HET, "log2fc pvalue")


def test_merged_cells_name_the_comparisons_under_them():
    table = side_by_side("gene=gene|logFC=fc|t=t|p=p", "logFC=fc|t=t|p=p")
    text = ",KO,,,HET,,\n" + table.to_csv(index=False)
    assert "(KO logFC, HET logFC)" in refusal(text).message
    assert_reads_as(read(text, comparison="HET"), HET)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("g=gene|log2FC_KO=fc|p_KO=p", "FoldChange_HET=signed|p_HET=p", "SEVERAL_FOLD_CHANGES"),
        ("g=gene|KOvsWT=fc", "HETvsWT=fc|AveExpr=mean|F=f|P.Value=p", "SEVERAL_FOLD_CHANGES"),
        ("g=gene|logFC_KO=fc", "pvalue_HET=p", "SEVERAL_COLUMNS"),
        ("g=gene|logFC=fc", "t_HET=t|p_HET=p", "SIGNS_DISAGREE"),
    ],
)
def test_comparisons_that_are_written_unlike_each_other_are_not_blended(first, second, reason):
    assert refusal(side_by_side(first, second)).reason == reason


def test_only_cuffdiff_may_reverse_its_statistic():
    assert refusal(laid_out("g=gene|log2FoldChange=fc|test_stat=minus")).reason == "SIGNS_DISAGREE"


def test_a_label_in_another_letter_case_is_the_same_comparison():
    table = stacked((HET, "g=Het"), (KO[:9], "g=ko"), (KO[9:], "g=KO"))
    assert_reads_as(read(table, comparison="KO"), KO)


def test_the_tests_of_another_comparison_are_not_borrowed():
    table = side_by_side("gene=gene|logFC=fc|t=t|P.Value=p", "logFC_HET=fc")
    assert_reads_as(read(table, log2fc="logFC_HET"), HET, "log2fc")


def test_two_estimates_of_one_change_share_its_test():
    table = laid_out("gene=gene|logFC_a=fc|logFC_b=shrunk|PValue=p")
    assert_reads_as(read(table, log2fc="logFC_a"), KO, "log2fc pvalue")


def test_a_test_of_many_contrasts_is_not_the_statistic_of_one():
    found = dataset(side_by_side("gene=gene|logFC.a=fc|PValue=p", "logFC.b=fc"), log2fc="logFC.b")
    np.testing.assert_allclose(found.values["stat"], HET["fc"])
    assert [warning["code"] for warning in warnings_in(found.notes)] == ["SHARED_TEST"]


def stacked(*parts):
    layout = "id=gene|logFC=fc|t=t|p=p|call=way"
    return pd.concat([laid_out(f"{layout}|{labels}", part) for part, labels in parts])


@pytest.mark.parametrize(
    ("table", "column", "level"),
    [
        (stacked((HET, "tissue=gut"), (KO, "tissue=liver")), "tissue", "Liver"),
        (stacked((HET, "k=0"), (KO, "k=1")).sort_values("p"), "k", "1"),
        (stacked((HET[:60], "cells=CD4-"), (KO, "cells=CD4+")), "cells", "CD4+"),
        (stacked((KO.assign(fc=-KO["fc"], t=-KO["t"]), "g=WT"), (KO, "g=KO")), "g", "KO"),
        (
            stacked((HET, "a=x|day=1"), (HET, "a=x|day=7"), (HET, "a=y|day=1"), (KO, "a=y|day=7")),
            "a / day",
            "y / 7",
        ),
        (stacked((HET, "male=TRUE"), (KO, "male=FALSE")).sort_values("id"), "male", "FALSE"),
        (stacked((HET, "coef=1"), (KO, "coef=2")), "coef", "2"),
        (stacked((HET[:8], "cluster=B"), (KO, "cluster=T")), "cluster", "T"),
        (stacked((HET[:1], "k=B"), (HET[1:], "k="), (KO[:1], "k=T"), (KO[1:], "k=")), "k", "T"),
    ],
)
def test_stacked_comparisons_are_told_by_their_repeated_genes(table, column, level):
    error = refusal(table)
    assert error.reason == "SEVERAL_CONTRASTS"
    assert f"by {column} (" in error.message
    assert_reads_as(read(table, comparison=level), KO)
    assert refusal(table, comparison="other").reason == "UNKNOWN_COMPARISON"


def test_stacked_tables_of_probes_are_told_too():
    probes = pd.concat([KO, HET]).sort_values("gene")
    assert (
        refusal(stacked((probes, "dose=low"), (probes, "dose=high"))).reason == "SEVERAL_CONTRASTS"
    )


@pytest.mark.parametrize(("suffix", "order"), [("", "x"), ("", "p"), ("1", "x"), (".1", "x")])
def test_tables_pasted_under_one_another_are_refused(suffix, order):
    table = stacked((KO, "x=1"), (HET.assign(gene=HET["gene"] + suffix), "x=1"))
    assert refusal(table.sort_values(order, kind="stable")).reason == "SEVERAL_CONTRASTS"


def test_two_probes_for_each_gene_and_genes_on_both_sex_chromosomes_are_one_comparison():
    probes = stacked((KO, "x=1"), (HET, "x=1")).sort_values("p")
    assert len(read(probes.assign(probe=[f"{i}_at" for i in range(600)]))) == 600
    assert len(read(stacked((KO, "chr=X"), (HET[:8], "chr=Y")))) == 308


def test_the_transcripts_of_a_gene_are_not_comparisons():
    rows = pd.concat([KO, HET[:150], simulated(2)[:80]]).sort_values("gene", ignore_index=True)
    rows["kind"] = np.random.default_rng(0).choice(["coding", "retained", "decay"], len(rows))
    assert len(read(stacked((rows, "biotype=kind")))) == len(rows)


def test_every_worksheet_of_results_counts_however_short():
    def rows(source):
        return [["gene", "logFC"], *source[["gene", "fc"]].to_numpy().tolist()]

    book = Upload("book", workbook(about=[["Read me"]], short=rows(HET[:20]), long=rows(KO)))
    with pytest.raises(InputError, match=r"\(short, long\)"):
        read_dataset(book)
    assert_reads_as(read_dataset(book, columns={"sheet": "long"}).values, KO, "log2fc")


@pytest.mark.parametrize("stat", [-KO["t"], HET["t"]], ids=["reversed", "unrelated"])
def test_a_statistic_that_opposes_its_change_is_refused_until_one_is_left_out(stat):
    table = laid_out("gene=gene|log2FoldChange=fc|stat=t", KO.assign(t=stat))
    assert refusal(table).reason == "SIGNS_DISAGREE"
    assert_reads_as(read(table, stat="none"), KO, "log2fc")
    np.testing.assert_allclose(read(table, log2fc="none")["stat"], stat)


def test_s_values_give_back_the_p_values_behind_them():
    ranked = KO.sort_values("p")
    ranked["s"] = (ranked["p"] / 2).expanding().mean()
    values = read(laid_out("gene=gene|log2FoldChange=fc|svalue=s", ranked))
    np.testing.assert_allclose(values["pvalue"], ranked["p"], atol=0.06)
    np.testing.assert_allclose(values["qvalue"], ranked["s"])


@pytest.mark.parametrize("header", ["", "gene,score\n", "gene,stat\n"])
def test_infinite_ranks_stay_at_either_end(header):
    stat = read(header + "A,inf\nB,3\nC,-1\nD,-Inf\n")["stat"]
    assert 3.001 > stat["A"] > stat["B"]
    assert stat["D"] == -stat["A"]


def test_the_genes_are_in_the_column_that_resolves():
    source = KO.assign(locus=[f"XLOC_{i}" for i in range(len(KO))])
    assert_reads_as(read(laid_out("gene=locus|note=way|what=gene|logFC=fc", source)), KO, "log2fc")


def test_an_unknown_identifier_gives_way_to_the_next_column():
    ids = KO["entrez"].astype(str).mask(KO.index < 2, "999999999")
    symbols = KO["gene"].mask(KO.index == 1, KO["gene"][5])  # that gene has its own row
    values = read(pd.DataFrame({"entrez": ids, "symbol": symbols, "logFC": KO["fc"]}))
    assert list(values.index) == [KO["gene"][0], *ids[1:]]


def test_a_column_of_other_genes_does_not_stand_in():
    ids = KO["gene"].mask(KO.index == 0, "Novel1")
    table = pd.DataFrame({"gene": ids, "nearest": KO["gene"].to_numpy()[::-1], "logFC": KO["fc"]})
    table.loc[0, "nearest"] = "Actb"
    assert list(read(table).index) == list(ids)


@pytest.mark.parametrize(
    "text",
    [
        "MM.Entrez,EffSize\n11461,2.5\n16193,-1\n",
        "x,y\n11461,2.5\n16193,-1\n",
        "x,signed_log10_pvalue\n11461,2.5\n16193,-1\n",
        "11461\t2.5\n16193\t-1\n",
    ],
)
def test_a_gene_and_its_effect_size_are_a_table(text):
    assert read(text)["stat"].to_dict() == {"11461": 2.5, "16193": -1}


@pytest.mark.parametrize(
    ("layout", "choice"),
    [
        ("up=fc", {"log2fc": "up"}),
        ("up=signed", {"fold_change": "up"}),
        ("Fold-Change=signed", {"log2fc": "Fold-Change"}),
        ("avg_logFC=ln", {"log2fc": "avg_logFC"}),
    ],
)
def test_options_name_the_columns_of_any_table(layout, choice):
    values = read(
        laid_out(f"rank=mean|who=gene|sure=p|{layout}"), gene="WHO", pvalue="sure", **choice
    )
    assert_reads_as(values, KO, "log2fc pvalue")


@pytest.mark.parametrize("changes", [(4, 0.5), (4, -2), (2, -0.999999999)])
def test_a_plain_fold_change_is_logged_once(changes):
    values = read("gene,FoldChange,p\nA,{},0.1\nB,{},0.2\n".format(*changes))
    assert values["log2fc"].tolist() == pytest.approx([2, -1])


def test_a_row_of_totals_is_not_a_gene():
    assert list(read("gene,logFC,p\nA,1,0.9\nB,-1,0.8\nTotal,0,1.7\n").index) == ["A", "B"]


def test_numbered_probes_without_a_symbol_are_not_taken_for_entrez_ids():
    assert list(read("ID,logFC,Gene.symbol\n11461,1,Il6\n16193,-1,\n").index) == ["Il6"]


@pytest.mark.parametrize(
    ("text", "columns", "reason"),
    [
        ("gene,pvalue,qvalue\nA,0.1,0.2\n", {}, "NO_DIRECTION"),
        ("gene,logFC.a,logFC.b\nA,1,2\n", {}, "SEVERAL_FOLD_CHANGES"),
        ("gene,logFC,pvalue_a,pvalue_b\nA,1,0.1,0.2\n", {}, "SEVERAL_COLUMNS"),
        ("gene,logFC,pvalue\nA,1,12.5\n", {}, "NOT_A_PROBABILITY"),
        ("gene,contrast,logFC\nA,x,1\nA,y,2\n", {}, "SEVERAL_CONTRASTS"),
        ("gene,logFC\nA,1\n", {"stat": "t"}, "MISSING_COLUMN"),
        ("gene,logFC\nA,1\n", {"fold": "logFC"}, "BAD_COLUMNS"),
        ("gene,logFC\nA,1\n", {"gene": "logFC"}, "BAD_COLUMNS"),
        ("gene,x\nA,-0.5\n", {"fold_change": "x"}, "BAD_COLUMNS"),
        ("gene,logFC\nA,1\n", {"comparison": "KO"}, "UNKNOWN_COMPARISON"),
    ],
)
def test_an_unusable_table_names_its_cause(text, columns, reason):
    assert refusal(text, **columns).reason == reason
