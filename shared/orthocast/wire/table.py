"""Any frame as packed columns, and back, with its dtypes, index and attrs."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import BytesValue

from orthocast.errors import InputError
from orthocast.notes import list_warnings
from orthocast.v1.table_pb2 import Column, Table

Part = TypeVar("Part", bound=Message)

PART_BYTES = 3 * 2**20  # clients take messages of up to 4 MiB by default
_NUMBERS = {"doubles": "<f8", "floats": "<f4", "integers": "<i8"}
_DTYPES = re.compile(r"(u?int|U?Int|float|Float)(8|16|32|64)|bool(ean)?|str(ing)?|category")


def table_of(frame: pd.DataFrame, into: Table | None = None) -> Table:
    """`into` is a field of another message, to spare copying the table there."""
    table = Table() if into is None else into
    if "notes" in frame.attrs:
        list_warnings(frame.attrs)
    table.attributes_json = json.dumps(frame.attrs) if frame.attrs else ""
    if _has_index(frame):
        for level, name in enumerate(frame.index.names):
            column = table.columns.add(name=str(name or ""), index=True)
            _fill(column, frame.index.get_level_values(level).array)
    bare = pd.DataFrame(frame, copy=False)  # without attrs, which each column would copy
    for name, values in bare.items():
        _fill(table.columns.add(name=str(name)), values.array)
    return table


def parts_of(frame: pd.DataFrame) -> Iterator[Table]:
    return messages_of(frame, table_of)


def messages_of(frame: pd.DataFrame, encode: Callable[[pd.DataFrame], Part]) -> Iterator[Part]:
    """The frame's rows, halved until each piece fits a message."""
    if len(frame) < 2 or frame.size * 8 <= PART_BYTES:
        message = encode(frame)
        if len(frame) < 2 or message.ByteSize() <= PART_BYTES:
            yield message
            return
    head, tail = frame.iloc[: len(frame) // 2], frame.iloc[len(frame) // 2 :]
    tail.attrs = {}
    yield from messages_of(head, encode)
    yield from messages_of(tail if _has_index(frame) else tail.reset_index(drop=True), encode)


def frame_of(parts: Iterable[Table], only: Container[str] | None = None) -> pd.DataFrame:
    """The frame of which `parts`, at least one, hold the rows, or `only` some columns of it."""
    first, *others = parts
    try:
        pieces = zip(first.columns, *(part.columns for part in others), strict=True)
        columns = [
            (piece[0], _join(piece)) for piece in pieces if only is None or piece[0].name in only
        ]
        levels = [
            pd.Index(values, name=column.name or None) for column, values in columns if column.index
        ]
        frame = pd.DataFrame(
            {column.name: values for column, values in columns if not column.index},
            index=pd.MultiIndex.from_arrays(levels) if levels[1:] else next(iter(levels), None),
            copy=False,
        )
        if len(frame.columns) + len(levels) < len(columns):
            raise ValueError("a column name repeats")
        if objects := [c.name for c, _ in columns if c.dtype == "object" and not c.index]:
            frame = frame.astype(dict.fromkeys(objects, object))
        frame.attrs = json.loads(first.attributes_json or "{}")
    except (IndexError, RecursionError, TypeError, ValueError) as error:
        raise InputError("BAD_TABLE", f"The table is not well formed: {error}.") from error
    return frame


def _has_index(frame: pd.DataFrame) -> bool:
    return bool(frame.index.name) or not frame.index.equals(pd.RangeIndex(len(frame)))


def _fill(column: Column, values: Any) -> None:
    column.dtype = values.dtype.name
    plain = values.dtype.categories.dtype if column.dtype == "category" else values.dtype
    if plain.kind == "f":
        field = "floats" if plain.itemsize == 4 else "doubles"
        _pack(column, field, values.to_numpy(_NUMBERS[field], na_value=np.nan))
        return
    missing = values.isna()
    column.missing_rows.extend(np.flatnonzero(missing).tolist())
    if plain.kind in "iu":
        _pack(column, "integers", values.to_numpy("<i8", na_value=0))
    elif plain.kind == "b":
        column.booleans.SetInParent()
        column.booleans.values.extend(values.to_numpy(bool, na_value=False).tolist())
    else:
        texts = pa.array(values.astype("str")).fill_null("").to_numpy(zero_copy_only=False)
        column.texts.SetInParent()
        column.texts.values.extend(texts.tolist())


def _pack(column: Column, field: str, numbers: Any) -> None:
    """On the wire, packed numbers are a string of their bytes: this copies, and never loops."""
    encoded = BytesValue(value=numbers.tobytes()).SerializeToString()
    getattr(column, field).SetInParent()
    getattr(column, field).MergeFromString(encoded)


def _join(pieces: tuple[Column, ...]) -> Any:
    arrays = [_values(piece) for piece in pieces]
    values: Any = pd.concat(map(pd.Series, arrays)).array if arrays[1:] else arrays[0]
    dtype = pieces[0].dtype
    return pd.array(values, dtype, copy=False) if _DTYPES.fullmatch(dtype) else values


def _values(column: Column) -> Any:
    field = column.WhichOneof("values")
    if field is None:
        raise ValueError(f"the column {column.name!r} has no values")
    repeated = getattr(column, field).values
    values: Any
    if field == "texts":
        values = pd.array(pa.array(repeated[:], pa.large_string()), "str")
    else:
        values = np.array(repeated, _NUMBERS.get(field, bool))
    if column.missing_rows:
        values = pd.array(values)
        values[column.missing_rows[:]] = None
    return values
