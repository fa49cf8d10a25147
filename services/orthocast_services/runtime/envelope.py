"""What a transport tells of a call, besides its method."""

import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from orthocast.errors import UnavailableError
from orthocast.wire.errors import CancelledError

LONGEST_CALL_SECONDS = 3600
METADATA_BYTES = 2**16  # a token may list hundreds of groups
_REQUEST_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


@dataclass
class Envelope:
    request_id: str  # the caller's, if it is fit for a log
    authorization: str = field(repr=False)
    more: Iterator[Any]  # the messages not yet read. It raises `abandoned()` if the caller goes
    seconds_left: Callable[[], float]
    is_connected: Callable[[], bool]
    disconnect: Callable[[], object]  # from any thread; ends a read or a write that is blocked
    logged: dict[str, Any]  # the fields of the call's log line

    def __post_init__(self) -> None:
        if not _REQUEST_ID.fullmatch(self.request_id):
            self.request_id = secrets.token_hex(8)

    def checkpoint(self) -> None:
        """Stop work that nobody waits for."""
        if self.seconds_left() <= 0:
            raise UnavailableError("DEADLINE_PASSED", "The deadline passed.")
        if not self.is_connected():
            raise abandoned()


def abandoned() -> CancelledError:
    return CancelledError("CANCELLED", "The caller hung up.")
