"""Any frame as packed columns, and back, with its dtypes, index and attrs."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from google.protobuf.wrappers_pb2 import BytesValue

from orthocast.errors import InputError
from orthocast.notes import list_warnings
from orthocast.v1.table_pb2 import Column, Table

PART_BYTES = 3 * 2**20  # clients take messages of up to 4 MiB by default
_NUMBERS = {"doubles": "<f8", "floats": "<f4", "integers": "<i8", "booleans": "?"}
_DTYPES = re.compile(r"(u?int|U?Int|float|Float)(8|16|32|64)|bool(ean)?|str(ing)?|category")
_VALUES_TAG = b"\x0a"  # on the wire: field 1, and its length follows
_MISSING_BYTES = 3  # of a row's number in `missing_rows`


def table_of(frame: pd.DataFrame) -> Table:
    return _table(Table(attributes_json=_attributes(frame)), _columns(frame), slice(0, len(frame)))


def parts_of(frame: pd.DataFrame, new: Callable[[], Table] = Table) -> Iterator[Table]:
    """The frame's rows, in pieces that fit a message.

    `new` may give a field of another message, to spare copying each piece there.
    """
    columns, attributes = _columns(frame), _attributes(frame)
    widths = sorted((column.row_bytes for column in columns), key=np.ndim)
    ends = len(attributes) + np.broadcast_to(sum(widths), len(frame)).cumsum()
    cuts = np.flatnonzero(np.diff(ends // PART_BYTES)) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(frame)]):
        (part := new()).attributes_json = "" if start else attributes
        yield _table(part, columns, slice(start, end))


def frame_of(parts: Iterable[Table]) -> pd.DataFrame:
    """The frame of which `parts`, at least one, hold the rows."""
    first, *others = parts
    with _well_formed():
        pieces = zip(first.columns, *(part.columns for part in others), strict=True)
        columns = [(piece[0], _join(piece)) for piece in pieces]
        levels = [
            pd.Index(values, name=column.name or None) for column, values in columns if column.index
        ]
        frame = pd.DataFrame(
            _by_name(columns),
            index=pd.MultiIndex.from_arrays(levels) if levels[1:] else next(iter(levels), None),
            copy=False,
        )
        if objects := [c.name for c, _ in columns if c.dtype == "object" and not c.index]:
            frame = frame.astype(dict.fromkeys(objects, object))
        frame.attrs = json.loads(first.attributes_json or "{}")
    return frame


def arrays_of(table: Table, names: Container[str]) -> dict[str, Any]:
    """Those of the named columns that the table has, without the cost of a frame."""
    with _well_formed():
        return _by_name([(each, _join((each,))) for each in table.columns if each.name in names])


@contextmanager
def _well_formed() -> Iterator[None]:
    try:
        yield
    except (IndexError, RecursionError, TypeError, ValueError) as error:
        raise InputError("BAD_TABLE", f"The table is not well formed: {error}.") from error


def _by_name(columns: list[tuple[Column, Any]]) -> dict[str, Any]:
    named = [(column.name, values) for column, values in columns if not column.index]
    if len(dict(named)) < len(named):
        raise ValueError("a column name repeats")
    if len({len(values) for _, values in named}) > 1:
        raise ValueError("the columns differ in length")
    return dict(named)


@dataclass(frozen=True)
class _Encoded:
    """A column with its values as the wire has them, so that rows are copied in one piece."""

    name: str
    dtype: str
    is_index: bool
    field: str
    values: Any  # an array of numbers, or Arrow's of texts, each with its tag and length
    missing: Any = None  # (rows,) flags

    @property
    def row_bytes(self) -> Any:
        is_text = self.field == "texts"
        size = np.diff(_offsets(self.values)) if is_text else self.values.itemsize
        return size if self.missing is None else size + _MISSING_BYTES * self.missing

    def content(self, rows: slice) -> Any:
        if self.field != "texts":  # packed numbers are a string of their bytes
            return BytesValue(value=self.values[rows].tobytes()).SerializeToString()
        start, end = _offsets(self.values)[[rows.start, rows.stop]]
        return self.values.buffers()[2][start:end].to_pybytes()


def _attributes(frame: pd.DataFrame) -> str:
    if "notes" in frame.attrs:
        list_warnings(frame.attrs)
    return json.dumps(frame.attrs) if frame.attrs else ""


def _table(table: Table, columns: list[_Encoded], rows: slice) -> Table:
    for each in columns:
        column = table.columns.add(name=each.name, dtype=each.dtype, index=each.is_index)
        (values := getattr(column, each.field)).SetInParent()
        values.MergeFromString(each.content(rows))
        if each.missing is not None:
            column.missing_rows.extend(np.flatnonzero(each.missing[rows]).tolist())
    return table


def _columns(frame: pd.DataFrame) -> list[_Encoded]:
    index = frame.index
    has_index = bool(index.name) or not index.equals(pd.RangeIndex(len(frame)))
    levels = map(index.get_level_values, range(index.nlevels * has_index))
    bare = pd.DataFrame(frame, copy=False)  # without attrs, which each column would copy
    return [
        *(_encoded(str(level.name or ""), level, is_index=True) for level in levels),
        *(_encoded(str(name), values, is_index=False) for name, values in bare.items()),
    ]


def _encoded(name: str, column: Any, *, is_index: bool) -> _Encoded:
    dtype = column.dtype
    head = name, (kind := _name_of(dtype)), is_index
    plain = dtype.categories.dtype if kind == "category" else dtype
    if plain.kind == "f":
        field = "floats" if plain.itemsize == 4 else "doubles"
        return _Encoded(*head, field, np.asarray(column.values, _NUMBERS[field]))
    values = column.array
    missing = gaps if (gaps := values.isna()).any() else None
    if plain.kind not in "iub":
        return _Encoded(
            *head, "texts", _tagged(pa.array(values.astype("str", copy=False))), missing
        )
    field = "booleans" if plain.kind == "b" else "integers"
    return _Encoded(*head, field, values.to_numpy(_NUMBERS[field], na_value=False), missing)


def _tagged(texts: Any) -> Any:
    """Each text after its tag and its length, as a varint padded to the longest one's width."""
    whole = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    cells = whole.cast(pa.large_binary()).fill_null(b"")
    lengths = np.diff(_offsets(cells))
    width = (int(lengths.max(initial=1)).bit_length() + 6) // 7
    tagged = pc.binary_replace_slice(cells, 0, 0, _VALUES_TAG + bytes(width))
    content, starts = np.frombuffer(tagged.buffers()[2], np.uint8), _offsets(tagged)[:-1]
    for place in range(width):
        content[starts + 1 + place] = (lengths >> 7 * place) & 0x7F | 0x80 * (place + 1 < width)
    return tagged


