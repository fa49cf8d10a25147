"""A connection to one project on a server, and the steps that all verbs share."""

import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd
from google.protobuf.message import Message

from orthocast.addresses import is_loopback
from orthocast.artifacts.archive import Kind, content_hash
from orthocast.errors import AuthenticationError, CorruptError, InputError, NotFoundError
from orthocast.files import PathLike
from orthocast.runner import Runner
from orthocast.v1 import artifacts_pb2 as pb
from orthocast.wire.channel import Channel, Tls
from orthocast.wire.chunks import header_of
from orthocast.wire.collections import collection_of
from orthocast.wire.table import frame_of

Value = TypeVar("Value")

_SAMPLE_DATA = "datasets", "effects"  # always labelled, so that deleting by label reaches them


def is_hash(reference: object) -> bool:
    """Whether `reference` is the last part of an artifact's name."""
    return len(str(reference)) == 64 and str(reference).isalnum()


def collection_in(name: str) -> str:
    return "".join(name.split("/")[2:3])


def parse_labels(pairs: list[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError("BAD_LABELS", f"A label is KEY=VALUE, not {wrong[0]!r}.")
    return {key: value for key, _, value in (pair.partition("=") for pair in pairs)}


class Session:
    def __init__(
        self,
        address: str,
        *,
        project: str | None = None,
        api_key: str | Callable[[], str] | None = None,
        tls_ca: PathLike | None = None,
        client_cert: PathLike | None = None,
        client_key: PathLike | None = None,
        labels: Mapping[str, str] | None = None,
        timeout: float = 3600,
        patience: float = 10,
    ) -> None:
        """An option that is left out, up to `labels`, is read from ORTHOCAST_<OPTION>.

        `api_key` may be an OIDC token, or a function that gives a current one for each call; the
        file ORTHOCAST_API_KEY_FILE is read for each call too. TLS is used beyond loopback, and
        whenever one of its files is given. `labels` go on all that is created. A call may take
        `timeout` seconds, and is tried again for `patience` seconds while the server is
        unavailable.
        """
        files = {"TLS_CA": tls_ca, "CLIENT_CERT": client_cert, "CLIENT_KEY": client_key}
        paths = [path or _setting(name) for name, path in files.items()]
        tls = Tls(*(Path(path) if path else None for path in paths))
        self._key_source = _key_source(api_key or _setting("API_KEY"), _setting("API_KEY_FILE"))
        self.parent = f"projects/{project or _setting('PROJECT') or 'default'}"
        self.labels = dict(labels or parse_labels([*filter(None, _setting("LABELS").split(","))]))
        self._timeout, self._patience = timeout, patience
        self._channel = Channel(address, tls if any(paths) or not is_loopback(address) else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def labelled(self, /, **labels: object) -> Self:
        """A client on the same connection that adds `labels` to all it creates."""
        other = copy(self)
        other.labels = self.labels | {key: str(value) for key, value in labels.items()}
        return other

    def call(self, request: Message, *files: bytes, patience: float = 0) -> Any:
        """Any method of the API: its response, or the list of them if it streams."""
        send = partial(
            self._channel.call,
            request,
            *files,
            timeout=self._timeout,
            patience=patience or self._patience,
        )
        metadata = self._metadata()
        try:
            return send(metadata=metadata)
        except AuthenticationError:
            if (renewed := self._metadata()) == metadata:
                raise
            return send(metadata=renewed)  # the token ran out on the way

    def creating(self) -> dict[str, Any]:
        """The fields of a request that creates something."""
        try:
            "".join([*self.labels, *self.labels.values()]).encode()
        except UnicodeEncodeError:
            raise InputError("BAD_LABELS", "A label is not UTF-8 text.") from None
        return {"parent": self.parent, "request_id": secrets.token_hex(16), "labels": self.labels}

    def uploading(self, runner: Runner) -> Runner:
        """What sends the several files of one request."""
        return runner.here()

    def is_name(self, source: object) -> bool:
        """Whether `source` names a resource on a server rather than a file."""
        is_text = isinstance(source, str | os.PathLike)
        return is_text and str(source).startswith("projects/") and not Path(str(source)).exists()

    def full_name(self, collection: str, reference: str) -> str:
        return reference if "/" in reference else f"{self.parent}/{collection}/{reference}"

    def stored(self, kind: Kind[Value], source: Value | PathLike | None) -> str:
        """How the server knows `source`: a value or a file is uploaded, and a name is kept."""
        if source is None:
            return ""
        if isinstance(source, kind.schema):
            return self.put(kind.name, kind.pack(source))
        if self.is_name(source) or is_hash(source):
            return str(source)
        if not Path(str(source)).is_file():
            raise NotFoundError("NO_SUCH_FILE", f"There is no {kind.name} file at {source}.")
        return self.put(kind.name, Path(str(source)).read_bytes())

    def put(self, kind: str, content: bytes, *, labelled: bool = False) -> str:
        """Upload a packed artifact. Unless it is to be `labelled`, a whole copy is left be."""
        collection = collection_of(kind)
        header = header_of(kind, content)
        labelled |= bool(self.labels) and collection in _SAMPLE_DATA
        if not labelled:
            with suppress(NotFoundError, CorruptError):
                name = self.full_name(collection, header.sha256)
                return str(self.call(pb.GetArtifactRequest(name=name, verify=True)).name)
        fields = self.creating() if labelled else {"parent": self.parent}
        request = pb.UploadArtifactRequest(**fields, collection=collection, file=header)
        return str(self.call(request, content).name)

    def read(self, name: str, table: str = "") -> pd.DataFrame:
        """The main table of an artifact, or another of its tables."""
        return frame_of(self.call(pb.ReadArtifactRequest(name=name, table=table)))

    def download(self, name: str) -> bytes:
        """An artifact as the bytes of its file."""
        content = b"".join(part.chunk for part in self.call(pb.DownloadArtifactRequest(name=name)))
        if not name.endswith(content_hash(content)):
            raise CorruptError("CHECKSUM_MISMATCH", f"{name} was damaged on its way here.")
        return content

    def _metadata(self) -> list[tuple[str, str]]:
        try:
            key = self._key_source().strip()
        except Exception as error:
            raise AuthenticationError("NO_CREDENTIAL", f"No token could be had: {error}") from error
        if not (key.isascii() and key.isprintable()):
            raise InputError("BAD_CREDENTIAL", "The API key has characters that no key has.")
        return [("authorization", f"Bearer {key}")] if key else []


def _key_source(key: str | Callable[[], str], file: str) -> Callable[[], str]:
    if callable(key):
        return key
    return Path(file).read_text if file and not key else lambda: key


def _setting(name: str) -> str:
    return os.environ.get(f"ORTHOCAST_{name}", "")
