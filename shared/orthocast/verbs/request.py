"""What every request has: options that describe themselves, and are checked once."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast, get_args, get_origin

from orthocast.errors import InputError
from orthocast.options import assignments
from orthocast.verbs.options import (
    Assignments,
    InputExperiment,
    InputExperiments,
    NameList,
    Option,
    OutputFile,
    Threads,
)
from orthocast.wording import listing

LARGEST = 2**63 - 1  # that a message can carry


@dataclass(frozen=True)
class Field:
    name: str
    type: Any
    option: Option
    default: Any

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def choices(self) -> tuple[str, ...]:
        literals = (
            hint for hint in (self.type, *get_args(self.type)) if get_origin(hint) is Literal
        )
        return tuple(choice for literal in literals for choice in get_args(literal))

    @property
    def scalar(self) -> Any:
        """What its text is read as, in a command or a form."""
        return next((each for each in (bool, int, float) if self.type in (each, each | None)), str)

    @property
    def takes_files(self) -> bool:
        return type(self.option) not in (Option, NameList, Assignments, OutputFile, Threads)

    @property
    def is_repeated(self) -> bool:
        """Whether a command or a form may give it several times."""
        option = self.option
        is_experiment = isinstance(option, InputExperiment) and option.argument
        is_list = isinstance(option, NameList | Assignments | InputExperiments)
        return option.many or is_experiment or is_list

    def joined(self, texts: list[str]) -> Any:
        """The value of a repeated option."""
        if isinstance(self.option, Assignments):
            return assignments(",".join(texts), self.name, self.option.metavar)
        return ",".join(texts) if isinstance(self.option, NameList) else texts


@dataclass(frozen=True)
class Request:
    def __post_init__(self) -> None:
        for field in fields_of(type(self)):
            value = getattr(self, field.name)
            if value is None and not field.is_required:  # None is the same as leaving it out
                object.__setattr__(self, field.name, field.default)
            elif isinstance(value, Iterator):  # such as Path.glob, which can be read only once
                object.__setattr__(self, field.name, list(value))
            else:
                _check(field, value)

    def given(self) -> Iterator[tuple[Field, Any]]:
        """The options that were not left at their defaults."""
        for field in fields_of(type(self)):
            if (value := getattr(self, field.name)) is not field.default:
                yield field, value


def _describe(request: type[Request]) -> tuple[Field, ...]:
    """A request's own options come before those that it inherits."""
    own, described = inspect.get_annotations(request), []
    for field in sorted(fields(request), key=lambda field: field.name not in own):
        hint, option = get_args(field.type)
        described.append(Field(field.name, hint, option, field.default))
    return tuple(described)


fields_of = cast(Callable[[type[Request]], tuple[Field, ...]], cache(_describe))


def _check(field: Field, value: Any) -> None:
    name, option = f"`{field.name}`", field.option
    if field.choices and value not in field.choices:
        raise InputError("BAD_OPTION", f"{name} is one of {listing(field.choices)}, not {value!r}.")
    if option.least is not None and not option.least <= value <= LARGEST:
        raise InputError(
            "BAD_OPTION", f"{name} must be at least {option.least} and under 2**63, not {value}."
        )
    suffixes = option.suffixes if isinstance(option, OutputFile) else ()
    if suffixes and Path(value).suffix.lower() not in suffixes:  # an input there would be lost
        raise InputError(
            f"BAD_{field.name.upper()}_PATH", f"{name} must end in {suffixes[0]}, unlike {value}."
        )
