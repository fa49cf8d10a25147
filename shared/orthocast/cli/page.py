"""`orthocast page`: a server and its page, for this computer only."""

import os
import sys
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def page(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8080,
) -> None:
    """Translate experiments in a browser: start the page, and print its address."""
    # The server takes this process over. -P keeps modules in the working folder from being run.
    command = [sys.executable, "-P", "-m", "orthocast_services", "--page", str(port)]
    os.execv(sys.executable, command)
