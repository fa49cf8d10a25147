"""The ensemble: a weighted sum of several kinds of evidence that a gene is like the markers.

Every sum over standards leaves out the gene being scored, so scores are cross-validated without
refitting.

For a gene: the density of markers around it, relative to that of all genes; its similarity to the
mean marker; the density of all genes, and of negatives relative to markers, which count against
it; its variation beyond what is usual at its level; and its level, alone and as it lies to the
markers' side. No one marker counts beyond a cap, so that its paralogues do not lead. The weights
come from a logistic regression.
"""

import numpy as np
import pandas as pd

from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Ints
from orthocast.science.lineage.neighbours import Embedding, embed, kernel_sums
from orthocast.science.lineage.profiles import Profiles
from orthocast.science.lineage.standards import Standards, TierScores

# Log odds per unit of evidence, as `python -m benchmarks.lineage_weights` prints them.
WEIGHTS = {
    "marker_density": 0.69,
    "centroid": 0.4,
    "background_density": -0.29,
    "negative_density": -0.22,
    "excess_spread": 0.51,
    "level": 0.13,
    "level_like_markers": 0.42,
}
BACKGROUND_GENES = 1500
FLOOR = 0.05  # of a density ratio: far from the markers, further still means nothing
PRIOR_GENES = 2  # average genes added to the standards, so that a few cannot swing a mean


def fit_ensembles(
    profiles: Profiles, standards: Standards, *, seed: int, runner: Runner
) -> list[TierScores]:
    """A ranking per pooled tier, in log odds against the median gene."""
    tables = gather_evidence(profiles, standards, seed=seed, runner=runner)
    fits = []
    for evidence, size in zip(tables, standards.pooled_sizes, strict=True):
        scores = evidence.dot(pd.Series(WEIGHTS)).to_numpy()
        pattern = profiles.patterns[standards.positives[:size]].mean(axis=0)
        fits.append(TierScores(scores - np.median(scores), pattern))
    return fits


def gather_evidence(
    profiles: Profiles, standards: Standards, *, seed: int, runner: Runner
) -> list[pd.DataFrame]:
    """For each pooled tier, a row per gene and a column per key of `WEIGHTS`."""
    embedding = embed(profiles.patterns, seed=seed)
    background = _background_density(embedding, profiles.spread, runner)
    groups = [*(standards.positives[:size] for size in standards.pooled_sizes), standards.negatives]
    wide, narrow, others = _density_ratios(embedding, background, groups, runner)
    negatives = (wide[:, -1] * others[:, -1] + PRIOR_GENES) / (others[:, -1] + PRIOR_GENES)
    spread = _excess_spread(profiles)
    tables = []
    for tier, markers in enumerate(groups[:-1]):
        shrinkage = others[:, tier] / (others[:, tier] + PRIOR_GENES)
        evidence = {
            "marker_density": shrinkage * np.log(narrow[:, tier] + FLOOR),
            "centroid": shrinkage * _centroid_score(embedding.points, markers),
            "background_density": shrinkage * _standard_score(np.log(background[1])),
            "negative_density": np.log1p(negatives / (wide[:, tier] + 1)),
            "excess_spread": spread,
            "level": profiles.level,
            "level_like_markers": _like_markers(profiles.level, markers),
        }
        tables.append(pd.DataFrame(evidence))
    return tables


def _background_density(embedding: Embedding, spread: Floats, runner: Runner) -> Floats:
    """(2, genes) the density of all genes around each, from an even sample of them."""
    sampled = np.argsort(spread)[:: max(len(spread) // BACKGROUND_GENES, 1)]
    weights = np.full((2, len(sampled), 1), 1 / len(sampled))
    return kernel_sums(embedding, sampled, weights, runner)[:, :, 0]


def _density_ratios(
    embedding: Embedding, background: Floats, groups: list[Ints], runner: Runner
) -> tuple[Floats, Floats, Floats]:
    """How much denser each group is around a gene than genes at large, by either kernel.

    Without the division, genes in a large module would be close to everything. All results are
    (genes, groups); the last counts the group's members other than the gene.
    """
    member = np.zeros((len(embedding.points), len(groups)), bool)
    for column, genes in enumerate(groups):
        member[genes, column] = True
    references = np.flatnonzero(member.any(axis=1))
    others = member.sum(axis=0) - member
    # The narrow kernel is dominated by one neighbour, so both ends of the pair are discounted.
    discount = 1 / np.sqrt(background[1])[:, None]
    weights = np.stack([member[references], member[references] * discount[references]])
    wide, narrow = kernel_sums(embedding, references, weights, runner) / np.maximum(others, 1)
    return wide / background[0][:, None], narrow * discount, others


def _centroid_score(points: Floats, markers: Ints) -> Floats:
    """Similarity to the mean marker, in standard deviations over all genes."""
    total = points[markers].sum(axis=0)
    centred = points - points.mean(axis=0)
    scores: Floats = centred @ total
    scores /= scores.std()
    rest = total - points[markers]
    variances = np.einsum("ij,ij->i", rest @ (centred.T @ centred), rest) / len(points)
    scores[markers] = np.einsum("ij,ij->i", centred[markers], rest) / np.sqrt(variances + 1e-12)
    return scores


def _excess_spread(profiles: Profiles) -> Floats:
    """A lineage's genes follow its share of the tissue, so they vary more than their peers."""
    trend = np.vander(profiles.level, 5)
    spread = np.log(profiles.spread)
    return np.clip(_standard_score(spread - trend @ np.linalg.lstsq(trend, spread)[0]), -3, 3)


def _standard_score(logarithms: Floats) -> Floats:
    """The floor keeps rounding error from being stretched, as in a matrix of z-scores."""
    scores: Floats = (logarithms - logarithms.mean()) / max(logarithms.std(), 0.2)
    return scores


def _like_markers(trait: Floats, markers: Ints) -> Floats:
    """A gene's trait times the markers' mean: positive when both lie to the same side."""
    marker = np.bincount(markers, minlength=len(trait))
    mean = (trait[markers].sum() - marker * trait) / (len(markers) - marker + PRIOR_GENES)
    agreement: Floats = trait * mean
    return agreement
