"""One or several sources of expression data, in any format, as a `Dataset`."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.cells import numbered
from orthocast.formats.changes import bound_infinities
from orthocast.formats.counts import is_star, read_sample, read_samples
from orthocast.formats.gct import is_gct, read_gct
from orthocast.formats.grid import Expected, Grid
from orthocast.formats.identifiers import gene_columns, refuse_genes_in_columns, refuse_row_numbers
from orthocast.formats.matrices import read_matrix, sample_columns
from orthocast.formats.platforms import read_platform
from orthocast.formats.results import read_results
from orthocast.formats.roles import ROLES, find_roles, result_columns, with_galaxy_header
from orthocast.formats.sheets import annotate
from orthocast.formats.single_cell import CELL_ROLES, holds_cells
from orthocast.formats.soft import is_soft
from orthocast.formats.sources import File, Source, file_or_frame, files_in, is_anndata
from orthocast.formats.tables import open_grid
from orthocast.provenance import Provenance
from orthocast.science.dataset import Dataset
from orthocast.science.effects.contrast import MIN_SAMPLES, follows_prefixes
from orthocast.wording import listing

COLUMN_ROLES = ("gene", *ROLES, "comparison", "sheet", "strand", "layout", *CELL_ROLES)


def read_dataset(
    source: Source | Sequence[Source],
    *,
    platform: Source | None = None,
    columns: Mapping[str, str] | None = None,
    samples: Source | None = None,
) -> Dataset:
    """A matrix or a table of results. Several sources, or a folder, are a sample each.

    `platform` maps probes to genes. `columns` gives a header, or a choice, for any `COLUMN_ROLES`.
    `samples` is a sheet of the samples or, for single cells, of either the cells or the animals.
    """
    columns = dict(columns or {})
    if unknown := columns.keys() - COLUMN_ROLES:
        raise InputError(
            "BAD_COLUMNS",
            f"`columns` has no role {listing(sorted(unknown))}; use {listing(COLUMN_ROLES, 20)}.",
        )
    inputs = _inputs(source)
    if holds_cells(inputs):
        from orthocast.formats.single_cell.reading import read_cells

        dataset = read_cells(inputs, samples, columns)
        # Hashing the cells would take longer than summing them.
        digests = {"data": hashlib.sha256(dataset.values.to_numpy().tobytes()).hexdigest()}
    else:
        implied = {} if samples is None else {"layout": "matrix"}
        dataset, digests = _read_tables(inputs, platform, implied | columns)
        dataset = dataset if samples is None else annotate(dataset, samples)
    columns.pop("layout", None)  # a contrast implies it, so it must not set equal data apart
    parameters = {"columns": columns} if columns else {}
    return replace(dataset, provenance=Provenance(digests, parameters))


def dataset_frame(dataset: Dataset) -> pd.DataFrame:
    """A frame that `read_dataset` reads back with its samples' annotation, kept in `attrs`."""
    frame = _index_first(dataset.values, "gene")
    frame.attrs = {
        "samples": _index_first(dataset.samples, "sample").to_dict("list"),
        "species": dataset.species,
        "title": dataset.title,
        "summary": dataset.summary,
        "notes": list(dataset.notes),
    }
    return frame


