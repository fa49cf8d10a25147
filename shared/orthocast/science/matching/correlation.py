"""The paper's gene query: animal genes that follow a human gene across matched pairs."""

from functools import partial

import numpy as np
import pandas as pd

from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.blocks import map_rows
from orthocast.science.matching.sparse import Sparse, rows_holding, unit_rows

MIN_RECORDS = 5  # in which a gene has changed, for its correlations to mean anything


def informative_genes(profiles: Sparse, rows: Ints) -> Ints:
    """The columns with a value in enough of the distinct `rows`."""
    return np.flatnonzero(rows_holding(profiles[np.unique(rows)]) >= MIN_RECORDS)


def spearman(
    profiles: Sparse, pairs: Ints, asked: Ints, candidates: Ints, runner: Runner
) -> Floats:
    """(asked, candidates): the asked genes in the human rows against the others in the animal rows.

    `pairs` is (2, pairs), animal first. A gene without a value counts as unchanged.
    """
    human = _unit_ranks(profiles[:, asked].toarray()[pairs[1]])
    records, repeats = np.unique(pairs[0], return_inverse=True)
    animal = profiles[records][:, candidates].tocsc()
    correlate = partial(_correlate, human, animal, repeats)
    return map_rows("Correlating genes", correlate, len(candidates), pairs.shape[1], runner).T


def _correlate(human: Floats, animal: Sparse, repeats: Ints, genes: slice) -> Floats:
    return _unit_ranks(animal[:, genes].toarray()[repeats]) @ human.T


def _unit_ranks(values: Floats) -> Floats:
    """From (pairs, genes) to (genes, pairs), with rows whose products are rank correlations."""
    return unit_rows(pd.DataFrame(values).rank().to_numpy().T - (len(values) + 1) / 2)
