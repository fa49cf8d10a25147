"""The verb `build_compendium`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.runner import EVERY_CORE
from orthocast.science.compendium import Compendium
from orthocast.usecases.compendium import COMPENDIUM, assemble_compendium
from orthocast.usecases.genes import GENES
from orthocast.usecases.studies import read_pairs
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputFile, InputStudies, Option, Stored
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GenesOption, RunnerOption, StatisticOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class BuildCompendium(Request):
    studies: Annotated[Source, InputStudies("A table with a row per contrast.", argument=True)]
    _: KW_ONLY
    pairs: Annotated[
        Source | None,
        InputFile(
            "A table of animal and human ids. Otherwise by disease and tissue.", read=read_pairs
        ),
    ] = None
    base: Annotated[
        Compendium | PathLike | None,
        Stored("Add the studies to this compendium.", "COMPENDIUM", collection="compendia"),
    ] = None
    statistic: StatisticOption = None
    require_signal: Annotated[
        bool, Option("Leave out contrasts with under 1% differential genes.")
    ] = False
    genes: GenesOption = None
    runner: RunnerOption = EVERY_CORE


@verb(BuildCompendium)
def build_compendium(request: BuildCompendium, context: Context) -> Result[Compendium]:
    """Measure the effects of many studies, and pair animal with human."""

    def make() -> Compendium:
        return assemble_compendium(
            *context.studies(request.studies),
            pairs=None if request.pairs is None else read_pairs(request.pairs),
            base=context.open(COMPENDIUM, request.base),
            statistic=request.statistic,
            require_signal=request.require_signal,
            genes=context.open(GENES, request.genes),
            runner=context.runner(request.runner),
        )

    return Result(context.keep(COMPENDIUM, make))
