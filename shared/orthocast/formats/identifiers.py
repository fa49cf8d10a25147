"""Which columns name the genes."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.gene_tables import bundled_genes
from orthocast.formats.grid import Grid
from orthocast.formats.rows import SEVERAL
from orthocast.science.genes import identify_species, lookup
from orthocast.wording import listing

_SPECIES = r"(?:mm|hs|mouse|rat|macaque|human)?"
ENTREZ = re.compile(_SPECIES + r"(?:entrez(?:gene)?(?:id)?|ncbi(?:gene)?id|locuslink(?:id)?)")
SYMBOL = re.compile(
    _SPECIES + r"(?:(?:official)?(?:gene|mgi|hgnc)?sym(?:bols?)?|(?:external)?genenames?|extgene)"
)
_GENE = re.compile(r"genes?|geneids?")
LABEL = re.compile(r"|x|id|idref|name|rownames|unnamed0|index|(?:probe(?:set)?|feature)(?:id)?")
_UNNAMED = ("", "unnamed0", "x")  # as R and pandas save row names, and read them back
_ENSEMBL = re.compile(r"ENS[A-Z]*G\d+", re.I)
# Entries are joined by "///". This one is "accession // symbol // title ...".
_GENE_ASSIGNMENT = r"(?:^|///)[^/]* // ([^/]*?) *(?=//|$)"
# "NM_007393 // RefSeq // Mus musculus actin, beta (Actb), mRNA. // chr5 ...". Only coding
# transcripts count, or a gene would be lost to the microRNA in its intron.
_MRNA_ASSIGNMENT = r"\b[NX]M_[\d.]+ // RefSeq // (?:(?! // ).)*\(([\w.@-]+)\), "
_SAMPLED = 1000  # rows, spread over the table, by which its columns are judged


def gene_columns(grid: Grid, chosen: str | None, platform: pd.Series | None = None) -> list[int]:
    """The columns that name a row's gene. The first that is not blank in a row counts."""
    if chosen is not None:
        return [grid.position(chosen)]
    if platform is not None:
        first_few = range(min(len(grid.header), 32))
        return [max(first_few, key=lambda i: platform.index.isin(grid.examples(i)).sum())]
    texts = [i for i in range(len(grid.header)) if grid.holds_text(i)]
    named = named_gene_columns(grid)
    generic = [i for i in texts if _GENE.fullmatch(grid.keys[i])]
    first = next((i for i in range(len(grid.header)) if not _is_padding(grid, i)), 0)
    if columns := [*named, *generic, *([first] if first in texts else [])]:
        return list(dict.fromkeys(columns))
    is_whole = all(cell.isdecimal() for cell in grid.examples(first))
    if is_whole and LABEL.fullmatch(grid.keys[first]) and not _is_padding(grid, first):
        return [_beside_row_names(grid, first) if grid.keys[first] in _UNNAMED else first]
    if texts:
        return texts[:1]
    raise _no_gene_column(grid)


def spare_columns(grid: Grid, genes: Sequence[int]) -> list[int]:
    """Other columns of single words, which may hold genes whatever their header says."""
    texts = (i for i in range(len(grid.header)) if i not in genes and grid.holds_text(i))
    words = [i for i in texts if any(" " not in cell for cell in grid.examples(i))][:24]
    return words + [i for i in assignment_columns(grid) if i not in (*genes, *words)]


