"""Training FIT (Normand et al. 2018): folds and resamples are drawn once, and genes are sharded."""

from functools import partial
from typing import Any, Literal

import numpy as np

from orthocast.runner import EVERY_CORE, Runner
from orthocast.science.arrays import Floats, Ints
from orthocast.science.translate.lasso import fit_lines
from orthocast.science.translate.lines import Lines
from orthocast.science.translate.studies import Studies

Penalty = Literal["one-se", "minimum"]

FOLDS = 10
RESAMPLES = 100
SHARD = 1024  # genes; fixed, so that the result does not depend on the number of workers


def fit(
    animal: Floats,
    human: Floats,
    *,
    seed: int,
    penalty: Penalty = "one-se",
    groups: Ints | None = None,
    rows: Ints | None = None,
    resamples: int = RESAMPLES,
    runner: Runner = EVERY_CORE,
) -> Lines:
    """`animal` and `human` are (pairs, genes). Pairs of one of the `groups` share a fold.

    With `rows` (2, pairs), they are instead (contrasts, genes), of which those rows are paired.
    With no resamples, the one line is fitted to the pairs as they are.
    """
    rows = np.array([np.arange(len(animal))] * 2) if rows is None else rows
    pairs, genes = rows.shape[1], animal.shape[1]
    rng = np.random.default_rng(seed)
    groups = np.arange(pairs) if groups is None else groups
    folds = rng.permutation(groups.max() + 1)[groups] % FOLDS
    draws = rng.multinomial(pairs, np.full(pairs, 1 / pairs), size=resamples)
    solve = partial(
        _fit_shard,
        rows=rows,
        folds=folds,
        draws=draws if resamples else np.ones((1, pairs), dtype=int),
        standard_errors={"one-se": 1.0, "minimum": 0.0}[penalty],
    )
    sides = [animal] if human is animal else [animal, human]  # so that one array travels once
    shards = [[side[:, at : at + SHARD] for side in sides] for at in range(0, genes, SHARD)]
    solved = runner.map("Fitting genes", solve, shards)
    return Lines(*(np.concatenate(parts) for parts in zip(*solved, strict=True)))


def _fit_shard(
    shard: list[Floats], *, rows: Ints, folds: Ints, draws: Ints, standard_errors: float
) -> tuple[Floats, Floats, Floats, Floats, Ints]:
    intercepts, slopes, pairs = fit_lines(
        shard[0][rows[0]], shard[-1][rows[1]], folds, draws, standard_errors
    )
    return (
        intercepts.T.astype(np.float16, order="C"),
        slopes.T.astype(np.float16, order="C"),
        intercepts.mean(axis=0),
        slopes.mean(axis=0),
        pairs,
    )


def fit_pairs(studies: Studies, **options: Any) -> Lines:
    """`fit` on the pairs of `studies`. Only a shard of their effects is copied at a time."""
    effect = studies.compendium.effect
    return fit(effect, effect, rows=studies.pair_rows(), **options)
