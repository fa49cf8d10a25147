"""The verb `predict`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.options import several
from orthocast.usecases.effects import Names, split_names
from orthocast.usecases.genes import GENES
from orthocast.usecases.genesets import GeneSets
from orthocast.usecases.predict import PREDICTION, translate
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import AnimalInput, TranslationRequest
from orthocast.verbs.options import (
    InputGeneSets,
    InputRankings,
    NameList,
    Option,
    OutputFile,
    Stored,
)
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import HTML
from orthocast.verbs.verb import verb

if TYPE_CHECKING:
    from orthocast.science.matching.index import Index


@dataclass(frozen=True, kw_only=True)
class PredictionOutputs(Request):
    report: Annotated[
        PathLike | None,
        OutputFile("Also write a report, as one HTML file.", "OUT.html", suffixes=HTML),
    ] = None
    title: Annotated[str | None, Option("The report's heading.")] = None
    gene_sets: Annotated[GeneSets | None, InputGeneSets("Add these pathways to the report.")] = None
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
        for name in "title", "gene_sets", "index":
            if self.report is None and getattr(self, name) is not None:
                raise InputError("NO_REPORT", f"`{name}` adds to a report; give `report=OUT.html`.")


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
    if request.report is None:
        return Result(_selected(table, shown))

    from orthocast.usecases.report import prediction_report

    effects, _ = inputs()
    page = prediction_report(
        effects,
        prediction,
        table,
        title=request.title or effects.title or context.title(request.source),
        gene_sets=request.gene_sets,
        index=None if request.index is None else context.index(request.index),
    )
    return Result(_selected(table, shown), {"report": page})


def _selected(table: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    if names is None or names == list(table):
        return table
    if unknown := [name for name in names if name not in table]:
        raise InputError(
            "UNKNOWN_FIELD", f"`fields` has {unknown[0][:80]!r}, and a prediction no such column."
        )
    return table[names]