def _name_of(dtype: Any) -> str:
    return _numpy_name(dtype) if isinstance(dtype, np.dtype) else str(dtype.name)


_numpy_name = cache(str)  # NumPy spells it out anew each time


def _offsets(cells: Any) -> Any:
    return np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1, 8 * cells.offset)


def _join(pieces: tuple[Column, ...]) -> Any:
    first, field = pieces[0], pieces[0].WhichOneof("values")
    if field is None or any(piece.WhichOneof("values") != field for piece in pieces):
        raise ValueError(f"the column {first.name!r} has no values of one type")
    lists = [getattr(piece, field).values for piece in pieces]
    values: Any
    if field == "texts":
        texts = [pa.array(each[:], pa.large_string()) for each in lists]
        values = pd.array(pa.concat_arrays(texts), "str")
    else:
        arrays = [np.array(each, _NUMBERS[field]) for each in lists]
        values = np.concatenate(arrays) if arrays[1:] else arrays[0]
    if any(piece.missing_rows for piece in pieces):
        gaps = [np.zeros(len(each), bool) for each in lists]
        for flags, piece in zip(gaps, pieces, strict=True):
            flags[piece.missing_rows[:]] = True
        values = pd.array(values)
        values[np.concatenate(gaps)] = None
    is_as_sent = not _DTYPES.fullmatch(first.dtype) or _name_of(values.dtype) == first.dtype
    return values if is_as_sent else pd.array(values, first.dtype, copy=False)
