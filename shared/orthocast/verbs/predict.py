"""The verb `predict`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.options import several
from orthocast.science.effects import Effects
from orthocast.science.translate.model import Model
from orthocast.science.translate.prediction import Prediction
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.effects import Names, split_names
from orthocast.usecases.genes import GENES
from orthocast.usecases.genesets import GeneSets
from orthocast.usecases.predict import PREDICTION, translate
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import AnimalInput, TranslationRequest
from orthocast.verbs.options import InputGeneSets, InputRankings, NameList, Stored
from orthocast.verbs.reporting import ReportRequest
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb

if TYPE_CHECKING:
    from orthocast.science.matching.index import Index


@dataclass(frozen=True, kw_only=True)
class PredictionOutputs(ReportRequest):
    gene_sets: Annotated[
        GeneSets | None,
        InputGeneSets("The report's pathways: hallmark, reactome, go, or a GMT file."),
    ] = None
    index: Annotated[
        "Index | PathLike | None",
        Stored(
            "Add this index's most similar human studies to the report.",
            collection="indexes",
            tool=True,
        ),
    ] = None
    lineage: Annotated[
        Source | Sequence[Source],
        InputRankings(
            "Label genes by a table from `lineage`.", "RANKING", wire="lineages", many=True
        ),
    ] = ()
    fields: Annotated[
        Names | None,
        NameList("Only these columns, after human_entrez.", "COLUMN,...", wire="read_mask"),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_report("gene_sets", "index")


@dataclass(frozen=True)
class Predict(TranslationRequest, PredictionOutputs):
    source: AnimalInput


@verb(Predict)
def predict(request: Predict, context: Context) -> Result[pd.DataFrame]:
    """Predict the human effect of each gene in an animal experiment.

    There is a row per ortholog, the largest prediction first. In Python, the verdict is
    `attrs["applicability"]`.
    """
    inputs = cache(lambda: request.effects_and_model(request.source, context))
    rankings, fields = several(request.lineage), split_names(request.fields)
    shown = list(dict.fromkeys(["human_entrez", *fields])) if fields else None
    only = None if context.stores or rankings or request.report else shown
    prediction = context.keep(
        PREDICTION, lambda: translate(*inputs(), **request.choices(context), only=only)
    )
    table = prediction.frame()
    if rankings:
        from orthocast.usecases.lineage import annotate

        table = annotate(table, rankings, genes=context.open(GENES, request.genes))
    selected = _selected(table, shown)
    if request.report is None and (shown or context.stores):  # no notebook will ask for it
        return Result(selected)
    page = _page(request, context, *inputs(), prediction, table.copy(deep=False))
    return request.result(selected, page)


def _page(
    request: Predict,
    context: Context,
    effects: Effects,
    model: Model,
    prediction: Prediction,
    table: pd.DataFrame,
) -> Callable[[], bytes]:
    """It does not hold on to the request, whose input may be large."""
    title = request.title or effects.title or context.title(request.source)
    tissue, gene_sets = request.tissue, request.gene_sets
    atlas, genes, index = request.atlas, request.genes, request.index

    def page() -> bytes:
        from orthocast.usecases.report import prediction_report

        return prediction_report(
            effects,
            prediction,
            table,
            title=title,
            model=model,
            atlas=context.open(ATLAS, atlas),
            genes=context.open(GENES, genes),
            tissue=tissue,
            gene_sets=gene_sets,
            index=None if index is None else context.index(index),
        )

    return page


def _selected(table: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    if names is None or names == list(table):
        return table
    if unknown := [name for name in names if name not in table]:
        raise InputError(
            "UNKNOWN_FIELD", f"`fields` has {unknown[0][:80]!r}, and a prediction no such column."
        )
    return table[names]
