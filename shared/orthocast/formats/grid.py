"""A table of any file format: its header, a look at its first rows, and its columns on demand."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

import pyarrow as pa

from orthocast import limits
from orthocast.errors import InputError, LimitError
from orthocast.formats.cells import find_header, is_number, is_word, key
from orthocast.missing import MISSING
from orthocast.science.arrays import Floats
from orthocast.wording import listing

Rows = list[list[str]]

PREVIEW_ROWS = 200
PREVIEW_CELLS = 20_000
_MEASURED = re.compile(r"-?\d+[.,]\d{4,}(?:[eE][-+]?\d+)?")  # no sample has such a name


@dataclass(frozen=True)
class Expected:
    """What a reader knows of a table beforehand, which helps to find its header and worksheet."""

    numbers: bool = False  # rows of measurements, which may not stop short
    headers: Sequence[str] = ()
    sheet: str | None = None


class Batch(NamedTuple):
    """Some rows. Their numbers come as `values` (rows, columns), as text `cells`, or as both.

    With both, `values` assume a decimal point, and `cells` are there for when that is in doubt.
    """

    labels: list[pa.Array]
    values: Floats | None = None
    cells: Callable[[], list[pa.Array]] | None = None


@dataclass(frozen=True)
class Grid:
    """`read` takes the positions of label columns and of number columns, and gives batches.

    It can be called once. Blank rows are kept, so that row i is row `first_row` + i of the file.
    """

    name: str
    header: list[str]
    preview: Rows
    read: Callable[[Sequence[int], Sequence[int]], Iterator[Batch]]
    first_row: int = 1
    notes: list[str] = field(default_factory=list)  # reading may add to them
    count_rows: Callable[[], int] | None = None  # at most; it costs a pass over the file

    @cached_property
    def keys(self) -> list[str]:
        return [key(header) for header in self.header]

    def examples(self, column: int) -> list[str]:
        """The column's first few values."""
        cells = (row[column] for row in self.preview if row[column].lower() not in MISSING)
        return list(islice(cells, 15))

    def holds_text(self, column: int) -> bool:
        return column in self._text_columns

    @cached_property
    def _text_columns(self) -> set[int]:
        return {i for i, cells in enumerate(zip(*self.preview, strict=True)) if _is_text(cells)}

    def position(self, name: str) -> int:
        position = find_header(self.header, name)
        if position is None:
            raise InputError(
                "MISSING_COLUMN",
                f"{self.name} has no column {name!r}; "
                f"its columns are {listing(filter(None, self.header), 20)}.",
            )
        return position


