"""The verb `rescue`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

import pandas as pd

from orthocast.science.effects.from_plan import long_table
from orthocast.usecases.atlas import condition_notes
from orthocast.usecases.effects import Names, split_names
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import DEFAULT_COLLECTION, GeneSets
from orthocast.usecases.rescue import Trial, drug_row, gene_rows, measure_trials, pathway_rows
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import CONTRAST, AnimalInput, SamplesRequest
from orthocast.verbs.options import InputGeneSets, NameList, Option
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import AtlasOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class MeasureRescue(SamplesRequest):
    source: AnimalInput
    _: KW_ONLY
    healthy: Annotated[
        str, Option("The level of `group` without the disease.", "LEVEL", panel=CONTRAST)
    ] = "healthy"
    vehicle: Annotated[
        str, Option("The level with the disease and no drug.", "LEVEL", panel=CONTRAST)
    ] = "vehicle"
    treated: Annotated[
        Names | None,
        NameList("The levels with a drug; by default all others.", "LEVEL,...", panel=CONTRAST),
    ] = None
    disease: Annotated[
        str | None, Option("Also judge by the genes that change in its patients.", "NAME")
    ] = None
    atlas: AtlasOption = None
    gene_sets: Annotated[
        GeneSets, InputGeneSets("hallmark, reactome, go, or a GMT file.", "SETS")
    ] = DEFAULT_COLLECTION
    by: Annotated[
        Literal["drug", "pathway", "gene"], Option("A row for each drug, or its pathways or genes.")
    ] = "drug"


@verb(MeasureRescue)
def rescue(request: MeasureRescue, context: Context) -> Result[pd.DataFrame]:
    """Say how much of a disease each drug undoes, what it leaves, and what it causes.

    A rescue of 0 is the vehicle arm, and 1 the healthy one.
    """
    patients, sources = None, []
    if request.disease not in (None, "other"):
        atlas = context.atlas(request.atlas)
        row = atlas.find(str(request.disease))
        patients, sources = atlas.consensus(row), condition_notes(atlas, row)
    options = request.opened_options(context)
    orthologs = gene_table(options.get("genes")).orthologs
    trials, notes = measure_trials(
        context.experiment(request.source),
        options,
        str(request.healthy),
        str(request.vehicle),
        split_names(request.treated),
    )

    def rows(trial: Trial) -> pd.DataFrame:
        if request.by == "gene":
            return gene_rows(trial)
        if request.by == "pathway":
            return pathway_rows(trial, request.gene_sets, orthologs)
        return drug_row(trial, request.gene_sets, orthologs, patients)

    table = long_table({drug: rows(trial) for drug, trial in trials.items()}, "treated")
    table.attrs["notes"][:0] = [*notes, *sources]
    return Result(table)
