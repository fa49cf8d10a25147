"""The gene table: the bundled one, or one made from current ortholog and synonym files."""

from collections.abc import Sequence

import pandas as pd

from orthocast.files import PathLike
from orthocast.formats.gene_tables import GENES as GENES
from orthocast.formats.gene_tables import bundled_genes
from orthocast.formats.orthologs import read_gene_info, read_orthologs
from orthocast.formats.tables import Source
from orthocast.science.genes import GeneTable, animals_of, ortholog_pairs
from orthocast.science.genes.building import CONFIRMED, build_gene_table


def gene_table(source: GeneTable | PathLike | None = None) -> GeneTable:
    """The table that `source` is or names, else the bundled one."""
    return bundled_genes() if source is None else GENES.resolve(source)


def import_genes(orthologs: Source, *, synonyms: Sequence[Source] = ()) -> GeneTable:
    """A table with the orthologs of an MGI or HCOP report, and the names in NCBI gene_info files.

    The bundled genes and names are kept where the new files do not contradict them, so MGI's lack
    of Ensembl ids costs nothing. So are the orthologs of an animal that the report lacks.
    """
    assertions, source = read_orthologs(orthologs)
    info = [read_gene_info(file) for file in synonyms]
    bundled = bundled_genes()
    kept = [
        ortholog_pairs(bundled.orthologs, animal).assign(curated=CONFIRMED)
        for animal in animals_of(bundled.orthologs)
        if animal not in animals_of(assertions)
    ]
    earlier_names = bundled.names.melt("name", value_name="entrez")
    return build_gene_table(
        pd.concat([assertions, *kept], ignore_index=True),
        source=source,
        genes=[*(genes for genes, _ in info), bundled.genes.assign(ensembl=None)],
        synonyms=[earlier_names, *(aliases for _, aliases in info)],
    )
