"""Each command of the data's faults/cases.tsv, against the value that the study really has."""

import io
import shlex
from dataclasses import astuple

import pandas as pd
import pytest

LOG2FC, T, Z = {"log2fc": 5.269}, {"statistic": 5.594}, {"statistic": 3.541}
TESTED, COUNTED = LOG2FC | {"qvalue": 0.0056}, {"log2fc": 5.300, "statistic": 6.854}
# By file: a gene's values, and words of its notes or its error.
RIGHT = {
    "cuffdiff_ln_fold_change.tsv": ("Mmp3", LOG2FC | T, ""),
    "side_by_side.csv": ("Mmp3", LOG2FC | T | {"pvalue": 0.0003984}, ""),
    "seurat_avg_logFC.csv": ("Mmp3", LOG2FC, ""),
    "suffixed_headers.csv": ("Mmp3", TESTED, ""),
    "prefixed_headers.csv": ("Mmp3", TESTED, ""),
    "ipa_export.tsv": ("Mmp3", TESTED, ""),
    "orthologs.csv": ("Acbd6", {"human_entrez": 84320}, ""),
    "missing_orthologs.csv": ("Abcc2", {"entrez": 12780}, "8 used (8 with an ortholog)"),
    "lanes_as_samples.csv": ("Mmp3", {}, "TECHNICAL_REPLICATES"),
    "shrunk_and_raw.csv": ("Mmp3", LOG2FC | Z, ""),
    "infinite_top_genes.rnk": ("Mmp3", {}, "largest finite one: Il1b, Lcn2, Mmp3"),
    "per_gene_ratios.csv": ("Mmp3", {"log2fc": 4.970}, ""),
    "stringtie_prepde.csv": ("Mmp3", COUNTED | {"entrez": 17392}, ""),
    "r_make_names.csv": ("H2-Aa", {"entrez": 14960}, ""),
    "scanpy_group_first.csv": ("Mmp3", LOG2FC, ""),
    "partek.tsv": ("Mmp3", LOG2FC | {"pvalue": 0.0003984}, ""),
    "galaxy_deseq2_no_header.tsv": ("Mmp3", LOG2FC | T, ""),
    "salmon": ("Mmp3", COUNTED, ""),
    "sheet_samples_in_columns.csv": ("Mmp3", COUNTED, ""),
    "fold_change_only.csv": ("Mmp3", LOG2FC, "Read a result table: FC as"),
    "recovery_d14_vs_d07.tsv.gz": ("Mmp3", {"mouse_log2fc": -3.762, "is_down": 1}, ""),
}
REFUSED = {
    "scanpy_two_groups.csv": "by group (WT, KO)",
    "stacked_cell_type.csv": "by cell_type",
    "copied_sample.csv": "identical: KO1 and KO2",
    "deseq2_shrunk_sign_flipped.csv": "opposite signs",
    "two_sheets.xlsx": "(Microglia, Neurons)",
    "samples_in_rows.csv": "genes are in the columns",
    "groups.cls": "CLS file, which is not read",
    "sheet_bad_weight.csv": "weight of KO1 is '#DIV/0!'",
    "geo_sample_missing_from_table.txt": "GSM6",
    "geo_empty_table.txt": "has an empty table",
}


@pytest.fixture
def cases(data, monkeypatch):
    monkeypatch.chdir(data / "faults")
    return pd.read_table("cases.tsv").groupby("file")["command"].agg(list)


def test_every_case_has_its_right_answer_here(cases):
    assert set(cases.index) == {*RIGHT, *REFUSED}


@pytest.mark.parametrize("file", RIGHT)
def test_a_file_that_was_misread_gives_the_right_value(file, cases, cli):
    gene, values, words = RIGHT[file]
    for command in cases[file]:
        status, output, notes = astuple(cli(*shlex.split(command)[1:]))
        assert (status, words in notes) == (0, True)
        table = pd.read_table(io.StringIO(output)).rename(columns={"mouse_symbol": "symbol"})
        row = table.assign(is_down=table.get("prediction", 0) < 0).set_index("symbol").loc[gene]
        assert row[list(values)].to_dict() == pytest.approx(values, rel=1e-3)


@pytest.mark.parametrize("file", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(file, cases, cli):
    status, _, error = astuple(cli(*shlex.split(cases[file][0])[1:]))
    assert (status, REFUSED[file] in error) == (1, True)
