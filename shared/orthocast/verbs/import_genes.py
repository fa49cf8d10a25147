"""The verb `import_genes`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from orthocast.formats.tables import Source
from orthocast.options import several
from orthocast.science.genes import GeneTable
from orthocast.usecases import genes
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputFile
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class ImportGenes(Request):
    orthologs: Annotated[
        Source,
        InputFile(
            "MGI's HOM_MouseHumanSequence.rpt, or HCOP's table for an animal.", argument=True
        ),
    ]
    _: KW_ONLY
    synonyms: Annotated[
        Source | Sequence[Source], InputFile("An NCBI gene_info file for each species.", many=True)
    ] = ()


@verb(ImportGenes)
def import_genes(request: ImportGenes, context: Context) -> Result[GeneTable]:
    """Make a gene table from an ortholog report and NCBI's synonyms."""
    return Result(genes.import_genes(request.orthologs, synonyms=several(request.synonyms)))
