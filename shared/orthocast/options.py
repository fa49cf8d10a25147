"""Options as Python callers pass them, which no command line has parsed."""

import re
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import InputError


def several(given: object) -> list[Any]:
    """An option that takes one item or many, as a list. A string or a frame is one item."""
    return list(given) if isinstance(given, list | tuple | pd.Index | np.ndarray) else [given]


def assignments(text: str, option: str, form: str | None) -> dict[str, str]:
    """`gene=ID,log2fc=a, b`: a comma separates only where another key follows it."""
    assigned = {}
    for assignment in re.split(r",\s*(?=\w+=)", text):
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError("BAD_OPTION", f"`{option}` is written {form}, not {key!r}.")
        assigned[key.strip().lower()] = value.strip()
    return assigned
