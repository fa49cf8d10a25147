"""Which gene an identifier names, and which gene is its ortholog."""

from orthocast.science.genes.merging import Merged, merge_rows
from orthocast.science.genes.resolution import Resolution, identify_species, lookup, resolve
from orthocast.science.genes.table import GeneTable, animals_of, ortholog_pairs, ortholog_positions

__all__ = [
    "GeneTable",
    "Merged",
    "Resolution",
    "animals_of",
    "identify_species",
    "lookup",
    "merge_rows",
    "ortholog_pairs",
    "ortholog_positions",
    "resolve",
]
