"""The verb `cell-types`."""

from dataclasses import dataclass

import pandas as pd

from orthocast.usecases.enrichment import enrich_cell_types
from orthocast.usecases.predict import translate
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import AnimalInput, TranslationRequest
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class EnrichCellTypes(TranslationRequest):
    source: AnimalInput


@verb(EnrichCellTypes)
def cell_types(request: EnrichCellTypes, context: Context) -> Result[pd.DataFrame]:
    """Say which cell types drive the response, in the animal and in the prediction."""
    effects, model = request.effects_and_model(request.source, context)
    prediction = translate(effects, model, **request.choices(context))
    table = enrich_cell_types(prediction, request.tissue, effects=effects)
    table.attrs["notes"][:0] = prediction.notes
    return Result(table)
