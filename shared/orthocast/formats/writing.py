"""Result tables as files, in the format of their extension."""

import datetime
import gzip
import io
import json
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.errors import InputError, LimitError
from orthocast.files import PathLike, replacing
from orthocast.runner import usable_cores

# What a spreadsheet would run. A signed number, or a sign alone, is harmless.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^[+-](\d+\.?\d*([eE][+-]?\d+)?)?$"
_BATCH_CELLS = 80_000
_LEAST_BATCH_ROWS = 500  # since each column of a batch costs a few calls
_RANKINGS = ("human_symbol", "prediction"), ("symbol", "effect"), ("gene", "score")


def write_table(frame: pd.DataFrame, path: PathLike | None) -> None:
    """Write the columns, not the index. The file appears whole or not at all.

    Without a path, TSV goes to standard output.
    """
    if path is None:
        sys.stdout.flush()
        _write_text(_to_arrow(frame), sys.stdout.buffer, separator="\t")
        sys.stdout.buffer.flush()
        return
    write = writer_for(path)
    with _opened(path) as stream:
        write(_to_arrow(frame), stream)


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    """The content of a file with that extension, such as ".tsv"."""
    writer_for(f"table{suffix}")(_to_arrow(frame), content := io.BytesIO())
    return content.getvalue()


def document_bytes(document: object) -> bytes:
    return f"{json.dumps(document, indent=2, allow_nan=False)}\n".encode()


def write_document(document: object, path: PathLike | None) -> None:
    """Write plain JSON. Without a path, it goes to standard output."""
    content = document_bytes(document)
    if path is None:
        print(content.decode(), end="")
    elif extension(path) in (".xlsx", ".parquet", ".rnk"):
        raise InputError("UNKNOWN_OUTPUT_FORMAT", f"This result is JSON, so it cannot be {path}.")
    else:
        with _opened(path) as stream:
            stream.write(content)


def extension(path: PathLike) -> str:
    """In lower case, and before any `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def writer_for(path: PathLike) -> Callable[[pa.Table, BinaryIO], None]:
    write = _WRITERS.get(extension(path))
    if write is None:
        raise InputError(
            "UNKNOWN_OUTPUT_FORMAT",
            f"Cannot tell the format of {path}; use one of {' '.join(_WRITERS).strip()}.",
        )
    return write


@contextmanager
def _opened(path: PathLike) -> Iterator[BinaryIO]:
    with replacing(path) as stream:
        if Path(path).suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=stream, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    columns = [pa.array(column, from_pandas=True) for _, column in frame.items()]
    return pa.table(columns, names=[str(name) for name in frame.columns])


def _write_text(table: pa.Table, stream: BinaryIO, *, separator: str, headed: bool = True) -> None:
    """Arrow's own CSV writer quotes all text or none, so the lines are joined here."""
    if headed:
        header = _text_cells(pa.array(table.column_names, pa.string()), separator)
        stream.write((separator.join(header.to_pylist()) + "\n").encode())

    def lines(rows: pa.RecordBatch) -> pa.Array:
        cells = [_text_cells(column, separator) for column in rows.columns]
        return pc.binary_join_element_wise(*cells, separator, null_handling="replace")

    for text in _joined(table, lines, "\n"):
        stream.writelines([text, b"\n"])


def _joined(
    table: pa.Table, spell: Callable[[pa.RecordBatch], pa.Array], separator: str
) -> Iterator[pa.Buffer]:
    """The text of some rows at a time, of which each core spells a share."""

    def join(rows: pa.RecordBatch) -> pa.Buffer:
        whole = pa.ListArray.from_arrays([0, len(rows)], spell(rows))
        return pc.binary_join(whole, separator)[0].as_buffer()

    size = max(_BATCH_CELLS // max(table.num_columns, 1), _LEAST_BATCH_ROWS)
    batches, cores = [*filter(len, table.to_batches(size))], usable_cores()
    with ThreadPoolExecutor(cores) as pool:
        for start in range(0, len(batches), 4 * cores):  # so that little waits to be written
            yield from pool.map(join, batches[start : start + 4 * cores])


def _text_cells(column: pa.Array, separator: str) -> pa.Array:
    cells = column.cast(pa.string())  # floats get the shortest digits that read back exactly
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return cells
    special = f'["\r\n{separator}]'
    if not pc.match_substring_regex(cells, f"{_FORMULA}|{special}").true_count:
        return cells
    runs = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    cells = pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, special), quoted, cells)


