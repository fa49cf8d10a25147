"""The counts of single cells, summed by group. The cells are never held all at once, or densely."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit

from orthocast.science.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array


class Block(NamedTuple):
    """A part of the (cells, genes) matrix, and where its corner lies in the whole."""

    counts: "csr_array | csc_array"
    first_cell: int = 0
    first_gene: int = 0


def sum_cells(blocks: Iterable[Block], groups: Ints, genes: int) -> Floats:
    """(groups, genes), from the group of each cell, which is -1 for one that is left out."""
    sums = np.zeros((groups.max() + 2, genes))  # the last row takes what is left out
    with ThreadPoolExecutor(1) as adder:  # a block is added while the next is read
        added = adder.submit(lambda: None)
        for block in blocks:
            added.result()
            added = adder.submit(_add, block, groups, sums)
        added.result()
    return sums[:-1]


def _add(block: Block, groups: Ints, sums: Floats) -> None:
    (counts, first_cell, first_gene), genes = block, sums.shape[1]
    cells, width = counts.shape
    rows = groups[first_cell : first_cell + cells] % len(sums)
    if len(rows) < cells or first_gene + width > genes:
        raise ValueError("the counts do not fit the cells and genes")
    starts = rows * genes + first_gene
    outer, inner = (starts, None) if counts.format == "csr" else (np.arange(width), starts)
    order = np.argsort(outer)  # the sums of a group stay in the cache for all its cells
    arrays = counts.data, counts.indices, counts.indptr
    _scatter(*arrays, order, outer, inner, width if inner is None else cells, sums.reshape(-1))


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _scatter(
    values: Floats,
    indices: Ints,
    pointers: Ints,
    order: Ints,
    outer: Ints,
    inner: Ints | None,
    across: int,
    sums: Floats,
) -> None:
    """Add entry (i, j) of a compressed matrix to `sums[outer[i] + inner[j]]`; `inner` is j if None.

    A damaged file may hold any index, and compiled code does not check them for itself.
    """
    for i in order:
        start, stop, offset = pointers[i], pointers[i + 1], np.uint64(outer[i])
        if not 0 <= start <= stop <= len(indices):
            raise ValueError("the matrix's pointers are out of order")
        for at in range(np.uint64(start), np.uint64(stop)):
            j = np.uint64(indices[at])
            if j >= np.uint64(across):
                raise ValueError("the matrix has an index beyond its shape")
            sums[offset + (j if inner is None else np.uint64(inner[j]))] += values[at]
