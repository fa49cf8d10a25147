"""Names, such as `production`, that move between model versions."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from google.protobuf.empty_pb2 import Empty

from orthocast.errors import ConflictError, InputError
from orthocast.store.lock import locked
from orthocast.store.objects import Store
from orthocast.store.records import Record, Records
from orthocast.usecases.models import STARTER
from orthocast.v1 import aliases_pb2 as pb
from orthocast.wire.times import timestamp
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.names import Name, parse
from orthocast_services.runtime.paging import page
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.workspace import Workspace

_VERSION = re.compile("[0-9a-f]{64}")


class AliasRecord(Record):
    model: str
    updater: str
    update_time: datetime


def model_version(workspace: Workspace, reference: str) -> str:
    """The full name of the version that a version or an alias, in full or by id, now means."""
    is_version = _VERSION.fullmatch(reference) or "/models/" in reference
    if is_version:
        return str(workspace.name("models", reference))
    return _records(workspace).get(str(workspace.name("aliases", reference))).model


def aliased_models(store: Store, project: str, names: Iterable[str]) -> set[str]:
    """Those of `names` that an alias points to. A damaged alias might point to any model."""
    if not (models := {name for name in names if parse(name).collection == "models"}):
        return set()
    records, folder = Records(store, AliasRecord), f"{project}/aliases"
    aliases = (records.find(f"{folder}/{alias}") for alias in store.list(folder))
    return models & {alias.model for alias in aliases if alias}


def aliases_held(
    process: Process, project: str, *, deleting: bool = True
) -> AbstractContextManager[None]:
    """Keeps a model from being deleted just as an alias moves to it."""
    name, seconds = f"{project}/locks/aliases", process.settings.lease_seconds
    return locked(process.store, name, seconds, unless_full=deleting)


def set_alias(call: Call, request: pb.SetAliasRequest) -> pb.Alias:
    name = parse(request.name, "aliases")
    if name.id == STARTER or _VERSION.fullmatch(name.id):
        raise InputError("BAD_NAME", f"An alias cannot be {STARTER!r} or look like a version.")
    model = model_version(call, request.model)
    if parse(model).project != call.project:
        raise InputError("OTHER_PROJECT", f"{model} is not in projects/{call.project}.")
    expected = request.expected_model and str(call.name("models", request.expected_model))
    new = AliasRecord(model=model, updater=call.caller.name, update_time=datetime.now(UTC))

    def move(old: AliasRecord | None) -> AliasRecord:
        if old and old.model == model:
            return old
        if expected and not (old and old.model == expected):
            raise ConflictError("ALIAS_MOVED", f"{name} does not point to {expected}.")
        return new

    call.envelope.logged["result"] = model
    with aliases_held(call.process, str(Name(call.project)), deleting=False):
        call.process.catalog.get(model)
        return _alias(str(name), _records(call).update(str(name), move, mend=lambda _: None))


def get_alias(call: Call, request: pb.GetAliasRequest) -> pb.Alias:
    name = str(parse(request.name, "aliases"))
    return _alias(name, _records(call).get(name))


def list_aliases(call: Call, request: pb.ListAliasesRequest) -> pb.ListAliasesResponse:
    folder, records = str(Name(call.project, "aliases")), _records(call)
    damaged: list[str] = []
    aliases, token = page(
        request, lambda after: (_alias(*found) for found in records.list(folder, after, damaged))
    )
    return pb.ListAliasesResponse(aliases=aliases, next_page_token=token, damaged=damaged)


def delete_alias(call: Call, request: pb.DeleteAliasRequest) -> Empty:
    _records(call).amend(str(parse(request.name, "aliases")), lambda _: None, or_remove=True)
    return Empty()


def _records(workspace: Workspace) -> Records[AliasRecord]:
    return Records(workspace.process.store, AliasRecord)


def _alias(name: str, record: AliasRecord) -> pb.Alias:
    return pb.Alias(
        name=name,
        model=record.model,
        updater=record.updater,
        update_time=timestamp(record.update_time),
    )


SERVICE = Service(
    {
        pb.SetAliasRequest: set_alias,
        pb.GetAliasRequest: get_alias,
        pb.ListAliasesRequest: list_aliases,
        pb.DeleteAliasRequest: delete_alias,
    }
)