def best_identifiers(
    grid: Grid, labels: pd.DataFrame, genes: Sequence[int], spare: Sequence[int]
) -> tuple[pd.DataFrame, list[str]]:
    """The columns of `labels` that name the genes, led by the one whose values resolve; and notes.

    Where that has an unknown identifier, another column's known one stands in for it.
    """
    candidates = list(dict.fromkeys([*genes, *spare]))
    for column in set(assignment_columns(grid)) & set(candidates):
        labels[column] = assigned_genes(grid, column, labels[column])
    if len(candidates) == 1:
        return labels[candidates], []
    table = bundled_genes()
    sample = labels[candidates].iloc[:: 1 + len(labels) // _SAMPLED]
    cells = sample.to_numpy().T.ravel().tolist()
    species = identify_species(cells, table)
    found = dict(
        zip(candidates, lookup(cells, table, species).reshape(len(candidates), -1), strict=True)
    )
    known = {column: np.count_nonzero(np.unique(entrez)) for column, entrez in found.items()}
    if max(known.values()) <= len(sample) // 100 + 1:
        return labels[list(dict.fromkeys(genes))], []
    best = next(column for column in candidates if known[column] >= 0.9 * max(known.values()))

    def agreement(column: int) -> float:
        both = (found[column] != 0) & (found[best] != 0)
        return float(np.mean(found[column][both] == found[best][both])) if both.any() else np.nan

    others = [column for column in candidates if column != best]
    ids, notes = labels[best].copy(), list[str]()
    if best != genes[0]:
        notes.append(f"The genes are those of {grid.header[best] or 'the row names'}.")
    if synonyms := [column for column in others if agreement(column) > 0.5]:
        entrez = lookup(ids, table, species)
        is_single = ~ids.str.contains(SEVERAL).to_numpy()
        for column in synonyms:
            unknown = np.flatnonzero((entrez == 0) & is_single)
            instead = lookup(labels[column].iloc[unknown], table, species)
            # A gene that has a row of its own is not this row's gene, but its namesake.
            is_new = (instead != 0) & ~np.isin(instead, entrez)
            rows = unknown[is_new]
            entrez[rows], ids.iloc[rows] = instead[is_new], labels[column].iloc[rows].to_numpy()
            if len(rows):
                source = grid.header[column] or "the row names"
                notes.append(f"{len(rows):,} rows with an unknown gene took theirs from {source}.")
    # For a blank cell, any identifier will do that does not stand for some other gene.
    stand_ins = [c for c in others if c in synonyms or (c in genes and not agreement(c) <= 0.5)]
    return pd.concat([ids, labels[stand_ins]], axis="columns"), notes


def refuse_genes_in_columns(grid: Grid, ids: "pd.Index[str]") -> None:
    names = [name for name in grid.header if not name.isdecimal()]
    if len(grid.header) <= max(len(ids), 20):
        return
    table = bundled_genes()
    if len(names) < 20:  # samples are numbered too, but not far beyond their number
        names = [
            name for name in grid.header if name.isdecimal() and int(name) > 2 * len(grid.header)
        ]
    across, down = (
        np.count_nonzero(lookup(each, table, identify_species(each, table)))
        for each in (names, ids)
    )
    if across > len(grid.header) / 4 and down < len(ids) * 0.8:
        raise InputError(
            "UNKNOWN_GENES",
            f"The genes are in the columns of {grid.name} ({listing(names[1:], 3)}); "
            "transpose it to a row per gene and a column per sample.",
        )


def refuse_row_numbers(grid: Grid, column: int, ids: "pd.Index[str]") -> None:
    """Most small numbers are also Entrez ids, so a sorted table's row numbers would pass for genes.

    They are told apart by lying close together.
    """
    if grid.keys[column] in (*_UNNAMED, "index") and len(ids) and ids.str.isdecimal().all():
        numbers = pd.to_numeric(ids.to_numpy(), errors="coerce")
        if numbers.min() == 0 or numbers.max() < 2 * len(numbers):
            raise _no_gene_column(grid)


def _beside_row_names(grid: Grid, names: int) -> int:
    """Unnamed whole numbers are Entrez ids only if no later column looks like identifiers."""
    for column, name in enumerate(grid.keys[names + 1 :], names + 1):
        is_labelled = name not in _UNNAMED and LABEL.fullmatch(name)
        if grid.holds_text(column) and (is_labelled or column == names + 1):
            cells = [row[column] for row in grid.preview if row[column]]
            if 2 * len({cell for cell in cells if " " not in cell}) > len(cells):
                return column  # unlike chromosomes, which repeat, and descriptions
        elif is_labelled and all(map(str.isdecimal, grid.examples(column))):
            return column
    return names


def _no_gene_column(grid: Grid) -> InputError:
    return InputError(
        "NO_GENE_COLUMN",
        f"{grid.name} has no column of genes among {listing(filter(None, grid.header))}; "
        "name it with `columns=gene=HEADER`.",
    )


def named_gene_columns(grid: Grid) -> list[int]:
    """Columns that surely hold Entrez ids, Ensembl gene ids or symbols, from left to right."""

    def holds_genes(column: int) -> bool:
        name = grid.keys[column]
        if ENTREZ.fullmatch(name) or SYMBOL.fullmatch(name):
            return True
        if _GENE.fullmatch(name) and (name in ("gene", "genes") or not grid.holds_text(column)):
            return True
        return grid.holds_text(column) and any(map(_ENSEMBL.match, grid.examples(column)))

    return [column for column in range(len(grid.header)) if holds_genes(column)]


def assignment_columns(grid: Grid) -> list[int]:
    """Affymetrix's lists of transcripts. GEO has those of some Clariom arrays under SPOT_ID."""
    genes = [i for i, name in enumerate(grid.keys) if name == "geneassignment"]
    return genes or [
        i
        for i, name in enumerate(grid.keys)
        if name == "mrnaassignment"
        or (name.startswith("spotid") and any(" // " in cell for cell in grid.examples(i)))
    ]


def assigned_genes(grid: Grid, column: int, cells: pd.Series) -> pd.Series:
    symbols = _GENE_ASSIGNMENT if grid.keys[column] == "geneassignment" else _MRNA_ASSIGNMENT
    return cells.str.findall(symbols).str.join("///").astype("str")


def _is_padding(grid: Grid, column: int) -> bool:
    """An empty margin, or the row numbers that R and pandas write."""
    cells = grid.examples(column)
    if not cells:
        return not grid.header[column]
    return len(cells) > 2 and numbers_rows(cells)


def numbers_rows(cells: Sequence[str]) -> bool:
    start = 0 if cells[0] == "0" else 1
    return all(cell == str(i) for i, cell in enumerate(cells, start))
