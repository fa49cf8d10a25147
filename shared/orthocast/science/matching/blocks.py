"""Work on all animal-human pairs, a block of rows at a time, so that no step holds them all."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orthocast.runner import Runner
from orthocast.science.arrays import Floats
from orthocast.science.matching.search import best_first, joint_scores

BLOCK_CELLS = 2**21
SHARDS = 16  # each returns one result, so their number bounds the memory that results take

Array = NDArray[Any]
Scorer = Callable[[slice], tuple[Floats, Floats]]
"""The text and expression scores, each (rows, human), of some animal rows. NaN is no score."""


def shards(rows: int, width: int) -> list[list[slice]]:
    """Runs of blocks of rows."""
    step = max(BLOCK_CELLS // width, 1)
    blocks = [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
    size = -(-len(blocks) // SHARDS)
    return [blocks[first : first + size] for first in range(0, len(blocks), size)]


def map_rows(
    stage: str, function: Callable[[slice], Array], rows: int, width: int, runner: Runner
) -> Array:
    """The results of `function` for each block of rows, joined in order."""
    return np.concatenate(runner.map(stage, partial(_map_shard, function), shards(rows, width)))


def _map_shard(function: Callable[[slice], Array], blocks: list[slice]) -> Array:
    return np.concatenate([function(block) for block in blocks])


def best_pairs(score: Scorer, shape: tuple[int, int], *, top: int, runner: Runner) -> pd.DataFrame:
    """`animal human score text_score expression_score`, best first, with rows for the records."""
    found = runner.map("Scoring pairs", partial(_best_of_shard, score, top), shards(*shape))
    return _best(found, top)


def _best_of_shard(score: Scorer, top: int, blocks: list[slice]) -> pd.DataFrame:
    found: list[pd.DataFrame] = []
    for block in blocks:
        text, expression = score(block)
        joint = joint_scores(text, expression)
        cells = np.unravel_index(best_first(joint.ravel(), top), joint.shape)
        pairs = {
            "animal": block.start + cells[0],
            "human": cells[1],
            "score": joint[cells],
            "text_score": text[cells],
            "expression_score": expression[cells],
        }
        found = [_best([*found, pd.DataFrame(pairs)], top)]
    return found[0]


def _best(found: list[pd.DataFrame], top: int) -> pd.DataFrame:
    order = {"score": False, "animal": True, "human": True}
    ranked = pd.concat(found).sort_values(list(order), ascending=list(order.values()))
    return ranked.head(top).reset_index(drop=True)
