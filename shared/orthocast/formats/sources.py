"""Where input comes from, and its bytes and text within the limits."""

import hashlib
import io
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO, TypeVar

import pandas as pd
import pyarrow as pa

from orthocast import limits
from orthocast.errors import InputError, LimitError, NotFoundError
from orthocast.files import PathLike

Place = TypeVar("Place", bound=PurePath)

BLOCK = 2**20  # characters read at a time
_LONGEST_LINE = 2**23
# What salmon, kallisto, STAR and RSEM call one sample's counts, with genes before transcripts.
_QUANTIFICATIONS = (
    "*quant.genes.sf",
    "*ReadsPerGene.out.tab",
    "*genes.results",
    "*quant.sf",
    "*abundance.tsv",
)
_TENX = re.compile(  # Cell Ranger's files, and the folders between them and their sample's
    r"(?:matrix\.mtx|(?:barcodes|features|genes)\.tsv)(?:\.gz)?$|outs$"
    r"|(?:filtered|raw)_feature_bc_matrix"
)
_LOG = re.compile(r"\.(?:summary|log|json|md|html|pdf)$|README[^/]*$")  # beside a folder's counts
_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"} | {
    b"BZh%d" % level: "bz2" for level in range(1, 10)
}


@dataclass(frozen=True)
class Upload:
    """A file's bytes. `name` labels messages and samples, and is never opened."""

    name: str
    content: bytes


Source = PathLike | pd.DataFrame | Upload


@dataclass(frozen=True)
class File:
    """A file that can be read more than once. Its content tells its format, not its name."""

    name: str
    origin: Path | bytes

    def open(self) -> pa.NativeFile:
        if isinstance(self.origin, bytes):
            return pa.BufferReader(self.origin)
        return pa.OSFile(os.fsencode(self.origin))

    def digest(self) -> str:
        with self.open() as stream:
            digest = hashlib.sha256()
            while chunk := stream.read(2**20):
                digest.update(chunk)
        return digest.hexdigest()

    @cached_property
    def start(self) -> bytes:
        """The first bytes, once decompressed."""
        with self._decompressed() as (stream, _):
            return bytes(stream.read(2**15))

    def content(self) -> bytes:
        """All the bytes, once decompressed."""
        limits.will_hold(self.check_whole())
        with self._decompressed() as (stream, _):
            return bytes(stream.read())

    def is_hdf5(self) -> bool:
        with self.open() as stream:
            return bool(stream.read(4) == b"\x89HDF")

    def is_compressed(self) -> bool:
        return self._codec() is not None

    def blocks(self, *, errors: str = "strict") -> Iterator[str]:
        """The text in pieces of whole lines, with every line ending turned into "\\n"."""
        size, is_measured = 0, False
        with self._decompressed() as (stream, stored):
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors)
            while block := text.read(BLOCK):
                if len(rest := text.readline(_LONGEST_LINE)) == _LONGEST_LINE:
                    raise LimitError(
                        "LINE_TOO_LONG", f"{self.name} has a line of over 8 million characters."
                    )
                size += len(block) + len(rest)
                limits.DECOMPRESSED_BYTES.check(size)
                # Text that expands more than tables do is measured before more of it is parsed.
                if not is_measured and size > 12 * stored.tell():
                    self.check_whole()
                    is_measured = True
                yield block + rest

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from block.removesuffix("\n").split("\n")

    def check_whole(self) -> int:
        """The size once decompressed, found without keeping anything: damage or excess shows."""
        size = 0
        with self._decompressed() as (stream, _):
            while chunk := stream.read(2**20):
                size += len(chunk)
                limits.DECOMPRESSED_BYTES.check(size)
        return size

    def _codec(self) -> str | None:
        with self.open() as stream:
            magic = stream.read(4)
        return _CODECS.get(magic) or _CODECS.get(magic[:2])

    @contextmanager
    def _decompressed(self) -> Iterator[tuple[BinaryIO, pa.NativeFile]]:
        codec = self._codec()
        with self.open() as stored:
            try:
                yield pa.CompressedInputStream(stored, codec) if codec else stored, stored
            except UnicodeDecodeError as error:
                raise InputError(
                    "NOT_TEXT",
                    f"{self.name} is not UTF-8 text, xlsx or Parquet; save it as one of them.",
                ) from error
            except OSError as error:
                raise truncated(self.name, "it cannot be read to its end") from error


