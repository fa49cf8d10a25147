"""`orthocast batch`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from orthocast.cli.backend import Server, verbs
from orthocast.cli.console import print_notes, progress_bars
from orthocast.cli.options import Genes, MethodOption, ModelOption
from orthocast.errors import InputError
from orthocast.runner import Runner

app = typer.Typer()


@app.command()
def batch(
    manifest: Annotated[
        Path, typer.Argument(help="A table with each experiment's id, file and contrast.")
    ],
    folder: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="FOLDER", help="For the results and the summary."),
    ],
    model: ModelOption = None,
    method: MethodOption = None,
    genes: Genes = None,
    table_format: Annotated[
        Literal["tsv", "csv", "xlsx", "parquet", "json"],
        typer.Option("--format", help="Of the tables in the folder."),
    ] = "tsv",
    reports: Annotated[
        bool, typer.Option("--reports", help="Also write each experiment's HTML report.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail each experiment whose result has a warning.")
    ] = False,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Experiments at a time; by default one for each core.")
    ] = None,
    server: Server = None,
) -> None:
    """Translate every experiment of a manifest.

    A second run redoes only those that are missing, failed or changed.
    """
    with progress_bars() as progress:
        summary = verbs(server).batch(
            manifest,
            folder,
            model=model,
            method=method,
            genes=genes,
            table_format=table_format,
            reports=reports,
            strict=strict,
            runner=Runner(threads, progress=progress),
        )
    print_notes(summary.attrs["notes"])
    if len(failed := summary[summary["status"] == "failed"]):
        first = failed.iloc[0]
        raise InputError(
            "EXPERIMENTS_FAILED",
            f"{len(failed):,} of {len(summary):,} experiments failed; the first, "
            f"{first['id']!r}: {first['cause']}",
        )
