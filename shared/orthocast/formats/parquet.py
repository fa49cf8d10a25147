"""Parquet files, read within the limits whatever their metadata claims."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.frames import BATCH_CELLS, as_text, check_shape, preview_rows
from orthocast.formats.grid import Batch, Grid, Rows
from orthocast.formats.sources import File, truncated
from orthocast.science.arrays import Floats


def parquet_grid(file: File) -> Grid:
    columns = _Columns(replace(file, origin=file.content()) if file.is_compressed() else file)
    header = ["" if name.startswith("__index_level_") else name.strip() for name in columns.names]
    return Grid(file.name, header, columns.preview(), columns.read)


class _Columns:
    """Those that are not nested, with a pandas index first."""

    def __init__(self, file: File) -> None:
        self._file_name = file.name
        with self._damage_named("it is not a whole Parquet file"):
            metadata = pq.ParquetFile(file.open()).metadata
            schema = metadata.schema.to_arrow_schema()
            index = (schema.pandas_metadata or {}).get("index_columns", [])
        groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
        limits.DECOMPRESSED_BYTES.check(sum(group.total_byte_size for group in groups))
        fields = [field for field in schema if not pa.types.is_nested(field.type)]
        fields.sort(key=lambda field: field.name not in index)
        self.names: list[str] = [field.name for field in fields]
        self._types, self._rows = [field.type for field in fields], metadata.num_rows
        check_shape(file.name, self._rows, len(fields))
        if len(set(self.names)) < len(fields):
            raise InputError("REPEATED_COLUMN", f"{file.name} gives two columns the same name.")
        # Delta-encoded text cannot be read as a dictionary, but no cell is longer than its chunk.
        chunks = (group.column(i) for group in groups for i in range(group.num_columns))
        deltas = [chunk for chunk in chunks if "_BYTE_ARRAY" in "".join(chunk.encodings)]
        longest_row = sum(chunk.total_uncompressed_size for chunk in deltas)
        self._most_rows = 1 + limits.DECOMPRESSED_BYTES.value // (1 + 8 * longest_row)
        with self._damage_named():  # text stays a dictionary until its full size is known
            self._parquet = pq.ParquetFile(
                file.open(),
                metadata=metadata,
                read_dictionary=list(set(self.names) - {chunk.path_in_schema for chunk in deltas}),
                buffer_size=2**16,
                pre_buffer=False,
            )

    def preview(self) -> Rows:
        """A look at a column costs a page of it, so floats far to the right are left blank."""
        width = len(self.names)
        shown = [i for i in range(width) if i < 32 or not pa.types.is_floating(self._types[i])]
        top = next(self._batches(shown, preview_rows(width)), [])
        cells = {i: as_text(column).to_pylist() for i, column in zip(shown, top, strict=False)}
        return [
            [cells[i][row].strip() if i in cells else "" for i in range(width)]
            for row in range(len(cells.get(0, ())))
        ]

    def read(self, labels: Sequence[int], numbers: Sequence[int]) -> Iterator[Batch]:
        if numbers and self._rows > 0 and all(_is_number(self._types[i]) for i in numbers):
            yield Batch(list(map(as_text, self._whole(labels))), self._values(numbers))
            return
        for arrays in self._batches([*labels, *numbers], 1 + BATCH_CELLS // len(self.names)):
            texts = list(map(as_text, arrays))
            yield Batch(texts[: len(labels)], cells=partial(list, texts[len(labels) :]))

    def _values(self, columns: Sequence[int]) -> Floats:
        """Each column costs something in each batch, so a few at a time are read whole."""
        values, step = np.empty((len(columns), self._rows)), 1 + BATCH_CELLS // self._rows
        for start in range(0, len(columns), step):
            for at, column in enumerate(self._whole(columns[start : start + step]), start):
                values[at] = column.to_numpy(zero_copy_only=False)
        return values.T

    def _whole(self, columns: Sequence[int]) -> list[pa.Array]:
        with self._damage_named():
            parts = zip(*self._batches(columns, self._rows), strict=True)
            arrays = list(map(pa.concat_arrays, parts))
        if {len(array) for array in arrays} != {self._rows}:
            raise truncated(self._file_name, "its columns are not as long as it states")
        return arrays

    def _batches(self, columns: Sequence[int], step: int) -> Iterator[list[pa.Array]]:
        wanted = [self.names[column] for column in columns]
        size = 0
        with self._damage_named():
            for batch in self._parquet.iter_batches(min(step, self._most_rows), columns=wanted):
                arrays = [batch[name] for name in wanted]
                size += sum(map(_expanded_size, arrays))
                limits.will_hold(size)
                batch.validate(full=True)
                yield [_plain(array) for array in arrays]

    @contextmanager
    def _damage_named(self, sign: str = "its columns cannot be read") -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError, ValueError) as error:
            raise truncated(self._file_name, sign) from error


def _expanded_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
    return int(column.nbytes)


def _plain(column: pa.Array) -> pa.Array:
    """Numbers or text."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    return column if _is_number(column.type) else as_text(column)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))
