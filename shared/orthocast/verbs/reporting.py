"""The options of a verb that has a report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.verbs.options import Option, OutputFile
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import HTML


@dataclass(frozen=True, kw_only=True)
class ReportRequest(Request):
    report: Annotated[
        PathLike | None,
        OutputFile("Write a report, as one HTML file.", "OUT.html", suffixes=HTML),
    ] = None
    title: Annotated[str | None, Option("The report's heading.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_report("title")

    def require_report(self, *names: str) -> None:
        for name in names:
            if self.report is None and getattr(self, name) is not None:
                raise InputError("NO_REPORT", f"`{name}` adds to a report; give `report=OUT.html`.")

    def result(self, table: pd.DataFrame, page: Callable[[], bytes]) -> Result[pd.DataFrame]:
        """`page` is called only if the report is asked for, or a notebook shows the table."""
        return Result(table, {} if self.report is None else {"report": page()}, page=page)