def is_uri(source: object) -> bool:
    """Whether `source` names an object in a bucket rather than a file."""
    return isinstance(source, str) and source.startswith("s3://")


def is_anndata(source: object) -> bool:
    return any(kind.__name__ == "AnnData" for kind in type(source).__mro__)


def as_path(source: object) -> Path:
    if not isinstance(source, str | os.PathLike):
        kind = type(source).__name__
        raise InputError("NOT_A_FILE", f"Give a file's path or a pandas DataFrame, not a {kind}.")
    return Path(source)


def load(source: PathLike | Upload | File) -> File:
    if isinstance(source, File):
        return source
    if isinstance(source, Upload):
        limits.UPLOAD_BYTES.check(len(source.content))
        return File(source.name, source.content)
    if is_uri(source):
        raise InputError(
            "NOT_A_FILE",
            f"{source} is in a bucket. Only a server reads those, for an experiment's own files; "
            "use `server`, or download it.",
        )
    path = as_path(source).expanduser()
    if not path.exists():
        raise NotFoundError("NO_SUCH_FILE", f"There is no file at {source}.")
    if path.is_dir():
        raise InputError("NOT_A_FILE", f"{source} is a folder; name a file in it.")
    if path.is_file():
        file = File(_name(path.absolute()), path)
        if not file.is_hdf5():  # of which only a block is ever held
            limits.DECOMPRESSED_BYTES.check(path.stat().st_size)
        return file
    with path.open("rb") as pipe:  # can be read only once
        content = bytearray()
        while chunk := pipe.read(2**20):
            content += chunk
            limits.UPLOAD_BYTES.check(len(content))
    return File(path.name, bytes(content))


def _name(path: PurePath) -> str:
    """A file that is called the same for every sample takes the name of its sample's folder."""
    if f"*{path.name.removesuffix('.gz')}" not in _QUANTIFICATIONS and not _TENX.match(path.name):
        return path.name
    folders = (folder.name for folder in path.parents)
    return f"{next(name for name in folders if not _TENX.match(name))}/{path.name}"


def file_or_frame(source: Source | File) -> File | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else load(source)


def files_in(source: Source) -> list[Source]:
    """The files of a folder that may hold samples, by name; anything else stands for itself."""
    if (
        isinstance(source, Upload | pd.DataFrame)
        or is_anndata(source)
        or not as_path(source).is_dir()
    ):
        return [source]
    return [*_sample_files(lambda pattern: filter(Path.is_file, Path(source).glob(pattern)))]


def uploads_in(uploads: Sequence[Upload]) -> list[Upload]:
    """What `files_in` gives for a folder that was sent whole, each file under its path."""
    paths = {PurePosixPath("/" + upload.name.lstrip("/")): upload for upload in uploads}
    if len(paths) < max(len(uploads), 2) or not all("/" in upload.name for upload in uploads):
        return list(uploads)
    folder = PurePosixPath(posixpath.commonpath(paths))

    def glob(pattern: str) -> Iterator[PurePosixPath]:
        depth = len((folder / pattern).parts)
        return (path for path in paths if len(path.parts) == depth and path.match(pattern))

    return [Upload(_name(path), paths[path].content) for path in _sample_files(glob)]


def _sample_files(glob: Callable[[str], Iterable[Place]]) -> list[Place]:
    """Where a quantifier's own files are among them, or in a folder each, the rest are its logs."""

    def visible(*patterns: str) -> list[Place]:
        paths = sorted(path for pattern in patterns for path in glob(pattern))
        return [path for path in paths if not path.name.startswith((".", "~$"))]

    for name in _QUANTIFICATIONS:
        for depth in ("", "*/"):
            if len(found := visible(depth + name, f"{depth}{name}.gz")) > 1:
                return found
    for depth in (
        "",
        *(f"{up}filtered_feature_bc_matrix/" for up in ("", "outs/", "*/", "*/outs/")),
        "*/",
    ):
        if visible(f"{depth}*.mtx", f"{depth}*.mtx.gz"):
            return visible(f"{depth}*", *["*.[ct]sv", "*.[ct]sv.gz"] * bool(depth))
    return [path for path in visible("*") or visible("*/*") if not _LOG.search(str(path))]


def truncated(name: str, sign: str) -> InputError:
    return InputError(
        "TRUNCATED_FILE", f"{name} is truncated or damaged: {sign}. Download or export it again."
    )
