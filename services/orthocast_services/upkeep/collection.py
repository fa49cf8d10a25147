"""Removing what has expired, and what nothing refers to, while others write.

Only what has lain untouched for the grace period is a leftover, and each removal is a
compare-and-swap, which loses to a writer who has come back.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta

from orthocast.errors import CorruptError
from orthocast.store.catalog import RENEWAL
from orthocast.store.entries import Entry
from orthocast.store.indexes import FOLDERS
from orthocast.store.objects import Listed, Store, StoreFullError
from orthocast.store.policies import policy_of
from orthocast.store.records import Record, Records, Schema, member_at, remove_deleted
from orthocast.wire.collections import COLLECTIONS
from orthocast_services.resources.aliases import aliased_models, aliases_held
from orthocast_services.runtime.call import RequestRecord
from orthocast_services.runtime.names import parse
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.queue import OperationRecord
from orthocast_services.runtime.telemetry import domain_error
from orthocast_services.upkeep.contents import RECORDS, Contents, projects_in
from orthocast_services.upkeep.findings import findings_in

POLL_SECONDS = 60
SMALLEST_RECORD = 32  # bytes; anything smaller may be what a deleted one left


class Collection:
    """One pass over a project, such as projects/p."""

    def __init__(self, process: Process, project: str) -> None:
        self._process, self._store, self._catalog = process, process.store, process.catalog
        self._now, self._project = datetime.now(UTC), project
        self._before = self._now - timedelta(seconds=process.settings.collect_after_seconds)
        self._contents = Contents(self._store, project)
        self._operations = Records(self._store, OperationRecord)
        self.expired: list[str] = []
        self.leftovers = 0

    def run(self) -> None:
        entries = dict(Records(self._store, Entry).each(iter(self._contents.artifacts)))
        operations = dict(self._operations.each(iter(self._contents.names("operations"))))
        unfinished = [record for record in operations.values() if not record.done]
        self._unpublished(entries, unfinished)
        keep_days = policy_of(self._store, self._project).keep_days
        ends = {part: self._now - timedelta(days) for part, days in keep_days.items()}
        self._expire_artifacts(entries, ends, unfinished)
        self._expire_operations(operations, ends.get("operations"))
        self._requests()
        self._index_members({entry.identity for entry in entries.values()})
        with suppress(StoreFullError):  # these take no room, and removing them needs some
            for found in self._old(*COLLECTIONS, *RECORDS, "locks"):
                if found.size < SMALLEST_RECORD:
                    self.leftovers += remove_deleted(self._store, found.key, self._before)

    def _unpublished(self, entries: dict[str, Entry], unfinished: list[OperationRecord]) -> None:
        awaited = {record.result.name for record in unfinished if record.result}
        for found in self._old(*COLLECTIONS):
            entry = entries.get(found.key)
            if entry and entry.state != "published" and entry.name not in awaited:
                self.leftovers += self._catalog.expire(entry, self._before)

    def _expire_artifacts(
        self,
        entries: dict[str, Entry],
        ends: dict[str, datetime],
        unfinished: list[OperationRecord],
    ) -> None:
        """The newest first, so that a result goes before the source that it held."""
        for entry in sorted(entries.values(), key=lambda each: each.create_time, reverse=True):
            _, _, collection, digest = entry.name.split("/")
            if entry.state != "published" or collection not in ends:
                continue
            end = ends[collection] - RENEWAL
            is_wanted = any(claim.time >= end for claim in entry.held) or any(
                digest.encode() in record.request for record in unfinished
            )
            if not is_wanted and not any(self._catalog.dependents(entry)):
                self._expire(entry, end)

    def _expire(self, entry: Entry, end: datetime) -> None:
        is_model = parse(entry.name).collection == "models"
        held = aliases_held(self._process, self._project) if is_model else nullcontext()
        with suppress(CorruptError), held:  # a damaged alias keeps every model
            is_aliased = entry.name in aliased_models(self._store, self._project, [entry.name])
            if not is_aliased and self._catalog.expire(entry, end):
                self.expired.append(entry.name)

    def _expire_operations(self, records: dict[str, OperationRecord], end: datetime | None) -> None:
        for name, record in records.items():
            if end and record.done and record.create_time < end:
                self._process.queue.dequeue(name, record)
                if _delete_unchanged(self._operations, name, record):
                    self.expired.append(name)

    def _requests(self) -> None:
        """A request id is remembered for as long as its result is there."""
        records = Records(self._store, RequestRecord)
        for name, record in records.each(found.key for found in self._old("requests")):
            result = self._store.get(record.result)
            if not (result and result.content):
                _delete_unchanged(records, name, record)
                self.leftovers += remove_deleted(self._store, name)

    def _index_members(self, seen: set[str]) -> None:
        archived = {archive.life for archive in self._contents.archives}  # `check` may need those
        for found in self._old(*FOLDERS):
            identity = member_at(found.key)
            is_known = identity in seen or identity.rpartition("/")[2] in archived
            if not is_known and not self._catalog.current(identity):
                self._store.remove(found.key)
                self.leftovers += 1

    def _old(self, *parts: str) -> Iterator[Listed]:
        return (found for found in self._contents.under(*parts) if found.time < self._before)


class _Schedule(Record):
    last: float


@contextmanager
def collecting(process: Process) -> Iterator[None]:
    """Collects on a schedule, which the replicas share, and reports what the commands found."""
    stopping, seconds = threading.Event(), process.settings.collect_every_seconds

    def work() -> None:
        while not stopping.wait(min(POLL_SECONDS, seconds)):
            with _logged_failure(process, ""):
                findings = findings_in(process.store)
                process.metrics.backup_time.set(findings.backup_time)
                process.metrics.damaged.set(findings.damaged)
                if _is_our_turn(process.store, seconds):
                    _collect_all(process, stopping)

    threading.Thread(target=work, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _collect_all(process: Process, stopping: threading.Event) -> None:
    store = process.store
    for project in projects_in(store):
        if stopping.is_set():
            return
        with _logged_failure(process, project):
            (done := Collection(process, project)).run()
            if done.expired or done.leftovers:
                fields = {"deleted": done.expired, "leftovers": done.leftovers}
                process.log.info("collected", audit=True, resource=project, **fields)
    before = datetime.now(UTC) - timedelta(seconds=process.settings.collect_after_seconds)
    for found in store.walk("probes"):
        if found.time < before:
            store.remove(found.key)
    for found in store.walk("queue"):
        record = store.get(member_at(found.key))
        if found.time < before and not (record and record.content):
            store.remove(found.key)


def _is_our_turn(store: Store, seconds: float) -> bool:
    ours = _Schedule(last=time.time())

    def take(held: _Schedule | None) -> _Schedule:
        return held if held and ours.last < held.last + seconds else ours

    try:
        return Records(store, _Schedule, disposable=True).update("collected", take) == ours
    except StoreFullError:  # when it is needed most
        return True


def _delete_unchanged(records: Records[Schema], name: str, record: Schema) -> bool:
    return records.update(name, lambda now: None if now == record else now) is None


@contextmanager
def _logged_failure(process: Process, project: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = domain_error(error, process.log, "").reason
        process.metrics.errors.labels(reason).inc()
        process.log.warning("collection failed", resource=project, reason=reason)
