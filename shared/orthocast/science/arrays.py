"""Names for array types, whose shapes the docstrings give, and the ways to order an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def descending(values: Floats) -> Ints:
    """Positions from the largest value down, with ties in their given order on every processor."""
    if (values[:-1] >= values[1:]).all():
        return np.arange(len(values))
    order = np.argsort(-values)  # vectorised, so several times faster than a stable sort
    ranked = values[order]
    differs = (ranked[1:] != ranked[:-1]) & ~np.isnan(ranked[:-1])
    if differs.all():
        return order
    runs = np.append(0, np.cumsum(differs)) * len(order)  # of ties, to be put in order among them
    settled: Ints = np.sort(runs + order) - runs
    return settled


def median(values: Floats) -> float:
    """Of numbers without NaN. `np.sort` is vectorised, so several times faster than `np.median`."""
    count = len(values)
    return float(np.sort(values)[(count - 1) // 2 : count // 2 + 1].mean())
