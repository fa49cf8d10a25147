"""One attempt's hold on an operation. Every change is a compare-and-swap that names the holder."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from orthocast.errors import ConflictError, UnavailableError
from orthocast.store.records import Records
from orthocast_services.runtime.queue import OperationRecord


class LeaseLostError(Exception):
    """The operation was cancelled or taken over, or this process is stopping."""


class Lease:
    def __init__(
        self,
        records: Records[OperationRecord],
        name: str,
        seconds: float,
        stopping: threading.Event,
    ) -> None:
        self._records, self._name, self._seconds = records, name, seconds
        self._holder = secrets.token_hex(8)
        self._stopping, self._lost = stopping, threading.Event()
        self._progress = ("starting", 0, 1)

    def acquire(self) -> OperationRecord | None:
        """The operation, unless it is done or someone else holds it."""

        def claim(now: OperationRecord | None) -> OperationRecord | None:
            if now is None or now.done or now.is_leased:
                return now
            return self._renewed(now).changed(holder=self._holder, attempts=now.attempts + 1)

        record = self._records.update(self._name, claim)
        return record if record and record.holder == self._holder else None

    def change(self, change: Callable[[OperationRecord], OperationRecord]) -> OperationRecord:
        def if_held(now: OperationRecord | None) -> OperationRecord:
            if now is None or now.holder != self._holder:
                self._lost.set()
                raise LeaseLostError
            return change(now.changed(progress=self._progress))

        return self._records.update(self._name, if_held)

    def release(self) -> None:
        """Let anyone start again at once. An attempt that is given up does not count."""
        self.change(lambda now: now.changed(holder="", lease_end=0, attempts=now.attempts - 1))

    def checkpoint(self) -> None:
        if self._lost.is_set() or self._stopping.is_set():
            raise LeaseLostError

    def progress(self, stage: str, done: int, total: int) -> None:
        self.checkpoint()
        self._progress = stage, done, total

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renews the lease, and records progress, until the block ends."""
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(min(1, self._seconds / 5)) and not self._lost.is_set():
                with suppress(LeaseLostError, UnavailableError, ConflictError):
                    self.change(self._renewed)

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            finished.set()
            renewer.join()

    def _renewed(self, record: OperationRecord) -> OperationRecord:
        return record.changed(lease_end=time.time() + self._seconds)
