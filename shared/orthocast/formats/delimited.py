"""Text with tabs, commas, semicolons, bars or spaces between its cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.csv

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.cells import is_number
from orthocast.formats.endings import looks_cut
from orthocast.formats.grid import (
    PREVIEW_CELLS,
    PREVIEW_ROWS,
    Batch,
    Expected,
    Grid,
    Rows,
    is_skipped,
    split_header,
)
from orthocast.formats.sources import truncated
from orthocast.notes import WarningNote

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;,| "
_CHARACTERS_PER_COLUMN = 1000  # in a block, since Arrow pays for each column of each block
_COMMON_GAPS = ("", "NA", "null")  # Arrow indexes them for each column; others are read as text
csv.field_size_limit(max(csv.field_size_limit(), 2**24))  # featureCounts lists every exon


def text_grid(
    name: str, blocks: Iterator[str], expected: Expected, *, first_row: int = 1, separator: str = ""
) -> Grid:
    """`blocks` hold whole lines, of which the first is row `first_row` of the file."""
    block = next(blocks, "")
    if len(block) < 2**19:  # the end of a block, with too few rows to judge by
        block += next(blocks, "")
    lines = _first_lines(block)
    if any("\0" in line for line in lines):
        raise InputError(
            "NOT_TEXT", f"{name} is not UTF-8 text, xlsx or Parquet; save it as one of them."
        )
    separator = separator or find_separator(lines)
    rows, ends = [], [0]
    reader = _reader(lines, separator)
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    header, preview, start = split_header(name, rows, expected)
    body = chain([block[sum(map(len, lines[: ends[start]])) :]], blocks)
    layout = _Layout(name, separator, len(header), first_row + ends[start], expected.numbers)
    notes: list[str] = []
    read = partial(_batches, body, layout, preview, notes)
    return Grid(name, header, preview, read, layout.first_row, notes)


def find_separator(lines: Sequence[str]) -> str:
    """The one that splits the lines most evenly; on a tie, the one that leaves most numbers."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")][:40]
    if 2 * sum("\t" in line.strip() for line in lines) > len(lines):
        return "\t"

    def merit(separator: str) -> tuple[int, bool, int]:
        split = list(_reader(lines, separator))
        rows = [row for row in split if len(row) > 1]
        if 2 * len(rows) <= len(split):
            return 0, separator != " ", 0
        width = Counter(map(len, rows)).most_common(1)[0][0]
        even = sum(width - 1 <= len(row) <= width for row in rows)
        numbers = sum(is_number(cell.strip()) for cell in rows[-1])
        if separator == " " and 2 * numbers < width:
            even -= 1  # spaces are as likely to stand inside names
        return even, separator != " ", numbers

    return max(_SEPARATORS, key=merit)


class _Layout(NamedTuple):
    name: str
    separator: str
    width: int
    first_row: int
    whole_rows: bool


def _first_lines(block: str) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < len(block) and len(lines) < PREVIEW_ROWS:
        end = block.find("\n", start) + 1 or len(block)
        lines.append(block[start:end])
        start = end
        if len(lines) >= 30 and start > 10 * PREVIEW_CELLS and not lines[-15].startswith("#"):
            break
    return lines


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    if separator == " ":  # spaces that align columns also pad the ends of lines
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _batches(
    blocks: Iterator[str],
    layout: _Layout,
    preview: Rows,
    notes: list[str],
    labels: Sequence[int],
    numbers: Sequence[int],
) -> Iterator[Batch]:
    read = 0
    for block in _joined(blocks, _CHARACTERS_PER_COLUMN * layout.width):
        first_row = layout.first_row + read
        lines = block.count("\n") + (not block.endswith("\n"))
        limits.GENES.check(read := read + lines)
        texts = partial(_texts, block, layout, first_row, lines)
        if layout.whole_rows and not block.endswith("\n"):
            notes += _check_ending(block, layout, preview)
        types = dict.fromkeys(labels, pa.string()) | dict.fromkeys(numbers, pa.float64())
        if not numbers or (table := _even_columns(block, layout, lines, types)) is None:
            cells = texts([*labels, *numbers])
            yield Batch(cells[: len(labels)], cells=partial(list, cells[len(labels) :]))
            continue
        values = table.select(list(map(str, numbers))).to_tensor(null_to_nan=True).to_numpy()
        yield Batch([table[str(i)] for i in labels], values.copy(), partial(texts, numbers))


