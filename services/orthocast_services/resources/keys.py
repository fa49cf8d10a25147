"""Creating, listing and revoking API keys."""

from datetime import UTC, datetime

from orthocast.errors import InputError, PreconditionError
from orthocast.store.records import Records
from orthocast.v1 import keys_pb2 as pb
from orthocast.v1.access_pb2 import Role
from orthocast.wire.roles import ROLES, name_of_role, role_named
from orthocast.wire.times import time_in, timestamp
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.credentials import KeyRecord, hash_of, new_secret
from orthocast_services.runtime.names import MAX_LABEL_LENGTH, Name, parse
from orthocast_services.runtime.paging import page
from orthocast_services.runtime.service import Service


def create_key(call: Call, request: pb.CreateKeyRequest) -> pb.Key:
    if not call.process.settings.authenticates:
        raise PreconditionError(
            "NO_AUTHENTICATION", "This server checks no keys; start it with ORTHOCAST_ADMIN_KEY."
        )
    if not request.role or request.role not in Role.values():
        raise InputError("BAD_ROLE", f"A key's role is one of {', '.join(ROLES)}.")
    if len(request.description) > MAX_LABEL_LENGTH:
        raise InputError("BAD_DESCRIPTION", f"Describe it in {MAX_LABEL_LENGTH} characters.")
    ends = time_in(request, "expire_time"), call.caller.expire_time
    new = KeyRecord(
        role=name_of_role(request.role),
        description=request.description,
        creator=call.caller.name,
        create_time=datetime.now(UTC),
        expire_time=min(filter(None, ends), default=None),
    )
    name = call.new_name("keys")
    secret = new_secret(parse(name))

    def add_secret(old: KeyRecord | None) -> KeyRecord:
        if old and old.creator != new.creator:  # else a replay would give a secret to its key
            raise InputError("REQUEST_ID_REUSED", "Another caller's request had this request_id.")
        return (old or new).changed(hashes=(*(old or new).hashes, hash_of(secret)))

    key = _key(name, _records(call).update(name, add_secret))
    key.secret = secret
    return key


def list_keys(call: Call, request: pb.ListKeysRequest) -> pb.ListKeysResponse:
    folder = str(Name(call.project, "keys"))
    records, damaged = _records(call), list[str]()
    keys, token = page(
        request, lambda after: (_key(*found) for found in records.list(folder, after, damaged))
    )
    return pb.ListKeysResponse(keys=keys, next_page_token=token, damaged=damaged)


def revoke_key(call: Call, request: pb.RevokeKeyRequest) -> pb.Key:
    name = str(parse(request.name, "keys"))
    record = _records(call).amend(name, lambda key: key.changed(revoked=True), or_remove=True)
    return _key(name, record) if record else pb.Key(name=name, revoked=True)


def _records(call: Call) -> Records[KeyRecord]:
    return Records(call.process.store, KeyRecord)


def _key(name: str, record: KeyRecord) -> pb.Key:
    return pb.Key(
        name=name,
        role=role_named(record.role),
        description=record.description,
        creator=record.creator,
        create_time=timestamp(record.create_time),
        expire_time=timestamp(record.expire_time),
        revoked=record.revoked,
    )


SERVICE = Service(
    {
        pb.CreateKeyRequest: create_key,
        pb.ListKeysRequest: list_keys,
        pb.RevokeKeyRequest: revoke_key,
    }
)