def _index_first(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """With its index as the column `name`. A user's own column of that name gives way."""
    if name in table and list(table[name]) == list(table.index):
        table = table.drop(columns=name)
    spare = name
    while spare in table:
        spare += "_"
    return table.rename(columns={name: spare}).rename_axis(name).reset_index()


def _inputs(source: Source | Sequence[Source]) -> list[Any]:
    """Files, frames or AnnData."""
    if isinstance(source, pd.Series):
        return [source.to_frame()]
    is_one = (
        isinstance(source, str | pd.DataFrame)
        or is_anndata(source)
        or not isinstance(source, Iterable)
    )
    given: Sequence[Source] = [source] if is_one else source  # type: ignore[list-item, assignment]
    sources = [file for each in given for file in files_in(each)]
    if not sources:
        raise InputError("EMPTY_FILE", "There is no input file: the folder or the list is empty.")
    return [each if is_anndata(each) else file_or_frame(each) for each in sources]


def _read_tables(
    inputs: Sequence[File | pd.DataFrame], platform: Source | None, columns: Mapping[str, str]
) -> tuple[Dataset, dict[str, str]]:
    """The dataset, and the digests of its files."""
    if idle := columns.keys() & CELL_ROLES:
        raise InputError(
            "BAD_COLUMNS",
            f"The role {min(idle)} is for single cells, as AnnData, an .h5ad file or a 10x folder.",
        )
    first, *others = inputs
    annotation = None if platform is None else file_or_frame(platform)
    probes = None if annotation is None else read_platform(annotation)
    files = [file for file in inputs if isinstance(file, File)]
    if others and len(files) < len(inputs):
        raise InputError("SEVERAL_FRAMES", "Give one frame, with a column for each sample.")
    dataset = read_samples(files, probes, columns) if others else _read_one(first, probes, columns)
    _check_has_numbers(dataset, files[0].name if files else "The frame")
    digests = {"data": _digest(files)} if files else {}
    if isinstance(annotation, File):
        digests["platform"] = annotation.digest()
    return dataset, digests


def _read_one(
    source: File | pd.DataFrame, probes: pd.Series | None, columns: Mapping[str, str]
) -> Dataset:
    gene = columns.get("gene")
    if isinstance(source, File) and is_soft(source):
        from orthocast.formats.geo import read_geo

        return read_geo(source, probes)
    if isinstance(source, File) and is_gct(source):
        return read_gct(source, probes, gene)
    grid = open_grid(source, Expected(numbers=True, sheet=columns.get("sheet")))
    if not grid.preview:
        raise InputError("EMPTY_FILE", f"{grid.name} has no rows under its header.")
    grid = with_galaxy_header(grid)
    if not any(grid.header) or is_star(grid):
        dataset = _as_ranking(read_sample(grid, probes, columns, may_rank=True))
        return replace(dataset, notes=(*grid.notes, *dataset.notes))
    by_content = gene is None and probes is None
    distinct = replace(grid, header=numbered(grid.header))
    samples = _samples_beside_results(distinct, columns, probes)
    roles = None if samples else find_roles(distinct, columns)
    if idle := columns.keys() & ({"strand"} if roles else {"strand", "comparison"}):
        raise InputError("BAD_COLUMNS", f"{grid.name} has no {min(idle)} to choose.")
    genes = gene_columns(distinct if roles and gene else grid, gene, probes)
    if roles:
        comparison = columns.get("comparison")
        dataset = read_results(
            distinct, genes, roles, probes, by_content=by_content, comparison=comparison
        )
    else:
        dataset = _as_ranking(
            read_matrix(grid, genes, probes, samples, by_content=by_content, may_rank=True)
        )
    if by_content:
        refuse_genes_in_columns(grid, dataset.values.index)
        refuse_row_numbers(grid, genes[0], dataset.values.index)
    dataset = replace(dataset, notes=(*grid.notes, *dataset.notes))
    return _described(dataset, source) if isinstance(source, pd.DataFrame) else dataset


def _samples_beside_results(
    grid: Grid, columns: Mapping[str, str], probes: pd.Series | None
) -> list[int]:
    """Those of a table that holds both, if they are asked for and enough to compare."""
    if columns.get("layout", "matrix") != "matrix":
        raise InputError("BAD_COLUMNS", "The only layout to give is `columns=layout=matrix`.")
    is_wanted = "layout" in columns or follows_prefixes(grid.header)
    if not is_wanted or columns.keys() & {*ROLES, "comparison"}:
        return []
    results = result_columns(grid)
    genes = gene_columns(grid, columns.get("gene"), probes)
    samples = [i for i in sample_columns(grid, genes) if i not in results]
    return samples if len(samples) >= 2 * MIN_SAMPLES else []


def _as_ranking(dataset: Dataset) -> Dataset:
    """One column of both signs is a gene and its effect size, as in the FIT package or `.rnk`."""
    values = dataset.values
    if values.shape[1] > 1:
        return dataset
    column = values.iloc[:, 0].to_numpy()
    if not (column < 0).any() or not (column > 0).any():
        return replace(dataset, values=values.mask(np.isinf(values)))
    columns = {"stat": column}
    notes = ["Read the one column of numbers as each gene's effect size."]
    notes += bound_infinities(columns, values.index.to_series())
    values = pd.DataFrame(columns, values.index)
    return replace(dataset, kind="table", values=values, notes=(*dataset.notes, *notes))


def _described(dataset: Dataset, frame: pd.DataFrame) -> Dataset:
    samples = frame.attrs.get("samples")
    if dataset.kind == "table" or not isinstance(samples, dict) or "sample" not in samples:
        return dataset
    annotation = pd.DataFrame(samples, dtype="str").set_index("sample")
    return replace(
        dataset,
        samples=annotation[annotation.index.isin(dataset.values.columns)],
        species=frame.attrs.get("species"),
        title=frame.attrs.get("title", ""),
        summary=frame.attrs.get("summary", ""),
    )


def _check_has_numbers(dataset: Dataset, name: str) -> None:
    values = dataset.values.to_numpy()
    if np.isnan(values[:1]).all() and np.isnan(values).all():  # the first row mostly settles it
        reasons = listing(dataset.dropped["reason"].unique())
        raise InputError(
            "NO_NUMBERS",
            f"{name} has no gene with a value{f' (rows set aside: {reasons})' if reasons else ''}.",
        )


def _digest(files: Sequence[File]) -> str:
    digests = [file.digest() for file in files]
    return hashlib.sha256("".join(digests).encode()).hexdigest() if digests[1:] else digests[0]
