"""The verb `contrasts`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.usecases.contrasts import measure_contrasts
from orthocast.usecases.effects import Names, split_names
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import CONTRAST, Input, SamplesRequest
from orthocast.verbs.options import NameList, Option
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class MeasureContrasts(SamplesRequest):
    source: Input
    _: KW_ONLY
    control: Annotated[
        str | None,
        Option("The level of `group` that the others are compared with.", "LEVEL", panel=CONTRAST),
    ] = None
    case: Annotated[
        Names | None,
        NameList("The levels to compare; by default all.", "LEVEL,...", panel=CONTRAST),
    ] = None
    trend: Annotated[
        str | None, Option("Test a slope over this dose or time.", "COLUMN", panel=CONTRAST)
    ] = None
    within: Annotated[
        str | None,
        Option("Compare at each level of this, such as genotype or day.", "COLUMN", panel=CONTRAST),
    ] = None
    baseline: Annotated[
        str | None,
        Option(
            "Add the interactions: each response less that at this level of `within`.",
            "LEVEL",
            panel=CONTRAST,
        ),
    ] = None
    split: Annotated[
        str | None,
        Option(
            "Analyse each level apart, as cell types or tissues need.", "COLUMN", panel=CONTRAST
        ),
    ] = None


@verb(MeasureContrasts)
def contrasts(request: MeasureContrasts, context: Context) -> Result[pd.DataFrame]:
    """Measure many contrasts in one matrix: levels against a control, a trend, an interaction.

    The columns are `contrast` and those of effects. Other verbs take the table as it is.
    """
    table = measure_contrasts(
        context.experiment(request.source),
        request.opened_options(context),
        case=split_names(request.case),
        control=request.control,
        within=request.within,
        baseline=request.baseline,
        trend=request.trend,
        split=request.split,
    )
    return Result(table)
