"""Backups: a folder of dated stores, each with the checksums of its files.

A backup gets its name only once it is whole, and nothing ever changes or removes one.
"""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from orthocast.errors import CorruptError, NotFoundError, OrthocastError, PreconditionError
from orthocast.store.catalog import Catalog
from orthocast.store.entries import Entry
from orthocast.store.folder import FolderStore
from orthocast.store.layout import (
    IDENTITY_KEY,
    LAYOUT,
    LAYOUT_KEY,
    identity_of,
    initialise,
    is_prepared,
    require,
)
from orthocast.store.objects import Store, Stored, StoreFullError
from orthocast_services.upkeep.contents import projects_in
from orthocast_services.upkeep.copying import Copy

SUMS = "SHA256SUMS"
UNFINISHED = ".unfinished"


class Outcome(NamedTuple):
    backup: Path
    artifacts: int
    size: int
    damaged: list[str]  # and so left out


def back_up(store: Store, folder: Path) -> Outcome:
    """Add a backup of `store` to `folder`. Archives are shared with the one before it."""
    require(store)
    if (folder / LAYOUT_KEY).exists():
        raise PreconditionError("BAD_FOLDER", f"{folder} is itself a store; give another folder.")
    with _workplace(folder) as target:
        identity, latest = identity_of(store), _latest(folder)
        previous = FolderStore(latest) if latest else None
        if previous and identity_of(previous) not in (b"", identity):
            raise PreconditionError(
                "OTHER_STORE",
                f"{folder} has the backups of another store. If this one replaces a lost one, "
                "restore it first; if not, give another folder.",
            )

        def spare(entry: Entry) -> bytes | None:
            with suppress(OrthocastError):
                if previous and (content := Catalog(previous).read(entry)):
                    target.link(entry.archive, previous)
                    return content
            return None

        copy = Copy(store, target, spare)
        for project in projects_in(store):
            copy.project(project)
        require(store)  # a store that is lost meanwhile looks like one that was emptied
        target.put(IDENTITY_KEY, identity)
        target.put(LAYOUT_KEY, LAYOUT)
        _seal(target, copy)
        target.sync()
        backup = target.root.rename(folder / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}Z")
    return _outcome(backup, copy)


def restore(folder: Path, store: Store, project: str | None = None) -> Outcome:
    """Add to `store` what it lacks or has damaged, from a backup or the latest in `folder`."""
    backup = folder if (folder / LAYOUT_KEY).exists() else _latest(folder)
    if backup is None:
        raise NotFoundError("NO_SUCH_BACKUP", f"There is no backup in {folder}.")
    source = _Verified(backup, _wrong_files(backup))
    is_prepared(FolderStore(backup))  # refuses one of a newer release
    projects = [each for each in projects_in(source) if project in (None, each.split("/")[1])]
    if project and not projects:
        raise NotFoundError("NO_SUCH_RESOURCE", f"{backup} has no projects/{project}.")
    store.create()
    is_prepared(store)
    store.mark()  # so that no server takes a half-restored store for a new one
    if project is None and (identity := identity_of(FolderStore(backup))):
        store.put(IDENTITY_KEY, identity)  # it now continues that store's backups
    copy = Copy(source, store)
    for each in projects:
        copy.project(each)
    initialise(store)
    prefix = f"projects/{project}/" if project else ""
    copy.damaged.update(key for key in source.wrong if key.startswith(prefix))
    return _outcome(backup, copy)


@dataclass(frozen=True)
class _Verified(FolderStore):
    """A backup in which a file that fails its checksum reads as damaged."""

    wrong: frozenset[str]

    def get(self, key: str) -> Stored | None:
        return Stored(b"damaged") if key in self.wrong else super().get(key)


@contextmanager
def _workplace(folder: Path) -> Iterator[FolderStore]:
    """An empty store in `folder`, for one backup at a time."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    target = FolderStore(folder / UNFINISHED, syncs_each=False)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        shutil.rmtree(target.root, ignore_errors=True)
        target.create()
        yield target
        os.fsync(descriptor)
    except StoreFullError as error:
        raise PreconditionError("FOLDER_FULL", f"{folder} has no room for a backup.") from error
    finally:
        shutil.rmtree(target.root, ignore_errors=True)
        os.close(descriptor)


def _latest(folder: Path) -> Path | None:
    return max((sums.parent for sums in folder.glob(f"[0-9]*Z/{SUMS}")), default=None)


def _seal(target: FolderStore, copy: Copy) -> None:
    """Read all of it back, and write its checksums as `sha256sum` does."""
    sums = _checksums(target.root)
    for name, entry in copy.artifacts.items():
        if not name.endswith(f"/{sums.get(entry.archive)}"):
            raise CorruptError("CHECKSUM_MISMATCH", f"The copy of {name} was damaged on its way.")
    target.put(SUMS, "".join(f"{digest}  {key}\n" for key, digest in sums.items()).encode())


def _wrong_files(backup: Path) -> frozenset[str]:
    """A plain copy of a store has no list of checksums, and only its archives' names."""
    if not (listed := FolderStore(backup).get(SUMS)):
        return frozenset()
    lines = (line.partition("  ") for line in listed.content.decode(errors="replace").splitlines())
    expected, found = {key: digest for digest, _, key in lines}, _checksums(backup)
    wrong = {key for key, digest in expected.items() if found.get(key) != digest}
    is_cut = any(key.startswith("projects/") for key in found.keys() - expected.keys())
    return frozenset(wrong | ({SUMS} if is_cut else set()))


def _checksums(root: Path) -> Mapping[str, str]:
    def digest(path: Path) -> str:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    files = sorted(path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): digest(path) for path in files}


def _outcome(backup: Path, copy: Copy) -> Outcome:
    sizes = [entry.size for entry in copy.artifacts.values()]
    return Outcome(backup, len(sizes), sum(sizes), sorted(copy.damaged))
