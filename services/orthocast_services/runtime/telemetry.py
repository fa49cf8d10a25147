"""JSON logs and Prometheus metrics.

Error messages quote users' cells, so none is ever logged: only reasons, types and code locations.
"""

import logging
import traceback
import warnings
from typing import Any, TextIO

import structlog
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from orthocast.errors import OrthocastError

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)


def json_logger(stream: TextIO, least_level: int = logging.NOTSET) -> Any:
    return structlog.wrap_logger(
        structlog.WriteLogger(stream),
        [
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso", key="time"),
            structlog.processors.JSONRenderer(),
        ],
        structlog.make_filtering_bound_logger(least_level),
    ).bind()


def log_warnings(log: Any) -> None:
    """Without their text, which may quote a user's data."""
    warnings.showwarning = lambda message, category, filename, lineno, file=None, line=None: (
        log.warning("warning", type=category.__name__, place=f"{filename}:{lineno}")
    )


def domain_error(error: Exception, log: Any, request_id: str) -> OrthocastError:
    """What to tell the caller. Any error but a domain error is our fault, and is logged."""
    if isinstance(error, OrthocastError):
        return error
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    log.error("fault", request_id=request_id, type=type(error).__name__, stack=stack)
    return OrthocastError("FAULT", f"The server failed; its log has the request {request_id}.")


class Metrics:
    """Every label takes its values from the API's definition or our code, never from a request."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        ours: dict[str, Any] = {"namespace": "orthocast", "registry": self.registry}
        rpc = ["grpc_service", "grpc_method"]
        self.calls = Counter("calls", "Finished calls.", [*rpc, "grpc_code"], **ours)
        self.errors = Counter("errors", "Failures of calls and of other work.", ["reason"], **ours)
        self.call_seconds = Histogram(
            "call_seconds", "Time a call took.", rpc, buckets=SECONDS, **ours
        )
        self.operations = Counter(
            "operations", "Finished attempts at operations.", ["grpc_method", "outcome"], **ours
        )
        self.operation_seconds = Histogram(
            "operation_seconds", "Time an attempt took.", ["grpc_method"], buckets=SECONDS, **ours
        )
        self.active_calls = Gauge("active_calls", "Calls in progress.", **ours)
        self.queued_operations = Gauge(
            "queued_operations", "Unfinished operations that this process could run.", **ours
        )
        self.reserved_bytes = Gauge("reserved_bytes", "Memory promised to work.", **ours)
        self.reservable_bytes = Gauge("reservable_bytes", "Memory there is for work.", **ours)
        self.cache_bytes = Gauge("cache_bytes", "Memory held by unpacked artifacts.", **ours)
        self.backup_time = Gauge("backup_time_seconds", "When the last backup ended.", **ours)
        self.damaged = Gauge("damaged", "What the last check or backup found damaged.", **ours)
        self.ready = Gauge("ready", "1 if the process is warm and its store answers.", **ours)
