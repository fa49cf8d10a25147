"""Uploading, listing, describing and deleting what a project holds, and moving its aliases."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Unpack

from google.longrunning import operations_pb2
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from orthocast.artifacts.archive import kind_name
from orthocast.client.experiments import upload_dataset
from orthocast.client.session import Session, collection_in
from orthocast.errors import CorruptError, InputError
from orthocast.files import PathLike
from orthocast.options import several
from orthocast.usecases.effects import ExperimentOptions
from orthocast.usecases.models import MODEL
from orthocast.v1 import aliases_pb2, artifacts_pb2, keys_pb2, projects_pb2
from orthocast.wire.times import timestamp

Resource = dict[str, Any]


class Listing(list[Resource]):
    damaged: tuple[str, ...] = ()  # the names of those left out, whose records cannot be read


def upload(session: Session, source: Any, **options: Unpack[ExperimentOptions]) -> str:
    """Store an experiment as a dataset, or a file that Orthocast wrote, and return its name."""
    paths = several(source)
    if len(paths) == 1 and isinstance(paths[0], str | Path) and (kind := _kind_of(paths[0])):
        return session.put(kind, Path(paths[0]).read_bytes(), labelled=True)
    return upload_dataset(session, source, options)


def list_collection(
    session: Session,
    collection: str,
    *,
    labels: Mapping[str, str] | None = None,
    created_after: datetime | None = None,
    created_before: datetime | None = None,
) -> Listing:
    """The server's "projects"; or this one's "aliases", "keys", "operations" or artifacts.

    Artifacts can be narrowed to those created with all of `labels`, and between two times, which
    are in UTC unless they have a zone.
    """
    others = {
        "aliases": aliases_pb2.ListAliasesRequest(parent=session.parent),
        "keys": keys_pb2.ListKeysRequest(parent=session.parent),
        "operations": operations_pb2.ListOperationsRequest(name=session.parent),
        "projects": projects_pb2.ListProjectsRequest(),
    }
    if collection in others and not (labels or created_after or created_before):
        return _pages(session, others[collection], collection)
    request = artifacts_pb2.ListArtifactsRequest(
        parent=session.parent,
        collection=collection,
        labels=labels,
        created_after=timestamp(created_after),
        created_before=timestamp(created_before),
    )
    return _pages(session, request, "artifacts")


def get(session: Session, name: str) -> Resource:
    """What the server knows of an artifact, an alias, an operation or a project."""
    request = {
        "": projects_pb2.GetProjectRequest,
        "aliases": aliases_pb2.GetAliasRequest,
        "operations": operations_pb2.GetOperationRequest,
    }.get(collection_in(name), artifacts_pb2.GetArtifactRequest)
    return as_dict(session.call(request(name=name)))


def delete(
    session: Session,
    name: str = "",
    *,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
    shared: bool = False,
    dry_run: bool = False,
) -> Resource | None:
    """Delete an artifact, an alias or a finished operation; or all that has `labels`.

    With `labels`, equal content that was created under others stays for those, and `name` may be
    a collection or left out, which gives the names of what was `deleted` and so `kept`. `force`
    also deletes what was made from it, and `shared` what is held under several sets of labels.
    """
    options: dict[str, Any] = {"labels": labels, "force": force, "shared": shared}
    if "/" not in name:
        request = artifacts_pb2.DeleteArtifactsRequest(
            parent=session.parent, collection=name, validate_only=dry_run, **options
        )
        return as_dict(session.call(request))
    if dry_run:
        raise InputError("BAD_OPTION", "`dry_run` is for deleting by `labels`, without a name.")
    others = {
        "aliases": aliases_pb2.DeleteAliasRequest(name=name),
        "operations": operations_pb2.DeleteOperationRequest(name=name),
    }
    artifact = artifacts_pb2.DeleteArtifactRequest(name=name, **options)
    session.call(artifact if labels else others.get(collection_in(name), artifact))
    return None


def set_alias(session: Session, alias: str, model: Any, *, expected: str = "") -> Resource:
    """Point `alias` at a model, its file or its name, provided it now points at `expected`."""
    request = aliases_pb2.SetAliasRequest(
        name=session.full_name("aliases", alias),
        model=model_reference(session, model),
        expected_model=expected,
    )
    return as_dict(session.call(request))


def model_reference(session: Session, model: Any) -> str:
    """As `Session.stored`, but a single word that is not a file is an alias."""
    word = str(model) if isinstance(model, str | Path) else ""
    if word.replace("-", "").replace("_", "").isalnum() and not Path(word).is_file():
        return word
    return session.stored(MODEL, model)


def as_dict(message: Message) -> Resource:
    resource = MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    _make_plain(message, resource)
    return resource


def _make_plain(message: Any, resource: Resource) -> None:
    """Protobuf's JSON has large numbers, and our provenance, as text."""
    if "provenance_json" in resource:
        resource["provenance"] = json.loads(resource.pop("provenance_json"))
    for field in message.DESCRIPTOR.fields:
        value, written = getattr(message, field.name), resource.get(field.name)
        if field.cpp_type == field.CPPTYPE_INT64 and isinstance(written, str):
            resource[field.name] = value
        elif field.is_repeated and written:
            for key in written if isinstance(written, dict) else range(len(written)):
                if isinstance(written[key], dict):
                    _make_plain(value[key], written[key])


def _pages(session: Session, request: Any, field: str) -> Listing:
    request.page_size, listing = 1000, Listing()
    while True:
        page = session.call(request)
        listing.extend(map(as_dict, getattr(page, field)))
        damaged = getattr(page, "damaged", ()) or getattr(page, "unreachable", ())
        listing.damaged = tuple(sorted({*listing.damaged, *damaged}))
        if not page.next_page_token:
            return listing
        request.page_token = page.next_page_token


def _kind_of(path: PathLike) -> str:
    """Empty unless the file is an artifact. A workbook is a zip file too."""
    with suppress(CorruptError):
        return kind_name(Path(path)) if Path(path).is_file() else ""
    return ""
