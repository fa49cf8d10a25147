"""The verb `validate`."""

from dataclasses import dataclass

import pandas as pd

from orthocast.usecases.effects import account_for_rows
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import ExperimentRequest, Input
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Validate(ExperimentRequest):
    source: Input


@verb(Validate)
def validate(request: Validate, context: Context) -> Result[pd.DataFrame]:
    """Check an experiment, and list what becomes of each of its rows.

    The columns are `id entrez symbol status reason`. A matrix with no contrast is only read, and
    its genes identified. In Python, `attrs["samples"]` describes its samples. A server stores
    nothing.
    """
    source = context.experiment(request.source)
    return Result(account_for_rows(source, **request.opened_options(context)))
