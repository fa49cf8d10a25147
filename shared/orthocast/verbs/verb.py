"""A request and a function, as the Python function that users call."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar, get_args

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import replacing
from orthocast.verbs import VERBS, Route
from orthocast.verbs.context import Context
from orthocast.verbs.notebook import show_report
from orthocast.verbs.options import OutputFile
from orthocast.verbs.request import Request, fields_of
from orthocast.verbs.result import Result

Options = ParamSpec("Options")
Asked = TypeVar("Asked", bound=Request)
Value = TypeVar("Value")


@dataclass(frozen=True)
class Verb:
    request: type[Request]
    function: Callable[[Any, Context], Result[Any]]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def route(self) -> Route:
        return VERBS[self.name]

    @property
    def gives(self) -> Any:
        """The type of its result's value."""
        return get_args(self.function.__annotations__["return"])[0]

    @property
    def gives_table(self) -> bool:
        return self.gives is pd.DataFrame

    def carry_out(self, request: Request, context: Context) -> Result[Any]:
        """Get the result, here or from a server, and write the files that were asked for."""
        result = self.answer(request, context)
        for field, path in request.given():
            if isinstance(field.option, OutputFile):
                draw = field.option.draw
                files = {field.name: draw(result.value)} if draw else result.files
                for name, content in files.items():
                    if name.partition(".")[0] == field.name:
                        _write(content, str(path), name.removeprefix(field.name))
        return result

    def answer(self, request: Request, context: Context) -> Result[Any]:
        """For each contrast, if the input turns out to be a long table of them."""
        try:
            return context.answer(self, request)
        except InputError as error:
            if error.reason != "SEVERAL_CONTRASTS" or not self.gives_table:
                raise
            from orthocast.verbs.long_input import answer_each

            if result := answer_each(request, partial(context.answer, self), context):
                return result
            raise


def verb(
    request: Callable[Options, Asked],
) -> Callable[[Callable[[Asked, Context], Result[Value]]], Callable[Options, Value]]:
    """Give a verb's function the arguments of its request, and this machine's files to work on."""

    def decorate(function: Callable[[Asked, Context], Result[Value]]) -> Callable[Options, Value]:
        assert isinstance(request, type)
        return as_function(Verb(request, function), Context)

    return decorate


def as_function(verb: Verb, context: Callable[[], Context]) -> Callable[..., Any]:
    """The verb as `help` and an editor show it. The `Verb` itself is its attribute `verb`."""

    def call(*arguments: Any, **options: Any) -> Any:
        result = verb.carry_out(verb.request(*arguments, **options), context())
        if result.page:
            show_report(result.value, result.page)
        return result.value

    fields = fields_of(verb.request)
    types = {field.name: field.type for field in fields}
    parameters = inspect.signature(verb.request).parameters.values()
    signature = inspect.Signature(
        [parameter.replace(annotation=types[parameter.name]) for parameter in parameters],
        return_annotation=verb.gives,
    )
    helps = "\n".join(f"{field.name}: {field.option.help}" for field in fields)
    call.__name__ = call.__qualname__ = verb.name
    call.__module__ = verb.function.__module__
    call.__doc__ = f"{inspect.getdoc(verb.function)}\n\n{helps}"
    vars(call).update(__signature__=signature, verb=verb)
    return call


def _write(content: bytes, path: str, ending: str) -> None:
    """`out.rnk` with the ending `.mouse.rnk` is `out.mouse.rnk`."""
    extension = "".join(ending.rpartition(".")[1:])
    with replacing(path.removesuffix(extension) + ending) as stream:
        stream.write(content)
