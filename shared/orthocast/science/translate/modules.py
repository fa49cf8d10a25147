"""Modules: sets of genes that rise and fall together from sample to sample.

They tell a response from noise in a table without tests, and are what `compare` resamples.
"""

from dataclasses import dataclass

import numpy as np

from orthocast.science.arrays import Floats, Ints
from orthocast.science.translate.profile import Profile

MODULES = 256
PARTITIONS = 8  # averaging over several softens each one's arbitrary borders
DIMENSIONS = 64


@dataclass(frozen=True)
class Modules:
    labels: Ints  # (partitions, orthologs): each gene's module

    def coherence(self, profile: Profile) -> float:
        """The variance of the modules' mean responses, over that by chance."""
        between, occupied = 0.0, 0
        response, measured = profile.response.astype(float), profile.measured.astype(float)
        for labels in self.labels.astype(np.intp):
            totals, sizes = np.bincount(labels, response), np.bincount(labels, measured)
            between += (totals**2 / np.maximum(sizes, 1)).sum()
            occupied += int(np.count_nonzero(sizes))
        variance = (response**2).sum() / measured.sum()
        return float(between / occupied / (variance or 1))


def find_modules(covariation: Floats, rng: np.random.Generator) -> Modules:
    """Place genes by the leading factors of `covariation`, and group them round random genes."""
    sketch = rng.standard_normal((2 * DIMENSIONS, len(covariation)), dtype=np.float32) @ covariation
    sketch = np.linalg.qr(covariation @ sketch.T)[0].T @ covariation  # a randomised SVD
    variances, axes = np.linalg.eigh(sketch @ sketch.T)
    variances, axes = variances[-DIMENSIONS:], axes[:, -DIMENSIONS:]
    places = sketch.T @ (axes / np.maximum(variances, 1e-6 * variances[-1]) ** 0.25)
    places /= np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-12)
    placed = np.flatnonzero(places.any(axis=1))
    centres = (places[rng.choice(placed, MODULES)] for _ in range(PARTITIONS))
    return Modules(np.array([(places @ c.T).argmax(axis=1) for c in centres], dtype=np.uint8))
