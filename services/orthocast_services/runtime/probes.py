"""Health, over gRPC and over HTTP beside the metrics. Neither serves any user's data."""

import math
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from grpc_health.v1.health import HealthServicer
from grpc_health.v1.health_pb2 import HealthCheckResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from orthocast.addresses import host_of
from orthocast.errors import OrthocastError, PreconditionError
from orthocast.store.layout import is_prepared
from orthocast_services.runtime.process import Process

CHECK_SECONDS = 1
SILENCE_SECONDS = 5


class Readiness:
    """Whether this process should get calls."""

    def __init__(self, process: Process, grpc_services: Sequence[str]) -> None:
        self._process, self._names = process, ["", *grpc_services]
        self.health = HealthServicer()
        self._set(False)

    @contextmanager
    def following_store(self) -> Iterator[None]:
        stopping = threading.Event()
        answered = time.monotonic()

        def ask() -> None:
            nonlocal answered
            while not stopping.wait(CHECK_SECONDS):
                answered = time.monotonic() if self._store_answers() else -math.inf

        def follow() -> None:  # apart from `ask`, which a hung store holds for a minute
            while not stopping.wait(CHECK_SECONDS / 4):
                ready = time.monotonic() - answered < SILENCE_SECONDS
                if ready != self.ready and not stopping.is_set():
                    self._process.log.warning("store answers" if ready else "store is lost")
                    self._set(ready)

        self._set(True)
        for work in ask, follow:
            threading.Thread(target=work, daemon=True).start()
        try:
            yield
        finally:
            stopping.set()
            self._set(False)

    def _store_answers(self) -> bool:
        try:
            return is_prepared(self._process.store)
        except OrthocastError:
            return False

    def _set(self, ready: bool) -> None:
        self.ready = ready
        self._process.metrics.ready.set(ready)
        status = HealthCheckResponse.SERVING if ready else HealthCheckResponse.NOT_SERVING
        for name in self._names:
            self.health.set(name, status)


@contextmanager
def serving_probes(process: Process, readiness: Readiness) -> Iterator[int]:
    """Serves /livez, /readyz and /metrics, and gives the port."""
    address = process.settings.metrics_listen
    host = host_of(address)

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            ready = HTTPStatus.OK if readiness.ready else HTTPStatus.SERVICE_UNAVAILABLE
            paths = {"/livez": HTTPStatus.OK, "/readyz": ready, "/metrics": HTTPStatus.OK}
            path = self.path.partition("?")[0]
            status = paths.get(path, HTTPStatus.NOT_FOUND)
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.end_headers()
            registry = process.metrics.registry
            self.wfile.write(
                generate_latest(registry) if path == "/metrics" else status.phrase.encode()
            )

        def log_message(self, *_: Any, **__: Any) -> None:
            """Probes come too often to log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, *_: Any) -> None:
            """A prober that hangs up is no fault of ours."""

    try:
        server = Server((host, int(address.rpartition(":")[2])), Handler)
    except OSError as error:
        raise cannot_listen(address, "ORTHOCAST_METRICS_LISTEN") from error
    with server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def cannot_listen(address: str, setting: str) -> PreconditionError:
    return PreconditionError(
        "CANNOT_LISTEN", f"Cannot listen on {address}; if it is in use, change {setting}."
    )
