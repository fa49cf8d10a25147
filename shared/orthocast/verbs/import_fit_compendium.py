"""The verb `import_fit_compendium`."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated

from orthocast.files import PathLike
from orthocast.formats.fit_package import read_fit_data
from orthocast.formats.sources import Upload
from orthocast.runner import EVERY_CORE
from orthocast.science.compendium import Compendium
from orthocast.usecases.compendium import assemble_compendium
from orthocast.usecases.effects import open_dataset
from orthocast.usecases.genes import GENES
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputFile
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GenesOption, RunnerOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class ImportFit(Request):
    source: Annotated[
        PathLike | Upload,
        InputFile("AllData_V2.0.rda, which needs the FIT licence.", "DATA", argument=True),
    ]
    _: KW_ONLY
    genes: GenesOption = None
    runner: RunnerOption = EVERY_CORE


@verb(ImportFit)
def import_fit_compendium(request: ImportFit, context: Context) -> Result[Compendium]:
    """Convert the training data of the FIT R package, with its own pairs and z-test effects."""
    studies, datasets, pairs = read_fit_data(request.source)
    compendium = assemble_compendium(
        studies,
        {name: partial(open_dataset, dataset) for name, dataset in datasets.items()},
        pairs=pairs,
        statistic="ztest",
        genes=context.open(GENES, request.genes),
        runner=request.runner,
    )
    return Result(compendium)
