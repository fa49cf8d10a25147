"""The server's settings. Each is the variable ORTHOCAST_<NAME>; docs/server.md lists them."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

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
from pydantic_settings import SettingsError

from orthocast.addresses import host_of, is_loopback
from orthocast.limits import GIB
from orthocast.runner import usable_cores
from orthocast.store.records import FENCE_SECONDS
from orthocast.wire.channel import Tls
from orthocast_services.runtime.inputs import folder_at
from orthocast_services.runtime.memory import CHILD_BYTES, available_bytes
from orthocast_services.runtime.names import SEGMENT
from orthocast_services.runtime.store_settings import StoreSettings, bad_setting, variable

Schema = TypeVar("Schema", bound=StoreSettings)
RoleName = Literal["reader", "submitter", "writer", "admin"]
ADMIN_KEY_LENGTH = 32


def _processes(given: dict[str, Any]) -> int:
    """One for each core, while the further ones take at most an eighth of the memory."""
    return min(usable_cores(), 1 + int(given.get("memory_bytes", 0)) // 8 // CHILD_BYTES)


class Settings(StoreSettings):
    listen: str = "127.0.0.1:50051"
    http_listen: str = ""
    metrics_listen: str = "127.0.0.1:0"
    # service → address, for those that other processes run
    peers: dict[str, str] = Field(default_factory=dict)

    create_store: bool = True
    store_witness: Path | None = None
    collect_every_seconds: PositiveFloat = 6 * 3600
    # A record's last trace must outlast a writer who read it, or that one could bring it back.
    collect_after_seconds: float = Field(default=3600, ge=FENCE_SECONDS)
    # project → the s3://bucket[/folder] that it may read
    input_buckets: dict[str, list[str]] = Field(default_factory=dict)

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
    # value of the claim → project or "*" → role
    oidc_roles: dict[str, dict[str, RoleName]] = Field(default_factory=dict)

    memory_bytes: PositiveInt = Field(default_factory=available_bytes)
    processes: PositiveInt = Field(default_factory=_processes)
    max_concurrent_calls: PositiveInt = 256
    max_computing_calls: PositiveInt = Field(
        default_factory=lambda given: max(4, 2 * given.get("processes", 1))
    )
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
        if self.admin_key and len(self.admin_key.get_secret_value().strip()) < ADMIN_KEY_LENGTH:
            raise bad_setting(
                f"ORTHOCAST_ADMIN_KEY needs at least {ADMIN_KEY_LENGTH} characters; make one with "
                "`openssl rand -hex 32`."
            )
        if not all(is_loopback(address) for address in (self.listen, self.http_listen) if address):
            self._refuse_exposed()
        return self

    @model_validator(mode="after")
    def _check_input_buckets(self) -> Self:
        for project, uris in self.input_buckets.items():
            for folder in map(folder_at, uris):
                if not (folder and re.fullmatch(SEGMENT, project)):
                    raise bad_setting(
                        'ORTHOCAST_INPUT_BUCKETS is like {"project": ["s3://bucket/folder"]}.'
                    )
                if self.store.rstrip("/") == f"s3://{folder.bucket}":
                    raise bad_setting(
                        "ORTHOCAST_INPUT_BUCKETS must not name the store's own bucket, which holds "
                        "every project's data."
                    )
                self._need_s3("An input bucket")
        return self

    def _refuse_exposed(self) -> None:
        if not self.authenticates:
            raise bad_setting(
                "Without authentication the server listens on loopback only; set "
                "ORTHOCAST_ADMIN_KEY or ORTHOCAST_OIDC_ISSUER."
            )
        if not (self.tls_cert or self.trusted_network):
            raise bad_setting(
                "Beyond loopback, credentials need TLS; set ORTHOCAST_TLS_CERT and "
                "ORTHOCAST_TLS_KEY, or ORTHOCAST_TRUSTED_NETWORK=true if the network protects them."
            )


def read_settings() -> Settings:
    return read(Settings)


def read(schema: type[Schema]) -> Schema:
    """From the environment. An error names the variable, and never quotes its value."""
    for name, text in os.environ.items():  # the library reads its limits only when it needs them
        if name.startswith("ORTHOCAST_MAX_") and not text.isdecimal():
            raise bad_setting(f"{name} must be a whole number.")
    try:
        return schema()
    except ValidationError as error:
        first = error.errors()[0]
        raise bad_setting(f"{variable(str(first['loc'][0]))}: {first['msg']}.") from None
    except SettingsError:
        raise bad_setting(
            "ORTHOCAST_INPUT_BUCKETS, ORTHOCAST_PEERS and ORTHOCAST_OIDC_ROLES must be JSON "
            "objects."
        ) from None
