"""The paper's text view: latent semantic analysis, with its dimension chosen from known pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.sparse import Sparse, rows_holding, unit_rows, weighted_unit_rows

MAX_DIMENSIONS = 670  # the paper's default
CANDIDATES = 16


def latent_coordinates(counts: Sparse) -> Floats:
    """(texts, dimensions): TF-IDF rows on their singular vectors, the strongest first."""
    from sklearn.utils.extmath import randomized_svd

    holding = rows_holding(counts)
    used = np.flatnonzero(holding)
    weighted = weighted_unit_rows(counts[:, used], np.log((counts.shape[0] + 1) / holding[used]))
    size = min(MAX_DIMENSIONS, *weighted.shape)
    left, strengths, _ = randomized_svd(weighted, size, n_iter=3, random_state=0)
    coordinates: Floats = (left * strengths).astype(np.float32)
    return coordinates


@dataclass(frozen=True)
class Lsa:
    """Both species' coordinates, and the cosines of all their pairs at each of `dimensions`."""

    animal: Floats
    human: Floats
    dimensions: Ints
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, animal: Floats, human: Floats) -> Self:
        """Over all pairs of unit rows, Σ a·b = Σa · Σb and Σ (a·b)² = <AᵀA, BᵀB>."""
        most = animal.shape[1]
        dimensions = np.unique(np.geomspace(min(2, most), most, CANDIDATES).round().astype(int))
        moments = []
        for dimension in dimensions:
            a, b = unit_rows(animal[:, :dimension]), unit_rows(human[:, :dimension])
            moments.append([a.sum(axis=0) @ b.sum(axis=0), np.sum((a.T @ a) * (b.T @ b))])
        means, squares = np.array(moments, float).T / (len(animal) * len(human))
        return cls(animal, human, dimensions, means, np.sqrt((squares - means**2).clip(1e-6)))

    def cosine_sums(self, animal_rows: Ints, human_rows: Ints) -> Floats:
        """The sum of these pairs' cosines, at each of `dimensions`."""
        a, b = self.animal[animal_rows], self.human[human_rows]
        lengths = np.sqrt(self._dots(a, a) * self._dots(b, b))
        sums: Floats = np.sum(self._dots(a, b) / lengths.clip(1e-12), axis=1, dtype=float)
        return sums

    def best_dimension(self, mean_cosines: Floats) -> int:
        """The one at which the known pairs' standardised cosines are highest."""
        return int(self.dimensions[np.argmax((mean_cosines - self.means) / self.deviations)])

    def factors(self, dimension: int) -> tuple[Floats, Floats]:
        """Animal and human rows whose products are the cosines."""
        return unit_rows(self.animal[:, :dimension]), unit_rows(self.human[:, :dimension])

    def _dots(self, a: Floats, b: Floats) -> Floats:
        bands = map(slice, [0, *self.dimensions], self.dimensions)
        return np.cumsum([np.einsum("ij,ij->i", a[:, band], b[:, band]) for band in bands], axis=0)
