"""Finding damage in a store that is in use, and mending what the rest of it allows."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

from orthocast.artifacts.archive import content_hash, kind_name
from orthocast.errors import CorruptError, NotFoundError
from orthocast.store.catalog import Catalog
from orthocast.store.entries import Entry
from orthocast.store.indexes import FOLDERS
from orthocast.store.layout import require
from orthocast.store.objects import Store
from orthocast.store.records import Records
from orthocast.wire.collections import collection_of, kind_in
from orthocast_services.resources.aliases import AliasRecord
from orthocast_services.runtime.queue import OperationRecord, waiting_for
from orthocast_services.upkeep.contents import RECORDS, Archive, Contents, projects_in

SETTLE_SECONDS = 1  # a write in progress can look like damage, so all of it is looked at twice
FROM_A_COPY = "upload or create it again, or restore a backup"


class Damage(NamedTuple):
    name: str
    problem: str
    repair: Callable[[], object] | None = None
    repaired: bool = False


def check(store: Store, *, repair: bool = False) -> list[Damage]:
    """Read every record and every archive. Nothing changes without `repair`."""
    require(store)
    found = []
    for project in projects_in(store):
        suspects = [look for look in _Inspection(store, project).looks() if look()]
        time.sleep(SETTLE_SECONDS if suspects else 0)
        for damage in filter(None, (look() for look in suspects)):
            if repair and damage.repair:
                damage.repair()
            found.append(damage._replace(repaired=repair and damage.repair is not None))
    return found


class _Inspection:
    def __init__(self, store: Store, project: str) -> None:
        self._store, self._catalog = store, Catalog(store)
        self._contents = Contents(store, project)
        self._indexed = set(self._contents.names(*FOLDERS))
        self._recorded: set[str] = set()  # the keys of the archives whose entries were seen

    def looks(self) -> Iterator[Callable[[], Damage | None]]:
        yield from (partial(self._artifact, name) for name in self._contents.artifacts)
        yield from (partial(self._archive, archive) for archive in self._contents.archives)
        yield from (partial(self._record, name) for name in self._contents.names(*RECORDS))

    def _artifact(self, name: str) -> Damage | None:
        try:
            entry = self._catalog.find(name)
        except CorruptError:
            return self._lost_record(self._catalog.recovered(name), "its record is damaged")
        if entry is None:
            return None
        self._recorded.add(entry.archive)
        try:
            self._catalog.read(entry)
        except NotFoundError:
            return None
        except CorruptError:
            return Damage(name, f"its bytes are damaged or missing; {FROM_A_COPY}")
        indexes = self._catalog.indexes
        missing = {
            index: claim
            for index, claim in indexes.listing(entry.identity, entry.held).items()
            if index.key(entry.identity) not in self._indexed and entry.identity not in index
        }
        repair = partial(indexes.add, entry.identity, missing)
        return Damage(name, "an index lacks it", repair) if missing else None

    def _archive(self, archive: Archive) -> Damage | None:
        if archive.key in self._recorded:
            return None
        if not self._contents.is_unrecorded(self._catalog, archive):
            return None
        remove = partial(self._store.remove, archive.key)
        content = stored.content if (stored := self._store.get(archive.key)) else b""
        if content_hash(content) != archive.digest:
            return Damage(archive.key, "these bytes are damaged, and have no record", remove)
        name = f"{self._contents.project}/{collection_of(kind_name(content))}/{archive.digest}"
        if self._catalog.recorded(name):
            return Damage(archive.key, f"these bytes are a spare copy of {name}", remove)
        return self._lost_record(self._catalog.recovered(name), "its record is missing")

    def _lost_record(self, entry: Entry, problem: str) -> Damage:
        with suppress(CorruptError, NotFoundError):
            whole = rebuilt(entry, content := self._catalog.read(entry))
            return Damage(entry.name, problem, partial(self._catalog.restore, whole, content))
        return Damage(entry.name, f"{problem}, and so are its bytes; delete it, or {FROM_A_COPY}")

    def _record(self, name: str) -> Damage | None:
        part = name.split("/")[2]
        try:
            record = Records(self._store, RECORDS[part]).find(name)
        except CorruptError:
            if part in ("aliases", "policy"):  # removing them would lift what they guard
                return Damage(name, "its record is damaged; set it again, or restore a backup")
            remove = partial(self._store.remove, name)
            return Damage(name, "its record is damaged, and can only be removed", remove)
        if isinstance(record, AliasRecord) and not self._catalog.recorded(record.model):
            return Damage(name, f"it points to {record.model}, which is gone; {FROM_A_COPY}")
        if isinstance(record, OperationRecord) and not record.done:
            queue = waiting_for(self._store, record.method)
            if name not in queue:
                return Damage(name, "the queue lacks it", partial(queue.add, name))
        return None


def rebuilt(recovered: Entry, content: bytes) -> Entry:
    """A recovered entry, with what only its archive can tell."""
    value = kind_in(recovered.name.split("/")[2]).unpack(content)
    return recovered.changed(size=len(content), provenance=json.dumps(asdict(value.provenance)))
