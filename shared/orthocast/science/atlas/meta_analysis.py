"""A random-effects meta-analysis of every gene at once (DerSimonian and Laird 1986).

Study i measures yᵢ = μ + its own departure + its error, with variances τ² and vᵢ.
"""

from typing import NamedTuple

import numpy as np

from orthocast.science.arrays import Floats
from orthocast.science.effects.significance import p_to_z

MAX_WEIGHT = 3  # of one study, in units of all the others together


class Pooled(NamedTuple):
    """Each field is (genes,), and NaN for a gene that no study measured."""

    mean: Floats
    standard_error: Floats
    heterogeneity: Floats  # τ


def standard_errors(log2fc: Floats, pvalue: Floats) -> Floats:
    """What gives each fold change its p-value in a z-test, so a small study stays as unsure.

    A gene without a usable p takes the median. With no test at all, the spread between the genes
    stands in, which counts every real change as noise.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.abs(log2fc) / p_to_z(pvalue)
    usable = np.isfinite(errors) & (errors > 0)
    usual = np.median(errors[usable]) if usable.any() else np.nanstd(log2fc)
    return np.where(usable | np.isnan(log2fc), errors, usual)


@np.errstate(divide="ignore", invalid="ignore")
def random_effects(values: Floats, variances: Floats) -> Pooled:
    """Both are (studies, genes), and NaN where a study lacks the gene."""
    several = (count := np.isfinite(values).sum(axis=0)) > 1
    precision = 1 / variances
    total = np.nansum(precision, axis=0)
    fixed = np.nansum(precision * values, axis=0) / total
    excess = np.nansum(precision * (values - fixed) ** 2, axis=0) - (count - 1)
    between = excess / (total - np.nansum(precision**2, axis=0) / total)
    between = np.where(several, between.clip(0), 0)

    shares = study_shares(variances + between)
    variance = np.nansum(shares**2 * (variances + between), axis=0)
    fields = np.nansum(shares * values, axis=0), np.sqrt(variance), np.sqrt(between)
    return Pooled(*(np.where(count > 0, field, np.nan) for field in fields))


@np.errstate(divide="ignore", invalid="ignore")
def study_shares(variances: Floats) -> Floats:
    """Inverse-variance weights that add up to 1, with a cap so that no study decides alone."""
    weights = 1 / variances
    others = np.nansum(weights, axis=0) - weights
    weights = np.where(others > 0, np.minimum(weights, MAX_WEIGHT * others), weights)
    shares: Floats = weights / np.nansum(weights, axis=0)
    return shares


def stand_ins(pooled: Pooled, counts: Floats) -> tuple[Floats, Floats]:
    """Values and variances of equally precise studies that `random_effects` pools to `pooled`.

    `counts` is the number of studies of each gene. With these, a consensus takes further studies
    though its own are not kept.
    """
    total = counts * pooled.standard_error**2  # v + τ²
    variance = np.maximum(total - pooled.heterogeneity**2, total / 100)
    place = np.arange(counts.max(initial=0))[:, None]
    offset = np.sqrt(total * (counts - 1).clip(0) / 2) * ((place == 0) * 1 - (place == 1))
    absent = np.where(place < counts, 0, np.nan)
    return pooled.mean + offset + absent, variance + absent
