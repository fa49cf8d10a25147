"""A frozen dataclass as a zip archive: a JSON manifest, Parquet tables and `.npy` arrays.

"Stored formats" in docs/architecture.md is the specification. Equal values give equal bytes.
"""

import dataclasses
import hashlib
import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import IO, Any, Generic, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from orthocast import limits
from orthocast.errors import CorruptError, InputError, NotFoundError, PreconditionError
from orthocast.files import PathLike, replacing
from orthocast.notes import WarningNote

Value = TypeVar("Value")
Decoder = Callable[[Any, Any], Any]  # (a stored field, its type) → its value

Members = dict[str, list[Any]]  # the parts of each, as bytes or a view of them

_SPOOLED_BYTES = 2**27
MANIFEST = "manifest.json"
_BAD_BYTES = (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, OSError, RuntimeError)
_BAD_FIELDS = (AttributeError, LookupError, TypeError, ValueError)
_UNREAD = object()
_hints_of: Callable[[Any], dict[str, Any]] = cache(get_type_hints)
_PLAIN = {"PLAIN", "RLE"}  # the second is for gaps and flags
_SCALARS = {str: (str,), bool: (bool,), int: (int,), float: (int, float)}


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Kind(Generic[Value]):
    """One kind of artifact. The fields of `schema` are its stored format, at `version`.

    `migrations` has, for an earlier version, what makes today's value from its stored fields. A
    version that only lacks fields with defaults needs none.
    """

    name: str
    schema: type[Value]
    version: int = 1
    migrations: Mapping[int, Callable[[dict[str, Any], Decoder], Value]] = dataclasses.field(
        default_factory=dict, compare=False
    )

    def pack(self, value: Value) -> bytes:
        self._write(value, buffer := io.BytesIO())
        return buffer.getvalue()

    def _write(self, value: Value, stream: IO[bytes]) -> None:
        members: Members = {}
        fields = _encode(value, self.name, members)
        manifest = {"kind": self.name, "format_version": self.version, "fields": fields}
        members[MANIFEST] = [json.dumps(manifest, indent=1).encode()]
        with zipfile.ZipFile(stream, "w") as archive:
            for name, parts in members.items():
                member = zipfile.ZipInfo(name)  # its date is fixed
                member.file_size = sum(map(len, parts))
                with archive.open(member, "w") as content:
                    content.writelines(parts)

    def unpack(self, content: bytes | Path, unread: Iterable[str] = ()) -> Value:
        """The tables and optional fields named in `unread` are left empty."""
        with _opened(content, self.name) as (archive, manifest):
            self._check(manifest["kind"], manifest["format_version"])
            decode = partial(_decode, archive=archive)
            if migrate := self.migrations.get(manifest["format_version"]):
                return migrate(manifest["fields"], decode)
            value: Value = decode(manifest["fields"] | dict.fromkeys(unread, _UNREAD), self.schema)
            return value

    def save(self, value: Value, path: PathLike) -> None:
        with replacing(path) as stream:
            stream.write(self.pack(value))

    def load(self, path: PathLike) -> Value:
        if not Path(path).is_file():
            raise NotFoundError("NO_SUCH_FILE", f"There is no {self.name} file at {path}.")
        return self.unpack(Path(path))

    def resolve(self, source: Value | PathLike) -> Value:
        """`source` itself, or what the file at `source` holds."""
        return source if isinstance(source, self.schema) else self.load(str(source))

    def digest(self, value: Value) -> str:
        """The hash of `pack`, without a second copy of what may fill most of the memory."""
        with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as stream:
            self._write(value, stream)
            stream.seek(0)
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def _check(self, kind: str, version: int) -> None:
        if kind != self.name:
            raise InputError("WRONG_ARTIFACT", f"This is an Orthocast {kind}, not a {self.name}.")
        if version > self.version:
            raise PreconditionError(
                "NEWER_FORMAT", f"This {kind} has format version {version}; upgrade Orthocast."
            )


def kind_name(content: bytes | Path) -> str:
    with _opened(content, "artifact") as (_, manifest):
        return str(manifest["kind"])


class _Archive(zipfile.ZipFile):
    """Says how much has been unpacked from it in all, before each part is."""

    _unpacked = 0

    def will_unpack(self, size: int) -> None:
        limits.DECOMPRESSED_BYTES.check(size)
        self._unpacked += size
        limits.will_use(self._unpacked)

    def member(self, name: str) -> bytes:
        self.will_unpack(self.getinfo(name).file_size)
        return self.read(name)


