"""Foretelling a prediction's r with a human study from its size.

An experiment that resembles no human response gets a small prediction, and that is also the one
that turns out wrong.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from orthocast.science.arrays import Floats

USEFUL_R = 0.2
HIGHEST_R = 0.7  # about what two large human studies of one disease reach
# Before any disease is seen, r is the size, as it is for an ideal prediction, give or take this.
PRIOR_DEVIATION = 0.15
PRIOR_DISEASES = 2
_PRIOR_SIZES = np.array([0, 0.3])
USUAL_SIZE = _PRIOR_SIZES.mean()  # stands in for a size that foretells nothing


@dataclass(frozen=True)
class Forecast:
    """r is normal about a line in the prediction's size, and strays further where it is high."""

    intercept: float
    slope: float
    deviation: float  # at an expected r of USEFUL_R
    base_rate: float  # of an r of USEFUL_R or more
    diseases: int  # that it was learnt from

    def expected_r(self, size: float) -> float:
        r = self.intercept + self.slope * size
        return min(max(r, 0), HIGHEST_R)

    def interval(self, size: float) -> tuple[float, float]:
        """Holds the r with nine human studies in ten."""
        r = self._distribution(size)
        return max(r.inv_cdf(0.05), -1), min(r.inv_cdf(0.95), 1)

    def probability(self, size: float) -> float:
        chance = 1 - self._distribution(size).cdf(USEFUL_R)
        # Laplace's rule of succession: a few diseases cannot make anything near certain.
        return (self.diseases * chance + 1) / (self.diseases + 2)

    def trust(self, size: float) -> float:
        """How much likelier r is to be positive than negative, from 0 to 1."""
        return 1 - 2 * self._distribution(size).cdf(0)

    def _distribution(self, size: float) -> NormalDist:
        r = self.expected_r(size)
        return NormalDist(r, self.deviation * float(_widening(r)))


def _widening(expected_r: Floats | float) -> Floats:
    """A variance in proportion to the expected r, and a little more."""
    widening: Floats = np.sqrt((expected_r + 0.1) / (USEFUL_R + 0.1))
    return widening


def fit_forecast(sizes: Floats, r: Floats, diseases: Sequence[str]) -> Forecast:
    """From held-out pairs. Each disease counts once."""
    _, disease, counts = np.unique(diseases, return_inverse=True, return_counts=True)
    weight = 1 / counts[disease]
    x, y = np.r_[sizes, _PRIOR_SIZES], np.r_[r, _PRIOR_SIZES]
    weights = np.r_[weight, [PRIOR_DISEASES / 2] * 2]
    slope = max(np.polyfit(x, y, 1, w=np.sqrt(weights))[0], 0)
    intercept = np.average(y - slope * x, weights=weights)
    expected = (intercept + slope * sizes).clip(0, HIGHEST_R)
    errors = (r - expected) / _widening(expected)
    squares = weight @ errors**2 + PRIOR_DISEASES * PRIOR_DEVIATION**2
    return Forecast(
        float(intercept),
        float(slope),
        deviation=math.sqrt(squares / len(counts)),  # the prior's two pay for the line's two
        base_rate=float(np.average(r >= USEFUL_R, weights=weight)),
        diseases=len(counts),
    )
