"""A test of gene sets that allows for correlation between genes.

A set must pass twice. limma's camera (Wu and Smyth 2012) asks whether its genes move more than the
others. That alone still finds a sixth of the sets between healthy animals, whose cell cycle or
interferon genes wander together. So its genes must also be shown to change at all, by a test that
holds however strongly they correlate. The larger of two valid p-values is valid for both claims.
"""

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats
from orthocast.science.effects.significance import p_to_q
from orthocast.science.effects.special import student_tails
from orthocast.science.pathways.sets import Pathways

CORRELATION = 0.01  # limma's default
PREDICTION_CORRELATION = 0.03  # a mix of a few human responses is smoother than any experiment
# Where genes have no p-values, a correlation as high as that among healthy animals stands in.
PATHWAY_CORRELATION = 0.05
MARKER_CORRELATION = 0.2  # a cell type's markers all follow its share of the sample
LARGEST_CHANGE = 5  # in standard deviations
CHANGED_GENES = 2  # one gene, which may be an outlier, does not make a pathway


def set_tests(
    scores: Floats, pathways: Pathways, change_pvalue: Floats, correlation: float = CORRELATION
) -> pd.DataFrame:
    """`nes pvalue qvalue` by set, from signed (genes,) `scores` and `change_pvalues`' result.

    `scores` are the experiment's `gene_scores`, or something derived such as the prediction.
    """
    statistic, pvalue = camera(scores, pathways, correlation)
    pvalue = np.maximum(pvalue, change_pvalue)
    return pd.DataFrame({"nes": statistic, "pvalue": pvalue, "qvalue": p_to_q(pvalue)})


def gene_scores(log2fc: Floats, effect: Floats) -> Floats:
    """Standardised fold changes, clipped, with the effect where a gene has none.

    Sets ranked by these agree better with patients' than by t, which favours quiet genes.
    """
    known = np.isfinite(log2fc)
    if not known.any() or not np.ptp(log2fc[known]):
        return effect
    scores = (log2fc - log2fc[known].mean()) / log2fc[known].std()
    return np.where(known, scores, effect).clip(-LARGEST_CHANGE, LARGEST_CHANGE)


def change_pvalues(
    effect: Floats,
    pvalue: Floats | None,
    pathways: Pathways,
    correlation: float = PATHWAY_CORRELATION,
) -> Floats:
    """(sets,) for the claim that the experiment changed at least `CHANGED_GENES` of a set's genes.

    It is Simes' test on the rest of the genes' p-values (Benjamini and Heller 2008). If the
    experiment came with no test, `pvalue` is None, and camera at `correlation` stands in.
    """
    if pvalue is None:
        return camera(effect, pathways, correlation)[1]
    pvalue = np.nan_to_num(pvalue, nan=1)
    rank = pathways.places - (CHANGED_GENES - 1)
    count = pathways.sizes[pathways.sets] - (CHANGED_GENES - 1)
    adjusted = pvalue[pathways.sorted_genes(pvalue)] * count / np.maximum(rank, 1)
    return np.minimum.reduceat(np.where(rank > 0, adjusted, 1), pathways.starts)


def camera(
    scores: Floats, pathways: Pathways, correlation: float = CORRELATION
) -> tuple[Floats, Floats]:
    """Each set's t against the other genes, and its two-sided p-value, as `cameraPR` gives them."""
    genes, inside = len(scores), pathways.sizes
    outside = genes - inside
    centred = scores - scores.mean(dtype=float)
    difference = pathways.means(centred) * genes / outside
    variance = (centred @ centred - difference**2 * inside * outside / genes) / (genes - 2)
    inflation = 1 + (inside - 1) * correlation
    error = np.sqrt(np.maximum(variance, 1e-30) * (inflation / inside + 1 / outside))
    statistic = difference / error
    return statistic, student_tails(statistic, np.full(len(inside), genes - 2.0))
