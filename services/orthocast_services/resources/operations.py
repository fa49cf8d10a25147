"""The standard google.longrunning.Operations service."""

import time

from google.longrunning import operations_pb2 as pb
from google.protobuf.empty_pb2 import Empty

from orthocast.errors import InputError, PreconditionError
from orthocast.v1.access_pb2 import ROLE_WRITER
from orthocast.wire.errors import CancelledError
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.names import Name, parse
from orthocast_services.runtime.paging import page
from orthocast_services.runtime.queue import OperationRecord, operation_of
from orthocast_services.runtime.service import Service

LONGEST_WAIT_SECONDS = 20
POLL_SECONDS = 0.1


def get_operation(call: Call, request: pb.GetOperationRequest) -> pb.Operation:
    name = str(parse(request.name, "operations"))
    return operation_of(name, call.process.queue.records.get(name))


def wait_operation(call: Call, request: pb.WaitOperationRequest) -> pb.Operation:
    """The operation once it is done, or as it is when the time is up."""
    asked = request.timeout.seconds + request.timeout.nanos / 1e9 or LONGEST_WAIT_SECONDS
    end = time.monotonic() + min(asked, LONGEST_WAIT_SECONDS, call.envelope.seconds_left() / 2)
    while not (operation := get_operation(call, request)).done and time.monotonic() < end:
        time.sleep(POLL_SECONDS)
    return operation


def list_operations(call: Call, request: pb.ListOperationsRequest) -> pb.ListOperationsResponse:
    if request.filter:
        raise InputError("BAD_FILTER", "Operations cannot be filtered.")
    folder, records = str(Name(call.project, "operations")), call.process.queue.records
    damaged: list[str] = []
    operations, token = page(
        request,
        lambda after: (operation_of(*each) for each in records.list(folder, after, damaged)),
    )
    return pb.ListOperationsResponse(
        operations=operations, next_page_token=token, unreachable=damaged
    )


def cancel_operation(call: Call, request: pb.CancelOperationRequest) -> Empty:
    """Takes effect at once, unless the result is already being published."""
    name = str(parse(request.name, "operations"))
    if call.process.queue.records.get(name).creator != call.caller.name:
        call.caller.require(ROLE_WRITER, call.project)
    cancelled = CancelledError("CANCELLED", f"{name} was cancelled.")
    record = call.process.queue.records.amend(
        name, lambda now: now if now.done or now.result else now.failed(cancelled), or_remove=True
    )
    if record and record.done:
        call.process.queue.dequeue(name, record)
    return Empty()


def delete_operation(call: Call, request: pb.DeleteOperationRequest) -> Empty:
    """Forgets a finished operation. Its result stays."""
    name, queue = str(parse(request.name, "operations")), call.process.queue

    def forget(record: OperationRecord) -> None:
        if not record.done:
            raise PreconditionError("NOT_DONE", f"{name} is not done; cancel it first.")
        queue.dequeue(name, record)

    queue.records.amend(name, forget, or_remove=True)
    return Empty()


SERVICE = Service(
    {
        pb.GetOperationRequest: get_operation,
        pb.WaitOperationRequest: wait_operation,
        pb.ListOperationsRequest: list_operations,
        pb.CancelOperationRequest: cancel_operation,
        pb.DeleteOperationRequest: delete_operation,
    }
)
