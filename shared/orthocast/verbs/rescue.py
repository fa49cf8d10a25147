"""The verb `rescue`."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

import numpy as np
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
from orthocast.verbs.reporting import ReportRequest
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import AtlasOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class MeasureRescue(SamplesRequest, ReportRequest):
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
    patients, sources, disease = None, [], ""
    if request.disease not in (None, "other"):
        atlas = context.atlas(request.atlas)
        row = atlas.find(str(request.disease))
        patients, sources = atlas.consensus(row), condition_notes(atlas, row)
        disease = atlas.conditions["disease"][row]
    options = request.opened_options(context)
    genes, gene_sets = gene_table(options.get("genes")), request.gene_sets
    arms = str(request.healthy), str(request.vehicle)
    trials, notes = measure_trials(
        context.experiment(request.source), options, *arms, split_names(request.treated)
    )
    title = request.title or context.title(request.source) or "Drug rescue"
    rows: dict[str, Callable[[Trial], pd.DataFrame]] = {
        "drug": lambda trial: drug_row(trial, gene_sets, genes.orthologs, patients),
        "pathway": lambda trial: pathway_rows(trial, gene_sets, genes.orthologs),
        "gene": gene_rows,
    }

    def table(by: str) -> pd.DataFrame:
        joined = long_table({drug: rows[by](trial) for drug, trial in trials.items()}, "treated")
        joined.attrs["notes"][:0] = [*notes, *sources]
        return joined

    def page() -> bytes:
        from orthocast.report.rescue import rescue_page

        first = next(iter(trials.values()))
        sizes = dict(zip(arms, np.bincount(first.arms).tolist(), strict=False))
        sizes |= {drug: int(np.bincount(trial.arms)[-1]) for drug, trial in trials.items()}
        return rescue_page(
            title, *map(table, rows), arms=sizes, animal=first.species, disease=disease, known=genes
        )

    return request.result(table(request.by), page)
