"""A GEO series by its accession, as a matrix of genes with its samples' annotation."""

from dataclasses import replace

from orthocast.errors import InputError, NotFoundError
from orthocast.formats import ncbi
from orthocast.formats.datasets import read_dataset
from orthocast.formats.geo import Series, read_series
from orthocast.formats.sources import Upload, load
from orthocast.science.dataset import Dataset
from orthocast.usecases.supplements import names_genes, submitted_counts
from orthocast.wording import listing


def fetch_dataset(accession: str, *, platform: str | None = None, project: str = "") -> Dataset:
    """An array's values with probes mapped to genes, or the counts of an RNA-seq series.

    Projects share no cached file, so timing tells one nothing about another.
    """
    accession = ncbi.checked_accession(accession, "GSE")
    platform = ncbi.checked_accession(platform, "GPL") if platform else None
    matrix = ncbi.series_matrix(accession, platform, project)
    series = read_series(load(matrix))
    series.check_expression(accession)
    if platform and platform not in series.platforms:
        raise NotFoundError("NO_SUCH_PLATFORM", f"{accession} has no samples on {platform}.")
    if series.has_values:
        dataset = _from_array(series, matrix, project)
    else:
        counts = _from_ncbi_counts(accession, series, project)
        dataset = counts or submitted_counts(accession, series, project)
    rows, samples = dataset.values.shape
    notes = [f"{accession}: {series.title}", f"{rows:,} rows of genes in {samples:,} samples."]
    notes += [
        f"Left out {n:,}: {why}." for why, n in dataset.dropped.value_counts("reason").items()
    ]
    parameters = {"accession": accession, "platform": platform}
    return replace(
        dataset,
        notes=(*notes, *dataset.notes),
        provenance=replace(dataset.provenance, parameters=parameters),
    )


def _from_array(series: Series, matrix: Upload, project: str) -> Dataset:
    annotation = (
        ncbi.platform_annotation(series.platforms[0], project) if series.platforms else None
    )
    dataset = read_dataset(matrix, platform=annotation)
    if annotation is None and not names_genes(dataset.values.index):
        raise InputError(
            "NEEDS_PLATFORM",
            f"{matrix.name} has probes ({listing(dataset.values.index[:2])}), and GEO has no "
            "annotation of them. Download it, and give `platform` a table of probes and genes.",
        )
    return dataset


def _from_ncbi_counts(accession: str, series: Series, project: str) -> Dataset | None:
    """NCBI's counts span a series' platforms, and lack the samples that failed its checks."""
    counts = series.species and ncbi.rnaseq_counts(accession, series.species, project)
    if not counts:
        return None
    dataset = read_dataset(counts)
    counted = [sample for sample in series.samples.index if sample in dataset.values]
    dataset = replace(
        dataset, values=dataset.values[counted], notes=("The values are NCBI's counts.",)
    )
    return series.describe(dataset) if counted else None
