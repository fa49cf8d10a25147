"""The counts of single cells, summed by group. The cells are never held all at once, or densely."""

from collections.abc import Iterable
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
    for counts, first_cell, first_gene in blocks:
        cells, width = counts.shape
        rows = groups[first_cell : first_cell + cells] % len(sums)
        if len(rows) < cells or first_gene + width > genes:
            raise ValueError("the counts do not fit the cells and genes")
        starts, columns = rows * genes, first_gene + np.arange(width)
        outer, inner = (starts, columns) if counts.format == "csr" else (columns, starts)
        order = np.argsort(outer)  # the sums of a group stay in the cache for all its cells
        _scatter(counts.data, counts.indices, counts.indptr, order, outer, inner, sums.reshape(-1))
    return sums[:-1]


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _scatter(
    values: Floats,
    indices: Ints,
    pointers: Ints,
    order: Ints,
    outer: Ints,
    inner: Ints,
    sums: Floats,
) -> None:
    """Add entry (i, j) of a compressed matrix to `sums[outer[i] + inner[j]]`.

    A damaged file may hold any index, and compiled code does not check them for itself.
    """
    for i in order:
        start, stop, offset = pointers[i], pointers[i + 1], np.uint64(outer[i])
        if not 0 <= start <= stop <= len(indices):
            raise ValueError("the matrix's pointers are out of order")
        for at in range(np.uint64(start), np.uint64(stop)):
            j = np.uint64(indices[at])
            if j >= np.uint64(len(inner)):
                raise ValueError("the matrix has an index beyond its shape")
            sums[offset + np.uint64(inner[j])] += values[at]
