"""Options that several verbs take."""

from typing import TYPE_CHECKING, Annotated

from orthocast.files import PathLike
from orthocast.runner import Runner
from orthocast.science.atlas import Atlas
from orthocast.science.effects import Statistic
from orthocast.science.genes import GeneTable
from orthocast.science.translate.model import Method, Model
from orthocast.usecases.effects import Names
from orthocast.verbs.options import NameList, Option, Stored, Threads

if TYPE_CHECKING:
    from orthocast.science.compendium import Compendium
    from orthocast.science.matching.index import Index

HTML = (".html", ".htm")

GenesOption = Annotated[
    GeneTable | PathLike | None,
    Stored(
        "A table from `genes import`, in place of the bundled one.", collection="genes", tool=True
    ),
]
ModelOption = Annotated[
    Model | PathLike | None,
    Stored(
        "A file from `train`, or a server's version or alias. By default the starter model.",
        "PATH_OR_NAME",
        collection="models",
        tool=True,
    ),
]
BaseModel = Annotated[
    Model | PathLike | None,
    Stored(
        "A model to add the compendium's human studies to, such as starter.",
        "PATH_OR_NAME",
        collection="models",
        tool=True,
    ),
]
AtlasOption = Annotated[
    Atlas | PathLike | None,
    Stored("From `build-atlas`, in place of the bundled one.", "ATLAS", collection="atlases"),
]
CompendiumArgument = Annotated[
    "Compendium | PathLike",
    Stored(
        "A file from `compendium build`, or a compendium on the server.",
        collection="compendia",
        argument=True,
    ),
]
IndexOption = Annotated[
    "Index | PathLike", Stored("From `index build`.", "INDEX", collection="indexes", tool=True)
]
MethodOption = Annotated[
    Method | None, Option("The published per-gene lasso, or (the default) the ensemble.")
]
StatisticOption = Annotated[
    Statistic | None, Option("The paper's z-test, or limma's moderated t with voom for counts.")
]
GeneList = Annotated[Names | None, NameList("Genes that go this way, in place of a file.", "GENES")]
Seed = Annotated[int, Option("One seed gives one result, on any number of cores.", least=0)]
RunnerOption = Annotated[Runner, Threads("How many threads; by default one for each core.")]
QuietRunner = Annotated[
    Runner, Threads("How many threads; by default one for each core.", shows_progress=False)
]
