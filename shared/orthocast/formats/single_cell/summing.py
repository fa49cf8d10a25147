"""Cells as a matrix of counts with a column per animal, or per animal and cell type."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.cells import find_header, key
from orthocast.formats.choices import ChoiceError
from orthocast.formats.frames import frame_grid
from orthocast.formats.identifiers import best_identifiers, gene_columns, spare_columns
from orthocast.formats.matrices import check_distinct
from orthocast.formats.rows import assemble, identify
from orthocast.formats.sheets import MIXED, annotate
from orthocast.formats.single_cell.matrix import CellMatrix, are_counts
from orthocast.formats.tables import read_text
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats, Ints
from orthocast.science.dataset import Dataset
from orthocast.science.effects.contrast import MIN_SAMPLES
from orthocast.science.pseudobulk import Block, sum_cells
from orthocast.wording import listing

MIN_CELLS = 10  # of a type in an animal; a sum of fewer is mostly noise
MIN_DEEP_CELLS, DEEP_COUNTS = 3, 50_000  # what ten droplets give at best
_ANIMAL = re.compile(
    r"(?:sample|donor|mouse|rat|animal|individual|subject|patient)(?:id|name)?|origident"
)


def summed(matrix: CellMatrix, chosen: Mapping[str, str], sheets: list[pd.DataFrame]) -> Dataset:
    if not len(matrix.cells):
        raise InputError("EMPTY_FILE", f"{matrix.name} has no cells or samples.")
    limits.GENES.check(len(matrix.genes))
    is_bulk = not chosen.keys() & {"sample", "cell_type"} and not _are_single_cells(matrix)
    if is_bulk:
        animals = pd.Series(matrix.cells.index.astype("str"))
        check_distinct(matrix.name, animals.tolist())
        notes = []
    else:
        column = _column(matrix, chosen.get("sample") or _animal_column(matrix))
        animals = _labels(matrix.cells[column])
        notes = [f"Summed the raw counts of {animals.count():,} cells by {column}."]
        _require_animals(matrix.name, column, animals)
    kind = _column(matrix, chosen["cell_type"]) if "cell_type" in chosen else None
    names, notes_on_types = _sum_names(matrix, animals, kind, chosen.get("comparison"))
    groups, distinct = pd.factorize(names, sort=not is_bulk)
    limits.SAMPLES.check(len(distinct))
    limits.will_hold(8 * len(distinct) * len(matrix.genes))
    blocks = matrix.blocks() if is_bulk else _checked(matrix)
    sums = sum_cells(blocks, groups, len(matrix.genes))
    dataset = _as_dataset(matrix, sums, list(distinct), chosen.get("gene"))
    samples = _described(matrix.cells, groups).set_axis(pd.Index(distinct, name="sample"))
    if unnamed := int(animals.isna().sum()):
        notes.append(WarningNote("CELLS_LEFT_OUT", f"Left out {unnamed:,} cells with no animal."))
    of_sum = animals.groupby(groups).first().drop(-1, errors="ignore").set_axis(samples.index)
    for sheet in sheets:
        by_animal = annotate(
            Dataset("matrix", pd.DataFrame(columns=of_sum.unique(), dtype=float)), sheet
        )
        given = by_animal.samples.reindex(of_sum).set_axis(samples.index).dropna(how="all")
        samples = given.join(samples.drop(columns=given.columns, errors="ignore"))
        notes += by_animal.notes
    dataset = replace(dataset, samples=samples, notes=(*notes, *notes_on_types, *dataset.notes))
    return dataset if kind is None else _without_thin_sums(dataset, names.value_counts())


def _are_single_cells(matrix: CellMatrix) -> bool:
    """Bulk samples all have the well-expressed genes, of which a cell misses many."""
    if (
        len(matrix.cells) > 2000
        or matrix.cells.index.astype("str").str.contains("[ACGT]{12}").any()
    ):
        return True
    limits.will_hold(8 * len(matrix.cells) * len(matrix.genes))
    values = sum_cells(matrix.blocks(), np.arange(len(matrix.cells)), len(matrix.genes))
    totals = np.abs(values).sum(axis=0)
    is_high = totals >= np.nanquantile(np.append(totals[totals > 0], 0), 0.75)
    return bool(len(values) >= 30 and np.mean(values[:, is_high] == 0) > 0.05)


def _animal_column(matrix: CellMatrix) -> str:
    """The one that is named like it, or any of several that agree."""
    names = [str(name) for name in matrix.cells if _ANIMAL.fullmatch(key(str(name)))]
    names = [name for name in names if matrix.cells[name].nunique() > 1]
    if len({pd.factorize(matrix.cells[name])[0].tobytes() for name in names}) == 1:
        return names[0]
    names = names or [*map(str, matrix.cells.columns)]
    known = listing(names, 20)
    raise ChoiceError(
        "NO_SAMPLE_COLUMN",
        f"{matrix.name} holds single cells, which are summed by animal. "
        + (
            f"Say which column names a cell's animal ({known}), with `columns=sample=COLUMN`."
            if known
            else "Give `samples` a table with each cell's barcode, sample and group."
        ),
    ).offering("sample", names)


def _column(matrix: CellMatrix, name: str) -> str:
    position = find_header(map(str, matrix.cells.columns), name)
    if position is None:
        columns = listing(matrix.cells.columns, 20)
        raise InputError(
            "MISSING_COLUMN",
            f"The cells have no column {name!r}; "
            + (f"they have {columns}." if columns else "give a table of them with `samples`."),
        )
    return matrix.cells.columns[position]


def _labels(column: pd.Series) -> pd.Series:
    """Text, and missing where there is none."""
    codes, levels = pd.factorize(column)
    texts = pd.Series([str(level).strip().removesuffix(".0") for level in levels], dtype="str")
    return texts.mask(texts.isin(["", "nan", "NA"])).reindex(codes).reset_index(drop=True)


def _require_animals(name: str, column: str, animals: pd.Series) -> None:
    if animals.nunique() < 2 * MIN_SAMPLES:
        raise InputError(
            "TOO_FEW_SAMPLES",
            f"{name} has the cells of {animals.nunique()} animals, by {column} "
            f"({listing(animals.dropna().unique())}). Cells of one animal are not replicates, so "
            f"each group needs at least {MIN_SAMPLES} animals.",
        )


def _sum_names(
    matrix: CellMatrix, animals: pd.Series, kind: str | None, wanted: str | None
) -> tuple[pd.Series, list[str]]:
    """The sum that each cell goes into, missing if it goes into none; and notes."""
    if kind is None:
        if wanted is not None:
            raise InputError(
                "BAD_COLUMNS", "To choose a cell type, give `columns=cell_type=COLUMN`."
            )
        return animals, []
    types = _labels(matrix.cells[kind])
    names, notes = animals + " | " + types, []
    if wanted is not None:
        levels = types.dropna().unique().tolist()
        if (at := find_header(levels, wanted)) is None:
            message = f"No cell has the {kind} {wanted!r}; they have {listing(levels, 30)}."
            raise InputError("UNKNOWN_COMPARISON", message)
        names = animals.where(types == levels[at])
        notes.append(f"Kept the {names.count():,} cells whose {kind} is {levels[at]}.")
    return names, notes


def _without_thin_sums(dataset: Dataset, cells: pd.Series) -> Dataset:
    """A few cells will do only if they were sequenced deeply, as they are in plates."""
    is_deep = (cells >= MIN_DEEP_CELLS) & (dataset.values.sum() >= DEEP_COUNTS)
    thin = sorted(cells.index[(cells < MIN_CELLS) & ~is_deep.reindex(cells.index)])
    if len(thin) == len(cells):
        raise InputError(
            "TOO_FEW_SAMPLES", f"No animal has the {MIN_CELLS} cells that a sum needs."
        )
    notes = [f"Left out, with too few cells: {listing(thin)}."] * bool(thin)
    return replace(
        dataset,
        values=dataset.values.drop(columns=thin),
        samples=dataset.samples.drop(thin, errors="ignore"),
        notes=(*dataset.notes, *notes),
    )


def _checked(matrix: CellMatrix) -> Iterator[Block]:
    for block in matrix.blocks():
        if not are_counts(block):
            raise InputError(
                "NOT_RAW_COUNTS",
                f"{matrix.name} has normalised or logged values, and summing cells needs raw "
                "counts. Keep them in X, raw or a layer, which `columns=layer=NAME` chooses.",
            )
        yield block


def _as_dataset(matrix: CellMatrix, sums: Floats, names: list[str], gene: str | None) -> Dataset:
    """Genes are found among the columns that describe them, as in any other table."""
    about = matrix.genes.select_dtypes(exclude=["float", "bool"]).rename_axis("").reset_index()
    if "feature_types" in about and (is_gene := about["feature_types"] == "Gene Expression").any():
        about, sums = about[is_gene].reset_index(drop=True), sums[:, is_gene]  # not antibodies
    grid = replace(frame_grid(about), name=matrix.name)
    genes = gene_columns(grid, gene)
    spare = spare_columns(grid, genes) if gene is None else []
    labels, notes = best_identifiers(grid, read_text(grid, [*genes, *spare]), genes, spare)
    sums[np.isinf(sums)] = np.nan
    return replace(assemble("matrix", names, sums.T, identify(labels, None)), notes=tuple(notes))


def _described(cells: pd.DataFrame, groups: Ints) -> pd.DataFrame:
    """What the cells of each sum have in common. A label that varies within a sum is `MIXED`."""
    columns = {}
    for name, column in cells[groups >= 0].items():
        by_sum = column.groupby(groups[groups >= 0])
        if column.dtype.kind in "iuf" and (by_sum.min() < by_sum.max()).any():
            continue  # a measurement of each cell
        is_mixed = (by_sum.nunique() > 1).to_numpy()
        columns[str(name)] = _labels(by_sum.first()).mask(is_mixed, MIXED).fillna("")
    return pd.DataFrame(columns, index=range(groups.max() + 1))
