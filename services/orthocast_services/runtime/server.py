"""A server from start to stop."""

import ssl
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

import grpc
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server

from orthocast.errors import InputError
from orthocast.store.layout import patiently, prepare
from orthocast.version import VERSION
from orthocast.wire.channel import MESSAGE_BYTES, method_taking
from orthocast_services.runtime.envelope import LONGEST_CALL_SECONDS, METADATA_BYTES
from orthocast_services.runtime.gate import Gate
from orthocast_services.runtime.interceptor import Intercepted
from orthocast_services.runtime.probes import Readiness, cannot_listen, serving_probes
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.settings import Settings
from orthocast_services.runtime.worker import Worker
from orthocast_services.upkeep.collection import collecting

SPARE_THREADS = 16  # to refuse calls and to answer health checks while the server is full


@dataclass(frozen=True)
class Addresses:
    grpc: str
    metrics: str
    http: str  # empty if it is off


@contextmanager
def serving(settings: Settings, services: Mapping[str, Service], log: Any) -> Iterator[Addresses]:
    """Ready when the block starts. When it ends, calls in progress get time to finish."""
    with ExitStack() as stack:
        process = stack.enter_context(closing(Process(settings, services, log)))
        handlers = _handlers(process)
        readiness = Readiness(process, list(handlers))
        metrics_port = stack.enter_context(serving_probes(process, readiness))
        server, port = _bind(settings)
        add_HealthServicer_to_server(readiness.health, server)
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*service) for service in handlers.items()]
        )
        _await_store(process)
        for service in services.values():
            service.warm()
        server.start()
        stack.callback(lambda: server.stop(settings.shutdown_seconds).wait())
        http = _serve_http(process, stack) if settings.http_listen else ""
        stack.enter_context(Worker(process).running())
        stack.enter_context(collecting(process))
        stack.enter_context(readiness.following_store())
        addresses = Addresses(
            _with_port(settings.listen, port),
            _with_port(settings.metrics_listen, metrics_port),
            http,
        )
        log.info(
            "ready",
            version=VERSION,
            services=list(services),
            listen=addresses.grpc,
            http_listen=addresses.http,
            metrics_listen=addresses.metrics,
            authenticates=settings.authenticates,
        )
        stack.callback(log.info, "stopping")
        yield addresses


def _serve_http(process: Process, stack: ExitStack) -> str:
    from orthocast_services.http.server import serving_http

    threads = process.settings.max_concurrent_calls + SPARE_THREADS
    port = stack.enter_context(serving_http(process, threads))
    return _with_port(process.settings.http_listen, port)


def _handlers(process: Process) -> dict[str, dict[str, Any]]:
    """By gRPC service and method."""
    handlers: dict[str, dict[str, Any]] = defaultdict(dict)
    for service in process.services.values():
        for request, handler in service.handlers.items():
            method = method_taking(request)
            handlers[method.containing_service.full_name][method.name] = (
                grpc.stream_stream_rpc_method_handler(Intercepted(Gate(process, request, handler)))
            )
    return handlers


def _bind(settings: Settings) -> tuple[grpc.Server, int]:
    threads = settings.max_concurrent_calls + SPARE_THREADS
    server = grpc.server(
        ThreadPoolExecutor(threads),
        options=[
            ("grpc.so_reuseport", 0),  # else two servers would silently share one port
            ("grpc.max_receive_message_length", MESSAGE_BYTES),
            ("grpc.max_metadata_size", METADATA_BYTES),
            ("grpc.absolute_max_metadata_size", METADATA_BYTES),
            # Clients reconnect at this age, and so find new replicas.
            ("grpc.max_connection_age_ms", int(settings.connection_seconds * 1000)),
            ("grpc.max_connection_age_grace_ms", LONGEST_CALL_SECONDS * 1000),
            ("grpc.keepalive_time_ms", 60_000),
            ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
        ],
    )
    try:
        if settings.tls_cert is None:
            return server, server.add_insecure_port(settings.listen)
        return server, server.add_secure_port(settings.listen, _credentials(settings))
    except RuntimeError as error:
        raise cannot_listen(settings.listen, "ORTHOCAST_LISTEN") from error


def _credentials(settings: Settings) -> grpc.ServerCredentials:
    """The files are read for each new connection, so a renewed certificate needs no restart."""

    def read() -> grpc.ServerCertificateConfiguration:
        files = settings.tls_key, settings.tls_cert, settings.tls_client_ca
        key, certificate, authority = (path.read_bytes() if path else b"" for path in files)
        return grpc.ssl_server_certificate_configuration([(key, certificate)], authority or None)

    try:  # gRPC would only say that it cannot listen
        ssl.create_default_context().load_cert_chain(str(settings.tls_cert), settings.tls_key, "")
    except ssl.SSLError as error:
        raise InputError(
            "BAD_SETTING", "ORTHOCAST_TLS_KEY is not the unencrypted PEM key of ORTHOCAST_TLS_CERT."
        ) from error
    return grpc.dynamic_ssl_server_credentials(read(), read, settings.tls_client_ca is not None)


def _await_store(process: Process) -> None:
    """A server that may not make the store waits for the operator to make or restore it."""
    witness = process.settings.store_witness
    create = process.settings.create_store and not (witness and witness.exists())
    patiently(
        lambda: prepare(process.store, create=create),
        lambda cause: process.log.warning("waiting for the store", cause=cause),
        until_made=not create,
    )
    if witness:
        witness.touch()


def _with_port(address: str, port: int) -> str:
    return f"{address.rpartition(':')[0]}:{port}"
