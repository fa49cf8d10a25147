"""Every gene and number of the real files, against readings that share no code with ours."""

import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from orthocast.formats.datasets import read_dataset
from orthocast.formats.genesets import read_gmt
from orthocast.formats.sheets import annotate
from orthocast.formats.tables import Upload
from tests.formats.cases import HTSEQ
from tests.prerequisites import program

PLATFORMS = {
    "GSE55457_series_matrix.txt.gz": "GPL96_probes.tsv",
    "GDS507.soft.gz": "GPL97.annot.gz",
}


@pytest.fixture(scope="module")
def folder(data):
    return data / "formats"


@pytest.fixture(scope="module")
def read_by_r(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("r")
    script = Path(__file__).with_name("reference.R")
    subprocess.run([program("Rscript"), script, folder, out], check=True)

    def table(name):
        genes = (out / f"{name}.genes").read_text().splitlines()
        values = np.fromfile(out / f"{name}.values").reshape(-1, len(genes)).T
        return genes, np.where(np.isfinite(values), values, np.nan)

    return {path.stem: table(path.stem) for path in out.glob("*.genes")}


def test_uploaded_files_read_as_in_r(folder, read_by_r):
    assert len(read_by_r) == 21
    for name, (genes, values) in read_by_r.items():
        platform = folder / PLATFORMS[name] if name in PLATFORMS else None
        if name == "GSE25302.soft":  # its annotation is not at hand, so each probe is its own gene
            platform = pd.DataFrame({"probe": genes, "gene": genes})
        # R keeps the ids that no gene table knows, where a second column would stand in for them.
        columns = {"gene": "gene_id"} if "salmon" in name else {}
        upload = Upload(name, (folder / name).read_bytes())
        dataset = read_dataset(upload, platform=platform, columns=columns)
        assert dataset.values.index.tolist() == genes, name
        found = dataset.values
        if name == "gene_exp.diff":  # its infinite fold changes are kept, as the largest
            found = found.mask(found.abs() == found["log2fc"].abs().max())
        np.testing.assert_allclose(found, values, rtol=1e-14, err_msg=name)


def test_files_of_one_sample_each_join_as_in_r(folder, read_by_r):
    dataset = read_dataset([folder / name for name in HTSEQ])
    np.testing.assert_array_equal(dataset.values, np.hstack([read_by_r[n][1] for n in HTSEQ]))
    assert tuple(dataset.values.columns) == HTSEQ


def test_a_workbook_with_a_title_reads_as_in_openpyxl(folder):
    path = folder / "supplemental table 1.xlsx"
    expected = pd.read_excel(path, header=1, index_col=0, engine="openpyxl")
    values = read_dataset(path).values
    np.testing.assert_array_equal(values, expected[["logFC", "t", "P.Value", "adj.P.Val"]])
    symbols = [isinstance(gene, str) for gene in expected.index]
    assert values.index[symbols].tolist() == expected.index[symbols].tolist()


@pytest.mark.filterwarnings("ignore:Unknown extension")
def test_formula_cells_name_their_samples(folder):
    sheet = folder / "metadata_mouse.xlsx"
    rows = list(openpyxl.load_workbook(sheet, data_only=True).active.values)[1:]
    dataset = annotate(read_dataset(folder / "kallisto_counts_mouse.csv"), sheet)
    assert dataset.samples["Group"].to_dict() == {row[1]: row[5] for row in rows if row[1]}


def test_a_european_sheet_matches_by_name_and_not_by_order(folder):
    sheet = folder / "Il10KO_metadata.csv"
    expected = pd.read_csv(sheet, sep=";", decimal=",", index_col=0)
    samples = annotate(read_dataset(folder / "Il10KO_gene_counts.tsv"), sheet).samples
    assert samples["genotype"].to_dict() == expected["genotype"].to_dict()
    assert samples["RIN"].astype(float).to_dict() == expected["RIN"].to_dict()


def test_geo_describes_its_samples(folder):
    series = read_dataset(
        folder / "GSE55457_series_matrix.txt.gz", platform=folder / "GPL96_probes.tsv"
    )
    assert series.species == "human"
    assert series.samples["clinical status"].tolist() == (
        ["normal control"] * 10 + ["rheumatoid arthritis"] * 13 + ["osteoarthritis"] * 10
    )
    paired = read_dataset(folder / "GDS507.soft.gz", platform=folder / "GPL97.annot.gz")
    assert paired.samples["disease state"].value_counts().to_dict() == {"RCC": 9, "normal": 8}
    assert (paired.dropped["reason"] == "maps to several genes").sum() == 754


def test_a_family_file_joins_its_samples_through_its_own_platform(folder):
    lines = [line.split("\t") for line in (folder / "soft_ex_family.txt").read_text().splitlines()]
    _, *probe_two = (line for line in lines if line[0] == "2")
    dataset = read_dataset(folder / "soft_ex_family.txt")
    assert dataset.values.loc["Gpr3"].tolist() == [float(line[1]) for line in probe_two]
    assert dataset.dropped["id"].tolist() == ["17", "19"]


def test_the_hallmark_sets_are_all_read(data):
    (path,) = (data / "genesets").glob("h.all*")
    sets = read_gmt(path)
    assert (len(sets), len(sets["HALLMARK_ADIPOGENESIS"])) == (50, 200)
