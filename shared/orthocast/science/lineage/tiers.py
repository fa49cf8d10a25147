"""Score each pooled tier of standards by rank-sum tests, and choose one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Ints
from orthocast.science.lineage.standards import Standards, TierScores

ValidationMode = Literal["specific", "extreme"]

# A tier's own genes must outrank unlabelled ones at this one-sided level. It is strict because
# cross-validated scores depend on each other, which makes small p-values too common.
TIER_PVALUE = 0.001
TIER_AUROC = 0.9  # enough by itself, as a tier of a few genes can never reach that level


@dataclass(frozen=True)
class Validation:
    """Genes that are no standards, and that a good ranking puts at the top ("specific"), or at
    either end ("extreme") because they are only known to come from the same compartment."""

    genes: Ints
    mode: ValidationMode


def score_tiers(
    fits: Sequence[TierScores], standards: Standards, validation: Validation | None
) -> pd.DataFrame:
    """`tier positives auroc z pvalue added_auroc added_pvalue validation_z chosen`, by tier.

    `z` is the mean over the tests of the pooled positives against each negative set and against
    the unlabelled genes. The tests share their positives, so a sum would overstate the evidence.
    `z` alone could reward a tier of random genes, since any gene outranks negatives that the model
    has learnt to push down. So the best `z` is sought among the first tier and those whose own
    genes also outrank the unlabelled ones (`added_…`).
    """
    unlabelled = np.ones(len(fits[0].scores), bool)
    unlabelled[standards.positives] = unlabelled[standards.negatives] = False
    rows = []
    for fit, (tier, added), size in zip(
        fits, standards.tiers.items(), standards.pooled_sizes, strict=True
    ):
        positives, rest = fit.scores[standards.positives[:size]], fit.scores[unlabelled]
        references = [rest, *(fit.scores[genes] for genes in standards.negative_sets.values())]
        z = sum(rank_sum_z(positives, others) for others in references) / len(references)
        validation_z = np.nan
        if validation is not None:
            scores = np.abs(fit.scores) if validation.mode == "extreme" else fit.scores
            others = unlabelled & ~np.isin(np.arange(len(scores)), validation.genes)
            validation_z = rank_sum_z(scores[validation.genes], scores[others])
        rows.append(
            {
                "tier": tier,
                "positives": size,
                "auroc": auroc(positives, rest),
                "z": z,
                "pvalue": _upper_tail(z),
                "added_auroc": auroc(fit.scores[added], rest),
                "added_pvalue": _upper_tail(rank_sum_z(fit.scores[added], rest)),
                "validation_z": validation_z,
            }
        )
    table = pd.DataFrame(rows)
    admitted = (table["added_pvalue"] < TIER_PVALUE) | (table["added_auroc"] > TIER_AUROC)
    admitted.iloc[0] = True
    merit = table["z"][admitted] if validation is None else table["validation_z"]
    return table.assign(chosen=table.index == merit.idxmax())


def auroc(high: Floats, low: Floats) -> float:
    """The chance that one of `high` exceeds one of `low`, with half for a tie."""
    if len(low) == 0:
        return 0.5
    ordered = np.sort(low)
    beaten = np.searchsorted(ordered, high, "left") + np.searchsorted(ordered, high, "right")
    return float(beaten.mean() / (2 * len(low)))


def rank_sum_z(high: Floats, low: Floats) -> float:
    """Wilcoxon's rank-sum statistic as a z-score, positive when `high` is higher."""
    pairs, genes = len(high) * len(low), len(high) + len(low)
    return (auroc(high, low) - 0.5) * float(np.sqrt(12 * pairs / (genes + 1)))


def _upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
