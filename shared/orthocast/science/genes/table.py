"""The gene table: the genes of each species, their names, and their one-to-one human orthologs."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.errors import PreconditionError
from orthocast.provenance import Provenance
from orthocast.science.arrays import Ints, Mask
from orthocast.science.dataset import ANIMALS, SPECIES, Animal, Species
from orthocast.science.frames import arrow_text
from orthocast.wording import listing

UNKNOWN = 0  # stands for "no gene" in arrays of Entrez ids


@dataclass(frozen=True)
class GeneTable:
    # `entrez species symbol`, a row per gene, by Entrez id. Those are unique across species.
    genes: pd.DataFrame
    # `name`, a symbol or Ensembl id in upper case, then the gene that it names in each species.
    names: pd.DataFrame
    # A row per human gene with an ortholog: `human_entrez human_symbol`, and `entrez symbol
    # support` after each animal's name. An animal without one has UNKNOWN, "" and 0 there.
    orthologs: pd.DataFrame
    provenance: Provenance

    def __post_init__(self) -> None:
        paired = {f"{one}_{column}" for one in self.species for column in ("entrez", "symbol")}
        if (
            list(self.genes) != ["entrez", "species", "symbol"]
            or list(self.names) != ["name", *self.species]
            or not paired <= {*self.orthologs}
        ):
            raise ValueError("the gene table has the wrong columns")

    @property
    def species(self) -> tuple[Species, ...]:
        return (*animals_of(self.orthologs), "human")

    @property
    def version(self) -> str:
        return self.provenance.ortholog_version

    def positions(self, entrez: Ints) -> Ints:
        """The row of `genes` that holds each Entrez id, or -1."""
        return _find(entrez, *self._ids)

    @cached_property
    def _ids(self) -> tuple["pd.Index[int]", Ints]:
        return _hashed(self.genes["entrez"].to_numpy())

    @cached_property
    def symbols(self) -> pa.Array:
        return arrow_text(self.genes["symbol"])

    def named(self, keys: pa.Array) -> Ints:
        """(species, keys): the gene with that very name, in upper case, or UNKNOWN."""
        names, genes = self._names if is_ensembl(keys).any() else self._symbols
        return genes.take(np.asarray(pc.index_in(keys, names).fill_null(-1)), axis=0).T

    @cached_property
    def _names(self) -> tuple[pa.Array, Ints]:
        return self._names_in(np.arange(len(self.names)))

    @cached_property
    def _symbols(self) -> tuple[pa.Array, Ints]:
        """Three names in four are Ensembl ids, which most files need not be searched for."""
        return self._names_in(np.flatnonzero(~is_ensembl(pa.array(self.names["name"]))))

    def _names_in(self, rows: Ints) -> tuple[pa.Array, Ints]:
        """With their genes, (rows + 1, species). The last row is for any other name."""
        genes = np.full((len(rows) + 1, len(self.species)), UNKNOWN)
        for column, one in zip(genes.T, self.species, strict=True):
            column[:-1] = self.names[one].to_numpy()[rows]
        return pa.array(self.names["name"]).take(rows), genes

    @cached_property
    def has_ortholog(self) -> Mask:
        """For each row of `genes`, and then False for the position -1."""
        paired = np.zeros(len(self.genes) + 1, bool)
        for one in self.species:
            paired[self.positions(_entrez(self.orthologs, one))] = True
        paired[-1] = False
        return paired

    def as_human(self, entrez: Ints) -> Ints:
        """Entrez ids, in which an animal's gene takes that of its human ortholog if it has one."""
        for animal in animals_of(self.orthologs):
            rows = ortholog_positions(self.orthologs, entrez, animal)
            entrez = np.where(rows < 0, entrez, self.orthologs["human_entrez"].to_numpy()[rows])
        return entrez

    @property
    def notes(self) -> tuple[str, ...]:
        pairs = [
            f"{len(ortholog_pairs(self.orthologs, animal)):,} {animal}"
            for animal in animals_of(self.orthologs)
        ]
        return (
            f"Gene table {self.version}: {listing(pairs)} orthologs among "
            f"{len(self.genes):,} genes, which have {len(self.names):,} names.",
        )


def is_ensembl(names: pa.Array) -> Mask:
    """The shortest id, a human one, has 15 characters. ENSA is a symbol."""
    is_long = np.asarray(pc.binary_length(names)) >= 15
    return is_long & np.asarray(pc.starts_with(names, "ENS")) if is_long.any() else is_long


def animals_of(orthologs: pd.DataFrame) -> tuple[Animal, ...]:
    return tuple(animal for animal in ANIMALS if f"{animal}_entrez" in orthologs)


def ortholog_pairs(orthologs: pd.DataFrame, animal: Animal) -> pd.DataFrame:
    """The rows in which `animal` has a gene, with their labels.

    The columns are its `entrez symbol`, the human ones, and `support`, which counts the databases
    that assert the pair.
    """
    pairs: pd.DataFrame = orthologs[_entrez(orthologs, animal) != UNKNOWN]
    sides = [f"{one}_{column}" for one in (animal, "human") for column in ("entrez", "symbol")]
    support = f"{animal}_support" if f"{animal}_support" in pairs else "support"  # as 0.1.0 had it
    return pairs.filter(sides).assign(support=pairs[support])


def ortholog_positions(
    orthologs: pd.DataFrame, entrez: "pd.Series[int] | Ints", species: Species
) -> Ints:
    """The row of `orthologs` that holds each Entrez id, or -1."""
    ids = entrez.to_numpy(np.int64, na_value=UNKNOWN) if isinstance(entrez, pd.Series) else entrez
    return _find(ids, *_lookup(np.asarray(_entrez(orthologs, species), np.int64).tobytes()))


@lru_cache(maxsize=16)
def _lookup(column: bytes) -> tuple["pd.Index[int]", Ints]:
    """Making a column's hash table takes longer than a search."""
    return _hashed(np.frombuffer(column, np.int64))


def _hashed(entrez: Ints) -> tuple["pd.Index[int]", Ints]:
    """The ids, and their rows followed by -1."""
    rows = np.flatnonzero(entrez != UNKNOWN)
    index = pd.Index(entrez[rows])
    index.get_indexer(index[:1])  # built now, since building it is not safe between threads
    return index, np.append(rows, -1)


def _find(entrez: Ints, index: "pd.Index[int]", rows: Ints) -> Ints:
    return rows[index.get_indexer(pd.Index(np.asarray(entrez, np.int64), copy=False))]


def require_species(orthologs: pd.DataFrame, species: Species) -> None:
    if f"{species}_entrez" not in orthologs:
        known = [one for one in SPECIES if f"{one}_entrez" in orthologs]
        raise PreconditionError(
            "SPECIES_NOT_COVERED",
            f"This is {species} data, but the model or gene table has only {listing(known)} "
            "genes; build it again with the bundled gene table.",
        )


def _entrez(orthologs: pd.DataFrame, species: Species) -> Ints:
    require_species(orthologs, species)
    return orthologs[f"{species}_entrez"].to_numpy()
