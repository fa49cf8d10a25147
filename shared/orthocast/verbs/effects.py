"""The verb `effects`."""

from dataclasses import dataclass

import pandas as pd

from orthocast.usecases.effects import EFFECTS, measure_effects
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import ExperimentRequest, Input
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class MeasureEffects(ExperimentRequest):
    source: Input


@verb(MeasureEffects)
def effects(request: MeasureEffects, context: Context) -> Result[pd.DataFrame]:
    """Measure each gene's effect size, case against control.

    The columns are `entrez symbol log2fc statistic effect pvalue qvalue mean_expression`.
    """
    measured = context.keep(
        EFFECTS,
        lambda: measure_effects(
            context.experiment(request.source), **request.opened_options(context)
        ),
    )
    return Result(measured.frame())
