"""How much of the ensemble's accuracy comes from having chosen its constants on the same studies.

Each disease is scored with the constants, from a coarse grid, that give the other held-out diseases
the best r plus overlap.
"""

from collections.abc import Iterator
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.accuracy import scoring_pairs, show
from benchmarks.measure import DATA
from orthocast.runner import one_blas_thread
from orthocast.science.scoring.agreement import correlation, overlap
from orthocast.science.translate import ensemble, profile, responses
from orthocast.science.translate.ensemble_training import learn_projection
from orthocast.science.translate.studies import Pair, Studies, view_studies
from scripts.build_starter_model import public_compendium

SHRINKAGES = 0, 1, 2
PENALTIES = 2, 10
SAME_TISSUES = 1, 5, 25
OWN_WEIGHTS = 0.03, 0.06, 0.12, 0.24
CONSTANTS = ["shrinkage", "penalty", "same_tissue", "own_weight"]


def scores(studies: Studies, pairs: list[Pair]) -> Iterator[tuple[object, ...]]:
    """Of each pair under each choice of the last three constants, with its disease held out."""
    rest = studies.without([pairs[0].disease])
    projection = learn_projection(rest, {pair.tissue for pair in pairs})
    for pair in pairs:
        genes = np.flatnonzero(studies.shared_genes(pair.animal, pair.human))
        _, human = studies.observed(pair.animal, pair.human)
        for penalty, same in product(PENALTIES, SAME_TISSUES):
            with patch.multiple(responses, PENALTY=penalty, SAME_TISSUE=same):
                specific = projection.specific(studies.profile(pair.animal), pair.tissue)
            mixed, own = specific.mixed[genes], specific.own[genes] / ensemble.OWN_WEIGHT
            for weight in OWN_WEIGHTS:
                predicted = mixed + weight * own
                found = correlation(predicted, human.effect), overlap(predicted, human.log2fc)
                yield penalty, same, weight, pair.design, pair.disease, *found


@one_blas_thread()
def main() -> None:
    compendium, rows = public_compendium(DATA), []
    pairs = scoring_pairs(compendium, DATA)
    for shrinkage in SHRINKAGES:
        studies = view_studies(compendium)  # afresh, since it keeps its profiles
        with patch.object(profile, "SHRINKAGE", shrinkage):
            for held in sorted({pair.disease for pair in pairs}):
                own = [pair for pair in pairs if pair.disease == held]
                rows += [(shrinkage, *row) for row in scores(studies, own)]
    keys = ["design", "disease"]
    table = pd.DataFrame(rows, columns=[*CONSTANTS, *keys, "r", "overlap"])
    table = table.groupby([*keys, *CONSTANTS]).mean()
    merit = table.sum(axis=1)
    of_others = merit.groupby(CONSTANTS).transform("sum") - merit
    chosen = table.loc[of_others.groupby(keys).idxmax()].reset_index()
    show(chosen.value_counts(CONSTANTS).reset_index())
    show(chosen.groupby("design")[["r", "overlap"]].mean().reset_index())


if __name__ == "__main__":
    main()
