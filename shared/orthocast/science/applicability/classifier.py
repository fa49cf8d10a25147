"""The FIT paper's classifier: at each threshold, will FIT find more true genes than the animal?

The paper's support vector machines have a radial kernel, which needs the coordinates of every
training study. These are linear least-squares machines, which need only their weights.
"""

from dataclasses import dataclass

import numpy as np

from orthocast.science.arrays import Floats, Ints, Mask

MAX_MISSING = 0.15
MIN_GENES = 100
MAX_COMPONENTS = 50
STUDIES_PER_COMPONENT = 4  # any fewer, and a component comes close to being one study


@dataclass(frozen=True)
class Components:
    """The principal components of the training animals."""

    genes: Ints  # the commonly measured orthologs
    mean: Floats  # (genes,)
    axes: Floats  # float16 (components, genes), orthonormal

    def coordinates(self, effect: Floats) -> Floats:
        """A gene that the experiment lacks is taken to be at the mean."""
        coordinates: Floats = self.axes @ np.nan_to_num(effect[self.genes] - self.mean).astype(
            float
        )
        return coordinates


@dataclass(frozen=True)
class PaperClassifier:
    components: Components
    weights: Floats  # (thresholds, components)
    offsets: Floats  # (thresholds,)

    def votes(self, effect: Floats) -> Mask:
        improves: Mask = self.weights @ self.components.coordinates(effect) + self.offsets > 0
        return improves


def component_count(studies: int) -> int:
    return min(MAX_COMPONENTS, studies // STUDIES_PER_COMPONENT)


def fit_components(effects: Floats, count: int) -> Components:
    """`effects` is (animals, orthologs) with NaN for missing."""
    missing = np.isnan(effects).mean(axis=0)
    limit = max(MAX_MISSING, np.sort(missing)[:MIN_GENES][-1])
    genes = np.flatnonzero((missing <= limit) & (missing < 1) & (count > 0)).astype(np.int32)
    mean = np.nanmean(effects[:, genes], axis=0)
    centred = np.nan_to_num(effects[:, genes] - mean)
    variances, directions = np.linalg.eigh((centred @ centred.T).astype(float))
    variances, directions = variances[::-1][:count], directions[:, ::-1][:, :count]
    axes = (directions / np.sqrt(np.maximum(variances, 1e-6))).T @ centred
    return Components(genes, mean, axes.astype(np.float16))


def fit_classifier(components: Components, points: Floats, labels: Mask) -> PaperClassifier:
    """`points` is (pairs, components), and `labels` is (pairs, thresholds).

    The ridge penalty is the points' mean squared distance from their centre.
    """
    signs, centred = np.where(labels, 1.0, -1.0), points - points.mean(axis=0)
    penalty = np.square(centred).sum(axis=1).mean() or 1
    gram = centred.T @ centred + penalty * np.eye(points.shape[1])
    weights = np.linalg.solve(gram, centred.T @ signs).T
    return PaperClassifier(components, weights, signs.mean(axis=0) - weights @ points.mean(axis=0))
