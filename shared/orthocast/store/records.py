"""The mutable things in a store: JSON records that change by compare-and-swap, and sets."""

import random
import time
from collections.abc import Callable, Iterator, MutableSequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Literal, Self, TypeVar, overload

from pydantic import BaseModel, ConfigDict, ValidationError

from orthocast.errors import ConflictError, CorruptError, NotFoundError, UnavailableError
from orthocast.store.objects import Store, Stored, StoreFullError

ATTEMPTS = 50
FENCE = b"removing until "  # then a time, before which nobody may write the key
FENCE_SECONDS = 300  # half of it is longer than a removal can take


class Record(BaseModel):
    # A replica keeps the fields that a newer one added.
    model_config = ConfigDict(
        frozen=True, extra="allow", ser_json_bytes="base64", val_json_bytes="base64"
    )

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


Schema = TypeVar("Schema", bound=Record)
Outcome = TypeVar("Outcome", bound=Record | None)


def not_found(name: str) -> NotFoundError:
    return NotFoundError("NO_SUCH_RESOURCE", f"There is no {name}.")


@dataclass(frozen=True)
class Records(Generic[Schema]):
    """Records of one schema, each stored under its resource name.

    A deleted record becomes an empty object. Were it removed, a writer holding the old version
    could bring it back, because MinIO accepts `If-Match` on a missing key. `remove_deleted` takes
    it away once no such writer can be left.
    """

    store: Store
    schema: type[Schema]
    disposable: bool = False  # a damaged record counts as none

    def find(self, name: str) -> Schema | None:
        return self._parse(name, self.store.get(name))

    def get(self, name: str) -> Schema:
        if (record := self.find(name)) is None:
            raise not_found(name)
        return record

    def list(
        self, folder: str, after: str = "", damaged: MutableSequence[str] | None = None
    ) -> Iterator[tuple[str, Schema]]:
        """The whole records. The names of the others are added to `damaged`."""
        return self.each((f"{folder}/{last}" for last in self.store.list(folder, after)), damaged)

    def each(
        self, names: Iterator[str], damaged: MutableSequence[str] | None = None
    ) -> Iterator[tuple[str, Schema]]:
        for name in names:
            try:
                if (record := self.find(name)) is not None:
                    yield name, record
            except CorruptError:
                if damaged is not None:
                    damaged.append(name)

    def update(
        self,
        name: str,
        change: Callable[[Schema | None], Outcome],
        mend: Callable[[str], Schema | None] | None = None,
    ) -> Outcome:
        """Atomically replace the record by `change(record)`, where None is no record.

        `change` may run many times, even on its own result. `mend(name)` stands in for a damaged
        record.
        """
        for attempt in range(ATTEMPTS):
            stored = self.store.get(name)
            try:
                old = self._parse(name, stored)
            except CorruptError:
                if mend is None:
                    raise
                new = change(mend(name))
            else:
                new = change(old)
                is_same: bool = new == old
                if is_same:
                    return new
            if not _is_fenced(stored) and self._swap(name, new, stored):
                return new
            time.sleep(random.uniform(0, 0.005 * attempt))
        kind = UnavailableError if _is_fenced(stored) else ConflictError
        raise kind("CONTENDED", f"Too many others are changing {name}; try again.")

    @overload
    def amend(self, name: str, change: Callable[[Schema], Outcome]) -> Outcome: ...

    @overload
    def amend(
        self, name: str, change: Callable[[Schema], Outcome], *, or_remove: Literal[True]
    ) -> Outcome | None: ...

    def amend(
        self, name: str, change: Callable[[Schema], Outcome], *, or_remove: bool = False
    ) -> Outcome | None:
        """As `update`, for a record that must exist.

        `or_remove` is for a change that ends the record's use, such as revoking a key. It must not
        fail, so a record that is damaged, or that a full store cannot change, is removed instead.
        """

        def existing(record: Schema | None) -> Outcome:
            if record is None:
                raise not_found(name)
            return change(record)

        try:
            return self.update(name, existing)
        except (CorruptError, StoreFullError):
            if not or_remove:
                raise
            self.store.remove(name)
            return None

    def _swap(self, name: str, new: Record | None, stored: Stored | None) -> bool:
        if new is not None:
            return self.store.swap(name, new.model_dump_json().encode(), stored)
        try:
            return self.store.swap(name, b"", stored)
        except StoreFullError:  # then no other writer can bring it back either
            self.store.remove(name)
            return True

    def _parse(self, name: str, stored: Stored | None) -> Schema | None:
        if stored is None or _is_deleted(stored):
            return None
        try:
            return self.schema.model_validate_json(stored.content)
        except ValidationError as error:
            if self.disposable:
                return None
            raise CorruptError(
                "BAD_RECORD",
                f"The record of {name} is damaged; delete it, create it again, or have the "
                "operator run `orthocast-server check`.",
            ) from error


def remove_deleted(store: Store, name: str, before: datetime | None = None) -> bool:
    """Take away the empty object of a record, if it was deleted before that time.

    S3 has no conditional removal, so a fence keeps writers from the name meanwhile.
    """
    stored = store.get(name)
    if stored is None or not _is_deleted(stored) or _is_fenced(stored):
        return False
    if before and not (stored.time and stored.time < before):
        return False
    until = time.time() + FENCE_SECONDS
    is_ours = store.swap(name, b"%s%d" % (FENCE, until), stored)
    if in_time := is_ours and time.time() < until - FENCE_SECONDS / 2:
        store.remove(name)
    return in_time


def _is_deleted(stored: Stored) -> bool:
    return not stored.content or stored.content.startswith(FENCE)


def _is_fenced(stored: Stored | None) -> bool:
    until = stored.content.removeprefix(FENCE) if stored and _is_deleted(stored) else b""
    return until.isdigit() and int(until) > time.time()


@dataclass(frozen=True)
class NameSet:
    """A set of resource names. Each is an object of its own, so writers never contend."""

    store: Store
    folder: str

    def key(self, name: str) -> str:
        return f"{self.folder}/{_flat(name)}"

    def __contains__(self, name: str) -> bool:
        stored = self.store.get(self.key(name))
        return stored is not None and bool(stored.content)

    def add(self, name: str, note: bytes = b"") -> None:
        self.store.put(self.key(name), note or name.encode())

    def discard(self, name: str) -> None:
        self.store.remove(self.key(name))

    def list(self, after: str = "") -> Iterator[str]:
        return map(member_at, self.store.list(self.folder, _flat(after)))


def member_at(key: str) -> str:
    """The name that a key of a `NameSet` stands for."""
    return key.rpartition("/")[2].replace(".", "/")


def _flat(name: str) -> str:
    return name.replace("/", ".")  # no resource name has a dot
