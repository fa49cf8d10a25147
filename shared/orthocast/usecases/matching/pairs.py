"""The genes that move together across the pairs of an index's records."""

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.runner import Runner, one_blas_thread
from orthocast.science.arrays import Ints
from orthocast.science.genes import GeneTable, lookup, ortholog_positions
from orthocast.science.genes.table import UNKNOWN
from orthocast.science.matching.correlation import MIN_RECORDS, informative_genes, spearman
from orthocast.science.matching.index import Index
from orthocast.science.matching.records import shared_names
from orthocast.science.matching.suggestions import (
    nearest_partners,
)
from orthocast.wording import listing


@one_blas_thread()
def correlate(
    ids: "pd.Index[str]", opened: Index, table: GeneTable, top: int, runner: Runner
) -> pd.DataFrame:
    """`human_symbol mouse_symbol mouse_entrez correlation`: the `top` mouse genes for each id."""
    rows, origin = _matched_rows(opened, runner)
    profiles, names = opened.profiles.matrix, opened.profiles.names

    wanted = shared_names(ids, table, "human").unique()
    usable = wanted.isin(names[informative_genes(profiles, rows[1])])
    lacking = f"changed in fewer than {MIN_RECORDS} of the pairs' human records"
    if not usable.any():
        raise InputError("UNKNOWN_GENES", f"Every gene is unknown, or {lacking}: {listing(ids)}.")
    candidates = informative_genes(profiles, rows[0])
    if not len(candidates):
        raise InputError("TOO_FEW_PAIRS", f"No gene changed in {MIN_RECORDS} of the mouse records.")
    correlations = spearman(profiles, rows, names.get_indexer(wanted[usable]), candidates, runner)

    best = np.argsort(-correlations, axis=1, kind="stable")[:, :top]
    found = _mouse_genes(names[candidates], table).take(best.ravel()).reset_index(drop=True)
    found.insert(0, "human_symbol", wanted[usable].repeat(best.shape[1]))
    found["correlation"] = np.take_along_axis(correlations, best, axis=1).ravel()
    found.attrs["notes"] = [f"Correlated across {rows.shape[1]:,} {origin} pairs."]
    if not usable.all():
        found.attrs["notes"].append(f"Unknown, or {lacking}: {listing(wanted[~usable])}.")
    return found


def _matched_rows(index: Index, runner: Runner) -> tuple[Ints, str]:
    """(2, pairs): the rows of pairs with expression on both sides, and where they come from."""
    if index.pairs.empty:
        rows, origin = nearest_partners(index, runner=runner), "best-matching"
    else:
        rows, origin = index.known_rows(), "known"
        rows = rows[:, (np.diff(index.profiles.starts)[rows] > 0).all(axis=0)]
    if rows.shape[1] < MIN_RECORDS:
        raise InputError(
            "TOO_FEW_PAIRS",
            f"Correlating genes needs {MIN_RECORDS} pairs with expression on both sides, and there "
            f"are {rows.shape[1]}; give more with `pairs`.",
        )
    return rows, origin


def _mouse_genes(names: "pd.Index[str]", table: GeneTable) -> pd.DataFrame:
    """The mouse gene behind each of `shared_names`."""
    partner = ortholog_positions(table.orthologs, lookup(names, table, "human"), "human")
    ortholog = table.orthologs["mouse_entrez"].to_numpy()[partner]
    entrez = np.where(partner >= 0, ortholog, lookup(names, table, "mouse"))
    symbols = pd.Index(table.genes.set_index("entrez")["symbol"].reindex(entrez))
    return pd.DataFrame(
        {
            "mouse_symbol": symbols.where(symbols.notna(), names),
            "mouse_entrez": pd.arrays.IntegerArray(entrez, mask=entrez == UNKNOWN),
        }
    )
