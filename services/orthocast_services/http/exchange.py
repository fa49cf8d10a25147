"""One HTTP request as a gate takes it: on a thread of its own, with the body as a stream."""

import asyncio
import time
from collections.abc import Iterator
from concurrent import futures
from contextlib import closing, suppress
from typing import Any

from google.protobuf.message import Message
from starlette.requests import Request
from starlette.types import Send

from orthocast.errors import OrthocastError
from orthocast.wire.channel import REQUEST_ID_HEADER
from orthocast_services.http.replies import Reply, failure
from orthocast_services.runtime.envelope import LONGEST_CALL_SECONDS, Envelope, abandoned
from orthocast_services.runtime.gate import Gate


class Exchange:
    """Made on the event loop. Its methods run on a worker thread, and wait for the loop."""

    def __init__(self, request: Request, send: Send) -> None:
        self.request, self._send = request, send
        self._loop = asyncio.get_running_loop()
        self._waiting: futures.Future[Any] | None = None
        self._is_gone = self._has_replied = False

    def serve(self, gate: Gate, messages: Iterator[Message | bytes]) -> None:
        """`messages` starts with the gate's request. Its handler gives the parts of a `Reply`."""
        end, client = time.monotonic() + LONGEST_CALL_SECONDS, self.request.client
        envelope = Envelope(
            request_id=self.request.headers.get(REQUEST_ID_HEADER, ""),
            authorization=self.request.headers.get("authorization", ""),
            more=messages,
            seconds_left=lambda: end - time.monotonic(),
            is_connected=lambda: not self._is_gone,
            disconnect=self._hang_up,
            logged={"peer": f"http:{client.host}:{client.port}" if client else "http"},
        )
        try:
            with closing(gate(envelope)) as parts:
                for part in parts:
                    self._write(part, envelope.request_id)
        except OrthocastError as error:
            if self._has_replied:
                return
            self._is_gone = False  # a caller who only stalled can still be told
            with suppress(OrthocastError):
                for piece in failure(error).parts():
                    self._write(piece, envelope.request_id)
        with suppress(OrthocastError):  # only now, so that whoever has the answer finds it logged
            self._wait(self._send({"type": "http.response.body"}))

    def body(self) -> Iterator[bytes]:
        """Nothing is read, and no `100 Continue` sent, before the first piece is asked for."""
        while True:
            event = self._wait(self.request.receive())
            if event["type"] != "http.request":
                raise abandoned()
            yield event.get("body", b"")
            if not event.get("more_body"):
                break
        self._start(self.request.receive()).add_done_callback(self._note_gone)

    def _write(self, part: Any, request_id: str) -> None:
        event: dict[str, Any]
        if isinstance(part, Reply):
            headers = part.all_headers() | {REQUEST_ID_HEADER: request_id}
            encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
            event = {"type": "http.response.start", "status": part.status, "headers": encoded}
            self._has_replied = True
        else:
            event = {"type": "http.response.body", "body": part, "more_body": True}
        self._wait(self._send(event))

    def _start(self, step: Any) -> futures.Future[Any]:
        return asyncio.run_coroutine_threadsafe(step, self._loop)

    def _wait(self, step: Any) -> Any:
        self._waiting = self._start(step)
        if self._is_gone:
            self._waiting.cancel()
        try:
            return self._waiting.result()
        except futures.CancelledError:
            raise abandoned() from None

    def _note_gone(self, _: object) -> None:
        self._is_gone = True

    def _hang_up(self) -> None:
        self._is_gone = True
        if self._waiting:
            self._waiting.cancel()
