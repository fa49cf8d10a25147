"""The error of a file that holds several comparisons, which says how to choose one."""

from collections.abc import Sequence

from orthocast.errors import InputError


def ask(reason: str, problem: str, role: str, values: Sequence[str]) -> InputError:
    return InputError(reason, f"{problem}; choose one, as with `columns={role}={values[0]}`.")
