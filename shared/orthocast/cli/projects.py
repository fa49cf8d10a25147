"""`orthocast projects`: the usage, quotas and retention of a server's projects."""

from typing import Annotated

import typer

from orthocast.cli.backend import client_of
from orthocast.cli.console import Output, emit_json
from orthocast.cli.resources import Address, list_collection
from orthocast.errors import InputError

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="List, limit and erase a server's projects.")
app.add_typer(commands, name="projects")

Project = Annotated[str, typer.Argument(help="Such as colitis.")]


@commands.command("list")
def list_projects(server: Address, output: Output = None) -> None:
    """List the projects, with their sizes and limits."""
    list_collection("projects", server, output=output)


@commands.command()
def get(project: Project, server: Address, output: Output = None) -> None:
    """Describe a project as JSON, with the usage of each collection."""
    from orthocast.client.projects import project_name

    emit_json(client_of(server).get(project_name(project)), output)


@commands.command()
def update(
    project: Project,
    server: Address,
    max_bytes: Annotated[int | None, typer.Option(help="Its quota; 0 for none.")] = None,
    keep_days: Annotated[
        list[str] | None,
        typer.Option(metavar="COLLECTION=DAYS", help="May be repeated; 0 is for ever."),
    ] = None,
) -> None:
    """Set a project's quota, or for how long it keeps a collection."""
    days = dict(pair.partition("=")[::2] for pair in keep_days or ())
    if not all(text.isdecimal() for text in days.values()):
        raise InputError("BAD_POLICY", "Give `keep_days` like predictions=90.")
    kept = {collection: int(text) for collection, text in days.items()}
    emit_json(client_of(server).update_project(project, max_bytes=max_bytes, keep_days=kept), None)


@commands.command()
def collect(project: Project, server: Address) -> None:
    """Remove now what has expired, and what nothing refers to."""
    emit_json(client_of(server).collect_project(project), None)


@commands.command()
def erase(
    project: Project,
    server: Address,
    force: Annotated[bool, typer.Option("--force", help="Yes, for good.")] = False,
) -> None:
    """Remove every object of a project, with its keys and all old versions."""
    client_of(server).erase_project(project, force=force)
