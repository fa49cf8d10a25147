"""The verb `build_index`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.options import several
from orthocast.runner import EVERY_CORE
from orthocast.science.matching.index import Index
from orthocast.usecases.genes import GENES, gene_table
from orthocast.usecases.matching.indexing import INDEX, index_sources
from orthocast.usecases.matching.sources import IndexSource
from orthocast.usecases.studies import read_pairs
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputFile, InputRecords, Option, Stored
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GenesOption, RunnerOption
from orthocast.verbs.verb import verb

KnownPairs = Annotated[
    Source | None, InputFile("A table of animal and human ids known to match.", read=read_pairs)
]


@dataclass(frozen=True)
class BuildIndex(Request):
    sources: Annotated[
        IndexSource | Sequence[IndexSource],
        InputRecords("JSON lines, or a compendium.", "RECORDS...", argument=True, many=True),
    ]
    _: KW_ONLY
    pairs: KnownPairs = None
    base: Annotated[
        Index | PathLike | None,
        Stored("Add the records to this index.", "INDEX", collection="indexes"),
    ] = None
    encoder: Annotated[bool, Option("Also use the sentence encoder (an optional extra).")] = False
    genes: GenesOption = None
    runner: RunnerOption = EVERY_CORE


@verb(BuildIndex)
def build_index(request: BuildIndex, context: Context) -> Result[Index]:
    """Index experiments by their text and expression.

    On a server, "projects/P/datasets" stands for all of that project's datasets.
    """

    def make() -> Index:
        return index_sources(
            several(request.sources),
            pairs=request.pairs,
            earlier=context.open(INDEX, request.base),
            encoder=request.encoder,
            table=gene_table(context.open(GENES, request.genes)),
            runner=context.runner(request.runner),
        )

    return Result(context.keep(INDEX, make))
