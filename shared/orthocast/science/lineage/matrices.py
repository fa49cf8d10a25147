"""Matrices as they were read, brought to one log scale and one name for each gene.

Counts are scaled to the median library. Genes are joined by name, or else in any letter case,
identifier type or species (by ortholog), and keep the name that their first matrix gives them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.science.arrays import Ints
from orthocast.science.dataset import Species
from orthocast.science.effects.normalisation import take_logs
from orthocast.science.effects.scale import detect_scale
from orthocast.science.genes import GeneTable, identify_species, lookup
from orthocast.science.genes.table import UNKNOWN
from orthocast.science.lineage.profiles import by_rows


def on_log_scale(matrix: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """One row per name, and what was done to the values.

    Repeated counts add up; otherwise the row with the highest mean stands for its gene.
    """
    scale = detect_scale(matrix.to_numpy().T)
    if matrix.index.has_duplicates and scale == "counts":
        matrix = matrix.groupby(level=0, sort=False).sum(min_count=1)
    elif matrix.index.has_duplicates:
        order = np.argsort(-matrix.mean(axis=1).to_numpy(), kind="stable")
        matrix = matrix.iloc[np.sort(order[~matrix.index[order].duplicated()])]
    if scale in ("log", "centred"):
        return matrix, f"{scale} values, used as they are"
    values = by_rows(matrix)
    if scale == "counts":
        libraries = np.maximum(np.nansum(values, axis=0), 1)
        values *= np.median(libraries) / libraries
        done = "counts, scaled to the median library"
    else:
        done = "linear values"
    formula = take_logs(values)
    return pd.DataFrame(values, matrix.index, matrix.columns, copy=False), f"{done}, as {formula}"


def with_shared_names(matrices: Sequence[pd.DataFrame], table: GeneTable) -> list[pd.DataFrame]:
    """Every gene under the name that the first matrix to have it gives it."""
    known, renamed = matrices[0].index, [matrices[0]]
    for matrix in matrices[1:]:
        rows = locate(matrix.index, known, table)
        names = matrix.index.where(rows < 0, known[rows])
        # Two rows for one gene, such as an old and a new symbol, keep their own names.
        names = names.where(~names.duplicated(keep=False), matrix.index)
        renamed.append(matrix.set_axis(names))
        known = known.append(names).unique()
    return renamed


def locate(names: "pd.Index[str]", genes: "pd.Index[str]", table: GeneTable) -> Ints:
    """Where each name is in `genes`, or -1: as written, else in any case, id type or species."""
    rows = _first_positions(names, genes)
    if (rows < 0).any():
        rows = np.where(rows < 0, _first_positions(names.str.upper(), genes.str.upper()), rows)
    if (rows < 0).any():
        wanted, present = (pd.Index(_identities(ids, table)) for ids in (names, genes))
        rows = np.where((rows < 0) & (wanted != UNKNOWN), _first_positions(wanted, present), rows)
    return rows


def likely_species(ids: "pd.Index[str]", table: GeneTable) -> tuple[Species, Ints]:
    """The species of the ids, human if that knows as many, and its Entrez ids for them."""
    species = identify_species(ids, table)
    human, own = lookup(ids, table, "human"), lookup(ids, table, species)
    return (species, own) if np.count_nonzero(own) > np.count_nonzero(human) else ("human", human)


def _identities(ids: "pd.Index[str]", table: GeneTable) -> Ints:
    return table.as_human(likely_species(ids, table)[1])


def _first_positions(wanted: "pd.Index[Any]", present: "pd.Index[Any]") -> Ints:
    return np.asarray(pc.index_in(pa.array(wanted), pa.array(present)).fill_null(-1), np.int64)
