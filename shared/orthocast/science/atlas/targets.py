"""Whether a gene's change in the animal is one that patients show.

A side has changed only if its test says so, and is unchanged only if its interval rules out a
change that matters. What is neither is not enough evidence.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Mask
from orthocast.science.atlas.meta_analysis import standard_errors

STATUSES = ("carries over", "opposite", "human only", "animal only", "not enough evidence")
SIGNIFICANT = 0.05
MIN_AGREEMENT = 0.75
MEANINGFUL_LOG2FC = np.log2(1.5)
UNTESTED_DEVIATIONS = 2  # the fold change that counts in a table without a test
UNREPLICATED = 2  # how much larger a change must be if only one cohort shows it
_Z = 1.96


class Evidence(NamedTuple):
    """One side's findings. Each field is (genes,), and NaN or false for a gene that it lacks."""

    log2fc: Floats
    changed: Mask
    unchanged: Mask
    unanimous: Mask  # several studies all agree on its sign, and their pooled change matters

    def take(self, rows: np.ndarray) -> "Evidence":
        """A row of -1 is a gene that this side lacks."""
        absent = np.nan, False, False, False
        return Evidence(*(np.append(f, none)[rows] for f, none in zip(self, absent, strict=True)))


def animal_evidence(effects: pd.DataFrame) -> Evidence:
    """`effects` has the measures of `Effects`."""
    log2fc, pvalue, qvalue = effects[["log2fc", "pvalue", "qvalue"]].to_numpy(float).T
    changed, none = qvalue < SIGNIFICANT, np.zeros_like(qvalue, bool)
    if np.isnan(log2fc).all():
        return Evidence(effects["statistic"].to_numpy(), changed, none, none)
    if np.isnan(qvalue).all():
        changed = np.abs(log2fc) >= UNTESTED_DEVIATIONS * np.nanstd(log2fc)
    return Evidence(log2fc, changed, _ruled_out(log2fc, standard_errors(log2fc, pvalue)), none)


def human_evidence(consensus: pd.DataFrame, min_studies: int) -> Evidence:
    """Large cohorts find tiny changes, which the next cohort does not: size counts too."""
    log2fc, errors = consensus[["log2fc", "standard_error"]].to_numpy().T
    enough = (consensus["studies"] >= min_studies).to_numpy()
    agreed = (consensus["qvalue"] < SIGNIFICANT) & (consensus["agreement"] >= MIN_AGREEMENT)
    least = _meaningful(log2fc) * np.where(consensus["studies"] > 1, 1, UNREPLICATED)
    matters = enough & (np.abs(log2fc) >= least)
    unanimous = ((consensus["agreement"] == 1) & (consensus["studies"] > 1)).to_numpy()
    unchanged = enough & _ruled_out(log2fc, errors)
    return Evidence(log2fc, matters & agreed.to_numpy(), unchanged, matters & unanimous)


def statuses(animal: Evidence, human: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's status, and for one without enough evidence, the reason."""
    both, same = animal.changed & human.changed, animal.log2fc * human.log2fc > 0
    cases = [both & same, both, human.changed & animal.unchanged, animal.changed & human.unchanged]
    reasons = {
        "": np.any(cases, axis=0),
        "changed in patients, but unclear in the animal": human.changed,
        # The largest changes differ most between cohorts, which random effects count as doubt.
        "the same way in the animal and every human study, but short of q < 0.05": (
            human.unanimous & same & ~animal.unchanged
        ),
        "changed in the animal, but small or uncertain in patients": animal.changed,
        "changed in neither": animal.unchanged & human.unchanged,
    }
    return (
        np.select(cases, STATUSES[:-1], STATUSES[-1]),
        np.select(list(reasons.values()), list(reasons), "no clear change in either"),
    )


def _meaningful(log2fc: Floats) -> float:
    """1.5-fold, or one standard deviation of the genes' changes where those are all small."""
    return float(min(MEANINGFUL_LOG2FC, np.nanstd(log2fc)))


def _ruled_out(log2fc: Floats, errors: Floats) -> Mask:
    """The 95% interval holds zero, and no meaningful change."""
    size, margin = np.abs(log2fc), _Z * errors
    ruled_out: Mask = (size < margin) & (size + margin < _meaningful(log2fc))
    return ruled_out
