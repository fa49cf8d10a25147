"""The counts of an RNA-seq series, from among the files that its authors submitted to GEO."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats import ncbi
from orthocast.formats.datasets import read_dataset
from orthocast.formats.geo import Series
from orthocast.formats.sheets import annotate
from orthocast.formats.sources import Upload
from orthocast.notes import WarningNote
from orthocast.science.dataset import Dataset
from orthocast.science.genes import identify_species, lookup
from orthocast.usecases.genes import gene_table
from orthocast.wording import listing

MAX_TABLES = 12  # of the whole series
MAX_SAMPLE_FILES = 500  # more are single cells

_TABLE = re.compile(r".+\.(?:txt|tsv|csv|tab|tabular|xlsx|counts?|results|sf)(?:\.gz)?", re.I)
_NOT_GENES = re.compile(
    r"barcodes|features\.|isoform|transcripts?(?![a-z])|peak|splic|junction|mirna|meta_?data"
    r"|readme|diff|(?<![a-z])degs?(?![a-z])|[_.-]vs[_.-]",
    re.I,
)
_SCALED = re.compile(r"(?<!un)(?<!non)(?<!non[_-])norm|[fr]pkm|tpm|cpm|log|vst|tmm", re.I)
_RAW = re.compile(r"count|raw|htseq|readspergene", re.I)


def submitted_counts(accession: str, series: Series, project: str) -> Dataset:
    """A matrix of the whole series, else a file for each sample, else normalised values."""
    tables = _tables(series, accession)[:MAX_TABLES]
    raw = [name for name in tables if _merit(name) == 0]
    problems: list[str] = []
    matrices = list(_matrices(accession, raw, project, problems))
    found = (
        _joined(matrices, series)
        or _from_each_sample(series, project, problems)
        or _joined(list(_matrices(accession, tables[len(raw) :], project, problems)), series)
    )
    if found:
        return series.describe(found)
    if matrices:
        name, dataset = matrices[0]
        warning = WarningNote(
            "SAMPLES_NOT_DESCRIBED",
            f"The columns of {name} ({listing(dataset.values, 3)}) are not named as GEO's samples "
            f"are ({listing(series.samples['title'][:3])}); name them in `case` and `control`.",
        )
        return replace(series, samples=series.samples[:0]).describe(
            replace(dataset, notes=(warning,))
        )
    raise InputError(
        "EMPTY_SERIES",
        f"{accession} has an empty table, no counts by NCBI, and no supplementary file of genes "
        f"by its samples. {' '.join(problems[:2])} Download its counts from GEO, and give its "
        "series matrix as `samples`.".replace("  ", " "),
    )


def names_genes(ids: pd.Index) -> bool:
    """Whether these are genes, not probes or transcripts. Half of a genome's are non-coding."""
    table = gene_table()
    return bool(5 * np.count_nonzero(lookup(ids, table, identify_species(ids, table))) > len(ids))


def _tables(series: Series, accession: str) -> list[str]:
    """The names of the files of one series or sample that may hold genes, the likeliest first."""
    names = (unquote(address.rpartition("/")[2]) for address in series.files)
    own = [name for name in names if re.match(rf"{accession}(?!\d)", name)]
    return sorted((n for n in own if _TABLE.fullmatch(n) and not _NOT_GENES.search(n)), key=_merit)


def _merit(name: str) -> int:
    return 2 if _SCALED.search(name) else 0 if _RAW.search(name) else 1


def _matrices(
    accession: str, names: Sequence[str], project: str, problems: list[str]
) -> Iterator[tuple[str, Dataset]]:
    for name in names:
        file = ncbi.supplementary_file(accession, name, project)
        if file and (dataset := _matrix([file], problems)):
            yield name, dataset


def _from_each_sample(series: Series, project: str, problems: list[str]) -> Dataset | None:
    if len(series.samples) > MAX_SAMPLE_FILES:
        return None
    files = []
    for sample in series.samples.index:
        names = _tables(series, ncbi.checked_accession(sample, "GSM"))
        if names and (file := ncbi.supplementary_file(sample, names[0], project)):
            files.append(Upload(sample, file.content))
            limits.UPLOAD_BYTES.check(sum(len(file.content) for file in files))
    dataset = _matrix(files, problems) if len(files) > 1 else None
    note = "The values are from each sample's supplementary file."
    return dataset and replace(dataset, notes=(note, *dataset.notes))


def _matrix(files: Sequence[Upload], problems: list[str]) -> Dataset | None:
    """None for anything but genes by samples, and then `problems` gains the reason."""
    try:
        dataset = read_dataset(files)
    except InputError as error:
        problems.append(error.message)
        return None
    if dataset.kind == "matrix" and names_genes(dataset.values.index):
        return dataset
    problems.append(f"{files[0].name} is not a matrix of genes.")
    return None


def _joined(matrices: Sequence[tuple[str, Dataset]], series: Series) -> Dataset | None:
    """The matrix with the most samples, and any that adds others in the same genes and units."""
    named = [(name, one) for name, each in matrices if (one := _by_accession(each, series))]
    if not named:
        return None
    named.sort(key=lambda file: (_merit(file[0]), -file[1].values.shape[1]))
    (best, dataset), *others = named
    used, rivals, values = [best], [], dataset.values
    for name, other in (file for file in others if _merit(file[0]) == _merit(best)):
        is_new = values.columns.intersection(other.values.columns).empty
        if is_new and other.values.index.equals(values.index):
            values = pd.concat([values, other.values], axis="columns")
            used.append(name)
        else:
            rivals.append(name)
    notes = [f"The values are from the supplementary {listing(used)}.", *dataset.notes]
    if rivals:
        message = f"The series also has {listing(rivals)}; check that {best} is the one you want."
        notes.append(WarningNote("SEVERAL_SUPPLEMENTS", message))
    in_order = series.samples.index.intersection(values.columns, sort=False)
    return replace(dataset, values=values[in_order], notes=(*notes,))


def _by_accession(dataset: Dataset, series: Series) -> Dataset | None:
    """The columns that GEO's description names, under their GSM accessions. Order tells nothing."""
    sheet = series.samples.assign(accession=series.samples.index).reset_index(drop=True)
    try:
        accessions = annotate(dataset, sheet).samples["accession"]
    except InputError:
        return None
    others = dataset.values.columns.difference(accessions.index, sort=False)
    note = f"Left out the columns that are no sample on this platform: {listing(others)}."
    values = dataset.values[accessions.index].rename(columns=accessions.to_dict())
    return replace(dataset, values=values, notes=dataset.notes + (note,) * (len(others) > 0))
