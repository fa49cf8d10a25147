"""Single cells from AnnData, .h5ad or 10x files, with the sheet that describes them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.matrices import check_distinct
from orthocast.formats.sheets import read_sheet
from orthocast.formats.single_cell.matrix import CellMatrix, joined
from orthocast.formats.single_cell.summing import summed
from orthocast.formats.single_cell.tenx import tenx_matrices
from orthocast.formats.sources import File, Source, truncated
from orthocast.science.dataset import Dataset
from orthocast.wording import listing


def read_cells(inputs: Sequence[Any], sheet: Source | None, chosen: Mapping[str, str]) -> Dataset:
    """`inputs` are files or AnnData. `sheet` describes either the cells or the animals."""
    name = next((each.name for each in inputs if isinstance(each, File)), "The AnnData")
    with ExitStack() as stores:
        try:
            matrix, beside, notes = _open(inputs, chosen.get("layer"), stores)
            sheets = [sheet] if sheet is not None else beside
            matrix, about_animals = _with_cell_sheets(matrix, sheets)
            dataset = summed(matrix, chosen, about_animals if sheet is not None else [])
        except (OSError, ValueError, KeyError, IndexError, TypeError) as error:
            raise truncated(name, f"its matrix cannot be read ({str(error)[:100]})") from error
    return replace(dataset, notes=(*notes, *dataset.notes))


def _open(
    inputs: Sequence[Any], layer: str | None, stores: ExitStack
) -> tuple[CellMatrix, list[Any], list[str]]:
    """The matrix, the tables that lie beside it, and notes."""
    plain = [each for each in inputs if isinstance(each, File) and not each.is_hdf5()]
    parts, others = tenx_matrices(plain)
    layers = set()
    for each in inputs:
        if not any(each is file for file in plain):
            from orthocast.formats.single_cell import annotated

            if isinstance(each, File):
                store = stores.enter_context(annotated.open_hdf5(each))
                name = re.sub(
                    r"[._/]?(?:(?:filtered|raw)_feature_bc_matrix)?\.h5(?:ad)?$", "", each.name
                )
                part, used = annotated.from_store(name or each.name, store, layer)
            else:
                part, used = annotated.from_object(each, layer)
            parts.append(part)
            layers.add(used)
    if len(parts) > 1:
        check_distinct("The list of files", [part.name for part in parts])
    tables = [file for file in others if re.search(r"\.(?:[ct]sv|txt)(?:\.gz)?$", file.name)]
    notes = [f"Read the layer {listing(sorted(layers))}."] if layers - {"X"} else []
    return joined(parts), tables, notes


def _with_cell_sheets(
    matrix: CellMatrix, sheets: Sequence[Source | File]
) -> tuple[CellMatrix, list[pd.DataFrame]]:
    """Sheets that list barcodes describe the cells. The others are given back."""
    cells, others = matrix.cells, []
    for table in map(read_sheet, sheets):
        listed = {name: cells.index.isin(column).sum() for name, column in table.items()}
        barcodes = max(listed, key=lambda name: listed[name])
        if 2 * listed[barcodes] <= min(len(table), len(cells)):
            others.append(table)
            continue
        if table[barcodes].duplicated().any() or cells.index.has_duplicates:
            raise InputError(
                "REPEATED_SAMPLE", "A barcode is listed twice; make each cell's name its own."
            )
        table = table.set_index(barcodes).reindex(cells.index)
        cells = cells.drop(columns=table.columns, errors="ignore").join(table)
    return replace(matrix, cells=cells), others
