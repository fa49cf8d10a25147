"""A file for each sample, as HTSeq, STAR, featureCounts, salmon, kallisto and RSEM write them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.grid import Expected, Grid
from orthocast.formats.identifiers import gene_columns
from orthocast.formats.matrices import check_distinct, no_measurements, read_matrix, sample_columns
from orthocast.formats.sources import File
from orthocast.formats.tables import open_grid
from orthocast.notes import WarningNote
from orthocast.science.dataset import Dataset
from orthocast.wording import listing

_COUNT_HEADERS = ("numreads", "estcounts", "expectedcount", "count", "counts")
_STRANDS = {"unstranded": "unstranded", "forward": "strandedfirst", "reverse": "strandedsecond"}
_ENDING = re.compile(
    r"(?:[._]?ReadsPerGene\.out|(?:^|[._])(?:quant|abundance|genes(?=\.results))"
    r"|\.(?:gz|txt|tsv|csv|tab|xlsx|sf|counts?|htseq|genes|results))+$",
    re.I,
)


def read_samples(
    files: Sequence[File], platform: pd.Series | None, columns: Mapping[str, str]
) -> Dataset:
    """Each file is a column, named after the file. All must list the same genes."""
    limits.SAMPLES.check(len(files))
    first, values = None, np.empty((0, 0))
    used: list[File] = []
    others, endings = [], list[str]()
    for file in files:
        grid = open_grid(file, Expected(numbers=True))
        if _is_sample_sheet(grid, files):
            others.append(file.name)
            continue
        sample = read_sample(grid, platform, columns)
        endings += [note for note in grid.notes if isinstance(note, WarningNote)]
        if first is None:
            limits.will_hold(8 * len(sample.values) * len(files))
            first, values = sample, np.empty((len(files), len(sample.values)))
        used.append(file)
        values[len(used) - 1] = _aligned(sample.values, first.values.index, file.name, used[0].name)
    if first is None:
        raise InputError("NO_NUMBERS", f"None of {listing(others)} holds a sample's counts.")
    names = [_sample_name(file.name) for file in used]
    if len(set(names)) < len(names):
        names = [
            f.origin.absolute().parent.name if isinstance(f.origin, Path) else _folder(f.name)
            for f in used
        ]
    check_distinct("The list of files", names)
    frame = pd.DataFrame(values[: len(used)].T, first.values.index, names, copy=False)
    notes = (f"Files that are not samples: {listing(others)}.",) if others else ()
    return replace(first, values=frame, notes=(*first.notes, *notes, *endings[:3]))


def read_sample(
    grid: Grid, platform: pd.Series | None, chosen: Mapping[str, str], *, may_rank: bool = False
) -> Dataset:
    gene, strand = chosen.get("gene"), chosen.get("strand", "unstranded").lower()
    genes = [0] if gene is None and not any(grid.header) else gene_columns(grid, gene)
    if not (columns := sample_columns(grid, genes)):
        raise no_measurements(grid)
    columns = [i for i in columns if grid.keys[i] in _COUNT_HEADERS] or columns
    notes: tuple[str, ...] = ()
    if is_star(grid):
        if strand not in _STRANDS:
            raise InputError("BAD_COLUMNS", f"The strand must be one of {listing(_STRANDS)}.")
        at = grid.position(_STRANDS[strand]) if any(grid.header) else 1 + [*_STRANDS].index(strand)
        columns = [at]
        hint = "; for a stranded library, give `columns=strand=reverse` or `columns=strand=forward`"
        notes = (f"Read STAR's {strand} counts{'' if 'strand' in chosen else hint}.",)
    elif "strand" in chosen:
        raise InputError(
            "BAD_COLUMNS", f"{grid.name} is not STAR's, so it has no strand to choose."
        )
    if len(columns) > 1:
        raise InputError(
            "NOT_ONE_SAMPLE",
            f"{grid.name} has {len(columns)} columns of numbers. Give one matrix or table of "
            "results with a header row that names its columns, or one file of counts per sample.",
        )
    header = list(grid.header)
    header[columns[0]] = _sample_name(grid.name)
    by_content = gene is None and platform is None and not any(grid.header)
    named = replace(grid, header=header)
    sample = read_matrix(named, genes, platform, columns, by_content=by_content, may_rank=may_rank)
    return replace(sample, notes=notes)


def is_star(grid: Grid) -> bool:
    if any(grid.header):  # as the Genomic Data Commons saves it
        return set(_STRANDS.values()) <= set(grid.keys)
    return len(grid.header) == 4 and bool(grid.preview) and grid.preview[0][0] == "N_unmapped"


def _sample_name(file_name: str) -> str:
    name = re.split(r"[/\\]", file_name)[-1]
    return _ENDING.sub("", name) or _folder(file_name)


def _folder(file_name: str) -> str:
    return [file_name, *re.split(r"[/\\]", file_name)][-2] or "sample"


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
