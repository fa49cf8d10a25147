"""A matrix of cells by genes, from any source, that is read a block at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from orthocast import limits
from orthocast.errors import InputError
from orthocast.science.pseudobulk import Block

BLOCK_VALUES = 2**23  # enough that each group has many cells in a block


@dataclass(frozen=True)
class CellMatrix:
    """`cells` and `genes` describe its rows and its columns, as AnnData's `obs` and `var` do."""

    name: str
    cells: pd.DataFrame
    genes: pd.DataFrame
    blocks: Callable[[], Iterator[Block]]


class Compressed(NamedTuple):
    """A sparse matrix of cells by genes as SciPy has it, but its arrays may be on disk."""

    data: Any
    indices: Any
    indptr: Any
    shape: tuple[int, int]
    format: str


def blocks_of(matrix: Any) -> Iterator[Block]:
    """Slices of a dense or compressed matrix, along the axis by which it is stored."""
    if hasattr(matrix, "indptr"):
        yield from _compressed_blocks(matrix)
        return
    step = 1 + BLOCK_VALUES // max(matrix.shape[1], 1)
    for start in range(0, matrix.shape[0], step):
        limits.checkpoint()
        yield Block(sparse.csr_array(np.asarray(matrix[start : start + step], float)), start)


def _compressed_blocks(matrix: Compressed) -> Iterator[Block]:
    by_gene = matrix.format == "csc"
    length, across = matrix.shape[::-1] if by_gene else matrix.shape
    pointers = matrix.indptr[: length + 1]
    step = 1 + BLOCK_VALUES * length // max(int(pointers[length]), 1)
    for start in range(0, length, step):
        ends = pointers[start : start + step + 1]
        limits.will_hold(16 * int(ends[-1] - ends[0]))
        values, indices = (array[ends[0] : ends[-1]] for array in (matrix.data, matrix.indices))
        # Pointers of a wider type would have SciPy copy the indices into it.
        arrays = values, indices, (ends - ends[0]).astype(np.result_type(indices, np.int32))
        part = sparse.csr_array(arrays, shape=(len(ends) - 1, across))
        yield Block(part.T, first_gene=start) if by_gene else Block(part, first_cell=start)


def are_counts(block: Block) -> bool:
    """Mostly whole, since some quantifiers share out ambiguous reads."""
    values = block.counts.data[:: 1 + len(block.counts.data) // 10_000]
    values = values[values != 0]
    return bool((values > 0).all() and 2 * (values == np.rint(values)).sum() >= len(values))


def joined(parts: Sequence[CellMatrix]) -> CellMatrix:
    """The cells of several files. Unless they say otherwise, each file is a sample."""
    first, *others = parts
    if not others:
        return first
    for part in others:
        if not part.genes.index.equals(first.genes.index):
            raise InputError(
                "GENES_DIFFER",
                f"{part.name} and {first.name} do not list the same genes in the same order; "
                "count all samples against one annotation, or join them in one AnnData.",
            )

    def blocks() -> Iterator[Block]:
        before = 0
        for part in parts:
            for block in part.blocks():
                yield block._replace(first_cell=block.first_cell + before)
            before += len(part.cells)

    cells = pd.concat(
        part.cells.assign(sample=part.cells.get("sample", part.name)).add_prefix(
            f"{part.name}_", axis="index"
        )
        for part in parts
    )
    return CellMatrix("The input", cells, first.genes, blocks)
