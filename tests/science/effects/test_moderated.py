import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from orthocast.science.genes import resolve
from orthocast.usecases.contrasts import measure_contrasts
from orthocast.usecases.effects import measure_effects, open_dataset
from orthocast.usecases.genes import gene_table
from tests.experiments import log_matrix
from tests.prerequisites import program

THEIRS = {"log2fc": "logFC", "statistic": "t", "pvalue": "P.Value", "qvalue": "adj.P.Val"}


def assert_as_limma(ours, values, design, formula, treatment, folder):
    """`ours` has a table for each contrast of R's analysis of the same rows."""
    values = values.set_axis(resolve(values.index, gene_table()).symbols)
    values.to_csv(folder / "matrix", sep="\t")
    design.to_csv(folder / "design", sep="\t", index=False)
    command = [program("Rscript"), Path(__file__).with_name("limma.R"), "matrix", "design"]
    subprocess.run([*command, treatment, "out", formula, *ours], cwd=folder, check=True)
    tables = pd.read_csv(folder / "out", index_col="symbol", keep_default_na=False)
    for name, table in ours.items():
        theirs = tables[tables["contrast"] == name]
        assert sorted(table["symbol"]) == sorted(theirs.index)
        theirs = theirs.loc[table["symbol"], list(THEIRS.values())]
        tolerance = 1e-3 if treatment == "counts" else 1e-6
        np.testing.assert_allclose(table[list(THEIRS)], theirs, rtol=0, atol=tolerance)


@pytest.fixture
def agrees(tmp_path):
    def check(dataset, treatment, **options):
        ours = measure_effects(dataset, statistic="moderated", **options)
        contrast = ours.contrast
        values = dataset.values[[*contrast.case, *contrast.control]]
        values = np.log2(values) if ours.scale == "linear" else values
        design = contrast.covariates.reindex(values.columns)
        design = design.replace(r"^(\d{2,3})$", r"donor\1", regex=True)  # or R reads numbers
        design["group"] = values.columns.isin(contrast.case).astype(int)
        assert_as_limma({"group": ours.table}, values, design, "~.", treatment, tmp_path)

    return check


@pytest.fixture
def all_agree(tmp_path):
    """`names` has R's name for each of our contrasts; the sheet has the `group` of each sample."""

    def check(values, sheet, formula, names, options, **choices):
        table = measure_contrasts(values, {"samples": sheet.reset_index(), **options}, **choices)
        assert list(table["contrast"].unique()) == list(names)
        scale = next(note for note in table.attrs["notes"] if note.startswith("Scale"))
        treatment = "counts" if "counts" in scale else "quantiles" if "quant" in scale else "none"
        ours = {theirs: table[table["contrast"] == name] for name, theirs in names.items()}
        assert_as_limma(ours, values[sheet.index], sheet, formula, treatment, tmp_path)

    return check


@pytest.fixture(scope="module")
def time_course(data):
    """Counts of colitis on days 0 to 7, and a sheet."""
    folder = data / "formats"
    dataset = open_dataset(
        folder / "kallisto_counts_mouse.csv", samples=folder / "metadata_mouse.xlsx"
    )
    sheet = dataset.samples[["Group", "Day", "Replicate"]][:15]
    return dataset.values[sheet.index], sheet.set_axis(["group", "day", "cage"], axis=1)


@pytest.mark.parametrize("study", ["mouse_alzheimer_GSE53480_rtg4510", "human_ibd_GSE6731_uc"])
def test_arrays_agree_with_limma(agrees, data, study):
    agrees(open_dataset(data / "studies" / f"{study}.tsv.gz"), "none")


def test_paired_unnormalised_arrays_agree_with_limma(agrees, data):
    dataset = open_dataset(
        data / "formats/GDS507.soft.gz", platform=data / "formats/GPL97.annot.gz"
    )
    contrast = {"group": "disease state", "case": "RCC", "control": "normal"}
    agrees(dataset, "quantiles", covariates="individual", **contrast)


