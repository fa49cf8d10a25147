"""One contrast as the ensemble reads it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from orthocast.science.arrays import Floats, Mask
from orthocast.science.effects import Effects
from orthocast.science.effects.significance import SIGNAL_QVALUE, p_to_q
from orthocast.science.effects.special import student_tails

LIMIT = 6  # in standard deviations: a knocked-out gene would otherwise outweigh the rest
SHRINKAGE = 1.25  # in standard deviations
SIGNIFICANT = 0.05
LEAST_FREEDOM = 4.0  # a statistic of unknown design may be a t of three against three


@dataclass(frozen=True)
class Profile:
    """(orthologs,) arrays. The first three are standardised, and zero where not measured."""

    effect: Floats
    fold_change: Floats  # the effect again, where the input has no fold change
    response: Floats  # the mean of the two
    measured: Mask
    expression: Floats  # NaN where unknown
    differential: float  # the share of genes under SIGNAL_QVALUE
    significant: int  # how many are under SIGNIFICANT
    is_tested: bool  # if not, `differential` is only a floor

    @cached_property
    def tails(self) -> Floats:
        """The fold changes, each shrunk towards zero: the large ones carry the signal."""
        shrunk = self.fold_change - self.fold_change.clip(-SHRINKAGE, SHRINKAGE)
        return standardised(shrunk, self.measured)

    @cached_property
    def has_expression(self) -> bool:
        return bool(np.isfinite(self.expression).any())

    @cached_property
    def expression_rank(self) -> Floats:
        return _ranks(self.expression)

    @cached_property
    def activity(self) -> Floats:
        """A stand-in for expression: a silent gene is filtered out of a table, or barely moves."""
        movement = _ranks(np.where(self.measured, np.abs(self.effect), np.nan))
        return np.float32(0.3) * self.measured + 0.7 * movement


def profile_of(effects: Effects, measures: dict[str, Floats]) -> Profile:
    """`measures` are those of `effects`, on the orthologs."""
    effect, log2fc, expression = (
        measures[name] for name in ("effect", "log2fc", "mean_expression")
    )
    if effects.has_test:
        return read_profile(effect, log2fc, measures["qvalue"], expression)
    qvalue = p_to_q(student_tails(measures["statistic"], np.full(len(effect), LEAST_FREEDOM)))
    return replace(read_profile(effect, log2fc, qvalue, expression), is_tested=False)


def read_profile(effect: Floats, log2fc: Floats, qvalue: Floats, expression: Floats) -> Profile:
    measured = np.isfinite(effect)
    tempered = clipped(effect, measured)
    changed = measured & np.isfinite(log2fc)
    fold_change = tempered
    if changed.any():
        fold_change = np.where(changed, clipped(log2fc, changed), tempered)
    # A bare column of effect sizes has an unknown scale, so q-values derived from it mean nothing.
    is_tested = bool(changed.any() and np.isfinite(qvalue).any())
    differential = np.count_nonzero(qvalue < SIGNAL_QVALUE) / np.count_nonzero(measured)
    return Profile(
        effect=tempered,
        fold_change=fold_change,
        response=(tempered + fold_change) / 2,
        measured=measured,
        expression=expression,
        differential=float(differential * is_tested),
        significant=int(np.count_nonzero(qvalue < SIGNIFICANT)),
        is_tested=is_tested,
    )


def standardised(values: Floats, known: Mask) -> Floats:
    """With a mean of 0 and a standard deviation of 1 over the `known` genes, and 0 elsewhere."""
    return _spread(_scores(values[known]), known)


def clipped(values: Floats, known: Mask) -> Floats:
    """`standardised`, with outliers cut to LIMIT."""
    return _spread(_scores(_scores(values[known]).clip(-LIMIT, LIMIT)), known)


def _scores(values: Floats) -> Floats:
    scores: Floats = (values - values.mean()) / (values.std() or 1)
    return scores.astype(np.float32, copy=False)


def _spread(scores: Floats, known: Mask) -> Floats:
    result = np.zeros(len(known), dtype=np.float32)
    result[known] = scores
    return result


def _ranks(values: Floats) -> Floats:
    """From just above 0 to 1 among the known values, and 0 for the rest."""
    known = np.flatnonzero(np.isfinite(values))
    ranks = np.zeros(len(values), dtype=np.float32)
    ranks[known[np.argsort(values[known])]] = np.arange(1, len(known) + 1) / len(known)
    return ranks
