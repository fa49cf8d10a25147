"""Limits on input size, and how a reader tells whoever runs it what memory it needs.

Each limit is an environment variable, read when it is checked.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from orthocast.errors import InputError, LimitError

GIB = 2**30

_supervisor: ContextVar[Callable[[int], None] | None] = ContextVar("supervisor", default=None)


@dataclass(frozen=True)
class Limit:
    setting: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.setting, str(self.default))
        if not text.isdecimal():
            raise InputError("BAD_SETTING", f"{self.setting} must be a whole number, not {text!r}.")
        return int(text)

    def check(self, amount: int) -> None:
        checkpoint()
        if amount > self.value:
            raise LimitError(
                self.setting.removeprefix("ORTHOCAST_"),
                f"The input has more than {self.value:,} {self.unit}; "
                f"raise {self.setting} to allow it.",
            )


UPLOAD_BYTES = Limit("ORTHOCAST_MAX_UPLOAD_BYTES", 2 * GIB, "bytes")
DECOMPRESSED_BYTES = Limit("ORTHOCAST_MAX_DECOMPRESSED_BYTES", 4 * GIB, "bytes once decompressed")
GENES = Limit("ORTHOCAST_MAX_GENES", 2_000_000, "gene rows")
SAMPLES = Limit("ORTHOCAST_MAX_SAMPLES", 25_000, "samples")


def will_hold(size: int) -> None:
    """Say, before allocating it, that the data being read takes `size` bytes in all so far.

    A server makes room for working on that much, which may mean waiting, or refuses.
    """
    DECOMPRESSED_BYTES.check(size)
    will_use(size)


def will_use(size: int) -> None:
    """As `will_hold`, for data that has passed the limits already."""
    if supervisor := _supervisor.get():
        supervisor(size)


def is_supervised() -> bool:
    return _supervisor.get() is not None


def checkpoint() -> None:
    """Where work stops, by an error, if nobody waits for it any more."""
    will_use(0)


@contextmanager
def supervised(supervisor: Callable[[int], None]) -> Iterator[None]:
    """In this thread, `supervisor` hears each `will_hold`, and a checkpoint as a size of 0."""
    token = _supervisor.set(supervisor)
    try:
        yield
    finally:
        _supervisor.reset(token)