def test_missing_values_and_several_covariates_agree_with_limma(agrees):
    random = np.random.default_rng(0)
    matrix = log_matrix(8, 8)
    matrix = matrix.mask(random.random(matrix.shape) < 0.05) + random.normal(0, 0.5, 16)
    sheet = pd.DataFrame(
        {
            "sample": matrix.columns,
            "batch": [*"abcd"] * 4,
            "sex": [*"mfffmmfm"] * 2,
            "age": random.random(16),
        }
    )
    agrees(open_dataset(matrix, samples=sheet), "quantiles", covariates="batch,sex,age")


@pytest.mark.parametrize("study", ["mouse_ibd_GSE131032_dss_d7_8", "mouse_ckd_GSE118339_uuo14d"])
def test_counts_agree_with_voom(agrees, data, study):
    agrees(open_dataset(data / "studies" / f"{study}.tsv.gz"), "counts")


def test_counts_with_a_covariate_agree_with_voom(agrees, data):
    folder = data / "formats"
    dataset = open_dataset(
        folder / "Il10KO_gene_counts.tsv", samples=folder / "Il10KO_metadata.csv"
    )
    contrast = {"group": "genotype", "case": "BALB/c Il10KO", "control": "BALB/c WT"}
    agrees(dataset, "counts", covariates="RIN", **contrast)


DAYS = ("day02", "day04", "day06", "day07")


def test_levels_with_a_covariate_agree_with_voom(all_agree, time_course):
    names = {f"{day} vs day00": f"group{day}" for day in DAYS}
    options = {"group": "group", "covariates": "cage"}
    all_agree(*time_course, "~ group + factor(cage)", names, options, control="day00")


def test_levels_and_their_trend_agree_with_voom(all_agree, time_course):
    names = {f"{day} vs day00": f"group{day} - groupday00" for day in DAYS}
    days = np.array([0, 2, 4, 6, 7])
    slope = np.polyfit(days, np.eye(5), 1)[0]
    names["trend over day"] = " + ".join(map("{} * groupday0{}".format, slope.round(12), days))
    all_agree(*time_course, "~ 0 + group", names, {"group": "group"}, control="day00", trend="day")


def test_a_trend_alone_agrees_with_voom(all_agree, time_course):
    all_agree(*time_course, "~ day", {"trend over day": "day"}, {}, trend="day")


def test_levels_and_a_trend_agree_with_limma(all_agree, data):
    values = open_dataset(data / "triples/mouse_wilson_disease_GSE125637_zinc.tsv.gz").values
    sheet = pd.DataFrame({"group": values.columns.str.split("_").str[0]}, values.columns)
    sheet["burden"] = sheet["group"].map({"healthy": 0, "drug": 1, "vehicle": 2.5})
    names = {f"{arm} vs healthy": f"group{arm} - grouphealthy" for arm in ("vehicle", "drug")}
    all_agree(values, sheet, "~ 0 + group", names, {"group": "group"}, control="healthy")
    all_agree(values, sheet, "~ burden", {"trend over burden": "burden"}, {}, trend="burden")


@pytest.mark.parametrize(
    "studies",
    [
        ("mouse_heart_aging_GSE11291_old", "mouse_muscle_aging_GSE11291_old"),
        ("mouse_ibd_il10ko", "mouse_ibd_tct_rag2"),
    ],
)
def test_an_interaction_agrees_with_limma_and_voom(all_agree, data, studies):
    parts = [open_dataset(data / "studies" / f"{study}.tsv.gz").values for study in studies]
    parts = [
        part[~part.index.duplicated()].add_suffix(site)
        for part, site in zip(parts, "ab", strict=True)
    ]
    values = pd.concat(parts, axis=1, join="inner")
    state, site = values.columns.str[0], values.columns.str[-1]
    sheet = pd.DataFrame({"state": state, "site": site, "group": state + site}, values.columns)
    names = {
        "d vs c in a": "groupda - groupca",
        "d vs c in b": "groupdb - groupcb",
        "d vs c, b minus a": "groupdb - groupcb - groupda + groupca",
    }
    choices = {"control": "c", "within": "site", "baseline": "a"}
    all_agree(values, sheet, "~ 0 + group", names, {"group": "state"}, **choices)