@contextmanager
def _opened(content: bytes | Path, what: str) -> Iterator[tuple[_Archive, Any]]:
    """The archive and its manifest. Whatever damage the block meets becomes one error."""
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
        try:
            archive = _Archive(stream)
            limits.DECOMPRESSED_BYTES.check(sum(member.file_size for member in archive.infolist()))
            yield archive, json.loads(archive.member(MANIFEST))
        except (*_BAD_BYTES, *_BAD_FIELDS) as error:
            raise CorruptError(
                "BAD_ARTIFACT", f"This is not an Orthocast {what}, or it is damaged: {error}."
            ) from error


def _encode(value: Any, path: str, members: Members) -> Any:
    """The JSON form of `value`, in which a table or an array is the name of its member."""
    if isinstance(value, pd.DataFrame):
        table, buffer = pa.Table.from_pandas(value, nthreads=1), pa.BufferOutputStream()
        pq.write_table(
            table, buffer, compression="zstd", use_dictionary=False, write_statistics=False
        )
        members[name := f"{path}.parquet"] = [buffer.getvalue()]
        return name
    if isinstance(value, np.ndarray):
        array, header = np.asarray(value, order="C"), io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, np.lib.format.header_data_from_array_1_0(array)
        )
        parts = np.array_split(array.reshape(-1).view(np.uint8), 1 + array.nbytes // 2**24)
        members[name := f"{path}.npy"] = [header.getvalue(), *parts]
        return name
    if isinstance(value, WarningNote):
        return value.document()
    if dataclasses.is_dataclass(value):
        return {
            field.name: _encode(getattr(value, field.name), f"{path}/{field.name}", members)
            for field in dataclasses.fields(value)
        }
    if isinstance(value, dict):  # keys may be users' text, so members are named by position
        return {
            key: _encode(value[key], f"{path}/{position}", members)
            for position, key in enumerate(sorted(value))
        }
    if isinstance(value, tuple | list):
        return [_encode(item, f"{path}/{position}", members) for position, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def _decode(stored: Any, hint: Any, archive: _Archive) -> Any:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if stored in (None, _UNREAD) and (hint is Any or NoneType in arguments):
        return None
    if origin in (Union, UnionType):
        choices = [argument for argument in arguments if argument is not NoneType]
        return _decode(stored, choices[0], archive) if len(choices) == 1 else stored
    if origin is pd.DataFrame:
        return pd.DataFrame() if stored is _UNREAD else _read_table(archive, stored)
    if origin is np.ndarray:
        return _read_array(archive.member(stored))
    if isinstance(origin, type) and dataclasses.is_dataclass(origin):
        hints = _hints_of(origin)
        return origin(**{key: _decode(item, hints[key], archive) for key, item in stored.items()})
    if origin is dict:
        return {key: _decode(item, arguments[1], archive) for key, item in stored.items()}
    if origin in (tuple, list):
        return origin(_decode(item, arguments[0], archive) for item in stored)
    return _decode_scalar(stored, origin, arguments)


def _decode_scalar(stored: Any, origin: Any, arguments: tuple[Any, ...]) -> Any:
    if origin is str and isinstance(stored, dict):
        return WarningNote(stored["code"], stored["message"])
    if origin is Literal and stored not in arguments:
        raise ValueError(f"{stored!r} is none of {arguments}")
    if origin in _SCALARS and not isinstance(stored, _SCALARS[origin]):
        raise ValueError(f"{stored!r} is not of type {origin.__name__}")
    return stored


def _read_table(archive: _Archive, name: str) -> pd.DataFrame:
    file = pq.ParquetFile(pa.BufferReader(archive.member(name)))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    # Only plain values unpack to a size that is known beforehand.
    if any({*c.encodings} - _PLAIN or c.physical_type == "FIXED_LEN_BYTE_ARRAY" for c in chunks):
        raise ValueError("a table is not plainly encoded")
    sizes = (max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks)
    archive.will_unpack(sum(sizes))
    table: pd.DataFrame = file.read(use_threads=False).to_pandas(use_threads=False)
    return table


def _read_array(content: bytes) -> Any:
    """A read-only view of `content`: no copy is made, and no header can ask for more memory."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
