"""Rank experiments by how well they agree with a human signature, or signatures by an experiment.

Genes move together, so the intervals resample whole modules: single genes would count one response
hundreds of times. Each resample gives every module a random weight (the Bayesian bootstrap).
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Ints
from orthocast.science.pathways.sets import Pathways

RESAMPLES = 1000
MIN_R = 0.1  # the intervals do not cover the choice of animals, so a smaller r is not read
# Cohorts differ module by module too, so another cohort is like a resample, but this much further.
COHORT_WIDENING = 3.0
COHORT_DEVIATION = 0.08  # the most that it adds to an r over genes, as a standard deviation
_Z = 1.96  # of a 95% interval


def correlations(left: Floats, right: Floats) -> Floats:
    """(rows of `left`, rows of `right`): Pearson's r over the columns where neither is NaN."""
    has_x, has_y = (np.isfinite(side).astype(side.dtype) for side in (left, right.T))
    x, y = np.nan_to_num(left), np.nan_to_num(right.T)
    return _correlation(has_x @ has_y, x @ has_y, has_x @ y, x**2 @ has_y, has_x @ y**2, x @ y)


def agreement(
    animal: Floats,
    human: Floats,
    modules: Ints,
    pathways: Pathways | None,
    *,
    seed: int,
    across_cohorts: bool = False,
    ranked_by: Floats | None = None,
    priors: Floats | float = 1,
) -> pd.DataFrame:
    """`r` and `rank` for each row, with `_low` and `_high`, and the same by pathway.

    `animal` and `human` broadcast to (rows, genes), with NaN for what was not measured, and
    `modules` is (partitions, genes). With `ranked_by` in place of `human`, the ranks are those of
    its r over all genes, times each row's prior.
    """
    rng, width = np.random.default_rng(seed), int(modules.max()) + 1
    weights = rng.standard_exponential((len(modules), RESAMPLES // len(modules), width))

    def resampled(sums: Floats) -> Floats:
        """(partitions, sums, modules) → (sums, 1 + resamples). The first weighs all alike."""
        return np.hstack([sums[0].sum(axis=1, keepdims=True), *(sums @ weights.swapaxes(1, 2))])

    partitions = [_Partition.of(labels) for labels in modules]

    def gene_r(rows: Sequence[tuple[Floats, Floats]]) -> Floats:
        """(rows, 1 + resamples)."""
        sums = np.zeros((len(modules), 6, len(rows), width))
        for row, (x, y) in enumerate(rows):
            sides = np.where(np.isfinite(x + y), [np.ones_like(x), x, y], 0)
            for own, (genes, occupied, starts) in zip(sums[:, :, row], partitions, strict=True):
                own[:, occupied] = np.add.reduceat(_moments(*sides.take(genes, 1)), starts, axis=1)
        return _correlation(*np.split(resampled(sums.reshape(len(modules), -1, width)), 6))

    def spread(r: Floats, most: float) -> Floats:
        """Fisher's z of each r, with the resamples moved out to where other cohorts would be."""
        z: Floats = np.arctanh(r.clip(-1 + 1e-12, 1 - 1e-12))
        deviation = z[:, 1:].std(axis=1, keepdims=True).clip(1e-12)
        widening = np.minimum(COHORT_WIDENING, np.hypot(1, most / deviation))
        return z[:, :1] + widening * (z - z[:, :1]) if across_cohorts else z

    rows = list(zip(*np.broadcast_arrays(animal, human), strict=True))
    r = order = gene_r(rows)
    if ranked_by is not None:
        order = gene_r(list(product([np.nan_to_num(animal)], ranked_by)))
    order = np.tanh(spread(order, COHORT_DEVIATION)) * np.reshape(priors, (-1, 1))
    columns = _interval(spread(r, COHORT_DEVIATION)) | _ranks(order)

    if pathways is not None:
        cells = pathways.sets * width + modules[:, pathways.genes]

        def totals(values: Floats) -> Floats:
            members, size = np.nan_to_num(values)[pathways.genes], len(pathways.names) * width
            sums = np.array([np.bincount(at, members, size) for at in cells], float)
            return resampled(sums.reshape(len(modules), -1, width)).T

        sizes = totals(np.ones(modules.shape[1]))
        # Sets are resampled too, since another collection would hold others.
        set_weights = rng.standard_exponential(sizes.shape)
        set_weights[0] = 1
        means = (
            _moments(np.ones_like(sizes), totals(x) / sizes, totals(y) / sizes) for x, y in rows
        )
        r = np.array([_correlation(*(moments * set_weights).sum(axis=-1)) for moments in means])
        r = spread(r, np.inf)
        by_set = _interval(r) | _ranks(r)
        columns |= {f"pathway_{name}": values for name, values in by_set.items()}
    return pd.DataFrame(columns)


def spanning(table: pd.DataFrame, by_cohort: Floats) -> pd.DataFrame:
    """`table` with its ranges stretched to hold the (rows, cohorts) r of each cohort, and rank."""
    ends = {}
    for name, values in ("r", by_cohort), ("rank", _places(by_cohort)):
        ends[f"{name}_low"] = np.minimum(table[f"{name}_low"], values.min(axis=1))
        ends[f"{name}_high"] = np.maximum(table[f"{name}_high"], values.max(axis=1))
    return table.assign(**ends)


class _Partition(NamedTuple):
    """The genes in order of their modules, so that a module's sum is that of a run."""

    genes: Ints
    occupied: Ints  # the modules that have any
    starts: Ints

    @classmethod
    def of(cls, labels: Ints) -> Self:
        sizes = np.bincount(labels)
        occupied = np.flatnonzero(sizes)
        return cls(np.argsort(labels, kind="stable"), occupied, (sizes.cumsum() - sizes)[occupied])


def _moments(n: Floats, x: Floats, y: Floats) -> Floats:
    """`n` is 1 for what counts. Elsewhere all three are 0."""
    return np.array([n, x, y, x * x, y * y, x * y], dtype=np.float64)


def _correlation(n: Floats, x: Floats, y: Floats, xx: Floats, yy: Floats, xy: Floats) -> Floats:
    """Pearson's r from the sums of `_moments`; zero where a side is constant."""
    spread = np.sqrt(np.maximum((n * xx - x * x) * (n * yy - y * y), 0))
    r: Floats = (n * xy - x * y) / np.where(spread > 0, spread, np.inf)
    return r


def _interval(z: Floats) -> dict[str, Floats | Ints]:
    """Fisher's `z` is (rows, 1 + resamples), as in `_ranks`."""
    margin = _Z * z[:, 1:].std(axis=1)
    r, low, high = np.tanh([z[:, 0], z[:, 0] - margin, z[:, 0] + margin])
    return {"r": r, "r_low": low, "r_high": high}


def _ranks(z: Floats) -> dict[str, Floats | Ints]:
    ranks = _places(z)
    best, worst = np.quantile(ranks, [0.025, 0.975], axis=1, method="nearest")
    return {
        "rank": ranks[:, 0],
        "rank_low": np.minimum(best, ranks[:, 0]),
        "rank_high": np.maximum(worst, ranks[:, 0]),
    }


def _places(r: Floats) -> Ints:
    """1 for the highest in each column."""
    return 1 + np.argsort(np.argsort(-r, axis=0, kind="stable"), axis=0)
