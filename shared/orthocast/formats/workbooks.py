"""Excel workbooks. A formula gives the value that Excel last computed for it."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.cells import find_header, is_number
from orthocast.formats.choices import ask
from orthocast.formats.grid import (
    PREVIEW_ROWS,
    Batch,
    Expected,
    Grid,
    Rows,
    is_comment,
    is_skipped,
    split_header,
)
from orthocast.formats.sources import File, truncated
from orthocast.missing import GAPS
from orthocast.wording import listing

_BYTES_PER_CELL = 96  # blank cells too: a sheet is loaded as a full rectangle
_BATCH_CELLS = 2**18
_ENOUGH_GENES = 100  # rows; a shorter sheet beside a long one is a legend, or a sheet of samples
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)""")
_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d+)""")


class _Sheet(NamedTuple):
    cells: CalamineSheet
    top: Rows

    @property
    def has_numbers(self) -> bool:
        return any(sum(map(bool, row)) > 1 and any(map(is_number, row[1:])) for row in self.top)


def workbook_grid(file: File, expected: Expected) -> Grid:
    sheets = _read_sheets(file)
    title = _choose_sheet(file.name, sheets, expected)
    sheet, top = sheets.pop(title)
    header, preview, start = split_header(file.name, top, expected)
    limits.GENES.check(sheet.height - 1)

    def read(labels: Sequence[int], numbers: Sequence[int]) -> Iterator[Batch]:
        body = islice(sheet.iter_rows(), start, None)
        while rows := list(islice(body, 1 + _BATCH_CELLS // len(header))):
            limits.checkpoint()
            for row in rows:
                if is_comment([str(row[0])]) and is_skipped(list(map(str, row)), expected.numbers):
                    row[:] = [""] * len(row)
            cells = [row[at] for row in rows for at in numbers]
            if all(isinstance(cell, float) or cell in GAPS for cell in cells):
                values = np.array([cell if isinstance(cell, float) else np.nan for cell in cells])
                yield Batch(_columns(rows, labels), values.reshape(len(rows), len(numbers)))
            else:
                yield Batch(_columns(rows, labels), cells=partial(_columns, rows, numbers))

    note = f"Read the worksheet {title!r} of {file.name}, and not {listing(sheets)}."
    return Grid(file.name, header, preview, read, start + 1, [note] if sheets else [])


def _read_sheets(file: File) -> dict[str, _Sheet]:
    content = file.content()
    sheets = {}
    try:
        _check_size(file.name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            limits.checkpoint()
            if about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                top = islice(sheet.iter_rows(), PREVIEW_ROWS) if sheet.height else ()
                sheets[about.name] = _Sheet(sheet, [list(map(_text, row)) for row in top])
    except (
        *(CalamineError, zipfile.BadZipFile, zlib.error),
        *(EOFError, OSError, RuntimeError, ValueError),
    ) as error:
        raise truncated(file.name, "it is not a whole xlsx workbook") from error
    return {title: sheet for title, sheet in sheets.items() if sheet.top}


def _check_size(name: str, content: bytes) -> None:
    """Bound what the parser will allocate. A tiny file can name a very distant cell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "NOT_A_TABLE", f"{name} is a zip archive but not xlsx; unpack it or save as xlsx."
            )
        limits.DECOMPRESSED_BYTES.check(sum(part.file_size for part in archive.infolist()))
        held = 0
        for part in archive.infolist():
            rows = columns = 0
            with archive.open(part) as stream:  # fails on a part that is larger than it claims
                text = b""
                while chunk := stream.read(2**22):
                    limits.checkpoint()
                    text = text[-64:] + chunk
                    rows = max([rows, *map(int, set(_ROW.findall(text)))])
                    columns = max([columns, *map(_column_number, set(_COLUMN.findall(text)))])
            held += max(_BYTES_PER_CELL * rows * columns, 2 * part.file_size)
            limits.will_hold(held)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8].upper()[::-1]))


def _choose_sheet(name: str, sheets: dict[str, _Sheet], expected: Expected) -> str:
    """The sheet that was asked for, or that has the expected headers, or that holds the data."""
    titles = list(sheets)
    if not titles:
        raise InputError("EMPTY_FILE", f"{name} is empty.")
    if expected.sheet is not None:
        at = find_header(titles, expected.sheet)
        if at is None:
            raise InputError(
                "MISSING_SHEET",
                f"{name} has no worksheet {expected.sheet!r}; it has {listing(titles)}.",
            )
        return titles[at]

    def headers_found(title: str) -> int:
        top = [cell for row in sheets[title].top[:20] for cell in row]
        return sum(find_header(top, header) is not None for header in expected.headers)

    if expected.numbers:
        titles = [title for title in titles if sheets[title].has_numbers] or titles
    heights = {title: sheets[title].cells.height for title in titles}
    best = max(titles, key=lambda title: (headers_found(title), heights[title]))
    rivals = [
        title
        for title in titles
        if heights[title] > min(heights[best] / 2, _ENOUGH_GENES)
        or sheets[title].top[0] == sheets[best].top[0]
    ]
    if expected.numbers and len(rivals) > 1:
        problem = f"{name} has several worksheets of data ({listing(rivals, 30)})"
        raise ask("SEVERAL_SHEETS", problem, "sheet", rivals)
    return best


def _columns(rows: list[list[Any]], columns: Sequence[int]) -> list[pa.Array]:
    return [pa.array([_text(row[at]) for row in rows], pa.string()) for at in columns]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(cell)
