"""What is measured on each held-out pair."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations
from typing import Any, get_args

import numpy as np
from scipy.sparse import csr_array

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.evaluation.holdout import Trial
from orthocast.science.scoring import thresholds
from orthocast.science.scoring.agreement import (
    both_ways,
    correlation,
    overlap,
    specific_correlation,
    top_genes,
)
from orthocast.science.scoring.thresholds import GRID, OUTCOMES, Observed
from orthocast.science.translate.model import Method
from orthocast.science.translate.studies import Studies

Row = dict[str, Any]

MIN_PATHWAY_GENES = 10
SMALL_INTERVALS = 0.3  # the share of genes that the paper trusts most
DIRECTION_EDGES = np.array([0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95])
SAME_SPECIES_LIMIT = 6  # contrasts of a disease, since comparisons grow as their square


@dataclass(frozen=True)
class Outcome:
    """A trial beside a human study, on the `genes` that both sides measured."""

    trial: Trial
    genes: Mask
    animal: Observed
    human: Observed
    baseline: str  # the name of the animal's own fold change, as a predictor

    def prediction(self, predictor: str) -> Floats:
        return self.trial.predictions[predictor][self.genes]

    @cached_property
    def confusions(self) -> dict[str, Ints]:
        sides, (low, high) = (self.animal, self.human), self.trial.intervals["fit"][:, self.genes]
        narrow = ~top_genes(high - low, 1 - SMALL_INTERVALS)
        predicted = thresholds.predicted_confusion
        return {
            self.baseline: thresholds.direct_confusion(*sides),
            **{method: predicted(self.prediction(method), *sides) for method in self.methods},
            "fit_small_intervals": predicted(self.prediction("fit"), *sides, narrow),
        }

    @property
    def methods(self) -> list[str]:
        return [name for name in get_args(Method) if name in self.trial.predictions]


def agreement(outcome: Outcome, pathways: csr_array | None) -> Iterator[Row]:
    """A row per predictor. `pathways` is (sets, genes), with ones for members."""
    trial, genes, human = outcome.trial, outcome.genes, outcome.human
    beyond_tissue = partial(specific_correlation, tissue_average=trial.tissue_average[genes])
    scores: dict[str, tuple[Callable[[Floats, Floats], float], Floats]] = {
        "r": (correlation, human.effect),
        "overlap": (overlap, human.log2fc),
        "specific_r": (beyond_tissue, human.effect),
    }
    if pathways is not None:
        scores["pathway_r"] = partial(pathway_correlation, pathways=pathways), human.effect
    predictions = {outcome.baseline: outcome.animal.log2fc}
    predictions |= {name: outcome.prediction(name) for name in trial.predictions}
    for predictor, forward in predictions.items():
        backward = trial.reversed.get(predictor)
        yield {"predictor": predictor} | {
            name: score(forward, truth)
            if backward is None
            else both_ways(score, forward, backward[genes], truth)
            for name, (score, truth) in scores.items()
        }


def confusions(outcome: Outcome) -> Iterator[Row]:
    """A row per predictor and threshold."""
    for predictor, counts in outcome.confusions.items():
        for row in zip(*(grid.tolist() for grid in GRID.values()), *counts.tolist(), strict=True):
            yield {"predictor": predictor, **dict(zip((*GRID, *OUTCOMES), row, strict=True))}


def discoveries(outcome: Outcome) -> Iterator[Row]:
    """A row per method: its performance class, and its putative and rescued genes."""
    counts, animal, human = outcome.confusions, outcome.animal.effect, outcome.human.effect
    for method in outcome.methods:
        putative = thresholds.putative_genes(prediction := outcome.prediction(method), animal)
        yield {
            "predictor": method,
            "performance": thresholds.performance_class(counts[method], counts[outcome.baseline]),
            "putative": putative.sum(),
            "rescued": (putative & thresholds.confirmed_genes(prediction, human)).sum(),
        }


def interval_quality(outcome: Outcome) -> Iterator[Row]:
    truth = outcome.human.effect
    for predictor in outcome.trial.p_direction:
        low, high = outcome.trial.intervals[predictor][:, outcome.genes]
        covered = (low <= truth) & (truth <= high)
        yield {
            "predictor": predictor,
            "coverage": covered.mean(),
            "top_tenth_coverage": covered[top_genes(outcome.prediction(predictor))].mean(),
            "interval_score": interval_score(low, high, truth),
        }


def directions(outcome: Outcome) -> Iterator[Row]:
    """A row per band of `p_direction`: its genes, how many agree in sign, and how many should."""
    for predictor, chances in outcome.trial.p_direction.items():
        chance = chances[outcome.genes]
        band = DIRECTION_EDGES.searchsorted(chance, side="right") - 1
        agrees = outcome.prediction(predictor) * outcome.human.effect > 0
        sums = (np.bincount(band, x, len(DIRECTION_EDGES)) for x in (None, agrees, chance))
        names = "p_direction_from", "genes", "agreeing", "expected"
        for row in zip(DIRECTION_EDGES, *sums, strict=True):
            yield {"predictor": predictor, **dict(zip(names, row, strict=True))}


def verdicts(outcome: Outcome) -> Iterator[Row]:
    names = "verdict", "probability", "expected_r", "expected_r_low", "expected_r_high"
    for predictor, verdict in outcome.trial.verdicts.items():
        r = correlation(outcome.prediction(predictor), outcome.human.effect)
        yield {"predictor": predictor, "r": r} | {name: getattr(verdict, name) for name in names}


def same_species(studies: Studies, disease: str) -> Iterator[Row]:
    """The ceiling: one study of the disease read as another, of the same species and tissue."""
    table = studies.compendium.studies.reset_index(drop=True)
    for (species, _), group in table[table["disease"] == disease].groupby(["species", "tissue"]):
        for one, other in permutations(group.index[:SAME_SPECIES_LIMIT], 2):
            if (
                table["study"][one] != table["study"][other]
                and studies.shared_genes(one, other).any()
            ):
                source, target = studies.observed(one, other)
                hits, misses, *_ = thresholds.direct_confusion(source, target)
                called = hits + misses > 0
                yield {
                    "disease": disease,
                    "design": table["design"][one],
                    "species": species,
                    "r": correlation(source.log2fc, target.effect),
                    "overlap": overlap(source.log2fc, target.log2fc),
                    "tp_fraction": (hits[called] / (hits + misses)[called]).mean(),
                }


def pathway_correlation(prediction: Floats, human_effect: Floats, pathways: csr_array) -> float:
    """r between the mean predicted and the mean human effect of each set."""
    sizes = pathways.sum(axis=1)
    large = sizes >= MIN_PATHWAY_GENES
    if large.sum() < 3:
        return np.nan
    return correlation(
        *((pathways @ side)[large] / sizes[large] for side in (prediction, human_effect))
    )


def interval_score(low: Floats, high: Floats, truth: Floats) -> float:
    """Gneiting and Raftery's score for a 90% interval: its width, plus 20 times any miss."""
    miss = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    return float((high - low + 20 * miss).mean())
