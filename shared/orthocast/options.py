"""Options as Python callers pass them, which no command line has parsed."""

from typing import Any

import numpy as np
import pandas as pd


def several(given: object) -> list[Any]:
    """An option that takes one item or many, as a list. A string or a frame is one item."""
    return list(given) if isinstance(given, list | tuple | pd.Index | np.ndarray) else [given]
