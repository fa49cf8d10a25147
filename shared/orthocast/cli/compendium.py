"""`orthocast compendium show`."""

import typer

from orthocast.cli.backend import Server, client_of
from orthocast.cli.console import Output, emit_table

app = typer.Typer()


@app.command()
def show(compendium: str, output: Output = None, server: Server = None) -> None:
    """List a compendium's contrasts, and those that were left out."""
    from orthocast.usecases.compendium import COMPENDIUM

    if server is None:
        emit_table(COMPENDIUM.load(compendium).frame(), output)
    else:
        client = client_of(server)
        name = client.full_name("compendia", client.stored(COMPENDIUM, compendium))
        emit_table(client.read(name), output)
