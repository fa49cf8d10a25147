"""API keys."""

from datetime import UTC, datetime, timedelta
from typing import Any

from orthocast.client.resources import as_dict
from orthocast.client.session import Session
from orthocast.v1.keys_pb2 import CreateKeyRequest, RevokeKeyRequest
from orthocast.wire.roles import role_named
from orthocast.wire.times import timestamp


def create_key(
    session: Session, role: str, *, description: str = "", lifetime: timedelta | None = None
) -> dict[str, Any]:
    """A reader, submitter, writer or admin key for the project.

    Its "secret" is never shown again. It expires no later than the API key that makes it.
    """
    request = CreateKeyRequest(
        parent=session.parent,
        request_id=session.creating()["request_id"],
        role=role_named(role),
        description=description,
        expire_time=None if lifetime is None else timestamp(datetime.now(UTC) + lifetime),
    )
    return as_dict(session.call(request))


def revoke_key(session: Session, key: str) -> None:
    session.call(RevokeKeyRequest(name=session.full_name("keys", key)))