def split_header(name: str, rows: Rows, expected: Expected) -> tuple[list[str], Rows, int]:
    """The header, the preview, and how many of the first `rows` stand above the body.

    The header has a name for every column; all are blank if the table has none.
    """
    rows = [list(map(str.strip, row)) for row in rows]
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("EMPTY_FILE", f"{name} is empty.")
    check_width(max(len(rows[i]) for i in filled))
    later = sorted(_count(rows[i]) for i in filled[len(filled) // 2 :])
    typical = later[(len(later) - 1) // 2]
    if expected.numbers:
        at, start = _above_numbers(rows, [i for i in filled if 2 * _count(rows[i]) > typical])
    else:
        at = _above_text(rows, filled, typical, expected.headers)
        start = at + 1
    body = [row for row in rows[start:] if any(row) and not is_skipped(row, expected.numbers)]
    header = rows[at] if at is not None else [""] * max(map(len, body), default=1)
    if _lacks_corner(header, body):
        header = ["", *header]
    elif expected.numbers and at and len(set(header) - {""}) < _count(header):
        header = _under_groups(rows[at - 1], header)
    width = len(header)
    return header, [(row + [""] * width)[:width] for row in body], start


def check_width(columns: int) -> None:
    if columns - 32 > limits.SAMPLES.value:  # room for annotation columns
        raise LimitError(
            "MAX_SAMPLES",
            f"The input has {columns:,} columns. If its genes are in the columns, transpose it to "
            f"a row per gene; if these are samples, raise {limits.SAMPLES.setting} to allow it.",
        )


def is_comment(row: Sequence[str]) -> bool:
    """`#12` is a sample and `#N/A` a gap."""
    first = row[0] if row else ""
    return first.startswith("#") and not first[1:2].isdigit() and first.lower() not in MISSING


def is_skipped(row: Sequence[str], among_numbers: bool) -> bool:
    """In a table of text, `#A17` with cells beside it is a name rather than a comment."""
    if not is_comment(row):
        return False
    return among_numbers or not (re.fullmatch(r"#\w\S*", row[0]) and any(row[1:]))


def _is_text(cells: Sequence[str]) -> bool:
    if is_number(cells[0]) and is_number(cells[-1]):
        return False
    return sum(map(is_word, cells)) > sum(map(is_number, cells))


def _count(row: list[str]) -> int:
    return len(row) - row.count("")


def _under_groups(above: list[str], header: list[str]) -> list[str]:
    """Repeated names take that of the merged cell above them, if that tells them apart."""
    cells = (above + [""] * len(header))[: len(header)]
    groups: Iterator[str] = accumulate(cells, lambda left, own: own or left)
    counts = Counter(header)
    names = [
        f"{group} {name}".strip() if name and counts[name] > 1 else name
        for group, name in zip(groups, header, strict=True)
    ]
    return names if len(set(names) - {""}) == _count(names) else header


def _lacks_corner(header: list[str], body: Rows) -> bool:
    """R's `write.table` gives the column of row names no header."""
    longer = [row for row in body if len(row) == len(header) + 1]
    return 2 * len(longer) > len(body) and any(row[-1] for row in longer)


def _above_numbers(rows: Rows, wide: list[int]) -> tuple[int | None, int]:
    """The header is the last row of distinct names before the numbers start."""

    def has_numbers(i: int) -> bool:
        cells = rows[i][1:]
        return any(map(is_number, cells)) or not any(map(is_word, cells))

    above = list(takewhile(lambda i: is_comment(rows[i]) or not has_numbers(i), wide))
    if len(above) == len(wide):
        return wide[0], wide[0] + 1
    first, *later = wide[len(above) :]
    row = rows[first]
    if later and _is_numbered_header(row, rows[later[0]], rows[later[-1]], alone=not above):
        return first, first + 1
    above = [i for i in above if not is_comment(rows[i]) or len(rows[i]) == len(row)]
    above = [i for i in above if _count(rows[i]) > 1 or len(rows[i]) < len(row)]
    if not above:
        return None, first
    distinct = [i for i in above if len(set(rows[i]) - {""}) == _count(rows[i])]
    at = (distinct or above)[-1]
    return at, at + 1


def _is_numbered_header(row: list[str], second: list[str], last: list[str], *, alone: bool) -> bool:
    """Samples may be named by numbers, such as those of their ear tags."""
    if not alone or sum(bool(_MEASURED.fullmatch(cell)) for cell in row) > 1:
        return False
    pairs = list(zip(row, second, last, strict=False))
    return (
        any(is_word(top) and is_number(a) and is_number(b) for top, a, b in pairs)
        or len(row) == len(second) - 1
        or key(row[0]) in ("", "id", "idref", "name", "symbol", "entrez", "ensembl", "probe")
        or key(row[0]) in ("gene", "genes", "geneid", "genename", "genesymbol", "entrezid")
    )


def _above_text(rows: Rows, filled: list[int], typical: int, headers: Sequence[str]) -> int:
    """The header is the row with the expected names, or else the first that is not a title."""
    wanted = set(map(key, headers))
    best = max(filled, key=lambda i: len(wanted.intersection(map(key, rows[i]))) if wanted else 0)
    if wanted.intersection(map(key, rows[best])):
        return best
    for place, i in enumerate(filled):
        row = rows[i]
        lacks_corner = not row[0] or len(row) < len(rows[filled[-1]])
        if typical == 2 and row[0]:  # one name is a title, unless a repeated value stands under it
            under = [rows[j][-1] for j in filled[place + 1 :]]
            lacks_corner = lacks_corner and bool(under) and under[0] in under[1:]
        if not row[0].startswith(("# ", "##")) and _count(row) >= typical - lacks_corner:
            return i
    return filled[0]
