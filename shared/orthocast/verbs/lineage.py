"""The verb `lineage`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.files import PathLike
from orthocast.formats.tables import Source, read_table
from orthocast.formats.writing import document_bytes
from orthocast.options import several
from orthocast.runner import EVERY_CORE
from orthocast.science.lineage.ranking import Ranking
from orthocast.science.lineage.standards import Method
from orthocast.science.lineage.tiers import ValidationMode
from orthocast.usecases.genes import GENES
from orthocast.usecases.lineage import RANKING, rank_by_lineage
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import Columns, Platform
from orthocast.verbs.options import InputExperiments, InputFile, Option, OutputFile
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GenesOption, QuietRunner, Seed
from orthocast.verbs.verb import verb


def _genes_of(source: Source) -> pd.DataFrame:
    return read_table(source, required=["gene"])[["gene"]]


@dataclass(frozen=True)
class RankByLineage(Request):
    matrices: Annotated[
        Source | Sequence[Source],
        InputExperiments(
            "Bulk expression, genes by samples.", "MATRIX...", argument=True, wire="datasets"
        ),
    ]
    standards: Annotated[
        Source | None,
        InputFile(
            "A table of gene, role, set and tier; a GMT file; or a PanglaoDB export. By default "
            "the bundled cell markers."
        ),
    ] = None
    _: KW_ONLY
    positive: Annotated[
        str | Sequence[str],
        Option("The lineage's cell type or GMT set, one for each tier.", "SET", many=True),
    ] = ()
    negative: Annotated[
        str | Sequence[str], Option("A set of another lineage.", "SET", many=True)
    ] = ()
    method: Annotated[Method, Option("Ours, or the paper's SVM.")] = "ensemble"
    validation: Annotated[
        Source | None, InputFile("A table whose gene column chooses the tier.", read=_genes_of)
    ] = None
    validation_mode: Annotated[
        ValidationMode, Option("Whether validation genes belong at the top, or at either end.")
    ] = "specific"
    platform: Platform = None
    columns: Columns = None
    gene_column: Annotated[str | None, Option("The matrices' column of genes.", reading=True)] = (
        None
    )
    genes: GenesOption = None
    seed: Seed = 0
    details: Annotated[
        PathLike | None,
        OutputFile(
            "JSON file for tier scores, samples and dropped standards.",
            draw=lambda ranking: document_bytes(ranking.attrs),
        ),
    ] = None
    runner: QuietRunner = EVERY_CORE

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gene_column:
            object.__setattr__(self, "columns", {**(self.columns or {}), "gene": self.gene_column})


@verb(RankByLineage)
def lineage(request: RankByLineage, context: Context) -> Result[pd.DataFrame]:
    """Rank genes by cell lineage, from bulk tissue and known markers.

    The columns are `gene score rank precision standard lineage`, best first.
    """

    def make() -> Ranking:
        return rank_by_lineage(
            [
                context.dataset(matrix, platform=request.platform, columns=request.columns)
                for matrix in several(request.matrices)
            ],
            request.standards,
            positive=request.positive,
            negative=request.negative,
            method=request.method,
            validation=request.validation,
            validation_mode=request.validation_mode,
            seed=request.seed,
            genes=context.open(GENES, request.genes),
            runner=context.runner(request.runner),
        )

    return Result(context.keep(RANKING, make).frame())
