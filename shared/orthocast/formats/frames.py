"""A pandas frame, whose columns already have types, as a table."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.grid import PREVIEW_CELLS, PREVIEW_ROWS, Batch, Grid, check_width

BATCH_CELLS = 2**22


def frame_grid(frame: pd.DataFrame) -> Grid:
    """The index comes first, unless it only numbers the rows."""
    has_index = not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels * has_index)]
    header = ["" if level.name is None else str(level.name) for level in levels]
    header += map(str, frame.columns)
    check_shape("The frame", len(frame), len(header))
    is_numeric = [False] * len(levels) + [dtype.kind in "iuf" for dtype in frame.dtypes]

    def texts(rows: slice, columns: Sequence[int]) -> list[pa.Array]:
        return [
            _from_pandas(levels[i][rows] if i < len(levels) else frame.iloc[rows, i - len(levels)])
            for i in columns
        ]

    def read(labels: Sequence[int], numbers: Sequence[int]) -> Iterator[Batch]:
        if all(is_numeric[i] for i in numbers):
            part = frame.iloc[:, [i - len(levels) for i in numbers]]
            yield Batch(texts(slice(None), labels), part.to_numpy(float, na_value=np.nan))
            return
        step = 1 + BATCH_CELLS // len(header)
        for rows in (slice(start, start + step) for start in range(0, len(frame), step)):
            yield Batch(texts(rows, labels), cells=partial(texts, rows, numbers))

    top = slice(preview_rows(len(header)))
    cells = np.column_stack(
        [*(level[top].astype(object) for level in levels), frame.iloc[top].to_numpy(object)]
    )
    cells[pd.isna(cells)] = None
    floats = len(levels) + np.flatnonzero([dtype.kind == "f" for dtype in frame.dtypes])
    spelled = pa.array(cells[:, floats].ravel(), pa.float64()).cast(pa.string())  # `str` is slow
    cells[:, floats] = spelled.to_numpy(zero_copy_only=False).reshape(len(cells), len(floats))
    cells[pd.isna(cells)] = ""
    preview = [[str(cell).strip().removesuffix(".0") for cell in row] for row in cells.tolist()]
    return Grid("The frame", [name.strip() for name in header], preview, read)


def preview_rows(columns: int) -> int:
    return min(PREVIEW_ROWS, max(8, PREVIEW_CELLS // columns))


def check_shape(name: str, rows: int, columns: int) -> None:
    if not columns:
        raise InputError("EMPTY_FILE", f"{name} is empty.")
    limits.GENES.check(rows)
    check_width(columns)
    limits.will_hold(8 * rows * columns)


def _from_pandas(values: pd.Series | pd.Index) -> pa.Array:
    try:
        array = pa.array(values, from_pandas=True)
        return as_text(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)
    except (pa.ArrowException, OverflowError, TypeError):  # a mix of types
        cells = zip(values, np.asarray(values.isna()), strict=True)
        return pa.array(["" if is_missing else str(cell) for cell, is_missing in cells])


def as_text(column: pa.Array) -> pa.Array:
    return pc.fill_null(column.cast(pa.string()), "")
