"""Gene sets, bundled or a user's own, placed on a table of orthologs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath

import numpy as np
import pandas as pd

from orthocast.artifacts import BUNDLED
from orthocast.artifacts.archive import Kind
from orthocast.errors import NotFoundError
from orthocast.formats.genesets import read_gmt
from orthocast.formats.tables import Source
from orthocast.science.arrays import Ints
from orthocast.science.dataset import Species
from orthocast.science.genes import animals_of, lookup, ortholog_positions
from orthocast.science.pathways.sets import Pathways, gather_sets
from orthocast.usecases.genes import gene_table

GeneSets = Mapping[str, Sequence[str]] | Source  # a Source may be one of COLLECTIONS

COLLECTIONS = ("hallmark", "reactome", "go")
DEFAULT_COLLECTION = "hallmark"


@dataclass(frozen=True)
class Collection:
    sets: pd.DataFrame  # `name size`; cell markers also have `tissue`, empty for any tissue
    genes: pd.DataFrame  # human `entrez`, one set's after another's

    def on(self, orthologs: pd.DataFrame) -> Pathways:
        rows = ortholog_positions(orthologs, self.genes["entrez"], "human")
        names, sizes = pd.Index(self.sets["name"]), self.sets["size"].to_numpy()
        return gather_sets(names, sizes, rows, len(orthologs))

    def where(self, kept: "pd.Series[bool]") -> "Collection":
        return Collection(
            self.sets[kept], self.genes[np.repeat(kept.to_numpy(), self.sets["size"])]
        )


COLLECTION = Kind("gene-sets", Collection)


@cache
def bundled_collection(name: str) -> Collection:
    return COLLECTION.load(BUNDLED / f"{name}.orthocast")


def collection_name(source: GeneSets) -> str | None:
    """The bundled collection that `source` names, if it does."""
    name = str(source).lower() if isinstance(source, str | PurePath) else None
    return name if name in COLLECTIONS else None


def read_gene_sets(source: GeneSets) -> Mapping[str, Sequence[str]]:
    """A user's own sets."""
    try:
        return source if isinstance(source, Mapping) else read_gmt(source)
    except NotFoundError as error:
        bundled = f"The bundled sets are {', '.join(COLLECTIONS)}."
        raise NotFoundError(error.reason, f"{error} {bundled}") from None


def open_pathways(source: GeneSets, orthologs: pd.DataFrame) -> Pathways:
    """The sets over the rows of `orthologs`, which has the species' `_entrez` columns."""
    if name := collection_name(source):
        return bundled_collection(name).on(orthologs)
    sets = read_gene_sets(source)
    sizes = np.array([len(genes) for genes in sets.values()], np.int64)
    rows = locate_genes([gene for genes in sets.values() for gene in genes], orthologs)
    return gather_sets(pd.Index(list(sets), dtype="str"), sizes, rows, len(orthologs))


def locate_genes(names: Sequence[str], orthologs: pd.DataFrame) -> Ints:
    """The row of `orthologs` for each name, or -1, in the species that knows most of the names."""
    listed, table = pd.Index(list(names), dtype="str"), gene_table()
    ids = listed.unique()  # sets repeat their genes many times over
    candidates: tuple[Species, ...] = ("human", *animals_of(orthologs))
    located = (
        ortholog_positions(orthologs, lookup(ids, table, species), species)
        for species in candidates
    )
    best: Ints = max(located, key=lambda rows: np.count_nonzero(rows >= 0))
    return best[ids.get_indexer(listed)]
