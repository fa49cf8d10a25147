"""A store in a bucket of MinIO or any other S3 server."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path

import urllib3
from minio import Minio
from minio.commonconfig import Tags
from minio.credentials.providers import StaticProvider
from minio.error import MinioException, S3Error

from orthocast.errors import OrthocastError, PreconditionError, UnavailableError
from orthocast.store.identity import Identity, Renewed
from orthocast.store.objects import Listed, Stored, store_full

PART_BYTES = 5 * 2**30  # S3's largest; a killed multipart upload would leave unlisted bytes behind
MARK = "orthocast"
# A disk that fills in mid-write makes MinIO blame the body, which we always send whole, or give an
# InternalError with the system's words.
_FULL = {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded", "IncompleteBody"}
_NO_SPACE = "no space left on device"
# The answers that no retry will change, under what the operator should check.
_REFUSALS = {
    "ORTHOCAST_S3_ACCESS_KEY and ORTHOCAST_S3_SECRET_KEY, or ORTHOCAST_S3_IDENTITY, and their "
    "rights to the bucket": {"AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch"},
    "ORTHOCAST_S3_REGION": {
        "AuthorizationHeaderMalformed",
        "AuthorizationQueryParametersError",
        "AuthorizationParametersError",
        "IllegalLocationConstraintException",
        "InvalidRegion",
        "PermanentRedirect",
    },
    "the bucket's name in ORTHOCAST_STORE": {"InvalidBucketName", "BucketAlreadyExists"},
    "this machine's clock": {"RequestTimeTooSkewed"},
}
_ABSENT = "NoSuchKey", "NoSuchBucket"


@dataclass(frozen=True)
class Revision:
    """An object as it was when it was described."""

    key: str
    size: int
    etag: str


@dataclass(frozen=True)
class S3Store:
    """Only settings, so that it can be sent to a cluster's workers."""

    bucket: str
    endpoint: str
    access_key: str
    secret_key: str = field(repr=False)
    region: str = "us-east-1"
    authority: Path | None = None
    identity: Identity | None = None  # in place of the keys

    @property
    def _client(self) -> Minio:
        return _connect(self)[0]

    def exists(self) -> bool:
        with _reporting(unless=["NoSuchBucket"]):  # a HEAD would not say why it is refused
            next(self._client.list_objects(self.bucket), None)
            return True
        return False

    def create(self) -> None:
        if not self.exists():
            with _reporting(unless=["BucketAlreadyOwnedByYou"]):
                self._client.make_bucket(self.bucket)

    def mark(self) -> None:
        with suppress(OrthocastError), _reporting():  # the key may have no right to tags
            tags = self._client.get_bucket_tags(self.bucket) or Tags.new_bucket_tags()
            if MARK not in tags:
                tags[MARK] = "store"
                self._client.set_bucket_tags(self.bucket, tags)

    def is_marked(self) -> bool:
        with _reporting(unless=["NoSuchBucket", "AccessDenied", "NotImplemented"]):
            return MARK in (self._client.get_bucket_tags(self.bucket) or ())
        return False

    def get(self, key: str) -> Stored | None:
        with _reporting(unless=["NoSuchKey"]), self._opened(key) as response:
            second = parsedate_to_datetime(response.headers["Last-Modified"])
            return Stored(response.read(), response.headers["ETag"], second + timedelta(seconds=1))
        return None

    def describe(self, key: str) -> Revision | None:
        with _reporting(unless=_ABSENT):
            found = self._client.stat_object(self.bucket, key)
            return Revision(key, found.size or 0, found.etag or "")
        return None

    def read(self, revision: Revision) -> bytes:
        """No more than was described: not a newer object, and not a Content-Encoding unpacked."""
        with _reporting(), self._opened(revision.key, etag=revision.etag) as response:
            return response.read(decode_content=False)

    @contextmanager
    def _opened(self, key: str, *, etag: str | None = None) -> Iterator[urllib3.BaseHTTPResponse]:
        response = self._client.get_object(
            self.bucket, key, request_headers=None if etag is None else {"If-Match": f'"{etag}"'}
        )
        try:
            yield response
        finally:
            response.close()
            response.release_conn()

    def put(self, key: str, content: bytes) -> None:
        with _reporting():
            self._client.put_object(
                self.bucket, key, io.BytesIO(content), len(content), part_size=PART_BYTES
            )

    def swap(self, key: str, content: bytes, expected: Stored | None) -> bool:
        # `put_object` cannot send a condition, but a presigned request can.
        url = self._client.presigned_put_object(self.bucket, key, timedelta(minutes=15))
        condition = {"If-Match": expected.etag} if expected else {"If-None-Match": "*"}
        with _reporting():
            response = _connect(self)[1].request("PUT", url, body=content, headers=condition)
        found = re.search(rb"<Code>(\w+)</Code>", response.data)
        code = found[1].decode() if found else f"HTTP {response.status}"
        # 501: the condition is not implemented.
        if response.status not in (200, 409, 412, 501) and code != "NoSuchKey":
            raise _failure(code, response.data.decode(errors="replace"))
        return response.status == 200

    def remove(self, key: str) -> None:
        with _reporting():  # in a versioned bucket, a plain delete would only hide the bytes
            for copy in list(self._client.list_objects(self.bucket, key, include_version=True)):
                if copy.object_name == key:
                    self._client.remove_object(self.bucket, key, copy.version_id)

    def clear(self, folder: str) -> int:
        with _reporting():
            copies = list(
                self._client.list_objects(
                    self.bucket, f"{folder}/", recursive=True, include_version=True
                )
            )
            for copy in reversed(copies):  # oldest first, so that none shows again meanwhile
                self._client.remove_object(self.bucket, str(copy.object_name), copy.version_id)
        return len(copies)

    def list(self, folder: str, after: str = "") -> Iterator[str]:
        prefix = f"{folder}/"
        with _reporting():
            start = prefix + after if after else None
            for found in self._client.list_objects(self.bucket, prefix, start_after=start):
                if found.size and found.object_name:
                    yield found.object_name.removeprefix(prefix)

    def folders(self, folder: str) -> Iterator[str]:
        with _reporting():
            for found in self._client.list_objects(self.bucket, f"{folder}/"):
                if found.is_dir:
                    yield str(found.object_name).split("/")[-2]

    def walk(self, folder: str) -> Iterator[Listed]:
        with _reporting():
            for found in self._client.list_objects(self.bucket, f"{folder}/", recursive=True):
                time = found.last_modified or datetime.now(UTC)
                yield Listed(str(found.object_name), found.size or 0, time)


