"""The genes that move together across the pairs of an index's records."""

from typing import cast

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.runner import Runner, one_blas_thread
from orthocast.science.arrays import Ints
from orthocast.science.dataset import Animal
from orthocast.science.genes import GeneTable, lookup, ortholog_positions
from orthocast.science.genes.table import UNKNOWN, require_species
from orthocast.science.matching.correlation import MIN_RECORDS, informative_genes, spearman
from orthocast.science.matching.index import Index
from orthocast.science.matching.records import shared_names
from orthocast.science.matching.suggestions import nearest_partners
from orthocast.wording import listing


@one_blas_thread()
def correlate(
    ids: "pd.Index[str]", opened: Index, table: GeneTable, top: int, runner: Runner
) -> pd.DataFrame:
    """`human_symbol`, then `symbol entrez correlation` of the `top` animal genes for each id.

    The genes and their columns are named as in the species that has most of the pairs.
    """
    rows, origin = _matched_rows(opened, runner)
    profiles, names = opened.profiles.matrix, opened.profiles.names

    wanted = shared_names(ids, table, "human").unique()
    usable = wanted.isin(names[informative_genes(profiles, rows[1])])
    lacking = f"changed in fewer than {MIN_RECORDS} of the pairs' human records"
    if not usable.any():
        raise InputError("UNKNOWN_GENES", f"Every gene is unknown, or {lacking}: {listing(ids)}.")
    candidates = informative_genes(profiles, rows[0])
    if not len(candidates):
        raise InputError(
            "TOO_FEW_PAIRS", f"No gene changed in {MIN_RECORDS} of the animal records."
        )
    correlations = spearman(profiles, rows, names.get_indexer(wanted[usable]), candidates, runner)

    best = np.argsort(-correlations, axis=1, kind="stable")[:, :top]
    animal = opened.records["species"].take(rows[0]).value_counts().idxmax()
    found = (
        _animal_genes(names[candidates], table, cast(Animal, animal))
        .take(best.ravel())
        .reset_index(drop=True)
    )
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


def _animal_genes(names: "pd.Index[str]", table: GeneTable, animal: Animal) -> pd.DataFrame:
    """The animal's gene behind each of `shared_names`."""
    partner = ortholog_positions(table.orthologs, lookup(names, table, "human"), "human")
    require_species(table.orthologs, animal)
    ortholog = table.orthologs[f"{animal}_entrez"].to_numpy()[partner]
    entrez = np.where(
        (partner >= 0) & (ortholog != UNKNOWN), ortholog, lookup(names, table, animal)
    )
    symbols = pd.Index(table.genes.set_index("entrez")["symbol"].reindex(entrez))
    return pd.DataFrame(
        {
            f"{animal}_symbol": symbols.where(symbols.notna(), names),
            f"{animal}_entrez": pd.arrays.IntegerArray(entrez, mask=entrez == UNKNOWN),
        }
    )
