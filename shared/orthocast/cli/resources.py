"""`orthocast upload`, `list`, `get`, `delete`, `alias` and `cancel`: what a server holds."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from orthocast.cli.backend import client_of
from orthocast.cli.console import Output, emit_json, emit_table, print_notes
from orthocast.files import replacing

app = typer.Typer()

Address = Annotated[
    str, typer.Option("--server", metavar="ADDRESS", help="The Orthocast server, as host:port.")
]
Name = Annotated[str, typer.Argument(help="Such as projects/default/datasets/ID.")]
Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="KEY=VALUE", help="May be repeated.")
]
Time = Annotated[
    datetime | None,
    typer.Option(parser=datetime.fromisoformat, metavar="DATE", help="Such as 2027-01-31, in UTC."),
]

_COLUMNS = {
    "aliases": ["name", "model", "updater", "update_time"],
    "keys": ["name", "role", "description", "create_time", "expire_time", "revoked"],
    "projects": ["name", "size_bytes", "objects", "max_bytes", "keep_days"],
    "operations": [
        "name",
        "done",
        "metadata.method",
        "metadata.stage",
        "response.name",
        "error.message",
    ],
}
_ARTIFACT_COLUMNS = ["name", "create_time", "creator", "size_bytes", "labels"]


@app.command()
def upload(
    files: Annotated[
        list[str], typer.Argument(help="An experiment, or a model or other file of Orthocast's.")
    ],
    server: Address,
    samples: Annotated[str | None, typer.Option(help="The experiment's sample sheet.")] = None,
    platform: Annotated[str | None, typer.Option(help="A table of its probes' genes.")] = None,
    labels: Labels = None,
) -> None:
    """Store a file on a server, and print the name to use in its place."""
    client = client_of(server).labelled(**_labels(labels))
    typer.echo(client.upload(files, samples=samples, platform=platform))


@app.command("list")
def list_collection(
    collection: Annotated[
        str, typer.Argument(help="Such as datasets, predictions, models, aliases or operations.")
    ],
    server: Address,
    labels: Labels = None,
    created_after: Time = None,
    created_before: Time = None,
    output: Output = None,
) -> None:
    """List a collection on a server, or its artifacts with some labels or of some dates."""
    import pandas as pd

    resources = client_of(server).list(
        collection,
        labels=_labels(labels),
        created_after=created_after,
        created_before=created_before,
    )
    for resource in resources:
        for field in "labels", "keep_days":
            resource[field] = json.dumps(resource.get(field), ensure_ascii=False, sort_keys=True)
    table = pd.json_normalize(resources, max_level=1)
    emit_table(table.reindex(columns=_COLUMNS.get(collection, _ARTIFACT_COLUMNS)), output)
    print_notes(f"Left out {name}: its record is damaged." for name in resources.damaged)


@app.command()
def get(
    name: Name,
    server: Address,
    table: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Write a table of it: main, or such as account."),
    ] = None,
    download: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Save the artifact, to use without a server."),
    ] = None,
    output: Output = None,
) -> None:
    """Describe an artifact, alias, operation or project as JSON, or get its content."""
    client = client_of(server)
    if download:
        with replacing(download) as stream:
            stream.write(client.download(name))
    if table:
        emit_table(client.read(name, "" if table == "main" else table), output)
    elif output or not download:
        emit_json(client.get(name), output)


@app.command()
def delete(
    server: Address,
    name: Annotated[
        str, typer.Argument(help="Its name; with --label, also a collection, or none for all.")
    ] = "",
    labels: Labels = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also delete everything that was made from it.")
    ] = False,
    shared: Annotated[
        bool, typer.Option("--shared", help="Also what was made under several sets of labels.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only print what --label would delete.")
    ] = False,
) -> None:
    """Delete an artifact, alias or finished operation on a server, or all with some labels."""
    outcome = client_of(server).delete(
        name, labels=_labels(labels), force=force, shared=shared, dry_run=dry_run
    )
    if outcome:
        emit_json(outcome, None)


@app.command("alias")
def set_alias(
    alias: Annotated[str, typer.Argument(help="Such as production.")],
    model: Annotated[str, typer.Argument(help="A model's file, version or other alias.")],
    server: Address,
    expected: Annotated[
        str, typer.Option(metavar="VERSION", help="Fail unless it now points to this version.")
    ] = "",
) -> None:
    """Point an alias at a model version, and print that version."""
    typer.echo(client_of(server).set_alias(alias, model, expected=expected)["model"])


@app.command()
def cancel(operation: str, server: Address) -> None:
    """Stop an operation on a server."""
    client_of(server).cancel(operation)


def _labels(pairs: list[str] | None) -> dict[str, Any]:
    from orthocast.client.session import parse_labels

    return parse_labels(pairs or [])
