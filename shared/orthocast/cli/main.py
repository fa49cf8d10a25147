"""The entry point: finds the command, and turns a failure into one line."""

import gc
import os
import sys
from importlib import import_module

import typer

from orthocast.cli.destinations import guard_commands
from orthocast.cli.spelling import spelt
from orthocast.errors import OrthocastError
from orthocast.version import VERSION

# Command → the module whose `app` defines it. Only the module that is asked for is imported.
COMMANDS = {
    "demo": "predict",
    "predict": "predict",
    "applicability": "predict",
    "batch": "batch",
    "explain": "explain",
    "effects": "effects",
    "validate": "effects",
    "pathways": "pathways",
    "compare": "compare",
    "fetch": "fetch",
    "train": "train",
    "evaluate": "train",
    "match": "matching",
    "correlated-genes": "matching",
    "suggest-pairs": "matching",
    "index": "matching",
    "lineage": "lineage",
    "compendium": "compendium",
    "genes": "genes",
    "list": "resources",
    "get": "resources",
    "delete": "resources",
    "upload": "resources",
    "alias": "resources",
    "cancel": "resources",
    "keys": "keys",
}


def build_app(command: str | None) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback(invoke_without_command=True)
    def orthocast(
        version: bool = typer.Option(False, "--version", help="Print the version."),
    ) -> None:
        """Predict the human effect of each gene from a mouse expression experiment."""
        if version:
            typer.echo(VERSION)

    modules = [COMMANDS[command]] if command in COMMANDS else dict.fromkeys(COMMANDS.values())
    for module in modules:
        app.add_typer(import_module(f"orthocast.cli.{module}").app)
    guard_commands(app)
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    app = build_app(arguments[0] if arguments else None)
    try:
        return app(arguments, prog_name="orthocast", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(error.format_message(), error.exit_code)
    except BrokenPipeError:  # `| head` has read enough; keep the final flush quiet
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (OrthocastError, OSError) as error:
        return _fail(spelt(str(error)), 1)


def _fail(cause: str, status: int) -> int:
    if cause:
        typer.echo(f"error: {cause}", err=True)
    return status


def main() -> None:
    # A short run is mostly imports, which make no garbage: collect rarely, and not at exit.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
