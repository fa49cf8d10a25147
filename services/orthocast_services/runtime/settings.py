"""The server's settings. Each is the variable ORTHOCAST_<NAME>; docs/server.md lists them."""

import os
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import (
    Field,
    FilePath,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from orthocast.addresses import host_of, is_loopback
from orthocast.errors import InputError
from orthocast.limits import GIB
from orthocast.store.folder import FolderStore
from orthocast.store.objects import Store
from orthocast.store.s3 import S3Store
from orthocast.wire.channel import Tls
from orthocast_services.runtime.inputs import BUCKET, folder_at
from orthocast_services.runtime.memory import available_bytes
from orthocast_services.runtime.names import SEGMENT

RoleName = Literal["reader", "submitter", "writer", "admin"]
ADMIN_KEY_LENGTH = 32


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ORTHOCAST_", env_ignore_empty=True, frozen=True)

    listen: str = "127.0.0.1:50051"
    metrics_listen: str = "127.0.0.1:0"
    peers: dict[str, str] = {}  # service → address, for those that other processes run

    store: str = "~/.local/share/orthocast/store"
    s3_endpoint: str = ""
    s3_access_key: str = ""
    s3_secret_key: SecretStr = SecretStr("")
    s3_region: str = "us-east-1"
    s3_ca: FilePath | None = None
    input_buckets: dict[str, list[str]] = {}  # project → the s3://bucket[/folder] that it may read

    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    tls_client_ca: FilePath | None = None
    tls_ca: FilePath | None = None
    trusted_network: bool = False

    admin_key: SecretStr = SecretStr("")
    require_keys: bool = False
    oidc_issuer: str = ""
    oidc_audience: str = ""
    oidc_claim: str = "groups"
    oidc_roles: dict[str, dict[str, RoleName]] = {}  # value of the claim → project or "*" → role

    memory_bytes: PositiveInt = Field(default_factory=available_bytes)
    max_concurrent_calls: PositiveInt = 256
    max_computing_calls: PositiveInt = 4
    max_buffered_bytes: PositiveInt = 4 * GIB
    max_queued_operations: PositiveInt = 100
    cache_bytes: NonNegativeInt = GIB // 2
    idle_seconds: PositiveFloat = 30
    lease_seconds: PositiveFloat = 15
    connection_seconds: PositiveFloat = 300
    shutdown_seconds: NonNegativeFloat = 25

    @property
    def authenticates(self) -> bool:
        return bool(self.admin_key or self.require_keys or self.oidc_issuer)

    def open_store(self) -> Store:
        if not self.store.startswith("s3://"):
            return FolderStore(Path(self.store).expanduser())
        return self.open_bucket(self.store.removeprefix("s3://").rstrip("/"))

    def open_bucket(self, bucket: str) -> S3Store:
        return S3Store(
            bucket,
            endpoint=self.s3_endpoint,
            access_key=self.s3_access_key,
            secret_key=self.s3_secret_key.get_secret_value(),
            region=self.s3_region,
            authority=self.s3_ca,
        )

    def tls_toward(self, peer: str) -> Tls | None:
        """Peers are taken to be set up as this server is."""
        if self.tls_cert is None and (self.trusted_network or is_loopback(peer)):
            return None
        return Tls(self.tls_ca, self.tls_cert, self.tls_key)

    @model_validator(mode="after")
    def _refuse_unsafe(self) -> Self:
        for address in self.metrics_listen, *self.peers.values():
            host_of(address)
        if any((self.tls_cert, self.tls_key, self.tls_client_ca)):
            self._need("TLS", "tls_cert", "tls_key")
        if any((self.oidc_issuer, self.oidc_audience, self.oidc_roles)):
            self._need("OIDC", "oidc_issuer", "oidc_audience")
        if "://" in self.store:
            if not re.fullmatch(f"s3://{BUCKET}/?", self.store):
                raise _bad("ORTHOCAST_STORE must be a folder or s3://bucket.")
            self._need("A bucket", "s3_endpoint", "s3_access_key", "s3_secret_key")
        if self.admin_key and len(self.admin_key.get_secret_value().strip()) < ADMIN_KEY_LENGTH:
            raise _bad(
                f"ORTHOCAST_ADMIN_KEY needs at least {ADMIN_KEY_LENGTH} characters; make one with "
                "`openssl rand -hex 32`."
            )
        if not is_loopback(self.listen):
            self._refuse_exposed()
        return self

    @model_validator(mode="after")
    def _check_input_buckets(self) -> Self:
        for project, uris in self.input_buckets.items():
            for folder in map(folder_at, uris):
                if not (folder and re.fullmatch(SEGMENT, project)):
                    raise _bad(
                        'ORTHOCAST_INPUT_BUCKETS is like {"project": ["s3://bucket/folder"]}.'
                    )
                if self.store.rstrip("/") == f"s3://{folder.bucket}":
                    raise _bad(
                        "ORTHOCAST_INPUT_BUCKETS must not name the store's own bucket, which holds "
                        "every project's data."
                    )
                self._need("An input bucket", "s3_endpoint", "s3_access_key", "s3_secret_key")
        return self

    def _refuse_exposed(self) -> None:
        if not self.authenticates:
            raise _bad(
                "Without authentication the server listens on loopback only; set "
                "ORTHOCAST_ADMIN_KEY or ORTHOCAST_OIDC_ISSUER."
            )
        if not (self.tls_cert or self.trusted_network):
            raise _bad(
                "Beyond loopback, credentials need TLS; set ORTHOCAST_TLS_CERT and "
                "ORTHOCAST_TLS_KEY, or ORTHOCAST_TRUSTED_NETWORK=true if the network protects them."
            )

    def _need(self, feature: str, *names: str) -> None:
        if absent := [_variable(name) for name in names if not getattr(self, name)]:
            raise _bad(f"{feature} also needs {' and '.join(absent)}.")


def read_settings() -> Settings:
    """From the environment. An error names the variable, and never quotes its value."""
    for name, text in os.environ.items():  # the library reads its limits only when it needs them
        if name.startswith("ORTHOCAST_MAX_") and not text.isdecimal():
            raise _bad(f"{name} must be a whole number.")
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise _bad(f"{_variable(str(first['loc'][0]))}: {first['msg']}.") from None
    except SettingsError:
        raise _bad(
            "ORTHOCAST_INPUT_BUCKETS, ORTHOCAST_PEERS and ORTHOCAST_OIDC_ROLES must be JSON "
            "objects."
        ) from None


def _variable(name: str) -> str:
    return f"ORTHOCAST_{name.upper()}"


def _bad(message: str) -> InputError:
    return InputError("BAD_SETTING", message)
