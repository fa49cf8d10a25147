"""Long-running operations as records in the store, and the queue of the unfinished ones."""

import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime

from google.longrunning.operations_pb2 import Operation
from google.protobuf.any import pack
from google.rpc.status_pb2 import Status

from orthocast.errors import LimitError, OrthocastError
from orthocast.store.catalog import Entry
from orthocast.store.objects import Store
from orthocast.store.records import NameSet, Record, Records
from orthocast.v1.artifacts_pb2 import OperationMetadata
from orthocast.wire.artifacts import artifact_of
from orthocast.wire.channel import MESSAGE_BYTES
from orthocast.wire.errors import status_of
from orthocast.wire.times import timestamp
from orthocast_services.runtime.names import parse


class OperationRecord(Record):
    method: str
    request: bytes
    request_id: str  # of the call that started it, for the logs
    creator: str
    create_time: datetime
    progress: tuple[str, int, int] = ("", 0, 0)
    attempts: int = 0
    holder: str = ""  # of the lease; only the holder may set `result`
    lease_end: float = 0
    result: Entry | None = None  # set once, before it is published, and never changed
    error: bytes | None = None  # a google.rpc.Status
    done: bool = False

    @property
    def is_leased(self) -> bool:
        return self.lease_end > time.time()

    def failed(self, error: OrthocastError) -> "OperationRecord":
        return self.ended().changed(error=status_of(error).SerializeToString(), holder="")

    def ended(self) -> "OperationRecord":
        """Its request goes, for no quota counts that, and no deletion by label would reach it."""
        return self.changed(done=True, request=b"")


def operation_of(name: str, record: OperationRecord) -> Operation:
    stage, done_steps, total_steps = record.progress
    metadata = OperationMetadata(
        method=record.method,
        creator=record.creator,
        create_time=timestamp(record.create_time),
        stage=stage,
        done_steps=done_steps,
        total_steps=total_steps,
        attempts=record.attempts,
    )
    operation = Operation(name=name, metadata=pack(metadata), done=record.done)
    if record.error is not None:
        operation.error.CopyFrom(Status.FromString(record.error))
    elif record.done and record.result:
        operation.response.Pack(artifact_of(record.result))
    return operation


class Queue:
    def __init__(self, store: Store, limit: int) -> None:
        self._store, self._limit = store, limit
        self.records = Records(store, OperationRecord)
        self.news = threading.Event()  # spares this process's worker the wait for its next poll

    def submit(
        self, name: str, new: OperationRecord, store_inputs: Callable[[], None] = lambda: None
    ) -> OperationRecord:
        """Queue `new`, unless the operation `name` exists. Its inputs are stored once it fits."""
        if existing := self.records.find(name):
            return existing
        waiting, project = waiting_for(self._store, new.method), parse(name).project
        ours = [other for other in waiting.list() if parse(other).project == project]
        if len(ours) >= self._limit:
            raise LimitError(
                "MAX_QUEUED_OPERATIONS",
                f"The project has {self._limit} unfinished {new.method} operations; wait for one, "
                "or raise ORTHOCAST_MAX_QUEUED_OPERATIONS.",
            )
        # Every worker reads every waiting request, before it starts any project's next operation.
        held = sum(len(record.request) for _, record in self.records.each(iter(ours)))
        if held and held + len(new.request) > MESSAGE_BYTES:
            raise LimitError(
                "QUEUED_BYTES",
                f"The requests of a project's unfinished {new.method} operations may have "
                f"{MESSAGE_BYTES:,} bytes in all; wait for one.",
            )
        store_inputs()
        waiting.add(name)  # first, so that no operation can exist unqueued
        record = self.records.update(name, lambda old: old or new)
        self.news.set()
        return record

    def unfinished(self, method: str) -> Iterator[tuple[str, OperationRecord]]:
        """One whose record is damaged waits to be restored or deleted, and holds up no other.

        The records come without their requests, which may be large.
        """
        for name, record in self.records.each(waiting_for(self._store, method).list()):
            if record.done:
                self.dequeue(name, record)
            else:
                yield name, record.changed(request=b"")

    def dequeue(self, name: str, record: OperationRecord) -> None:
        waiting_for(self._store, record.method).discard(name)


def waiting_for(store: Store, method: str) -> NameSet:
    return NameSet(store, f"queue/{method}")
