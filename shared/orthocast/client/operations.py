"""Following and cancelling long-running operations."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from google.longrunning import operations_pb2 as pb
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from orthocast.client.session import Session, collection_in
from orthocast.errors import NotFoundError, OrthocastError
from orthocast.runner import EVERY_CORE, Runner
from orthocast.v1.artifacts_pb2 import Artifact, OperationMetadata
from orthocast.wire.collections import kind_in
from orthocast.wire.errors import error_of

PATIENCE_SECONDS = 300  # an operation outlives its server, so wait for the next one


def run(session: Session, request: Message, runner: Runner, *files: bytes) -> Any:
    """Start an operation, and return its result. Only interrupting this cancels the operation."""
    operation = session.call(request, *files).name

    def progress(stage: str, done: int, total: int) -> None:
        with _cancelling(session, operation, BaseException):
            runner.progress(stage, done, total)

    with _cancelling(session, operation, KeyboardInterrupt):
        progress(f"Started {operation}", 1, 1)
        result = wait(session, operation, runner=Runner(progress=progress))
    runner.progress(f"Storing {result}", 1, 1)
    try:
        return kind_in(collection_in(result)).unpack(session.download(result))
    except OrthocastError as error:
        raise error.about(f"{operation} made {result}, which could not be fetched") from error


def wait(session: Session, operation: str, *, runner: Runner = EVERY_CORE) -> str:
    """The name of the operation's result, once it has one. Only the runner's progress is used."""
    name = session.full_name("operations", operation)
    state, metadata, shown = pb.Operation(), OperationMetadata(), ("", 0, 0)
    while not state.done:
        state = _next_state(session, name)
        state.metadata.Unpack(metadata)
        if (progress := (metadata.stage, metadata.done_steps, metadata.total_steps)) != shown:
            runner.progress(*progress)
            shown = progress
    if state.HasField("error"):
        raise error_of(state.error)
    state.response.Unpack(result := Artifact())
    return result.name


def cancel(session: Session, operation: str) -> None:
    """Stop an operation. One that has finished is left as it is."""
    session.call(pb.CancelOperationRequest(name=session.full_name("operations", operation)))


def _next_state(session: Session, name: str) -> Any:
    request = pb.WaitOperationRequest(name=name, timeout=Duration(nanos=500_000_000))
    while True:
        try:
            return session.call(request, patience=PATIENCE_SECONDS)
        except NotFoundError:
            raise
        except OrthocastError as error:
            if error.reason != "MAX_CONCURRENT_CALLS":
                raise error.about(f"{name} goes on; wait for it again") from error
        time.sleep(1)


@contextmanager
def _cancelling(session: Session, operation: str, on: type[BaseException]) -> Iterator[None]:
    try:
        yield
    except on:
        with suppress(OrthocastError):
            cancel(session, operation)
        raise
