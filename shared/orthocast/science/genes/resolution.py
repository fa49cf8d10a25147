"""From identifiers as files have them to Entrez ids, and to the species they come from."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.errors import InputError
from orthocast.missing import GAPS
from orthocast.science.arrays import Ints, Mask
from orthocast.science.dataset import Species
from orthocast.science.frames import arrow_text, text_column
from orthocast.science.genes.dates import DATE_LIKE, former_symbols
from orthocast.science.genes.species import likeliest_species, species_with_note
from orthocast.science.genes.table import (
    UNKNOWN,
    GeneTable,
    is_ensembl,
    ortholog_positions,
    require_species,
)
from orthocast.wording import listing

Identifiers: TypeAlias = "pd.Index[str] | pd.Series[str] | list[str] | tuple[str, ...]"

_VERSIONED = r"^ENS[A-Z]*G\d{11}\.\d+$"  # often every row, so it is spared the respellings
_LOCUS = r"(?:ENS[A-Z]*G\d{11}(?:\.\d+)?|M?STRG\.\d+|XLOC_\d+)"  # Ensembl, StringTie, Cufflinks
# What a name that the table lacks may have been, tried in turn: a pattern and its replacement.
_RESPELLINGS = (
    (r"^(?:.*[|_: ])?(ENS[A-Z]*G\d{11})(?:[.|_: ].*)?$", r"\1"),  # with a symbol
    (r"^X?(\d+)(?:\.0+)?$|^[^|]+\|(\d+)$", r"\1\2"),  # 11461.0, X11461, ACTB|11461
    (rf"^(?:{_LOCUS}[|_: ]|[^|]+\.\d+\||\d+\||GENE[^|]+\|)([^|]+)$", r"\1"),  # MSTRG.2|MMP3
    (rf"^([^|]+)(?:[|_: ]{_LOCUS}|\|\d+)$", r"\1"),  # MMP3|MSTRG.2
    (r"^(?:GENE|MM10|MM39|GRCM3[89]|HG19|HG38|GRCH38)(?:[-:]|_+)(.+)$", r"\1"),  # GFF, Cell Ranger
    (r"^X(\d{4}.+)$", r"\1"),  # R's X1700025G04Rik
    (r"[._]", "-"),  # R's H2.Aa
)
_LENDERS: tuple[Species, ...] = ("human", "mouse")  # whose symbols the other species follow


@dataclass(frozen=True)
class Resolution:
    """What each row of a file names. All but `species` and `notes` have an entry per row."""

    ids: "pd.Index[str]"
    species: Species
    entrez: Ints  # UNKNOWN where the gene table does not have the id
    symbols: "pd.Index[str]"  # the id itself where it is unknown
    gene: Ints  # a small number that the rows of one gene share, or those of one unknown id
    has_ortholog: Mask
    unusable: dict[str, Mask]  # a reason → the rows that name no single gene because of it
    notes: tuple[str, ...]


def lookup(ids: Identifiers, table: GeneTable, species: Species) -> Ints:
    """The Entrez id of each identifier, or 0. Unlike `resolve`, it refuses nothing."""
    keys = _keys(ids)
    return _identify(keys, _candidates(keys, table), table, species)[0]


def identify_species(ids: Identifiers, table: GeneTable) -> Species:
    """The species that the identifiers fit best. Unlike `resolve`, it refuses nothing."""
    return likeliest_species(_known(_candidates(_keys(ids), table)))


def resolve(ids: Identifiers, table: GeneTable, *, species: Species | None = None) -> Resolution:
    """Identify the genes of one experiment. Its species is detected, or checked if given."""
    index = _as_index(ids)
    require_species(table.orthologs, species or "human")
    keys = pc.ascii_upper(written := _trimmed(index))
    candidates = _candidates(keys, table)
    _require_known_genes(index, by_species := _known(candidates))
    found, species_note = species_with_note(by_species, species)
    entrez, repaired, ambiguous = _identify(keys, candidates, table, found)

    positions = table.positions(entrez)
    unknown, gene, is_gap = positions < 0, positions.copy(), np.zeros(len(keys), bool)
    others = written.filter(unknown)
    gene[unknown] = len(table.genes) + np.asarray(pc.index_in(others, others))
    is_gap[unknown] = pc.is_in(keys.filter(unknown), pa.array(GAPS))
    symbols = pa.concat_arrays([table.symbols, others]).take(gene)
    notes = [species_note]
    if repaired.any():
        changes = [
            f"{a} → {b}" for a, b in zip(index[repaired], symbols.filter(repaired), strict=True)
        ]
        notes.append(f"Repaired symbols that had become dates: {listing(changes)}.")
    if ambiguous.any():
        dates = listing(index[ambiguous].unique())
        notes.append(f"Dropped dates that could be several genes: {dates}.")
    return Resolution(
        ids=index,
        species=found,
        entrez=entrez,
        symbols=pd.Index(text_column(symbols), copy=False),
        gene=gene,
        has_ortholog=table.has_ortholog[positions],
        unusable={
            "no gene identifier": is_gap,
            "a date that stands for more than one gene": ambiguous,
        },
        notes=tuple(notes),
    )


def _as_index(ids: Identifiers) -> "pd.Index[str]":
    index = pd.Index(ids, dtype="str", copy=False)
    return index.fillna("") if index.hasnans else index


def _keys(ids: Identifiers) -> pa.Array:
    return pc.ascii_upper(_trimmed(_as_index(ids)))


def _trimmed(ids: "pd.Index[str]") -> pa.Array:
    return pc.ascii_trim_whitespace(arrow_text(ids))


def _candidates(keys: pa.Array, table: GeneTable) -> dict[Species, Ints]:
    """The gene that each key names in each species, as it is written or else respelt."""
    if is_ensembl(keys).any():
        versioned = pc.match_substring_regex(keys, _VERSIONED)
        bare = pc.list_element(pc.split_pattern(keys.filter(versioned), "."), 0)
        keys = pc.replace_with_mask(keys, versioned, bare)
    decorated = ~np.asarray(pc.ascii_is_alnum(keys)) | np.asarray(pc.starts_with(keys, "X"))
    rows = np.flatnonzero(decorated)
    written = keys.take(rows)
    forms, owners = [keys], []
    for pattern, replacement in _RESPELLINGS:
        if (changed := pc.match_substring_regex(written, pattern)).true_count:
            forms.append(pc.replace_substring_regex(written.filter(changed), pattern, replacement))
            owners.append(rows[np.asarray(changed)])
    named = _named(pa.concat_arrays(forms), table)
    genes, start = named[:, : len(keys)], len(keys)
    for rows in owners:
        missed = ~genes[:, rows].any(axis=0)
        genes[:, rows[missed]] = named[:, start : start + len(rows)][:, missed]
        start += len(rows)
    return dict(zip(table.species, genes, strict=True))


def _named(keys: pa.Array, table: GeneTable) -> Ints:
    """(species, keys): the gene with that very name or Entrez id."""
    genes = table.named(keys)
    numbers = np.flatnonzero(pc.ascii_is_decimal(keys))
    numbers = numbers[np.asarray(pc.binary_length(keys))[numbers] < 13]
    if len(numbers):
        entrez = np.asarray(keys.take(numbers).cast(pa.int64()))
        positions = table.positions(entrez)
        owners = pa.array(table.genes["species"]).take(pa.array(positions, mask=positions < 0))
        for of_species, one in zip(genes, table.species, strict=True):
            is_own = np.asarray(pc.equal(owners, one).fill_null(False))
            of_species[numbers] = np.where(is_own, entrez, UNKNOWN)
    return genes


def _known(candidates: dict[Species, Ints]) -> dict[Species, Mask]:
    return {species: entrez != UNKNOWN for species, entrez in candidates.items()}


def _identify(
    keys: pa.Array, candidates: dict[Species, Ints], table: GeneTable, species: Species
) -> tuple[Ints, Mask, Mask]:
    """Entrez ids, the rows repaired from dates, and the dates that could be several genes."""
    require_species(table.orthologs, species)
    entrez = candidates[species].copy()
    unknown = np.flatnonzero(entrez == UNKNOWN)
    repaired, ambiguous = np.zeros((2, len(keys)), bool)
    dates = unknown[np.asarray(pc.match_substring_regex(keys.take(unknown), DATE_LIKE))]
    readings = [(row, name) for row in dates for name in former_symbols(keys[row].as_py())]
    if readings:
        rows, names = zip(*readings, strict=True)
        genes = _candidates(_keys(names), table)[species]
        rows, genes = np.unique(np.array([rows, genes])[:, genes != UNKNOWN], axis=1)
        choices = np.bincount(rows, minlength=len(keys))
        repaired, ambiguous = choices == 1, choices > 1
        entrez[repaired] = genes[repaired[rows]]

    # Renaming moves symbols towards the human ones, so a symbol that only another species has
    # stands for its ortholog, unless that gene is already here under its own name.
    for lender in (one for one in _LENDERS if one != species and one in candidates):
        unknown = np.flatnonzero((entrez == UNKNOWN) & (candidates[lender] != UNKNOWN))
        if not len(unknown):
            continue
        partner = ortholog_positions(table.orthologs, candidates[lender][unknown], lender)
        rows, partner = unknown[partner >= 0], partner[partner >= 0]
        genes = table.orthologs[f"{species}_entrez"].to_numpy()[partner]
        symbols = _keys(table.orthologs[f"{lender}_symbol"].iloc[partner])
        borrowed = np.asarray(pc.equal(keys.take(rows), symbols)) & ~pd.Index(genes).isin(entrez)
        entrez[rows[borrowed]] = genes[borrowed]
    return entrez, repaired, ambiguous


def _require_known_genes(ids: "pd.Index[str]", by_species: dict[Species, Mask]) -> None:
    known = np.any(list(by_species.values()), axis=0)
    if known.sum() <= min(len(ids) // 10, 1000):
        raise InputError(
            "UNKNOWN_GENES",
            f"Only {known.sum():,} of {len(ids):,} identifiers are known genes of "
            f"{listing(list(by_species))} (not {listing(ids[~known][:3])}); use symbols, Entrez or "
            "Ensembl gene ids, or map probes with `platform`.",
        )
