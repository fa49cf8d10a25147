"""What a project keeps in the store, key by key."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from orthocast.store.catalog import Catalog
from orthocast.store.objects import Listed, Store
from orthocast.store.policies import Policy
from orthocast.store.records import Record
from orthocast.wire.collections import COLLECTIONS
from orthocast_services.resources.aliases import AliasRecord
from orthocast_services.runtime.call import RequestRecord
from orthocast_services.runtime.credentials import KeyRecord
from orthocast_services.runtime.queue import OperationRecord

# The records that are not of artifacts, by the part of their key that follows the project.
RECORDS: dict[str, type[Record]] = {
    "policy": Policy,
    "keys": KeyRecord,
    "aliases": AliasRecord,
    "operations": OperationRecord,
    "requests": RequestRecord,
}


def projects_in(store: Store) -> list[str]:
    return sorted(f"projects/{project}" for project in store.folders("projects"))


class Archive(NamedTuple):
    key: str
    digest: str
    life: str
    size: int


class Contents:
    """One listing of a project, such as projects/p. Others may have written since."""

    def __init__(self, store: Store, project: str) -> None:
        self.project = project
        self.objects = list(store.walk(project))
        self._parts: dict[str, list[Listed]] = defaultdict(list)
        for found in self.objects:
            self._parts[found.key.split("/")[2]].append(found)

    def under(self, *parts: str) -> list[Listed]:
        return [found for part in parts for found in self._parts[part]]

    def names(self, *parts: str) -> list[str]:
        """Of the records that are not deleted."""
        return [found.key for found in self.under(*parts) if found.size]

    @property
    def artifacts(self) -> list[str]:
        return self.names(*COLLECTIONS)

    @property
    def archives(self) -> Iterator[Archive]:
        for found in self.under("archives"):
            digest, _, rest = found.key.rpartition("/")[2].partition(".")
            yield Archive(found.key, digest, rest.removesuffix(".zip"), found.size)

    def is_unrecorded(self, catalog: Catalog, archive: Archive) -> bool:
        """An entry outlives its archive, so one without has lost it."""
        names = (f"{self.project}/{collection}/{archive.digest}" for collection in COLLECTIONS)
        is_recorded = any(catalog.current(f"{name}/{archive.life}") for name in names)
        return not is_recorded and catalog.store.get(archive.key) is not None
