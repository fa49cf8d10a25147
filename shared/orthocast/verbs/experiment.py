"""The options of every verb that takes an experiment, and of those that also translate it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, cast

from orthocast.formats.sheets import read_sheet
from orthocast.formats.tables import Source
from orthocast.science.dataset import ANIMALS, Species
from orthocast.science.effects import Collapse, Effects, Scale
from orthocast.science.translate.model import Model
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.effects import Experiment, ExperimentOptions, Names
from orthocast.usecases.genes import GENES
from orthocast.usecases.predict import as_trained
from orthocast.verbs.context import Context
from orthocast.verbs.options import Assignments, InputExperiment, InputFile, NameList, Option
from orthocast.verbs.request import Request, fields_of
from orthocast.verbs.shared_options import (
    AtlasOption,
    GenesOption,
    MethodOption,
    ModelOption,
    StatisticOption,
)

CONTRAST, READING = "Contrast", "Reading the input"

INPUT = InputExperiment(
    "A matrix, a result table, a file of counts per sample, or single cells (.h5ad, 10x).",
    "INPUT",
    argument=True,
    wire="experiment",
)
Input = Annotated[Experiment, INPUT]
OptionalInput = Annotated[Experiment | None, INPUT]
AnimalInput = Annotated[Experiment, replace(INPUT, species=ANIMALS)]
OptionalAnimalInput = Annotated[Experiment | None, replace(INPUT, species=ANIMALS)]
Tissue = Annotated[str | None, Option("Such as liver or colon; inferred if not given.", "NAME")]
Platform = Annotated[
    Source | None,
    InputFile("A GPL annotation, or a table of probe and gene.", panel=READING, reading=True),
]
Columns = Annotated[
    Mapping[str, str] | None,
    Assignments(
        "Name the gene, log2fc, fold_change, stat, pvalue or qvalue column; choose a comparison, "
        "sheet or strand; for single cells, name the sample and cell_type columns, or the layer.",
        "ROLE=HEADER",
        panel=READING,
        reading=True,
    ),
]


@dataclass(frozen=True, kw_only=True)
class SamplesRequest(Request):
    """How to read an experiment, and what is known of its samples."""

    samples: Annotated[
        Source | None,
        InputFile(
            "A sheet with a row per sample.", "SHEET", read_sheet, panel=CONTRAST, reading=True
        ),
    ] = None
    group: Annotated[
        str | None, Option("The sheet's column of groups.", "COLUMN", panel=CONTRAST)
    ] = None
    covariates: Annotated[
        Names | None,
        NameList("Columns to adjust for, such as batch or donor.", "COLUMN,...", panel=CONTRAST),
    ] = None
    species: Annotated[Species | None, Option("Detected if not given.", panel=READING)] = None
    scale: Annotated[Scale | None, Option("Detected if not given.", panel=READING)] = None
    platform: Platform = None
    columns: Columns = None
    genes: GenesOption = None

    def options(self) -> ExperimentOptions:
        """The experiment's options, for `Context.effects`."""
        kind = ExperimentRequest if isinstance(self, ExperimentRequest) else SamplesRequest
        names = {field.name for field in fields_of(kind)}
        given = {field.name: value for field, value in self.given() if field.name in names}
        return cast(ExperimentOptions, given)

    def opened_options(self, context: Context) -> ExperimentOptions:
        """The same for a use case, which cannot open a server's gene table by its name."""
        return self.options() | {"genes": context.open(GENES, self.genes)}


@dataclass(frozen=True, kw_only=True)
class ExperimentRequest(SamplesRequest):
    """With one contrast."""

    case: Annotated[
        Names | None, NameList("Case samples, or levels of `group`.", "A,B,C", panel=CONTRAST)
    ] = None
    control: Annotated[
        Names | None, NameList("Control samples, or levels of `group`.", "D,E,F", panel=CONTRAST)
    ] = None
    flip: Annotated[bool, Option("Reverse the direction.", panel=CONTRAST)] = False
    statistic: StatisticOption = None
    collapse: Annotated[
        Collapse | None,
        Option("Which probe stands for its gene: by default that of highest mean.", panel=READING),
    ] = None


@dataclass(frozen=True, kw_only=True)
class TranslationRequest(ExperimentRequest):
    tissue: Tissue = None
    model: ModelOption = None
    method: MethodOption = None
    disease: Annotated[
        str | None,
        Option(
            "If this is a disease against health: its name in the atlas, which adds the patients' "
            "consensus, or other, which adds the tissue's usual response.",
            "NAME",
        ),
    ] = None
    atlas: AtlasOption = None

    def choices(self, context: Context) -> dict[str, Any]:
        """How to translate, as keywords of `translate`, `assess` and `explain_gene`."""
        return {
            "tissue": self.tissue,
            "method": self.method,
            "disease": self.disease,
            "atlas": context.open(ATLAS, self.atlas),
        }

    def effects_and_model(self, source: Experiment, context: Context) -> tuple[Effects, Model]:
        """The experiment, measured as the model's training data were."""
        model = context.model(self.model)
        return context.effects(source, **as_trained(self.options(), model)), model
