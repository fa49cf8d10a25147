"""One admitted call: what a handler uses to store results, start operations and ask peers."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import Any, TypeVar

from google.longrunning.operations_pb2 import Operation

from orthocast import limits
from orthocast.artifacts.archive import Kind, content_hash
from orthocast.errors import CorruptError, InputError, PreconditionError
from orthocast.runner import Runner
from orthocast.science.dataset import Dataset
from orthocast.science.effects import Effects
from orthocast.store.catalog import Entry
from orthocast.store.records import Record, Records
from orthocast.v1.artifacts_pb2 import Artifact, FileHeader
from orthocast.wire.artifacts import artifact_of
from orthocast.wire.channel import REQUEST_ID_HEADER, method_taking
from orthocast.wire.chunks import assemble, chunks_of
from orthocast_services.runtime.access import admit
from orthocast_services.runtime.callers import Caller
from orthocast_services.runtime.envelope import Envelope
from orthocast_services.runtime.lanes import Encoded, Work
from orthocast_services.runtime.names import Name, checked_labels, parse
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.queue import OperationRecord, operation_of
from orthocast_services.runtime.ticket import Ticket
from orthocast_services.runtime.workspace import Workspace

Value = TypeVar("Value")

PEER_SECONDS = 600
PEER_PATIENCE_SECONDS = 10


class RequestRecord(Record):
    fingerprint: str
    result: str


class Call(Workspace):
    def __init__(
        self,
        process: Process,
        caller: Caller,
        project: str,
        request: Any,
        envelope: Envelope,
        ticket: Ticket,
    ) -> None:
        super().__init__(process, caller, project, request)
        self.envelope, self.ticket = envelope, ticket

    def receive(self, headers: Sequence[FileHeader]) -> list[bytes]:
        """The files of an upload. One that is too large is refused before it is read."""
        limits.UPLOAD_BYTES.check(size := sum(max(header.size_bytes, 0) for header in headers))
        self.ticket.expect(size)

        def chunks() -> Iterator[bytes]:
            for message in chain([self.request], self.envelope.more):
                self.hold(len(chunk := message.chunk))
                yield chunk

        with self.ticket.idle():
            return assemble(headers, chunks())

    def hold(self, size: int) -> None:
        """Count `size` bytes against the memory that all calls share, until this one ends."""
        self.ticket.hold(size)

    def load(self, kind: Kind[Value], reference: str) -> Value:
        entry = self.source(kind, reference)
        self.envelope.logged.setdefault("read", []).append(entry.name)
        self.ticket.hold(entry.size, entry.identity)
        with self.ticket.memory.reading():
            value = self.unpack(kind, entry)
            limits.will_use(self.process.cache.size_of(entry.identity))  # it is worked on anyway
        return value

    def skim(self, kind: Kind[Value], reference: str, *unread: str) -> Value:
        """One of many `source`s, neither held nor cached, with its `unread` fields left empty."""
        entry = self.source(kind, reference)
        self.envelope.logged.setdefault("read", []).append(entry.name)
        limits.will_use(entry.size)
        return kind.unpack(self.process.catalog.read(entry), unread)

    def stage(self, kind: Kind[Any], value: Any, content: bytes | None = None) -> Entry:
        """Nothing is stored for a caller who has given up."""
        self.envelope.checkpoint()
        content = content or kind.pack(value)
        self.envelope.checkpoint()
        staged = super().stage(kind, value, content)
        self.envelope.checkpoint()
        return staged

    def publish(self, stage: Callable[[], Entry]) -> Artifact:
        """Show what `stage` stores, unless this request was carried out before."""
        catalog, labels = self.process.catalog, checked_labels(self.request.labels)
        name = self.once(lambda: catalog.publish(stage()).name)
        return artifact_of(catalog.get(name), labels)

    def start_operation(self, store_inputs: Callable[[], None] = lambda: None) -> Operation:
        """Queue this request for the job that its service declares."""
        checked_labels(self.request.labels)
        self.envelope.checkpoint()
        name = self.new_name("operations")
        record = OperationRecord(
            method=method_taking(type(self.request)).name,
            request=self.request.SerializeToString(),
            request_id=self.envelope.request_id,
            creator=self.caller.name,
            create_time=datetime.now(UTC),
        )
        return operation_of(name, self.process.queue.submit(name, record, store_inputs))

    def runner(self) -> Runner:
        """For work within the call. It stops when the caller gives up."""
        return self.process.runner(lambda stage, done, total: self.envelope.checkpoint())

    def about(self, request: Any) -> "Call":
        """The same call, with a part of its request."""
        return Call(self.process, self.caller, self.project, request, self.envelope, self.ticket)

    def in_any_lane(self, work: Work) -> Any:
        """What `work(call)` returns, in this process or a child."""
        return self.process.lanes.run(work, self)

    def new_name(self, collection: str) -> str:
        """A fresh name, or the one that this request got before."""
        return self.once(lambda: str(Name(self.project, collection, secrets.token_hex(8))))

    def once(self, act: Callable[[], str]) -> str:
        """The name that `act` gave when this `request_id` first came, while that is of use."""
        if not self.request.request_id:
            self.envelope.logged["result"] = result = act()
            return result
        records = Records(self.process.store, RequestRecord, disposable=True)
        key = str(Name(self.project, "requests", content_hash(self.request.request_id.encode())))
        fingerprint = _fingerprint(self.request)
        first = earlier = records.find(key)
        if not first or (first.fingerprint == fingerprint and self._is_lost(first.result)):
            mine = RequestRecord(fingerprint=fingerprint, result=act())
            first = records.update(key, lambda now: now if now and now != earlier else mine)
        if first.fingerprint != fingerprint:
            raise InputError("REQUEST_ID_REUSED", "Another request had this request_id.")
        self.envelope.logged["result"] = first.result
        return first.result

    def _is_lost(self, name: str) -> bool:
        """Whether an artifact, or the result of an operation, has since been deleted or damaged."""
        collection = parse(name).collection
        if collection == "keys":
            return False
        if collection != "operations":
            return not self.process.catalog.has(name, dict(self.request.labels))
        try:
            record = self.process.queue.records.find(name)
        except CorruptError:
            return True
        made = record and record.done and not record.error and record.result
        return self._is_lost(made.name) if made else False

    def ask(self, service: str, request: Any, *files: bytes) -> Any:
        """Call another service, in this process or a peer, as this caller. It checks them again."""
        envelope = self.envelope
        if local := self.process.services.get(service):
            project = admit(self.caller, request)
            chunks = (type(request)(chunk=chunk) for chunk in chunks_of(*files))
            envelope = replace(envelope, more=chunks)
            call = Call(self.process, self.caller, project, request, envelope, self.ticket)
            with self.ticket.memory.passing(), self.ticket.memory.reading():
                answer = local.handlers[type(request)](call, request)
                if not isinstance(answer, Iterator):
                    return answer
                return [part.parsed() if isinstance(part, Encoded) else part for part in answer]
        if service not in self.process.peers:
            raise PreconditionError(
                "NO_PEER", f"This process lacks the {service} service; add it to ORTHOCAST_PEERS."
            )
        metadata = {"authorization": envelope.authorization, REQUEST_ID_HEADER: envelope.request_id}
        with self.ticket.idle():
            return self.process.peers[service].call(
                request,
                *files,
                metadata=list(metadata.items()),
                timeout=min(envelope.seconds_left(), PEER_SECONDS),
                patience=PEER_PATIENCE_SECONDS,
            )


def unpack_upload(kind: Kind[Value], content: bytes) -> Value:
    try:
        value = kind.unpack(content)
    except CorruptError as error:  # the fault is in the request, not in the store
        raise InputError(error.reason, error.message) from error
    if isinstance(value, Dataset):
        limits.GENES.check(len(value.values))
        limits.SAMPLES.check(len(value.values.columns))
    elif isinstance(value, Effects):
        limits.GENES.check(len(value.table))
    return value


def _fingerprint(request: Any) -> str:
    """Uploads are told apart by their checksums, so how they are cut does not matter."""
    bare = type(request)()
    bare.CopyFrom(request)
    if "chunk" in bare.DESCRIPTOR.fields_by_name:
        bare.ClearField("chunk")
    return content_hash(bare.DESCRIPTOR.name.encode() + bare.SerializeToString(deterministic=True))
