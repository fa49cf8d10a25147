"""Frames from arrays that are ready to be their columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

_TEXT = pd.StringDtype("pyarrow", np.nan)  # `str`


def arrow_text(column: Any) -> pa.Array:
    """A column of text as one array of one type, however pandas holds it."""
    return pa.chunked_array(pa.array(column.array, pa.large_string())).combine_chunks()


def text_column(texts: Any) -> Any:
    """A column of dtype `str`, from a sequence of texts or Arrow's array of them."""
    return pd.array(pa.array(texts, pa.large_string()), _TEXT, copy=False)


def frame_around(columns: Mapping[str, Any]) -> pd.DataFrame:
    """Nothing is copied or inferred, which in `pd.DataFrame` costs more than many a calculation.

    The columns, at least one, are NumPy arrays of numbers or pandas arrays.
    """
    [rows] = {len(values) for values in columns.values()}
    header = pd.Index(text_column(list(columns)), copy=False)
    blocks = [
        (values[None] if isinstance(values, np.ndarray) else values, np.array([place]))
        for place, values in enumerate(columns.values())
    ]
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, pd.RangeIndex(rows), header)
    return frame
