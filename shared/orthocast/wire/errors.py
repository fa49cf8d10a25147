"""Domain errors as gRPC statuses, and back."""

import json

import grpc
from google.protobuf.any import pack
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode
from grpc_status import rpc_status

from orthocast import errors
from orthocast.errors import OrthocastError
from orthocast.formats.choices import ChoiceError

MESSAGE_BYTES = 1500  # sent twice, once escaped; past 8 KiB of metadata gRPC may hide the error
CHOICES_BYTES = 1200  # with the longest message, still within that


class CancelledError(OrthocastError):
    """The call or operation was cancelled."""


CODES: dict[type[OrthocastError], StatusCode] = {
    errors.InputError: StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.ConflictError: StatusCode.ABORTED,
    errors.PreconditionError: StatusCode.FAILED_PRECONDITION,
    errors.LimitError: StatusCode.RESOURCE_EXHAUSTED,
    errors.AuthenticationError: StatusCode.UNAUTHENTICATED,
    errors.AccessError: StatusCode.PERMISSION_DENIED,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    errors.CorruptError: StatusCode.DATA_LOSS,
    CancelledError: StatusCode.CANCELLED,
    OrthocastError: StatusCode.INTERNAL,
}
_CLASSES = {code.value[0]: kind for kind, code in CODES.items()}
# A server that is stopping cancels its calls. If it dies in a call, a gateway before it answers
# HTTP 500 (UNKNOWN) or resets the stream (INTERNAL).
_LOST = StatusCode.DEADLINE_EXCEEDED, StatusCode.CANCELLED, StatusCode.UNKNOWN, StatusCode.INTERNAL


def code_of(error: OrthocastError) -> StatusCode:
    return next(code for kind, code in CODES.items() if isinstance(error, kind))


def status_of(error: OrthocastError) -> Status:
    info = ErrorInfo(reason=error.reason, domain="orthocast")
    if isinstance(error, ChoiceError) and len(text := json.dumps(error.choices)) <= CHOICES_BYTES:
        info.metadata["choices"] = text
    return Status(
        code=code_of(error).value[0],
        message=error.message.encode(errors="replace")[:MESSAGE_BYTES].decode(errors="ignore"),
        details=[pack(info)],
    )


def error_of(status: Status) -> OrthocastError:
    info = ErrorInfo(reason="UNKNOWN")
    for detail in status.details:
        detail.Unpack(info)
    if "choices" in info.metadata:
        question = ChoiceError(info.reason, status.message)
        question.choices = json.loads(info.metadata["choices"])
        return question
    return _CLASSES.get(status.code, OrthocastError)(info.reason, status.message)


def error_of_call(failure: grpc.RpcError, address: str) -> OrthocastError:
    """The server's own error if it sent one, else what went wrong on the way."""
    if status := rpc_status.from_call(failure):  # type: ignore[arg-type]
        return error_of(status)
    code = failure.code()
    if code is StatusCode.UNIMPLEMENTED:
        return errors.PreconditionError("NOT_SERVED", f"{address} does not run that service.")
    kind = errors.UnavailableError if code in _LOST else _CLASSES.get(code.value[0], OrthocastError)
    return kind(code.name, f"The call to {address} failed: {failure.details()}")
