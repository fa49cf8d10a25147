"""A fitted FIT model: a bundle of straight lines for each gene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthocast.science.arrays import Floats, Ints

_BLOCK = 1024  # genes whose lines fit in the cache together


@dataclass(frozen=True)
class Lines:
    """human = α + β·animal, once per bootstrap resample."""

    intercepts: Floats  # (genes, resamples); these two are most of a model, so float16
    slopes: Floats  # (genes, resamples)
    intercept: Floats  # (genes,), the mean over resamples
    slope: Floats  # (genes,)
    pairs: Ints  # (genes,), how many training pairs measured the gene

    def __post_init__(self) -> None:
        means = {self.intercept.shape, self.slope.shape, self.pairs.shape}
        genes, resamples = self.slopes.shape
        if means != {(genes,)} or self.intercepts.shape != (genes, resamples) or not resamples:
            raise ValueError("the coefficients differ in shape")

    @cached_property
    def _widened(self) -> Floats:
        """Arithmetic on float16 is slow."""
        return np.array([self.intercepts, self.slopes], dtype=np.float32)

    def predict(self, animal_effect: Floats) -> Floats:
        return self.intercept + self.slope * animal_effect

    def interval(self, animal_effect: Floats) -> Floats:
        """The 5th and 95th percentiles of the prediction over resamples: (2, genes)."""
        intercepts, slopes = self._widened
        genes, resamples = slopes.shape
        places = np.array([0.05, 0.95]) * (resamples - 1)
        neighbours = np.r_[np.floor(places), np.ceil(places)].astype(int)
        effects = np.nan_to_num(animal_effect).astype(np.float32)[:, None]  # NaN slows the sort
        ordered, buffer = np.empty((4, genes)), np.empty((_BLOCK, resamples), np.float32)
        for start in range(0, genes, _BLOCK):
            block = slice(start, start + _BLOCK)
            values = np.multiply(slopes[block], effects[block], out=buffer[: genes - start])
            values += intercepts[block]
            values.sort()  # several times faster than np.percentile's selection
            ordered[:, block] = values.T[neighbours]
        below, above = ordered[:2], ordered[2:]
        bounds: Floats = below + (above - below) * (places % 1)[:, None]
        return bounds
