"""A store in a local folder, which several processes may share."""

import errno
import fcntl
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from orthocast.errors import PreconditionError, UnavailableError
from orthocast.store.objects import Listed, Stored, store_full

MARK = "user.orthocast"
SYNCS_AT_ONCE = 16  # they then share the disk's flushes
_NO_ATTRIBUTES = OSError, AttributeError  # not every file system has them, nor Python on macOS


@dataclass(frozen=True)
class FolderStore:
    root: Path
    # If not, a change is durable only after `sync`, which for many changes is far quicker.
    syncs_each: bool = field(default=True, kw_only=True)

    def exists(self) -> bool:
        return self.root.is_dir()

    def create(self) -> None:
        with _reporting():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def mark(self) -> None:
        with suppress(*_NO_ATTRIBUTES):
            os.setxattr(self.root, MARK, b"store")

    def is_marked(self) -> bool:
        with suppress(*_NO_ATTRIBUTES):
            return MARK in os.listxattr(self.root)
        return False

    def get(self, key: str) -> Stored | None:
        with _reporting(), suppress(FileNotFoundError), (self.root / key).open("rb") as stream:
            return Stored(stream.read(), time=_time(os.fstat(stream.fileno())))
        return None

    def put(self, key: str, content: bytes) -> None:
        with self._locked(key) as path:
            _write(path, content, self.syncs_each)

    def swap(self, key: str, content: bytes, expected: Stored | None) -> bool:
        with self._locked(key) as path:
            unchanged = self.get(key) == expected
            if unchanged:
                _write(path, content, self.syncs_each)
            return unchanged

    def link(self, key: str, other: "FolderStore") -> None:
        """Share the bytes that `other` has under `key`, if the file system can."""
        with self._locked(key) as path, suppress(OSError):
            path.hardlink_to(other.root / key)

    def remove(self, key: str) -> None:
        if (self.root / key).parent.is_dir():  # making it would need room
            with self._locked(key) as path:
                path.unlink(missing_ok=True)
                _partial(path).unlink(missing_ok=True)
                self._prune(path.parent)

    def clear(self, folder: str) -> int:
        removed = 0
        for parent, _, names in os.walk(self.root / folder, topdown=False):
            with self._locked(f"{Path(parent).relative_to(self.root)}/any"):
                for name in names:
                    Path(parent, name).unlink(missing_ok=True)
                self._prune(Path(parent))
            removed += len(names)
        return removed

    def list(self, folder: str, after: str = "") -> Iterator[str]:
        with _reporting():
            for found in self._scan(folder):
                with suppress(FileNotFoundError):
                    if found.name > after and found.is_file() and found.stat().st_size:
                        yield found.name

    def folders(self, folder: str) -> Iterator[str]:
        return (found.name for found in self._scan(folder) if found.is_dir())

    def walk(self, folder: str) -> Iterator[Listed]:
        for found in self._scan(folder):
            key = f"{folder}/{found.name}"
            if found.is_dir():
                yield from self.walk(key)
                continue
            with _reporting(), suppress(FileNotFoundError):
                stat = found.stat()
                yield Listed(key, stat.st_size, _time(stat))

    def sync(self) -> None:
        with _reporting(), ThreadPoolExecutor(SYNCS_AT_ONCE) as pool:
            list(pool.map(_sync, [self.root, *self.root.rglob("*")]))

    def _scan(self, folder: str) -> Iterator[os.DirEntry[str]]:
        with _reporting(), suppress(FileNotFoundError):
            shown = (found for found in os.scandir(self.root / folder) if found.name[0] != ".")
            return iter(sorted(shown, key=lambda found: found.name))
        return iter(())

    @contextmanager
    def _locked(self, key: str) -> Iterator[Path]:
        """Shuts other writers out of the key's folder, and makes the change to it durable."""
        path = self.root / key
        with _reporting():
            while (folder := _lock(path.parent)) is None:
                self.root.stat()  # a store that is gone is not made again
                with suppress(FileNotFoundError, FileExistsError):
                    path.parent.mkdir(parents=True)
            try:
                yield path
                if self.syncs_each:
                    os.fsync(folder)
            finally:
                os.close(folder)

    def _prune(self, folder: Path) -> None:
        """Each label and source has a folder, which must not outlive it. Hold its lock."""
        if folder != self.root:
            with suppress(OSError):
                folder.rmdir()


def _lock(folder: Path) -> int | None:
    """None if the folder is not there, or was pruned while we waited for it."""
    with suppress(FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), folder.stat()):
                return descriptor
        os.close(descriptor)
    return None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _time(stat: os.stat_result) -> datetime:
    return datetime.fromtimestamp(stat.st_mtime, UTC)


def _partial(path: Path) -> Path:
    """Its name is fixed, so that removing a key also removes what a killed writer left."""
    return path.with_name(f".{path.name}.partial")


def _write(path: Path, content: bytes, syncs: bool) -> None:
    try:
        with _partial(path).open("wb") as stream:
            stream.write(content)
            stream.flush()
            if syncs:
                os.fsync(stream.fileno())
        _partial(path).replace(path)
    finally:
        _partial(path).unlink(missing_ok=True)  # or it would keep the last of the room


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise PreconditionError(
            "STORE_REFUSED", f"The store's folder cannot be used: {error.strerror}."
        ) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise store_full(str(error.strerror)) from error
        raise UnavailableError(
            "STORE_UNAVAILABLE", f"The store failed: {error.strerror}."
        ) from error
