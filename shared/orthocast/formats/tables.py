"""Any headed table, whatever its file format, as text."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.errors import InputError
from orthocast.formats.cells import find_header, numbered
from orthocast.formats.delimited import text_grid
from orthocast.formats.frames import frame_grid
from orthocast.formats.grid import Expected, Grid
from orthocast.formats.sources import File, file_or_frame
from orthocast.formats.sources import Source as Source
from orthocast.formats.sources import Upload as Upload


def read_table(
    source: Source | File, *, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """Trimmed text cells, "" where blank, without blank rows.

    A header that matches a `required` or `optional` name, in any case and punctuation, is given
    that name. The others stay as they are written.
    """
    expected = Expected(headers=[*required, *optional])
    grid = open_grid(file_or_frame(source), expected)
    header = list(grid.header)
    for name in required:
        header[grid.position(name)] = name
    for name in optional:
        if (position := find_header(header, name)) is not None:
            header[position] = name
    if header[0] == "" and not grid.examples(0) and len(header) > 1:
        columns = [i for i, name in enumerate(header) if name]
    else:
        columns = [i for i, name in enumerate(header) if name or i == 0]
    names = pd.Index([header[column] for column in columns])
    if names.has_duplicates:
        repeated = names[names.duplicated()]
        if clash := [name for name in repeated if name in expected.headers]:
            raise InputError("REPEATED_COLUMN", f"{grid.name} has two columns named {clash[0]!r}.")
    table = read_text(grid, columns).set_axis(numbered(names), axis="columns")
    for label, cells in table.items():
        if cells.str.startswith("'").any():  # `write_table` guards `-/-` against spreadsheets
            table[label] = cells.str.replace(r"^'([=+\-@])", r"\1", regex=True)
    return table[(table != "").any(axis="columns")].reset_index(drop=True)


def open_grid(source: File | pd.DataFrame, expected: Expected) -> Grid:
    if isinstance(source, pd.DataFrame):
        return frame_grid(source)
    magic = source.start[:4]
    if magic == b"PAR1":
        from orthocast.formats.parquet import parquet_grid

        return parquet_grid(source)
    if magic == b"PK\x03\x04":
        from orthocast.formats.workbooks import workbook_grid

        return workbook_grid(source, expected)
    if re.match(rb'\s*(\[\s*)?\{\s*"', source.start):
        raise InputError(
            "NOT_TEXT", f"{source.name} is JSON; give it as TSV, CSV, xlsx or Parquet."
        )
    return replace(
        text_grid(source.name, source.blocks(), expected),
        count_rows=lambda: sum(block.count("\n") for block in source.blocks()),
    )


def read_text(grid: Grid, columns: Sequence[int]) -> pd.DataFrame:
    return text_frame([batch.labels for batch in grid.read(columns, ())], columns)


def text_frame(batches: Sequence[Sequence[pa.Array]], columns: Sequence[int]) -> pd.DataFrame:
    """Batches joined into trimmed text, labelled by `columns`."""
    joined = (
        pa.chunked_array([batch[i] for batch in batches], pa.string()) for i in range(len(columns))
    )
    cells = [pd.array(pc.utf8_trim_whitespace(column), dtype="str") for column in joined]
    return pd.DataFrame(dict(zip(columns, cells, strict=True)))
