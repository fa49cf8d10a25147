"""What commands print: results on standard output, notes and progress on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orthocast.cli.spelling import spelt
from orthocast.notes import WarningNote, notes_in

if TYPE_CHECKING:
    import pandas as pd

    from orthocast.runner import Progress


def _known_format(output: Path | None) -> Path | None:
    """Refuse before the work is done, and before any other file is written."""
    from orthocast.formats.writing import writer_for

    if output is None or output == Path("-"):
        return None
    writer_for(output)
    return output


Output = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        help="File to write, in the format of its extension.",
        callback=_known_format,
    ),
]


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        label = f"warning {note.code}: " if isinstance(note, WarningNote) else ""
        typer.echo(label + spelt(note), err=True)


def emit_table(table: pd.DataFrame, output: Path | None) -> None:
    from orthocast.formats.writing import write_table

    write_table(table, output)
    print_notes(notes_in(table.attrs))


def emit_json(document: Any, output: Path | None) -> None:
    from orthocast.formats.writing import write_document

    write_document(document, output)


def wants_json(output: Path | None) -> bool:
    from orthocast.formats.writing import extension

    return output is not None and extension(output) == ".json"


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar per stage on a terminal; one line per finished stage in a log."""
    if not sys.stderr.isatty():
        yield _log_finished_stage
        return

    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    with Bars(console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, TaskID] = {}

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield advance


def _log_finished_stage(stage: str, done: int, total: int) -> None:
    if done == total:
        print_notes([f"{stage}: done"])
