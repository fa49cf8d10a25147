"""A verb given the long table of `contrasts`, which it answers for every contrast."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from orthocast.errors import InputError
from orthocast.options import several
from orthocast.science.effects.from_plan import long_table
from orthocast.usecases.contrasts import contrasts_in
from orthocast.usecases.titles import Experiments, named_experiments
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputExperiment, InputExperiments, OutputFile
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result


def answer_each(
    request: Request, answer: Callable[[Request], Result[Any]], context: Context
) -> Result[Any] | None:
    """None if the request has no such table, or asks for a file, which is of one contrast."""

    def parts_of(source: Any) -> dict[str, pd.DataFrame]:
        return {} if any(map(context.is_name, several(source))) else contrasts_in(source)

    given = list(request.given())
    if any(isinstance(field.option, OutputFile) for field, _ in given):
        return None
    for field, value in given:
        if isinstance(field.option, InputExperiments):
            if field.type not in (Experiments, Experiments | None):  # it takes only matrices
                return None
            named = named_experiments(value)
            experiments = {
                label: part
                for name, source in named.items()
                for label, part in _labelled(name, parts_of(source), len(named) == 1)
                or [(name, source)]
            }
            return answer(replace(request, **{field.name: experiments}))
        is_main = isinstance(field.option, InputExperiment) and field.option.argument
        if is_main and (contrasts := parts_of(value)):
            tables = {}
            for name, part in contrasts.items():
                try:
                    tables[name] = _with_verdict(answer(replace(request, **{field.name: part})))
                except InputError as error:
                    raise error.about(name) from None
            return Result(long_table(tables))
    return None


def _labelled(name: str, parts: dict[str, Any], is_alone: bool) -> list[tuple[str, Any]]:
    return [(label if is_alone else f"{name}: {label}", part) for label, part in parts.items()]


def _with_verdict(result: Result[pd.DataFrame]) -> pd.DataFrame:
    """One table has room for only one verdict in its `attrs`, so each contrast's is a column."""
    table, notes = result.value, result.notes
    if verdict := table.attrs.get("applicability"):
        table = table.assign(verdict=verdict["verdict"])
        notes = [*notes, verdict["summary"]]
    table.attrs = {"notes": notes}
    return table
