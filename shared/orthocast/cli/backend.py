"""The server that `--server` names."""

from typing import TYPE_CHECKING, Annotated

import typer

import orthocast

if TYPE_CHECKING:
    from orthocast.client import Client

Server = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Orthocast server at host:port."),
]


def client_of(server: str) -> "Client":
    return orthocast.Client(server)