def _write_rnk(table: pa.Table, stream: BinaryIO) -> None:
    """GSEA's ranked list: a gene and its score on each line, the highest first."""
    columns = next((pair for pair in _RANKINGS if {*pair} <= {*table.column_names}), None)
    if columns is None:
        raise InputError("NOT_A_RANKING", "Only a table of scored genes can be written as .rnk.")
    ranking = table.select(columns).drop_null().sort_by([(columns[1], "descending")])
    _write_text(ranking, stream, separator="\t", headed=False)


def _write_parquet(table: pa.Table, stream: BinaryIO) -> None:
    import pyarrow.parquet as pq

    pq.write_table(table, stream, compression="zstd")


def _finite(table: pa.Table) -> pa.Table:
    """JSON and xlsx have no infinity."""
    columns = [
        pc.if_else(pc.is_finite(column), column, None)
        if pa.types.is_floating(column.type)
        else column
        for column in table.columns
    ]
    return pa.table(columns, names=table.column_names)


def _write_json(table: pa.Table, stream: BinaryIO) -> None:
    """An object for each row. Joining columns of text is much faster than `json` on rows."""

    def objects(rows: pa.RecordBatch) -> pa.Array:
        pieces: list[object] = []
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            pieces += [f"{', ' if pieces else '{'}{json.dumps(name)}: ", _json_cells(column)]
        return pc.binary_join_element_wise(*pieces, "}", "")

    stream.write(b"[")
    for number, text in enumerate(_joined(_finite(table), objects, ", ")):
        stream.writelines([b", " if number else b"", text])
    stream.write(b"]\n")


def _json_cells(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return column.cast(pa.string()).fill_null("null")
    texts = column.cast(pa.string())
    if pc.match_substring_regex(texts, r'[\x00-\x1f"\\]').true_count:
        return pa.array([json.dumps(text) for text in texts.to_pylist()], pa.string())
    return pc.binary_join_element_wise('"', texts, '"', "").fill_null("null")


def _write_xlsx(table: pa.Table, stream: BinaryIO) -> None:
    import xlsxwriter

    if table.num_rows >= 2**20 or table.num_columns > 2**14:
        raise LimitError("XLSX_SIZE", "The table is larger than a worksheet; write TSV or Parquet.")
    content = io.BytesIO()  # a workbook is written with seeks, which gzip and pipes lack
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # equal tables, equal bytes
        sheet = book.add_worksheet()
        # The text format keeps `SEPT2` from turning into a date even when its cell is edited.
        text = book.add_format({"num_format": "@"})
        heading = book.add_format({"num_format": "@", "bold": True})
        sheet.freeze_panes(1, 0)
        for at, (name, column) in enumerate(
            zip(table.column_names, _finite(table).columns, strict=True)
        ):
            sheet.set_column(at, at, max(12, len(name) + 2))
            sheet.write_string(0, at, name, heading)
            if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
                write = sheet.write_number
            elif pa.types.is_boolean(column.type):
                write = sheet.write_boolean
            else:
                write = partial(sheet.write_string, cell_format=text)
                column = column.cast(pa.string())
            for row, value in enumerate(column.to_pylist(), 1):
                if value is not None:
                    write(row, at, value)
    stream.write(content.getvalue())


_WRITERS: dict[str, Callable[[pa.Table, BinaryIO], None]] = {
    **dict.fromkeys(("", ".tsv", ".txt", ".tab"), partial(_write_text, separator="\t")),
    ".csv": partial(_write_text, separator=","),
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
    ".json": _write_json,
    ".rnk": _write_rnk,
}
