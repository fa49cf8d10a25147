"""The stored gene table, and the bundled one, by which readers tell a column of genes."""

from functools import cache

from orthocast.artifacts import BUNDLED
from orthocast.artifacts.archive import Kind
from orthocast.science.genes import GeneTable

GENES = Kind("genes", GeneTable, version=2)  # a table of version 1 is one with a single animal
GENES_PATH = BUNDLED / "genes.orthocast"


@cache
def bundled_genes() -> GeneTable:
    return GENES.load(GENES_PATH)
