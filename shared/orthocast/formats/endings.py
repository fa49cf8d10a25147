"""Whether text that ends without a line ending was cut inside its last number.

Many programs leave out the last line ending, so the number is judged by the rows above it.
"""

import re

import numpy as np

from orthocast.formats.cells import is_number
from orthocast.formats.grid import Rows

_ENOUGH_ROWS = 20
_RARE = 0.02  # of the rows above


def looks_cut(last: list[str], above: Rows) -> bool:
    cell, column = last[-1], [row[-1] for row in above]
    numbers = list(filter(is_number, column))
    if 2 * len(numbers) <= len(column) or cell in column[-_ENOUGH_ROWS:]:
        return False
    if re.fullmatch(r"[-+]?[\d.,]+[eE][-+]?0?", cell):
        return True
    if len(numbers) < _ENOUGH_ROWS:
        return False
    if cell in ("", "-"):
        return cell not in column
    if all(map(str.isdecimal, numbers)):
        return _falls_short(last, above)
    # Zeros and ones are written short, however many digits other numbers get.
    digits = np.array([_digits(number) for number in numbers if number not in ("0", "1")])
    is_short = np.count_nonzero(digits <= _digits(cell)) < _RARE * len(digits)
    return bool(is_number(cell) and is_short and cell not in column)


def _digits(number: str) -> int:
    return sum(map(str.isdecimal, number.lower().partition("e")[0]))


def _falls_short(last: list[str], above: Rows) -> bool:
    """A count that lost a digit is a tenth of its replicates' counts, or less."""

    def shortfall(row: list[str]) -> float:
        *others, count = [float(cell) for cell in row[1:] if cell.isdecimal()] or [0]
        return min(others, default=0) / (count + 2)

    usual = np.quantile([shortfall(row) for row in above], 1 - _RARE)
    return bool(shortfall(last) > max(3, 2 * usual))
