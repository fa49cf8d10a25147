"""The entry point: finds the command, and turns a failure into one line."""

import gc
import os
import sys
from importlib import import_module

import typer

from orthocast.cli import compendium
from orthocast.cli.destinations import guard_commands
from orthocast.cli.spelling import spelt
from orthocast.errors import OrthocastError
from orthocast.tuning import tune_process
from orthocast.verbs import VERBS, summary_of, verb_named
from orthocast.version import VERSION

# The commands that are not verbs, and the module whose `app` has each.
OTHERS = {
    "page": "page",
    **dict.fromkeys(("list", "get", "delete", "upload", "alias", "cancel"), "resources"),
    "keys": "keys",
    "projects": "projects",
}
GROUPS = {
    "compendium": "Build, grow and inspect a compendium.",
    "index": "Build or grow an index of experiments.",
    "genes": "Make a gene table from current orthologs.",
}


def build_app(command: str | None) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback(invoke_without_command=True)
    def orthocast(
        version: bool = typer.Option(False, "--version", help="Print the version."),
    ) -> None:
        """Predict the human effect of each gene from an animal expression experiment.

        To work in a browser instead, run `orthocast page`.
        """
        if version:
            typer.echo(VERSION)

    if command != "--version":
        _add_commands(app, command)
    guard_commands(app)
    return app


def _add_commands(app: typer.Typer, wanted: str | None) -> None:
    """Only the one that is `wanted`, for each takes time to import; or else a list of them all."""
    words = {name: route.command.split() for name, route in VERBS.items()}
    every = wanted not in (*OTHERS, *(command[0] for command in words.values()))
    groups = {name: typer.Typer(no_args_is_help=True, help=text) for name, text in GROUPS.items()}
    for name, (*group, command) in words.items():
        if wanted == (*group, command)[0]:
            from orthocast.cli.commands import command_for

            (groups[group[0]] if group else app).command(command)(command_for(verb_named(name)))
        elif every and not group:
            app.command(command, help=summary_of(name))(lambda: None)
    groups["compendium"].add_typer(compendium.app)
    for name, commands in groups.items():
        if every or wanted == name:
            app.add_typer(commands, name=name)
    for module in dict.fromkeys(
        module for name, module in OTHERS.items() if every or wanted == name
    ):
        app.add_typer(import_module(f"orthocast.cli.{module}").app)


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    app = build_app(next((word for word in arguments if word != "--"), None))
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
    tune_process(heaps=os.cpu_count() or 1)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
