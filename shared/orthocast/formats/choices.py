"""The error of a file that holds several comparisons, which also says how to choose each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from orthocast.errors import InputError


class ChoiceError(InputError):
    """For a client that asks its user: by each answer's name, what to add to `columns`."""

    choices: Mapping[str, Mapping[str, str]] = {}

    def offering(self, role: str, values: Iterable[str]) -> Self:
        self.choices = {value: {role: value} for value in values}
        return self


def ask(reason: str, problem: str, role: str, values: Sequence[str]) -> ChoiceError:
    error = ChoiceError(reason, f"{problem}; choose one, as with `columns={role}={values[0]}`.")
    return error.offering(role, values)
