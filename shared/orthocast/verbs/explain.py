"""The verb `explain`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.files import PathLike
from orthocast.science.compendium import Compendium
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.explain import explain_gene
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import OptionalAnimalInput, TranslationRequest
from orthocast.verbs.options import Option, OutputFile, Stored
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import HTML
from orthocast.verbs.verb import verb


def draw_gene(table: pd.DataFrame) -> bytes:
    from orthocast.report.gene import gene_page

    return gene_page(table)


@dataclass(frozen=True)
class Explain(TranslationRequest):
    gene: Annotated[str | int, Option("An animal or human symbol or id.", argument=True)]
    source: OptionalAnimalInput = None
    _: KW_ONLY
    compendium: Annotated[
        Compendium | PathLike | None,
        Stored("The model's compendium, to add the training pairs.", collection="compendia"),
    ] = None
    report: Annotated[
        PathLike | None,
        OutputFile("Write a report, as one HTML file.", "OUT.html", draw_gene, HTML),
    ] = None


@verb(Explain)
def explain(request: Explain, context: Context) -> Result[pd.DataFrame]:
    """Show why a gene has its prediction or, with no experiment, what the model knows of it.

    The columns are `section item value meaning`. A .json output, and `attrs` in Python, also hold
    FIT's bootstrap lines and the training pairs.
    """
    effects, model = (
        (None, context.model(request.model))
        if request.source is None
        else request.effects_and_model(request.source, context)
    )
    table = explain_gene(
        str(request.gene),
        effects,
        model,
        **request.choices(context),
        compendium=context.open(COMPENDIUM, request.compendium),
    )
    return Result(table)
