"""`orthocast keys`: the API keys of a project on a server."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from orthocast.cli.backend import client_of
from orthocast.cli.console import Output, print_notes
from orthocast.cli.resources import Address, list_collection

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Create, list and revoke a server's API keys.")
app.add_typer(commands, name="keys")


@commands.command()
def create(
    role: Literal["reader", "submitter", "writer", "admin"],
    server: Address,
    description: Annotated[str, typer.Option(help="Who or what will hold it.")] = "",
    days: Annotated[
        int | None, typer.Option(min=1, max=36_500, help="Expire after this many days.")
    ] = None,
) -> None:
    """Print a new key for the project ORTHOCAST_PROJECT. It cannot be shown again."""
    lifetime = timedelta(days) if days else None
    key = client_of(server).create_key(role, description=description, lifetime=lifetime)
    typer.echo(key["secret"])
    expiry = f" It expires at {key['expire_time']}." if "expire_time" in key else ""
    print_notes([f"Created {key['name']}.{expiry}"])


@commands.command("list")
def list_keys(server: Address, output: Output = None) -> None:
    """List the project's keys, without their secrets."""
    list_collection("keys", server, output=output)


@commands.command()
def revoke(key: Annotated[str, typer.Argument(help="Its name or id.")], server: Address) -> None:
    """Refuse a key from now on."""
    client_of(server).revoke_key(key)
