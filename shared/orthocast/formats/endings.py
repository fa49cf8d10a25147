"""Whether text that ends without a line ending was cut inside its last number.

Many programs leave out the last line ending, so the number is judged by the rows above it.
"""

import re

import numpy as np

from orthocast.formats.cells import is_number
from orthocast.formats.grid import Rows

_ENOUGH_ROWS = 20
_RARE = 0.02  # of the rows above


def looks_cut(last: list[str], above: Rows) -> bool | None:
    """None if the rows cannot tell."""
    cell, column = last[-1], [row[-1] for row in above]
    numbers = list(filter(is_number, column))
    if 2 * len(numbers) <= len(column):
        return False if cell in column else None
    if all(map(str.isdecimal, [*numbers, cell])) and len(numbers) >= _ENOUGH_ROWS:
        return _lost_a_digit(last, above)
    if cell in column[-_ENOUGH_ROWS:]:
        return False
    pads_exponents = any(re.search(r"[eE][-+]0\d", number) for number in numbers)
    if re.fullmatch(r"[-+]?[\d.,]+[eE][-+]?" + (r"\d?" if pads_exponents else "0?"), cell):
        return True
    if len(numbers) < _ENOUGH_ROWS:
        return None
    if not is_number(cell):
        return cell in ("", "-") and cell not in column
    # Programs write so many decimals, or so many digits, but zeros and ones short.
    lengths = np.array([_lengths(each) for each in (cell, *numbers) if each not in ("0", "1")])
    if cell in ("0", "1") or len(lengths) < _ENOUGH_ROWS:
        return True if cell in ("0", "1") and cell not in column else None
    has_fixed_decimals = np.mean(lengths[:, 1] == np.median(lengths[:, 1])) > 1 - 2 * _RARE
    own, *others = lengths[:, int(has_fixed_decimals)]
    if cell not in column and np.mean(others <= own) < _RARE:
        return True
    return False if own >= min(np.median(others), 5) else None


def _lengths(number: str) -> tuple[int, int]:
    """Its significant digits, and its decimals."""
    whole, _, decimals = number.lower().partition("e")[0].replace(",", ".").partition(".")
    return len((whole + decimals).lstrip("-+0")), len(decimals)


def _lost_a_digit(last: list[str], above: Rows) -> bool | None:
    """Such a count is a tenth of its replicates' counts, or less."""

    def shortfall(row: list[str]) -> float:
        *others, count = [float(cell) for cell in row[1:] if cell.isdecimal()] or [0]
        return min(others, default=np.nan) / (count + 2)

    if last[-1] == "0":  # no longer count starts so
        return False
    if np.isnan(own := shortfall(last)):
        return None
    usual = np.quantile(np.nan_to_num([shortfall(row) for row in above]), 1 - _RARE)
    return True if own > max(3, 2 * usual) else None if own > 1.5 else False
