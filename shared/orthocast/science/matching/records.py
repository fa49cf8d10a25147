"""An experiment as matching sees it: text, expression or both."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

from orthocast.science.arrays import Floats
from orthocast.science.dataset import Species
from orthocast.science.genes import GeneTable, lookup
from orthocast.science.genes.table import UNKNOWN
from orthocast.science.matching.sparse import NamedMatrix, Sparse, labels, tally

SIGNATURE_GENES = 600  # the strongest genes of a profile, which stand for it in a search


@dataclass(frozen=True)
class Record:
    """`values` has a number for each of `genes`, positive where it is higher in the case group."""

    id: str
    species: Species | None = None
    accession: str = ""
    disease: str = ""
    title: str = ""
    summary: str = ""
    genes: "Sequence[str] | pd.Series[str]" = ()
    values: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def text(self) -> str:
        return ". ".join(filter(None, (self.title, self.summary)))


def list_values(up: Sequence[str], down: Sequence[str]) -> Floats:
    """The values of the genes `[*up, *down]`."""
    return np.array([1.0] * len(up) + [-1.0] * len(down))


def gather_profiles(records: Sequence[Record], table: GeneTable) -> NamedMatrix:
    """A row per record, over `shared_names`, with a root mean square of 1.

    Identifiers of one gene are averaged. A gene that is missing or unchanged has no entry.
    """
    lists = [pa.array(r.genes, pa.large_string()) for r in records if len(r.genes)]
    if not lists:
        return NamedMatrix.of(csr_array((len(records), 0)), labels([]))
    ids = pa.chunked_array(lists, pa.large_string()).combine_chunks().dictionary_encode()
    distinct = labels(ids.dictionary)
    rows = np.repeat(np.arange(len(records)), [len(record.genes) for record in records])
    reading, species = pd.factorize(np.array([record.species or "human" for record in records]))
    first, *others = (shared_names(distinct, table, one) for one in species)
    codes, names = first.append(others).factorize()
    columns = codes.reshape(len(species), -1)[reading[rows], np.asarray(ids.indices)]

    values = np.concatenate([record.values for record in records], dtype=float)
    known = np.isfinite(values) & (values != 0)
    cells, shape = (rows[known], columns[known]), (len(records), len(names))
    profiles = tally(*cells, values[known], shape)
    profiles.data /= tally(*cells, np.ones(known.sum()), shape).data
    profiles.eliminate_zeros()
    sizes = np.diff(profiles.indptr)
    profiles.data /= np.repeat(np.sqrt(profiles.power(2).sum(axis=1) / sizes.clip(1)), sizes)
    return NamedMatrix.of(profiles, labels(names))


def shared_names(ids: "pd.Index[str]", table: GeneTable, species: Species) -> "pd.Index[str]":
    """One name for a gene and its ortholog: the human symbol, else its own, in upper case."""
    entrez = lookup(ids, table, species)
    for other in dict.fromkeys(("human", *table.species)):  # lists are often given as orthologs
        if other != species and len(unknown := np.flatnonzero(entrez == UNKNOWN)):
            entrez[unknown] = lookup(ids[unknown], table, other)
    symbols = labels(table.genes.set_index("entrez")["symbol"].reindex(table.as_human(entrez)))
    return symbols.where(symbols.notna(), ids.str.strip()).str.upper()


def signatures(profiles: Sparse) -> Sparse:
    """The SIGNATURE_GENES strongest values of each row, and any that tie with them."""
    strongest = profiles.copy()
    for row in np.flatnonzero(np.diff(profiles.indptr) > SIGNATURE_GENES):
        values = strongest.data[profiles.indptr[row] : profiles.indptr[row + 1]]
        sizes = np.abs(values)
        values[sizes < np.partition(sizes, -SIGNATURE_GENES)[-SIGNATURE_GENES]] = 0
    strongest.eliminate_zeros()
    return strongest
