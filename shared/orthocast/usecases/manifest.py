"""A manifest: a row for each experiment of a batch, under the id that a LIMS gave it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from orthocast.errors import InputError
from orthocast.formats.tables import Source, read_table
from orthocast.options import assignments
from orthocast.usecases.studies import (
    FILE_COLUMNS,
    OPTION_COLUMNS,
    refuse_near_misses,
    study_options,
)
from orthocast.wording import listing

_CHOICES = ("species", "scale", "statistic", "collapse")
_REQUIRED = ("id", "file")
_SETTINGS = sorted({"tissue", "model_of", *FILE_COLUMNS, *OPTION_COLUMNS, *_CHOICES} - {*_REQUIRED})
_OPTIONAL = [*_SETTINGS, "columns"]  # a plate's `column` is no misspelling


@dataclass(frozen=True)
class Row:
    """Its faults come out when it is used, so that they are its own and not the manifest's."""

    cells: dict[Any, str]  # those that are not blank
    is_repeated: bool

    @property
    def id(self) -> str:
        return self.cells.get("id", "")

    def files(self) -> Iterator[tuple[str, str]]:
        """Each of `file`, `samples` and `platform` that is given, and its cell."""
        for name in _REQUIRED:
            if name not in self.cells:
                raise InputError("BAD_MANIFEST", f"This row has no {name}.")
        if self.is_repeated:
            raise InputError("BAD_MANIFEST", "Another row has the same id.")
        return ((role, self.cells[role]) for role in FILE_COLUMNS if role in self.cells)

    def options(self) -> dict[str, Any]:
        """The arguments of `predict` that name no file."""
        choices = {name: self.cells[name].lower() for name in _CHOICES if name in self.cells}
        # Not `disease`: exports often have that column, also for treatments.
        labels = {"tissue": self.cells.get("tissue"), "disease": self.cells.get("model_of")}
        columns = self.cells.get("columns")
        reading = {"columns": assignments(columns, "columns", "ROLE=HEADER")} if columns else {}
        return {**study_options(self.cells), **choices, **labels, **reading}


def read_manifest(source: Source) -> tuple[list[Row], list[str]]:
    """The rows, and a note of the columns that have no meaning here."""
    table = read_table(source, required=_REQUIRED, optional=_OPTIONAL)
    if table.empty:
        raise InputError("BAD_MANIFEST", "The manifest has no rows.")
    repeats = table["id"].duplicated(keep=False)
    rows = [
        Row({name: cell for name, cell in cells.items() if cell}, is_repeated)
        for cells, is_repeated in zip(table.to_dict("records"), repeats, strict=True)
    ]
    unused = [name for name in table.columns if name not in ("", *_REQUIRED, *_OPTIONAL)]
    refuse_near_misses(unused, [name for name in _SETTINGS if name not in table], "BAD_MANIFEST")
    return rows, [f"These columns were not used: {listing(unused)}."] if unused else []
