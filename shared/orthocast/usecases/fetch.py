"""A GEO series by its accession, as a matrix of genes with its samples' annotation."""

from dataclasses import replace

from orthocast.errors import InputError, NotFoundError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.geo import Series, read_series
from orthocast.formats.sources import Upload, load
from orthocast.science.dataset import Dataset


def fetch_dataset(accession: str, *, platform: str | None = None, shelf: str = "") -> Dataset:
    """An array's values with probes mapped to genes, or NCBI's counts for RNA-seq.

    Callers with different `shelf` names share no cached file, so timing tells them nothing.
    """
    from orthocast.formats import ncbi

    accession = ncbi.checked_accession(accession, "GSE")
    platform = ncbi.checked_accession(platform, "GPL") if platform else None
    matrix = ncbi.series_matrix(accession, platform, shelf)
    series = read_series(load(matrix))
    series.check_expression(accession)
    if platform and platform not in series.platforms:
        raise NotFoundError("NO_SUCH_PLATFORM", f"{accession} has no samples on {platform}.")
    if series.has_values:
        annotation = (
            ncbi.platform_annotation(series.platforms[0], shelf) if series.platforms else None
        )
        dataset = read_dataset(matrix, platform=annotation)
    else:
        counts = ncbi.rnaseq_counts(accession, series.species, shelf) if series.species else None
        dataset = _from_counts(accession, series, counts)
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


def _from_counts(accession: str, series: Series, counts: Upload | None) -> Dataset:
    """NCBI's counts span a series' platforms, and lack the samples that failed its checks."""
    if counts is None:
        raise InputError(
            "EMPTY_SERIES",
            f"{accession} has an empty table, and NCBI has computed no counts for it. Download its "
            "supplementary file of counts from GEO, and give its series matrix as --samples.",
        )
    dataset = read_dataset(counts)
    counted = [sample for sample in series.samples.index if sample in dataset.values]
    if not counted:
        raise InputError("EMPTY_SERIES", f"NCBI's counts have none of these {accession} samples.")
    note = f"The values are NCBI's counts, for {len(counted)} of {len(series.samples)} samples."
    return series.describe(replace(dataset, values=dataset.values[counted], notes=(note,)))
