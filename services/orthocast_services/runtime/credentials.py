"""From a call's `authorization` to its caller: the admin key, an API key or an OIDC token."""

import hashlib
import hmac
import re
import secrets
from datetime import UTC, datetime

from orthocast.errors import AuthenticationError
from orthocast.store.objects import Store
from orthocast.store.records import Record, Records
from orthocast.v1.access_pb2 import ROLE_ADMIN
from orthocast.wire.roles import role_named
from orthocast_services.runtime.callers import EVERY_PROJECT, Caller, RefusedCredentialError
from orthocast_services.runtime.names import SEGMENT, Name
from orthocast_services.runtime.oidc import TokenVerifier
from orthocast_services.runtime.settings import Settings

_SECRET = re.compile(rf"ock\.({SEGMENT})\.({SEGMENT})\.[0-9a-f]{{64}}")


class KeyRecord(Record):
    hashes: tuple[str, ...] = ()  # of its secrets, which are too random to need a slow hash
    role: str
    description: str
    creator: str
    create_time: datetime
    expire_time: datetime | None
    revoked: bool = False


def new_secret(key: Name) -> str:
    return f"ock.{key.project}.{key.id}.{secrets.token_hex(32)}"


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Authenticator:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._open = not settings.authenticates
        self._admin_key = settings.admin_key.get_secret_value().strip()
        self._keys = Records(store, KeyRecord)
        self._tokens = TokenVerifier(settings) if settings.oidc_issuer else None

    def identify(self, authorization: str) -> Caller:
        if self._open:
            return Caller("anonymous", {EVERY_PROJECT: ROLE_ADMIN})
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer" or not secret:
            raise AuthenticationError(
                "NO_CREDENTIAL",
                "Send an API key or token: set ORTHOCAST_API_KEY, or the metadata "
                "`authorization: Bearer ...`.",
            )
        if hmac.compare_digest(hash_of(secret), hash_of(self._admin_key)):
            return Caller("admin-key", {EVERY_PROJECT: ROLE_ADMIN})
        if match := _SECRET.fullmatch(secret):
            return self._holder(Name(match[1], "keys", match[2]), secret)
        if self._tokens:
            return self._tokens.identify(secret)
        raise _unknown()

    def _holder(self, name: Name, secret: str) -> Caller:
        key = self._keys.find(str(name))  # on every call, so that revoking takes effect at once
        if not key or not any(hmac.compare_digest(hash_of(secret), held) for held in key.hashes):
            raise _unknown()
        if key.revoked:
            raise RefusedCredentialError("KEY_REVOKED", "The API key was revoked.", str(name))
        if key.expire_time and key.expire_time <= datetime.now(UTC):
            raise RefusedCredentialError("KEY_EXPIRED", "The API key has expired.", str(name))
        return Caller(str(name), {name.project: role_named(key.role)}, key.expire_time)


def _unknown() -> AuthenticationError:
    return AuthenticationError("BAD_CREDENTIAL", "The API key is not valid.")
