"""The verb `correlated_genes`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.errors import InputError
from orthocast.limits import Limit
from orthocast.runner import EVERY_CORE
from orthocast.usecases.effects import Names
from orthocast.usecases.gene_lists import split_genes
from orthocast.usecases.genes import GENES, gene_table
from orthocast.usecases.matching.indexing import with_known_pairs
from orthocast.usecases.matching.pairs import correlate
from orthocast.verbs.build_index import KnownPairs
from orthocast.verbs.context import Context
from orthocast.verbs.options import NameList, Option
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GenesOption, IndexOption, RunnerOption
from orthocast.verbs.verb import verb

QUERY_GENES = Limit("ORTHOCAST_MAX_QUERY_GENES", 1_000, "genes to correlate")


@dataclass(frozen=True)
class CorrelateGenes(Request):
    human_genes: Annotated[Names, NameList("Human genes.", "GENE...", argument=True)]
    _: KW_ONLY
    index: IndexOption
    pairs: KnownPairs = None
    top: Annotated[int, Option("How many animal genes to list for each.", least=1)] = 10
    genes: GenesOption = None
    runner: RunnerOption = EVERY_CORE


@verb(CorrelateGenes)
def correlated_genes(request: CorrelateGenes, context: Context) -> Result[pd.DataFrame]:
    """List the animal genes that follow each human gene across matched pairs.

    Spearman's correlation is taken across the index's known pairs and `pairs`. If there are none,
    it is taken across each animal record and its best human match.
    """
    ids = pd.Index(split_genes(request.human_genes), dtype="str")
    if ids.empty:
        raise InputError("EMPTY_QUERY", "The query is empty; name at least one human gene.")
    QUERY_GENES.check(len(ids))
    index = with_known_pairs(context.index(request.index), request.pairs)
    genes = gene_table(context.open(GENES, request.genes))
    return Result(correlate(ids, index, genes, request.top, context.runner(request.runner)))
