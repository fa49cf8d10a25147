"""The verb `pathways`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.files import PathLike
from orthocast.formats.writing import table_bytes
from orthocast.runner import EVERY_CORE
from orthocast.usecases.enrichment import enrich_prediction
from orthocast.usecases.genesets import DEFAULT_COLLECTION, GeneSets
from orthocast.usecases.predict import translate
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import AnimalInput, TranslationRequest
from orthocast.verbs.options import InputGeneSets, Option, OutputFile
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import QuietRunner
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class EnrichPathways(TranslationRequest):
    source: AnimalInput
    gene_sets: Annotated[
        GeneSets, InputGeneSets("hallmark, reactome, go, or a GMT file.", "SETS")
    ] = DEFAULT_COLLECTION
    _: KW_ONLY
    seed: Annotated[int, Option("No effect: the test draws no random numbers.", least=0)] = 0
    rnk: Annotated[
        PathLike | None, OutputFile("Write PREFIX.SPECIES.rnk and PREFIX.prediction.rnk.", "PREFIX")
    ] = None
    runner: QuietRunner = EVERY_CORE


@verb(EnrichPathways)
def pathways(request: EnrichPathways, context: Context) -> Result[pd.DataFrame]:
    """Test gene sets for enrichment in the animal and in the prediction, side by side."""
    effects, model = request.effects_and_model(request.source, context)
    prediction = translate(effects, model, **request.choices(context))
    table = enrich_prediction(prediction, request.gene_sets, effects=effects)
    table.attrs["notes"][:0] = prediction.notes
    return Result(table, _rankings(prediction.table, effects.species) if request.rnk else {})


def _rankings(prediction: pd.DataFrame, species: str) -> dict[str, bytes]:
    """In GSEA's format, both by human symbol."""
    columns = {species: f"{species}_effect", "prediction": "prediction"}
    return {
        f"rnk.{side}.rnk": table_bytes(
            pd.DataFrame({"gene": prediction["human_symbol"], "score": prediction[column]}), ".rnk"
        )
        for side, column in columns.items()
    }
