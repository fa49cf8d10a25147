"""A file for each sample, as HTSeq, STAR, featureCounts, salmon, kallisto and RSEM write them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.grid import Expected, Grid
from orthocast.formats.identifiers import gene_columns
from orthocast.formats.matrices import check_distinct, read_matrix, sample_columns
from orthocast.formats.sources import File
from orthocast.formats.tables import open_grid
from orthocast.science.dataset import Dataset
from orthocast.wording import listing

_COUNT_HEADERS = ("numreads", "estcounts", "expectedcount", "unstranded", "count", "counts")
_ENDING = re.compile(
    r"(?:[._]?ReadsPerGene\.out|\.(?:gz|txt|tsv|csv|tab|xlsx|sf|counts?|htseq|genes|results))+$",
    re.I,
)


def read_samples(files: Sequence[File], platform: pd.Series | None, gene: str | None) -> Dataset:
    """Each file is a column, named after the file. All must list the same genes."""
    limits.SAMPLES.check(len(files))
    first, values = None, np.empty((0, 0))
    used: list[File] = []
    others = []
    for file in files:
        grid = open_grid(file, Expected(numbers=True))
        if _is_sample_sheet(grid, files):
            others.append(file.name)
            continue
        sample = read_sample(grid, platform, gene)
        if first is None:
            limits.will_hold(8 * len(sample.values) * len(files))
            first, values = sample, np.empty((len(files), len(sample.values)))
        used.append(file)
        values[len(used) - 1] = _aligned(sample.values, first.values.index, file.name, used[0].name)
    if first is None:
        raise InputError("NO_NUMBERS", f"None of {listing(others)} holds a sample's counts.")
    names = [_sample_name(file.name) for file in used]
    check_distinct("The list of files", names)
    frame = pd.DataFrame(values[: len(used)].T, first.values.index, names, copy=False)
    notes = (f"Files that are not samples: {listing(others)}.",) if others else ()
    return replace(first, values=frame, notes=first.notes + notes)


def read_sample(grid: Grid, platform: pd.Series | None, gene: str | None) -> Dataset:
    genes = [0] if gene is None and not any(grid.header) else gene_columns(grid, gene)
    columns = sample_columns(grid, genes)
    columns = [i for i in columns if grid.keys[i] in _COUNT_HEADERS] or columns
    notes = ("Read STAR's unstranded counts.",) if is_star(grid) else ()
    if len(columns) > 1 and not notes:
        raise InputError(
            "NOT_ONE_SAMPLE",
            f"{grid.name} has {len(columns)} columns of numbers. Give one matrix with a header "
            "row that names its samples, or one file of counts for each sample.",
        )
    header = list(grid.header)
    header[columns[0]] = _sample_name(grid.name)
    return replace(
        read_matrix(replace(grid, header=header), genes, platform, columns[:1]), notes=notes
    )


def is_star(grid: Grid) -> bool:
    return bool(grid.preview) and grid.preview[0][0] == "N_unmapped" and not any(grid.header)


def _sample_name(file_name: str) -> str:
    name = re.split(r"[/\\]", file_name)[-1]
    return _ENDING.sub("", name) or name or "sample"


def _is_sample_sheet(grid: Grid, files: Sequence[File]) -> bool:
    """A folder of counts often holds its sheet too, which names the other files."""
    cells = {cell for row in grid.preview for cell in row}
    return sum(file.name in cells or _sample_name(file.name) in cells for file in files) > 1 and (
        any(grid.header)
    )


def _aligned(sample: pd.DataFrame, genes: pd.Index, name: str, first: str) -> pd.Series:
    column = sample.iloc[:, 0]
    if column.index.equals(genes):
        return column
    if not column.index.sort_values().equals(genes.sort_values()):
        raise InputError(
            "GENES_DIFFER",
            f"{name} has {len(column):,} genes and {first} has {len(genes):,}, and they are not "
            "the same. One may be truncated, or counted against another annotation.",
        )
    return column.sort_index(kind="stable").iloc[np.argsort(np.argsort(genes, kind="stable"))]
