"""The verb `build_atlas`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.runner import EVERY_CORE
from orthocast.science.atlas import Atlas
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.cohorts import assemble_atlas
from orthocast.usecases.genes import GENES, gene_table
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputStudies, Stored
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GenesOption, RunnerOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class BuildAtlas(Request):
    studies: Annotated[Source, InputStudies("A table with a row per contrast.", argument=True)]
    _: KW_ONLY
    base: Annotated[
        Atlas | PathLike | None,
        Stored(
            "Add the cohorts to this atlas, not the bundled one.", "ATLAS", collection="atlases"
        ),
    ] = None
    genes: GenesOption = None
    runner: RunnerOption = EVERY_CORE


@verb(BuildAtlas)
def build_atlas(request: BuildAtlas, context: Context) -> Result[Atlas]:
    """Make an atlas of your own, by adding your human cohorts to the bundled one."""

    def make() -> Atlas:
        return assemble_atlas(
            *context.studies(request.studies),
            base=context.atlas(request.base),
            genes=gene_table(context.open(GENES, request.genes)),
            runner=context.runner(request.runner),
        )

    return Result(context.keep(ATLAS, make))
