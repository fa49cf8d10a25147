"""A table's number columns as one float64 array, whichever way the numbers are written."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.grid import Grid
from orthocast.formats.tables import text_frame
from orthocast.missing import MISSING
from orthocast.science.arrays import Floats

Mark = Literal[".", ","]

_PARSER_BYTES = 2048  # for each column of text, however few its rows
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
_GROUPED = {
    ",": r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$",
    ".": r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$",
}
_SHOWS = {
    ".": r"^[-+]?[\d,]*\.\d+([eE][-+]?\d+)?$|^\d+(,\d{3}){2,}$",
    ",": r"^[-+]?[\d.]*,\d+([eE][-+]?\d+)?$|^\d+(\.\d{3}){2,}$",
}
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_CLEAR_POINT = re.compile(r"-?(?:0|\d{4,})\.\d+|-?\d+\.(?:\d\d?|\d{4,})")
_SPACED = r"^[-+]?[1-9]\d{0,2}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?$"


class _UnreadableError(Exception):
    def __init__(self, cell: int, reason: str, advice: str) -> None:
        self.cell, self.reason, self.advice = cell, reason, advice


def read_numbers(
    grid: Grid, labels: Sequence[int], numbers: Sequence[int], *, are_results: bool = False
) -> tuple[pd.DataFrame, Floats]:
    """The `labels` columns as text, and the `numbers` as (rows, columns), NaN where not finite.

    Results may be infinite, or a bound such as `<0.001`. A frame's numbers may be a view of it.
    """
    if grid.count_rows and limits.is_supervised():  # so that a refusal comes before the work
        limits.DECOMPRESSED_BYTES.check(size := 8 * len(numbers) * grid.count_rows())
        limits.will_use(size + _PARSER_BYTES * len(numbers))
    texts, blocks, held = [], list[Floats](), 0
    joined = bytearray()  # grows in place, where concatenating would need a second copy
    for batch_labels, block in _converted(grid, labels, numbers, are_results):
        texts.append(batch_labels)
        held += block.nbytes + sum(column.nbytes for column in batch_labels)
        limits.will_hold(held)
        has_infinite = not are_results and np.isinf(block).any()
        blocks.append(np.where(np.isinf(block), np.nan, block) if has_infinite else block)
        while len(texts) > 1 and blocks:  # a lone batch needs no copy at all
            joined += np.ascontiguousarray(blocks.pop(0)).reshape(-1).data
    values = blocks[0] if blocks else np.frombuffer(joined).reshape(-1, len(numbers))
    return text_frame(texts, labels), values


def _converted(
    grid: Grid, labels: Sequence[int], numbers: Sequence[int], may_be_bounds: bool
) -> Iterator[tuple[list[pa.Array], Floats]]:
    shown = (cell for row in grid.preview[:30] for cell in map(row.__getitem__, numbers))
    mark: Mark | None = "." if any(map(_CLEAR_POINT.fullmatch, shown)) else None
    row = grid.first_row
    for batch in grid.read(labels, numbers):
        block = batch.values
        if batch.cells and (block is None or _is_in_doubt(block, mark)):
            cells = pa.concat_arrays(batch.cells())
            if may_be_bounds:
                cells = pc.replace_substring_regex(cells, r"^\s*<", "")
            try:
                parsed, mark = _parse(cells, mark)
            except _UnreadableError as error:
                column, at = divmod(error.cell, len(batch.labels[0]))
                if cells[error.cell].as_py() == grid.header[numbers[column]]:
                    error.advice = "repeats the header; save each table in a file of its own"
                raise InputError(
                    error.reason,
                    f"{grid.name}, row {row + at:,} ({str(batch.labels[0][at])[:40]}), column "
                    f"{grid.header[numbers[column]] or numbers[column] + 1}: "
                    f"{cells[error.cell].as_py()[:40]!r} {error.advice}.",
                ) from None
            block = parsed.reshape(len(numbers), -1).T
        assert block is not None
        yield batch.labels, block
        row += len(block)


def _is_in_doubt(values: Floats, mark: Mark | None) -> bool:
    """Until the file shows its decimal mark, `1.234` may be a thousand and more."""
    if mark is not None:
        return mark == ","
    return bool((values > np.floor(values)).any() and not (np.abs(values) >= 1000).any())


def _parse(cells: pa.Array, mark: Mark | None) -> tuple[Floats, Mark | None]:
    """The numbers, and the file's decimal mark once it has shown."""
    cells = pc.replace_substring(pc.utf8_trim(cells, ' \t\u00a0"'), "−", "-")
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING)), None, cells)
    if (spaced := _matches(cells, _SPACED)).true_count:
        cells = pc.if_else(spaced, pc.replace_substring_regex(cells, r"[^-\d.,]", ""), cells)
    if mark := mark or _clear_mark(cells) or _fixed_mark(cells):
        cells = _with_points(cells, mark)
    _refuse(
        pc.invert(_matches(cells, _PLAIN)),
        "NOT_A_NUMBER",
        "is not a number; correct it, or leave the cell empty",
    )
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False), mark


def _clear_mark(cells: pa.Array) -> Mark | None:
    """The decimal mark of the numbers that can be read only one way."""
    clear = cells.filter(pc.invert(_matches(cells, _EITHER)))
    points, commas = (_matches(clear, _SHOWS[mark]).true_count for mark in (".", ","))
    return None if not points + commas else "." if points >= commas else ","


def _fixed_mark(cells: pa.Array) -> Mark | None:
    """`1,234` has a decimal mark if all numbers have three decimals; beside `567` it may not."""
    either = _matches(cells, _EITHER)
    if not either.true_count:
        return None
    has_comma = pc.match_substring(cells.filter(either), ",").true_count
    if _matches(cells, r"^[-+]?[1-9]\d{0,2}$").true_count:
        _refuse(
            either,
            "AMBIGUOUS_NUMBER",
            "may have a decimal mark or a thousands separator; "
            "save the numbers without thousands separators, or as xlsx",
        )
    return "," if has_comma else "."


def _with_points(cells: pa.Array, mark: Mark) -> pa.Array:
    group: Mark = "," if mark == "." else "."
    if (grouped := _matches(cells, _GROUPED[group])).true_count:
        cells = pc.if_else(grouped, pc.replace_substring(cells, group, ""), cells)
    _refuse(
        _matches(cells, _SHOWS[group]),
        "MIXED_DECIMALS",
        f"has {group!r} where other numbers have the decimal mark {mark!r}; use one mark",
    )
    return pc.replace_substring(cells, ",", ".")


def _matches(cells: pa.Array, pattern: str) -> pa.BooleanArray:
    return pc.match_substring_regex(cells, pattern)


def _refuse(wrong: pa.BooleanArray, reason: str, advice: str) -> None:
    if wrong.true_count:
        raise _UnreadableError(pc.index(wrong, True).as_py(), reason, advice)
