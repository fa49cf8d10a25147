"""A fitted FIT model: a bundle of straight lines for each gene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthocast.science.arrays import Floats, Ints

_BLOCK = 2048  # genes whose lines fit in the cache together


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

    def predict(self, animal_effect: Floats) -> Floats:
        return self.intercept + self.slope * animal_effect

    def interval(self, animal_effect: Floats) -> Floats:
        """The 5th and 95th percentiles of the prediction over resamples: (2, genes)."""
        effects = np.where(np.isnan(animal_effect), 0, animal_effect)  # NaN slows the sort
        ends = self._slope_bounds * effects
        bounds = np.array([ends.min(axis=0), ends.max(axis=0)])
        genes, intercepts, slopes = self._crossing
        own, buffer = effects[genes, None].astype(np.float32), np.empty_like(slopes[:_BLOCK])
        for start in range(0, len(genes), _BLOCK):
            block = slice(start, start + _BLOCK)
            values = np.multiply(slopes[block], own[block], out=buffer[: len(genes) - start])
            values += intercepts[block]
            bounds[:, genes[block]] = _percentiles(values)
        return bounds

    @cached_property
    def _crossing(self) -> tuple[Ints, Floats, Floats]:
        """The genes whose order of lines depends on the effect, with float32 for arithmetic."""
        genes = np.flatnonzero(self.intercepts.any(axis=1))
        intercepts, slopes = (a[genes].astype(np.float32) for a in (self.intercepts, self.slopes))
        return genes, intercepts, slopes

    @cached_property
    def _slope_bounds(self) -> Floats:
        """(2, genes), of the others: the lasso has put all their lines through the origin."""
        others = np.delete(np.arange(len(self.slope)), self._crossing[0])
        bounds = np.zeros((2, len(self.slope)))
        bounds[:, others] = _percentiles(self.slopes[others].astype(np.float32))
        return bounds


def _percentiles(values: Floats) -> Floats:
    """The 5th and 95th of each row, which it sorts: several times faster than `np.percentile`."""
    values.sort()
    places = np.array([0.05, 0.95]) * (values.shape[1] - 1)
    below, above = (values.T[nearest(places).astype(int)] for nearest in (np.floor, np.ceil))
    bounds: Floats = below + (above - below) * (places % 1)[:, None]
    return bounds
