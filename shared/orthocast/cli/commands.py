"""A verb as a command: its options are the fields of its request."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from orthocast.cli.backend import Server, client_of
from orthocast.cli.console import Output, print_notes, progress_bars
from orthocast.cli.presenting import gives_artifact, present
from orthocast.cli.spelling import with_flags
from orthocast.runner import Runner
from orthocast.verbs import options
from orthocast.verbs.context import Context
from orthocast.verbs.request import Field, fields_of
from orthocast.verbs.verb import Verb

Destination = Annotated[Path, typer.Option("-o", "--output", help="The file to write.")]


def command_for(verb: Verb) -> Callable[..., None]:
    """A function with the signature from which Typer makes a command."""
    fields = fields_of(verb.request)
    flags = {field.name: _flags(field)[-1] for field in fields if not field.option.argument}

    def command(
        invocation: typer.Context, server: str | None, destination: Path | None = None, **given: Any
    ) -> None:
        context = _context(server)
        threads = [field for field in fields if isinstance(field.option, options.Threads)]
        shown = any(field.option.shows_progress for field in threads)  # type: ignore[attr-defined]
        with progress_bars() if shown else nullcontext(Runner.progress) as progress:
            values = {field.name: _parsed(field, given[field.name]) for field in fields}
            values |= {field.name: Runner(given[field.name], progress) for field in threads}
            result = verb.carry_out(verb.request(**values), context)
        report, source = given.get("report"), invocation.get_parameter_source("destination")
        if report and source and source.name == "DEFAULT":  # `-o -` prints the table as well
            print_notes(result.notes)
        else:
            present(verb, result, destination)
        if report:
            typer.echo(f"Wrote the report to {report}.", err=True)
        if server and gives_artifact(verb) and not verb.route.service:  # it was made here
            typer.echo(client_of(server).upload(destination))

    parameters = [_parameter(field, flags) for field in fields]
    if "--output" not in flags.values():
        is_file = gives_artifact(verb)
        default = inspect.Parameter.empty if is_file else None
        parameters.insert(0, _keyword("destination", Destination if is_file else Output, default))
    parameters.append(_keyword("server", Server, None))
    parameters.append(_keyword("invocation", typer.Context, inspect.Parameter.empty))
    command.__doc__ = with_flags(inspect.getdoc(verb.function) or "", flags)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(command)["__signature__"] = inspect.Signature(parameters)
    return command


def _context(server: str | None) -> Context:
    if server is None:
        return Context()
    from orthocast.client.context import ServerContext

    return ServerContext(client_of(server))


def _flags(field: Field) -> tuple[str, ...]:
    name = "threads" if isinstance(field.option, options.Threads) else field.name
    return field.option.flags or (f"--{name.replace('_', '-')}",)


def _parameter(field: Field, flags: dict[str, str]) -> inspect.Parameter:
    option, hint = field.option, _hint(field)
    described: dict[str, Any] = {"help": with_flags(option.help, flags), "metavar": option.metavar}
    if hint is str and type(option) is not options.Option:
        described["metavar"] = option.metavar or "PATH"
    if isinstance(option, options.Threads):
        described |= {"min": 1, "metavar": "N"}
    if option.argument:
        info = typer.Argument(**described)
    else:
        info = typer.Option(*_flags(field), rich_help_panel=option.panel, **described)
    if field.is_required:
        return _keyword(field.name, Annotated[hint, info], inspect.Parameter.empty)
    default = field.default if isinstance(field.default, str | int | float) else None
    return _keyword(field.name, Annotated[hint | None, info], default)


def _hint(field: Field) -> Any:
    """Files are text, since a Path would turn s3:// into s3:/."""
    if field.is_repeated:
        return list[str]
    if isinstance(field.option, options.Threads):
        return int
    return Literal[field.choices] if field.choices else field.scalar


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _parsed(field: Field, value: Any) -> Any:
    """An option that may be repeated arrives as a list."""
    if not isinstance(value, list):
        return value
    return field.joined(value) if value else None
