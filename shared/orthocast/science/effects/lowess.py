"""Robust locally weighted regression (Cleveland 1979)."""

import numpy as np

from orthocast.science.arrays import Floats, median

ROBUST_PASSES = 3
KNOT_SPACING = 0.01  # of the range of x


def lowess(x: Floats, y: Floats, *, span: float) -> tuple[Floats, Floats]:
    """The knots of the curve and its height at each; it is linear between them.

    Each height comes from a line through the nearest `span` of the points, weighted by the tricube
    of their distance and, after the first pass, by the bisquare of their last residual.
    """
    order = np.argsort(x)
    x, y = x[order], y[order]
    width = min(len(x), max(2, int(span * len(x) + 1e-7)))
    knots = _knots(x)
    # A window moves right while the point it would gain is nearer than the one it would lose.
    starts = np.searchsorted(x[:-width] + x[width:], 2 * knots)
    closeness = [_tricube(x[s : s + width] - knot) for s, knot in zip(starts, knots, strict=True)]
    centre = x.mean()
    offsets = x - centre
    terms = np.array([np.ones_like(x), offsets, offsets**2, y, offsets * y])

    robustness = np.ones_like(x)
    for _ in range(1 + ROBUST_PASSES):
        weighted = terms * robustness
        sums = np.array(
            [weighted[:, s : s + width] @ near for s, near in zip(starts, closeness, strict=True)]
        ).T
        mean_x, mean_xx, mean_y, mean_xy = sums[1:] / np.maximum(sums[0], 1e-300)
        spread = mean_xx - mean_x**2
        sloped = spread > max(0.001 * float(np.ptp(x)), 1e-6) ** 2
        slope = (mean_xy - mean_x * mean_y) / np.where(sloped, spread, np.inf)
        heights = mean_y + slope * (knots - centre - mean_x)
        heights = np.where(sums[0] > 0, heights, y[x.searchsorted(knots)])
        residuals = np.abs(y - np.interp(x, knots, heights))
        limit = 6 * median(residuals)
        if limit <= 1e-7 * residuals.mean():
            break
        robustness = (1 - np.minimum(residuals / limit, 1) ** 2) ** 2
    return knots, heights


def _knots(x: Floats) -> Floats:
    """From each knot, the farthest point within the spacing, or else the next point."""
    spacing = KNOT_SPACING * (x[-1] - x[0])
    knots = [x[0]]
    while knots[-1] < x[-1]:
        following, beyond = x.searchsorted([knots[-1], knots[-1] + spacing], "right")
        knots.append(x[max(following, beyond - 1)])
    return np.array(knots)


def _tricube(offsets: Floats) -> Floats:
    distance = np.abs(offsets, out=offsets)
    distance *= 1 / max(distance[0], distance[-1], 1e-300)
    nearness: Floats = 1 - distance * distance * distance
    return nearness * nearness * nearness