@cache
def _connect(store: S3Store) -> tuple[Minio, urllib3.PoolManager]:
    url = urllib3.util.parse_url(store.endpoint)
    http = urllib3.PoolManager(
        maxsize=32,
        timeout=urllib3.Timeout(connect=3, read=30),
        # A MinIO that is starting asks for a minute's wait, but is ready within a second.
        retries=urllib3.Retry(total=1, respect_retry_after_header=False),
        ca_certs=store.authority and str(store.authority),
    )
    client = Minio(
        url.netloc or "",
        credentials=Renewed(store.identity, http)
        if store.identity
        else StaticProvider(store.access_key, store.secret_key),
        secure=url.scheme != "http",
        region=store.region,
        http_client=http,
    )
    return client, http


@contextmanager
def _reporting(unless: Sequence[str] = ()) -> Iterator[None]:
    """Turns failures into domain errors that quote no URL, since a presigned one is a secret."""
    try:
        yield
    except S3Error as error:
        if error.code not in unless:
            raise _failure(str(error.code), str(error.message)) from error
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        cause = type(getattr(error, "reason", None) or error).__name__
        settings = "ORTHOCAST_S3_ENDPOINT" + " and ORTHOCAST_S3_CA" * (cause == "SSLError")
        raise UnavailableError(
            "STORE_UNAVAILABLE", f"The store failed ({cause}); try again, or check {settings}."
        ) from error


def _failure(code: str, text: str) -> OrthocastError:
    if code in _FULL:
        return store_full(code)
    if _NO_SPACE in text:
        return store_full(_NO_SPACE)
    for advice, codes in _REFUSALS.items():
        if code in codes:
            return PreconditionError("STORE_REFUSED", f"The store answered {code}; check {advice}.")
    return UnavailableError("STORE_UNAVAILABLE", f"The store failed ({code}); try again.")
