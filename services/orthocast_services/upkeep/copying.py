"""Copying one store into another while both are in use.

The copy has all that was acknowledged when it began and not deleted since. Whatever it holds comes
after what it refers to, so the target is whole at every moment.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from orthocast.errors import CorruptError, NotFoundError
from orthocast.store.catalog import RECOVERED, Catalog
from orthocast.store.entries import Entry, name_of
from orthocast.store.objects import Store
from orthocast.store.records import Records
from orthocast_services.resources.aliases import AliasRecord
from orthocast_services.runtime.queue import OperationRecord, waiting_for
from orthocast_services.upkeep.check import rebuilt
from orthocast_services.upkeep.contents import RECORDS, Contents


@dataclass
class Copy:
    source: Store
    target: Store
    spare: Callable[[Entry], bytes | None] = lambda _: None  # an archive from somewhere nearer
    artifacts: dict[str, Entry] = field(default_factory=dict)
    damaged: set[str] = field(default_factory=set)  # and so left out

    def project(self, project: str) -> None:
        contents = Contents(self.source, project)
        for name in contents.artifacts:
            self._artifact(name)
        for name in contents.names(*RECORDS):
            self._record(name)
        copied = {entry.archive for entry in self.artifacts.values()}
        for archive in contents.archives:
            if archive.key not in copied and contents.is_unrecorded(Catalog(self.source), archive):
                self.damaged.add(archive.key)

    def _artifact(self, name: str) -> bool:
        if name in self.artifacts or name in self.damaged:
            return name in self.artifacts
        catalog = Catalog(self.source)
        if (entry := catalog.recorded(name)) is None or entry.state == "deleted":
            return False
        for source in {source for claim in entry.held for source in claim.sources}:
            self._artifact(name_of(source))
        try:
            content = self.spare(entry) or catalog.read(entry)
            whole = rebuilt(entry, content) if entry.creator == RECOVERED else entry
        except NotFoundError:  # deleted meanwhile, or staged with no bytes yet
            return False
        except CorruptError:
            self.damaged.add(name)
            return False
        Catalog(self.target).restore(whole, content)
        self.artifacts[name] = whole
        return True

    def _record(self, name: str) -> None:
        schema = RECORDS[name.split("/")[2]]
        records = Records(self.source, schema)
        try:
            record = records.find(name)
        except CorruptError:
            self.damaged.add(name)
            return
        if isinstance(record, AliasRecord) and not self._artifact(record.model):
            if records.find(name) != record:  # it moved, and its old model was deleted
                self._record(name)
                return
            self.damaged.add(name)
        if isinstance(record, OperationRecord):
            if record.result:
                self._artifact(record.result.name)
            if not record.done:
                waiting_for(self.target, record.method).add(name)
        Records(self.target, schema, disposable=True).update(name, lambda there: there or record)