def _joined(blocks: Iterator[str], size: int) -> Iterator[str]:
    """Blocks of at least `size` that do not end inside a quoted cell, unless it never closes."""
    for block in filter(None, blocks):
        while len(block) < size or (len(block) < 2**24 and block.count('"') % 2):
            if not (more := next(blocks, "")):
                break
            block += more
        yield block


def _even_columns(
    block: str, layout: _Layout, lines: int, types: dict[int, pa.DataType]
) -> pa.RecordBatch | None:
    """None unless each line is one full row, with its numbers as programs write them."""
    if "#" in block and (block.startswith("#") or "\n#" in block):
        return None
    content = block.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(layout.width))),
                block_size=len(content) + 1,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator),
            pyarrow.csv.ConvertOptions(
                column_types={str(i): kind for i, kind in types.items()},
                include_columns=list(map(str, types)),
                null_values=_COMMON_GAPS,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.combine_chunks().to_batches()[0] if len(table) == lines else None


def _texts(
    block: str, layout: _Layout, first_row: int, lines: int, columns: Sequence[int]
) -> list[pa.Array]:
    table = _even_columns(block, layout, lines, dict.fromkeys(columns, pa.string()))
    if table is not None:
        return [table[str(i)] for i in columns]
    rows = list(_uneven_rows(block, layout, first_row, max(columns)))
    return [pa.array([row[i] if i < len(row) else "" for row in rows], "string") for i in columns]


def _check_ending(block: str, layout: _Layout, preview: Rows) -> list[str]:
    lines = block.rsplit("\n", len(preview) + 1)[-len(preview) - 1 :]
    *above, last = [list(map(str.strip, row)) for row in _reader(lines, layout.separator)]
    above = [row for row in (*preview, *above) if len(row) == layout.width and row != last]
    is_cut = len(last) == layout.width and looks_cut(last, above)
    if is_cut:
        raise InputError(
            "TRUNCATED_FILE",
            f"{layout.name} is cut off inside its last number, {last[-1]!r} of {last[0][:40]}. "
            "Download or export it again or, if it is whole, end its last line with a line break.",
        )
    if is_cut is None and not block.endswith('"'):
        doubt = f"{layout.name} ends in {last[-1][-40:]!r}, with no line ending; is it whole?"
        return [WarningNote("NO_LINE_ENDING", doubt)]
    return []


def _uneven_rows(block: str, layout: _Layout, first_row: int, last: int) -> Iterator[list[str]]:
    """Rows that reach column `last`. Comments and remarks become blank rows."""
    lines = io.StringIO(block).readlines()
    reader = _reader(lines, layout.separator)
    read = 0
    for row in reader:
        where = f"{layout.name}, row {first_row + read:,}"
        is_last = reader.line_num == len(lines)
        if reader.line_num > read + 1 and (
            _has_swallowed_rows(row, layout) or (is_last and "".join(lines[read:]).count('"') % 2)
        ):
            raise InputError("OPEN_QUOTE", f"{where}: a quotation mark is never closed.")
        read = reader.line_num
        if (
            is_skipped(row, layout.whole_rows)
            or _is_remark(row, layout)
            or not any(map(str.strip, row))
        ):
            yield []
            continue
        is_short = layout.whole_rows and len(row) < layout.width
        if is_short and is_last and not block.endswith("\n"):
            raise truncated(layout.name, f"its last row, {first_row + read - 1:,}, stops short")
        if (is_short and len(row) <= last) or any(map(str.strip, row[layout.width :])):
            raise InputError(
                "UNEVEN_ROW",
                f"{where}: {len(row):,} cells stand under {layout.width:,} columns. "
                "The file may be truncated there; give every row a cell for each column.",
            )
        yield row


def _has_swallowed_rows(row: list[str], layout: _Layout) -> bool:
    """A cell may span lines, but not hold a row's worth of separators, except commas in prose."""
    inside = sum(cell.count(layout.separator) for cell in row if "\n" in cell)
    return inside >= max(layout.width - 1, 1) and (layout.whole_rows or layout.separator == "\t")


def _is_remark(row: list[str], layout: _Layout) -> bool:
    """A sentence among measurements, as opposed to a row whose separators became spaces."""
    words = row[0].split() if len(row) == 1 and layout.whole_rows else []
    return len(words) > 1 and sum(map(is_number, words)) < layout.width - 1
