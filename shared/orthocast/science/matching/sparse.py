"""Sparse rows with named columns: the terms of texts, or the genes of profiles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from orthocast.science.arrays import Floats, Ints

Sparse: TypeAlias = Any  # a scipy.sparse array, which has no annotations


@dataclass(frozen=True)
class NamedMatrix:
    """A matrix in compressed sparse row form. `columns` has a `name` for each of its columns."""

    columns: pd.DataFrame
    starts: Ints
    positions: Ints
    values: Floats

    def __post_init__(self) -> None:
        self.matrix.check_format(full_check=True)

    @classmethod
    def of(cls, matrix: Sparse, names: "pd.Index[str]") -> Self:
        columns = pd.DataFrame({"name": names})
        positions = matrix.indices.astype(np.int32, copy=False)
        return cls(columns, matrix.indptr, positions, matrix.data.astype(np.float32, copy=False))

    @cached_property
    def names(self) -> "pd.Index[str]":
        return labels(self.columns["name"])

    @cached_property
    def matrix(self) -> Sparse:
        shape = (len(self.starts) - 1, len(self.columns))
        return csr_array((self.values, self.positions, self.starts), shape=shape)

    def take(self, rows: Ints) -> Self:
        return self.of(self.matrix[rows], self.names)

    def stack(self, below: Self) -> Self:
        """These rows, then those of `below`, over the columns of both."""
        names = self.names.append(below.names.difference(self.names, sort=False))
        parts = [realign(b.matrix, names.get_indexer(b.names), len(names)) for b in (self, below)]
        return self.of(vstack(parts, format="csr"), names)


def labels(names: Any) -> "pd.Index[str]":
    index: pd.Index[str] = pd.Index(names, dtype="str")
    return index


def tally(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Sparse:
    """The sum of the `values` that fall in each cell."""
    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def realign(matrix: Sparse, destinations: Ints, width: int) -> Sparse:
    """Moves each column to its destination among `width` columns. Those bound for -1 are lost."""
    moved = destinations.astype(np.int32)[matrix.indices]
    kept = np.flatnonzero(moved >= 0)
    starts = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], moved[kept], starts), shape=(matrix.shape[0], width))


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_of_each_value(matrix: Sparse) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def rows_holding(matrix: Sparse) -> Ints:
    """How many rows have a value in each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def weighted_unit_rows(matrix: Sparse, weights: Floats) -> Sparse:
    """Columns scaled by `weights`, then rows to length 1, so that their products are cosines."""
    values = matrix.data * weights.astype(np.float32)[matrix.indices]
    lengths = np.sqrt(with_values(matrix, values**2).sum(axis=1)).clip(1e-12)
    return with_values(matrix, values / np.repeat(lengths, np.diff(matrix.indptr)))


def unit_rows(vectors: Floats) -> Floats:
    """Rows of length 1. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    units: Floats = vectors / np.maximum(lengths, 1e-12)
    return units
