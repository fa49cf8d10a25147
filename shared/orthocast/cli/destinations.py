"""Refusing, before any work is done, a command that would lose an input or fail to write."""

import os
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

from orthocast.cli.spelling import learn_flags
from orthocast.errors import InputError

OUTPUTS = ("destination", "output", "report", "details", "download")
GROWN = "base"  # the one input that an output may replace, since its next version holds all of it


def guard_commands(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = _Guarded
    for group in app.registered_groups:
        if group.typer_instance:
            guard_commands(group.typer_instance)


class _Guarded(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of a name or a file that is given twice, the first would be dropped without a word."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for each, times in Counter(given).items():
            is_setting = (
                each.envvar or each.name in OUTPUTS or each.type.name not in ("str", "text")
            )
            if times > 1 and not each.multiple and not is_setting:
                raise InputError(
                    "BAD_OPTION", f"{max(each.opts, key=len)} takes one value; give it once."
                )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        learn_flags(ctx.command)
        _check(ctx.params, [each.name for each in self.params if each.metavar == "FOLDER"])
        return super().invoke(ctx)


def _check(arguments: Mapping[str, Any], folders: Container[str | None]) -> None:
    inputs = list(filter(os.path.isfile, _texts(arguments)))  # Path.is_file raises on a long text
    written: list[Path] = []
    for path in (
        Path(arguments[name]) for name in OUTPUTS if arguments.get(name) and name not in folders
    ):
        if path.is_dir():
            raise InputError("BAD_OUTPUT", f"{path} is a folder; name a file to write.")
        if path.is_file() and any(map(path.samefile, inputs)):
            raise InputError("BAD_OUTPUT", f"{path} is an input; write to another file.")
        if path.resolve() in written and not path.is_char_device():
            raise InputError("BAD_OUTPUT", f"{path} is named for two outputs.")
        written.append(path.resolve())


def _texts(arguments: Mapping[str, Any]) -> Iterator[str | Path]:
    """Whatever might name an input."""
    for name, value in arguments.items():
        if name not in (*OUTPUTS, GROWN):
            values = value if isinstance(value, list | tuple) else [value]
            yield from (each for each in values if isinstance(each, str | Path))
