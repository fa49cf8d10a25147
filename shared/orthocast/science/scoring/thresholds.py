"""The FIT paper's measures: differential genes at 117 thresholds, and what follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from orthocast.science.arrays import Floats, Ints, Mask, descending

QVALUES = np.array([0.01, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1])
FOLD_CHANGE_SHARES = np.array([0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4])
GRID = {
    "qvalue": QVALUES.repeat(len(FOLD_CHANGE_SHARES)),
    "fold_change_share": np.tile(FOLD_CHANGE_SHARES, len(QVALUES)),
}
OUTCOMES = ("tp", "fp", "fn", "tn")
MOST_SHARES = 5  # of the seven on which `performance_class` compares an outcome

Performance = Literal["major gain", "minor gain", "equal", "minor loss", "major loss"]


@dataclass(frozen=True)
class Observed:
    """One experiment on the genes being scored: (genes,) arrays."""

    effect: Floats
    log2fc: Floats
    qvalue: Floats

    @cached_property
    def differential(self) -> Mask:
        """Which genes pass each threshold of the GRID: (117, genes). A missing q counts as 1."""
        sizes = np.floor(FOLD_CHANGE_SHARES * len(self.log2fc))
        large = _places(self.log2fc) < sizes[:, None]
        significant = np.nan_to_num(self.qvalue, nan=1.0) <= QVALUES[:, None]
        passing: Mask = (significant[:, None] & large).reshape(-1, len(self.log2fc))
        return passing


def direct_confusion(source: Observed, target: Observed) -> Ints:
    """The OUTCOMES of reading one experiment as the other, at each threshold: (4, 117)."""
    return _confusion(source.differential, source.log2fc, target)


def predicted_confusion(
    prediction: Floats, animal: Observed, human: Observed, among: Mask | None = None
) -> Ints:
    """The same for a prediction, which calls its largest genes, as many as the animal does."""
    called = _places(prediction) < _count(animal.differential).astype(np.int32)[:, None]
    return _confusion(called if among is None else called & among, prediction, human)


def finds_more(prediction: Floats, animal: Observed, human: Observed) -> Mask:
    """At which thresholds the prediction has more true positives than the animal."""
    more: Mask = (
        predicted_confusion(prediction, animal, human)[0] > direct_confusion(animal, human)[0]
    )
    return more


def performance_class(predicted: Ints, animal: Ints) -> Performance:
    """Compare two confusions at q = 1, over the seven fold-change shares from 0.1 to 0.4."""
    judged = (GRID["qvalue"] == 1) & (GRID["fold_change_share"] >= 0.1)
    better = (predicted - animal)[:, judged] * np.array(
        [[1], [-1], [-1], [1]]
    )  # errors should fall
    tp, fp, fn, tn = (better > 0).sum(axis=1) >= MOST_SHARES
    if tp and fn:
        return "major gain" if tn and fp else "minor gain"
    tp, fp, fn, tn = (better < 0).sum(axis=1) >= MOST_SHARES
    if tp and fn:
        return "major loss" if tn and fp else "minor loss"
    return "equal"


def putative_genes(prediction: Floats, animal_effect: Floats) -> Mask:
    return stands_out(signed_percentiles(prediction), signed_percentiles(animal_effect))


def stands_out(own: Floats, other: Floats) -> Mask:
    """Of signed percentiles: `own` is at or past the 80th, and `other` at most its side's 60th."""
    return (own >= 80) & (other <= 60) | (own <= -80) & (other >= -60)


def confirmed_genes(prediction: Floats, human_effect: Floats) -> Mask:
    """At the 60th human percentile on the predicted side. A putative one is then "rescued"."""
    confirmed: Mask = np.sign(prediction) * signed_percentiles(human_effect) >= 60
    return confirmed


def signed_percentiles(values: Floats) -> Floats:
    """0 to 100 among the positive values, and 0 to −100 among the negative ones."""
    order, percentiles = descending(np.abs(values)), np.zeros(len(values))
    ranked = values[order]
    for sign in (1, -1):
        side = order.compress(sign * ranked > 0)
        percentiles[side] = sign * 100 * (1 - np.arange(len(side)) / max(len(side), 1))
    return percentiles


def _confusion(called: Mask, direction: Floats, truth: Observed) -> Ints:
    """A gene called with the wrong sign is both a false positive and a false negative."""
    both = called & truth.differential
    hits = _count(both & (direction * truth.log2fc > 0))
    calls, true = _count(called), _count(truth.differential)
    return np.array([hits, calls - hits, true - hits, len(direction) - calls - true + _count(both)])


def _places(values: Floats) -> Ints:
    """0 for the largest absolute value, 1 for the next, and so on."""
    places = np.empty(len(values), dtype=np.int32)
    places[descending(np.abs(values))] = np.arange(len(values))
    return places


def _count(genes: Mask) -> Ints:
    return np.array([np.count_nonzero(row) for row in genes])  # far faster than along an axis
