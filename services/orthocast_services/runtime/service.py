"""What a service module declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.message import Message


@dataclass(frozen=True)
class Service:
    """Each method is known by its request type.

    A handler is `(call, request) -> response`, or an iterator of them if the method streams. A job
    is `(workspace, request, runner) -> staged entry`, and runs once `call.start_operation()` has
    queued its request. `warm` loads and compiles whatever a first call would wait for. A
    `portable` service hands work to `Call.in_any_lane`, so child processes warm it too.
    """

    handlers: Mapping[type[Message], Callable[[Any, Any], Any]]
    jobs: Mapping[type[Message], Callable[[Any, Any, Any], Any]] = field(default_factory=dict)
    warm: Callable[[], object] = lambda: None
    portable: bool = False
