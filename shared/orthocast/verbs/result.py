"""What a verb's function returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import pandas as pd

from orthocast.notes import list_warnings, notes_in

Value = TypeVar("Value")


@dataclass(frozen=True)
class Result(Generic[Value]):
    """`value` is what a Python caller gets: a table, a JSON document or an artifact.

    A table has its notes, its warnings and any verdict in `attrs`. `files` has the content for each
    `OutputFile` that was asked for, such as "report"; "rnk.mouse.rnk" adds an ending to its path.
    """

    value: Value
    files: Mapping[str, bytes] = field(default_factory=dict)
    name: str = ""  # of the artifact, if a server stored one
    page: Callable[[], bytes] | None = None  # makes the table's report, for a notebook to show

    def __post_init__(self) -> None:
        if isinstance(self.value, pd.DataFrame):
            list_warnings(self.value.attrs)

    @property
    def notes(self) -> list[str]:
        facts: Any = self.value.attrs if isinstance(self.value, pd.DataFrame) else self.value
        return notes_in(facts) if isinstance(facts, Mapping) else list(facts.notes)
