"""The HTTP server, on a thread of its own beside the gRPC one."""

import socket
import ssl
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import uvicorn

from orthocast.addresses import host_of
from orthocast_services.http.app import application
from orthocast_services.runtime.envelope import METADATA_BYTES
from orthocast_services.runtime.probes import cannot_listen
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.settings import Settings


@contextmanager
def serving_http(process: Process, threads: int) -> Iterator[int]:
    """Gives the port. When the block ends, requests in progress get time to finish."""
    settings = process.settings
    with _listening(settings.http_listen) as listener, ThreadPoolExecutor(threads) as pool:
        config = uvicorn.Config(
            application(process, pool),
            interface="asgi3",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,  # the gate logs each request, and without its query
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            h11_max_incomplete_event_size=METADATA_BYTES,
            timeout_keep_alive=75,  # longer than a load balancer's, so that it closes first
            timeout_graceful_shutdown=round(settings.shutdown_seconds),
        )
        config.load()
        config.ssl = _tls(settings) if settings.tls_cert else None
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


def _listening(address: str) -> socket.socket:
    host, port = host_of(address), int(address.rpartition(":")[2])
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        raise cannot_listen(address, "ORTHOCAST_HTTP_LISTEN") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _tls(settings: Settings) -> ssl.SSLContext:
    """Each new connection looks at the files, so a renewed certificate needs no restart."""
    files = settings.tls_cert, settings.tls_key, settings.tls_client_ca

    def current() -> ssl.SSLContext:
        return _context(*files, tuple(path.stat().st_mtime_ns for path in files if path))

    def renew(connection: Any, *_: object) -> None:
        connection.context = current()

    first = current()
    first.sni_callback = renew
    return first


@lru_cache(maxsize=4)
def _context(certificate: Path, key: Path, clients: Path | None, stamps: object) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    if clients:
        context.load_verify_locations(clients)
        context.verify_mode = ssl.CERT_REQUIRED
    return context
