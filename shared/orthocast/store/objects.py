"""The interface of a store: bytes under keys, with compare-and-swap."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from orthocast.errors import LimitError, UnavailableError


class StoreFullError(LimitError, UnavailableError):
    """The store takes no writes until room is made. Reading and removing still work."""


def store_full(cause: str) -> StoreFullError:
    return StoreFullError(
        "STORE_FULL", f"The store is full ({cause}); delete artifacts, or give it more room."
    )


@dataclass(frozen=True)
class Stored:
    content: bytes
    etag: str = ""
    time: datetime | None = field(default=None, compare=False)  # of its last write, or soon after


class Listed(NamedTuple):
    key: str
    size: int
    time: datetime  # of its last write


class Store(Protocol):
    """A write that has returned is durable, and no reader ever sees part of one.

    Keys are built from checked names, never from users' text. Any method may raise
    `UnavailableError`, and any write `StoreFullError`.
    """

    def exists(self) -> bool: ...

    def create(self) -> None:
        """Make the folder or bucket, unless it exists."""

    def mark(self) -> None:
        """Note on the folder or bucket itself that it holds a store, if it takes such notes."""

    def is_marked(self) -> bool: ...

    def get(self, key: str) -> Stored | None: ...

    def put(self, key: str, content: bytes) -> None: ...

    def swap(self, key: str, content: bytes, expected: Stored | None) -> bool:
        """Write only if `get` would still return `expected`. It may revive a removed key."""

    def remove(self, key: str) -> None:
        """Remove every copy of the bytes. The key need not exist."""

    def clear(self, folder: str) -> int:
        """Remove every copy of all that is under `folder`, and say how many there were."""

    def list(self, folder: str, after: str = "") -> Iterator[str]:
        """In order, the names beyond `after` of the non-empty objects directly in `folder`."""

    def folders(self, folder: str) -> Iterator[str]:
        """The names of the folders directly in `folder`."""

    def walk(self, folder: str) -> Iterator[Listed]:
        """Every object under `folder`, empty or not."""
