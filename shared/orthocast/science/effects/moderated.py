"""The empirical-Bayes moderated t (Smyth 2004), with voom for counts (Law et al. 2014)."""

from collections.abc import Callable

import numpy as np

from orthocast.errors import InputError
from orthocast.science.arrays import Floats, Mask, median
from orthocast.science.effects.blocks import by_gene_blocks
from orthocast.science.effects.linear import Design, fit
from orthocast.science.effects.lowess import lowess
from orthocast.science.effects.significance import Comparison
from orthocast.science.effects.special import polygamma, student_tails


def moderated_t(
    values: Floats, design: Design, libraries: Floats | None = None
) -> list[Comparison]:
    """Test each contrast in (samples, genes) log2 values, which are log2 CPM given `libraries`.

    t = β / √(v · s²), where s² = (d₀s₀² + dσ²) / (d₀ + d) shrinks each gene's variance σ² towards
    a prior that is estimated from all genes.
    """
    weigh = (lambda block: None) if libraries is None else _voom(values, design, libraries)

    def summarise(block: Floats) -> list[Floats]:
        model = fit(design, block, weigh(block))
        return [model.variance, model.freedom, *model.coefficient, *model.unscaled_variance]

    summary = by_gene_blocks(summarise, values)
    (variance, freedom), (log2fc, unscaled) = summary[:2], np.split(summary[2:], 2)
    known = _with_variance(variance)
    prior, prior_freedom = _variance_prior(variance[known], freedom[known])
    posterior = prior + freedom / (freedom + prior_freedom) * (np.nan_to_num(variance) - prior)
    statistic = log2fc / np.sqrt(unscaled * posterior)
    pooled_freedom = np.minimum(freedom + prior_freedom, freedom.sum())
    return [
        Comparison(change, t, student_tails(t, pooled_freedom))
        for change, t in zip(log2fc, statistic, strict=True)
    ]


def _voom(log_cpm: Floats, design: Design, libraries: Floats) -> Callable[[Floats], Floats]:
    """A function from a block of genes to the precision of each value, read off the trend of
    √(standard deviation) against log count."""
    to_log_count = np.log2((libraries[:, None] + 1) / 1e6)
    mean, variance = by_gene_blocks(
        lambda block: (np.nanmean(block, axis=0), fit(design, block).variance), log_cpm
    )
    known = _with_variance(variance)
    knots, heights = lowess(mean[known] + to_log_count.mean(), variance[known] ** 0.25, span=0.5)
    heights = np.maximum(heights, 1e-3)  # a line through few points can dip below zero

    def precision(block: Floats) -> Floats:
        fitted = block - fit(design, block).residuals + to_log_count
        # Gene by gene, each value lies beside the last, where `interp` looks first.
        trend = np.interp(fitted.T, knots, heights).T
        weights: Floats = 1 / np.square(np.square(trend, order="C"))
        return weights

    return precision


def _with_variance(variance: Floats) -> Mask:
    known = ~np.isnan(variance)
    if known.sum() < 2:
        raise InputError("TOO_FEW_GENES", "Too many values are missing to fit the covariates.")
    return known


def _variance_prior(variance: Floats, freedom: Floats) -> tuple[float, float]:
    """s₀² and d₀, by matching the first two moments of log σ² to those of a scaled F."""
    typical = median(variance)
    variance = np.maximum(variance, 1e-5 * (typical if typical > 1e-20 else 1))
    halves, which, repeats = np.unique(freedom / 2, return_inverse=True, return_counts=True)
    digamma, trigamma = np.array([[polygamma(order, half) for half in halves] for order in (0, 1)])
    logs = np.log(variance) - (digamma - np.log(halves))[which]
    excess = logs.var(ddof=1) - np.average(trigamma, weights=repeats)
    if not excess > 0:
        return float(variance.mean()), np.inf
    half = _inverse_trigamma(excess)
    return np.exp(logs.mean() + polygamma(0, half) - np.log(half)), 2 * half


def _inverse_trigamma(target: float) -> float:
    """Newton's method on 1 / trigamma, which is convex and nearly straight."""
    root = 0.5 + 1 / target
    for _ in range(50):
        value, slope = polygamma(1, root), polygamma(2, root)
        step = value * (1 - value / target) / slope
        root += step
        if -step < 1e-10 * root:
            break
    return root
