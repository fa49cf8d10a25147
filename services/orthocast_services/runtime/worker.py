"""Runs queued operations, one at a time. Projects take turns, each with its oldest first.

A result is staged unseen, recorded in the operation by the holder of its lease, and only then
published. So however many replicas compute it, only one result ever appears.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from orthocast.errors import PreconditionError, UnavailableError
from orthocast.store.catalog import Entry
from orthocast.v1.access_pb2 import ROLE_SUBMITTER
from orthocast.wire.channel import method_taking
from orthocast_services.runtime.callers import Caller
from orthocast_services.runtime.capacity import BusyError
from orthocast_services.runtime.lease import Lease, LeaseLostError
from orthocast_services.runtime.memory import Reservation
from orthocast_services.runtime.names import parse
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.queue import OperationRecord
from orthocast_services.runtime.telemetry import domain_error
from orthocast_services.runtime.workspace import Workspace

POLL_SECONDS = 1
MAX_ATTEMPTS = 5  # an operation that kills its server must not do so for ever


class Worker:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._stopping = threading.Event()
        self._last_served: dict[str, datetime] = {}  # by project
        self._jobs = {
            method_taking(request).name: (request, job)
            for service in process.services.values()
            for request, job in service.jobs.items()
        }

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._work, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._process.queue.news.set()
            thread.join(self._process.settings.shutdown_seconds)

    def _work(self) -> None:
        news = self._process.queue.news
        while not self._stopping.is_set():
            try:
                if self._run_next():
                    continue
            except Exception as error:
                reason = domain_error(error, self._process.log, "").reason
                self._process.log.warning("queue unreadable", reason=reason)
            news.wait(POLL_SECONDS)
            news.clear()

    def _run_next(self) -> bool:
        process = self._process
        waiting = [found for method in self._jobs for found in process.queue.unfinished(method)]
        process.metrics.queued_operations.set(len(waiting))
        for name in self._in_turn(waiting):
            lease = Lease(
                process.queue.records, name, process.settings.lease_seconds, self._stopping
            )
            if record := lease.acquire():
                with process.metrics.operation_seconds.labels(record.method).time():
                    outcome, details = self._attempt(name, record, lease)
                self._last_served[parse(name).project] = datetime.now(UTC)
                process.metrics.operations.labels(record.method, outcome).inc()
                if "reason" in details:
                    process.metrics.errors.labels(details["reason"]).inc()
                process.log.info(
                    "operation",
                    audit=True,
                    request_id=record.request_id,
                    method=record.method,
                    caller=record.creator,
                    resource=name,
                    outcome=outcome,
                    **details,
                )
                return outcome != "interrupted"
        return False

    def _in_turn(self, waiting: list[tuple[str, OperationRecord]]) -> list[str]:
        """First the projects with the fewest running on any replica, then the longest unserved."""
        running = Counter(parse(name).project for name, record in waiting if record.is_leased)

        def place(found: tuple[str, OperationRecord]) -> tuple[int, datetime, datetime]:
            project, created = parse(found[0]).project, found[1].create_time
            return running[project], max(created, self._last_served.get(project, created)), created

        return [name for name, _ in sorted(waiting, key=place)]

    def _attempt(
        self, name: str, record: OperationRecord, lease: Lease
    ) -> tuple[str, dict[str, str]]:
        try:
            with lease.kept():
                staged = record.result or self._compute(name, record, lease)
                lease.change(lambda now: now.changed(result=staged))
                self._process.catalog.publish(staged)
            lease.change(OperationRecord.ended)
            return "succeeded", {"result": staged.name}
        except (LeaseLostError, UnavailableError, BusyError) as cause:
            with suppress(LeaseLostError, UnavailableError):
                lease.release()
            return "interrupted", {"reason": getattr(cause, "reason", "LEASE_LOST")}
        except Exception as caught:
            error = domain_error(caught, self._process.log, record.request_id)
            with suppress(LeaseLostError):
                lease.change(lambda now: now.failed(error))
            return "failed", {"reason": error.reason}

    def _compute(self, name: str, record: OperationRecord, lease: Lease) -> Entry:
        if record.attempts > MAX_ATTEMPTS:
            raise PreconditionError(
                "TOO_MANY_ATTEMPTS",
                f"{MAX_ATTEMPTS} servers died while running this; they may need more memory.",
            )
        request_type, job = self._jobs[record.method]
        request, project = request_type.FromString(record.request), parse(name).project
        creator = Caller(record.creator, {project: ROLE_SUBMITTER})
        workspace = Workspace(self._process, creator, project, request)
        memory = self._process.memory
        with (
            memory.claim(project) as claim,
            Reservation(memory, claim, lease.checkpoint, waits=lambda: True).reading(),
        ):
            staged: Entry = job(workspace, request, self._process.runner(lease.progress))
        return staged
