"""The one path of every call, on any transport: who, may they, is there room; then the record."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from google.longrunning.operations_pb2 import WaitOperationRequest
from google.protobuf.message import Message
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from orthocast.errors import (
    AccessError,
    AuthenticationError,
    InputError,
    LimitError,
    OrthocastError,
)
from orthocast.v1.access_pb2 import ROLE_ADMIN, ROLE_READER
from orthocast.wire.channel import method_taking
from orthocast.wire.errors import CancelledError, code_of
from orthocast_services.runtime.access import admit, role_for, target_of
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.callers import EVERY_PROJECT, Caller, RefusedCredentialError
from orthocast_services.runtime.envelope import Envelope, abandoned
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.telemetry import domain_error
from orthocast_services.runtime.ticket import Ticket

REQUEST_COPIES = 3  # as it came, parsed, and as a table
_REFUSALS = AuthenticationError, AccessError, LimitError
_ONLY_WAIT = WaitOperationRequest, ServerReflectionRequest
_ONLY_DESCRIBE = "Get", "List", "Wait", "ServerReflection"


@dataclass(frozen=True)
class Gate:
    """A handler as a transport calls it. A request is not even read until its caller is known."""

    process: Process
    request_type: type[Message]
    handler: Callable[[Call, Any], Any]

    def __call__(self, envelope: Envelope) -> Generator[Any, None, None]:
        """The responses, or an OrthocastError. A transport that stops early must close this."""
        start, stalled = time.perf_counter(), []
        error: OrthocastError | None = abandoned()

        def hang_up() -> None:
            stalled.append(CancelledError("IDLE_STREAM", "The caller stopped sending or reading."))
            envelope.disconnect()

        envelope.more = self._watched(envelope.more, hang_up)
        try:
            with ExitStack() as cleanup:
                for response in self._answer(envelope, cleanup):
                    with self.process.watchdog.watching(hang_up):
                        yield response
            error = None
        except Exception as caught:
            error = domain_error(caught, self.process.log, envelope.request_id)
            raise error from None
        finally:
            self._record(envelope, stalled[0] if stalled else error, time.perf_counter() - start)
            del error  # its traceback holds this frame, and with it all that the call had read

    def _answer(self, envelope: Envelope, cleanup: ExitStack) -> Iterator[Message]:
        caller = self._identify(envelope)
        with self.process.calls.claim(caller.home, 1):
            if (request := next(envelope.more, None)) is None:
                raise InputError("BAD_REQUEST", "The call has no request.")
        with suppress(InputError, AttributeError):
            envelope.logged["resource"] = str(target_of(request))
        project = admit(caller, request)
        ticket = Ticket(self.process, self._account(caller, project), envelope.checkpoint, cleanup)
        ticket.memory.add(REQUEST_COPIES * request.ByteSize(), at_once=True)
        call = Call(self.process, caller, project, request, envelope, ticket)
        turn = nullcontext() if isinstance(request, _ONLY_WAIT) else ticket.computing()
        with turn, ticket.memory.reading():
            answer = self.handler(call, request)
        return iter([answer]) if isinstance(answer, Message) else answer

    def _identify(self, envelope: Envelope) -> Caller:
        try:
            caller = self.process.authenticator.identify(envelope.authorization)
        except RefusedCredentialError as error:
            envelope.logged["caller"] = error.caller
            raise
        envelope.logged["caller"] = caller.name
        return caller

    def _account(self, caller: Caller, project: str) -> str:
        """A flood must not shut out whoever could end it."""
        if not project or role_for(self.request_type) == ROLE_ADMIN:
            return f"{caller.home} administering"
        return f"{project} operator" if caller.roles.get(EVERY_PROJECT) == ROLE_ADMIN else project

    def _watched(self, messages: Iterator[Any], hang_up: Callable[[], None]) -> Iterator[Any]:
        while True:
            with self.process.watchdog.watching(hang_up):
                message = next(messages, None)
            if message is None:
                return
            yield message

    def _record(self, envelope: Envelope, error: OrthocastError | None, seconds: float) -> None:
        method = method_taking(self.request_type)
        labels = method.containing_service.full_name, method.name
        code = code_of(error).name if error else "OK"
        self.process.metrics.calls.labels(*labels, code).inc()
        if error:
            self.process.metrics.errors.labels(error.reason).inc()
        self.process.metrics.call_seconds.labels(*labels).observe(seconds)
        is_open = role_for(self.request_type) <= ROLE_READER
        only_looks = is_open and method.name.startswith(_ONLY_DESCRIBE)
        self.process.log.info(
            "call",
            audit=not only_looks or isinstance(error, _REFUSALS),
            request_id=envelope.request_id,
            method=method.name,
            code=code,
            reason=error and error.reason,
            seconds=round(seconds, 4),
            **envelope.logged,
        )
