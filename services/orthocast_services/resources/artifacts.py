"""Get, list, read, download, upload and delete, for every kind of artifact."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import fields

import pandas as pd
from google.protobuf.empty_pb2 import Empty

from orthocast.errors import InputError
from orthocast.formats.datasets import dataset_frame
from orthocast.science.dataset import Dataset
from orthocast.store.deletion import Deletion, descendants, labelled
from orthocast.store.entries import Entry
from orthocast.store.records import not_found
from orthocast.v1 import artifacts_pb2 as pb
from orthocast.v1.table_pb2 import Table
from orthocast.wire import collections
from orthocast.wire.artifacts import artifact_of
from orthocast.wire.chunks import chunks_of
from orthocast.wire.table import parts_of
from orthocast.wire.times import time_in
from orthocast_services.resources.aliases import aliased_models, aliases_held
from orthocast_services.runtime.call import Call, unpack_upload
from orthocast_services.runtime.names import Name, checked_labels, parse
from orthocast_services.runtime.paging import page
from orthocast_services.runtime.service import Service


def get_artifact(call: Call, request: pb.GetArtifactRequest) -> pb.Artifact:
    entry = _entry(call, request.name)
    if request.verify:
        _content(call, entry)
    return artifact_of(entry)


def list_artifacts(call: Call, request: pb.ListArtifactsRequest) -> pb.ListArtifactsResponse:
    folder = str(Name(call.project, collections.checked(request.collection)))
    catalog, labels = call.process.catalog, checked_labels(request.labels)
    start, end = (time_in(request, field) for field in ("created_after", "created_before"))
    damaged: list[str] = []

    def listed(after: str) -> Iterator[pb.Artifact]:
        for entry in catalog.list(folder, labels, after, damaged):
            if not (start and entry.create_time < start) and not (end and entry.create_time >= end):
                yield artifact_of(entry)

    artifacts, token = page(request, listed)
    return pb.ListArtifactsResponse(artifacts=artifacts, next_page_token=token, damaged=damaged)


def delete_artifact(call: Call, request: pb.DeleteArtifactRequest) -> Empty:
    name, catalog = str(_checked(request.name)), call.process.catalog
    labels, entry = checked_labels(request.labels), catalog.recorded(name)
    if entry is None or not any(claim.has(labels) for claim in entry.held):
        raise not_found(f"{name} with those labels" if labels else name)
    _delete(call, request, descendants(catalog, entry) if labels and request.force else [entry])
    return Empty()


def delete_artifacts(call: Call, request: pb.DeleteArtifactsRequest) -> pb.DeleteArtifactsResponse:
    if not (labels := checked_labels(request.labels)):
        raise InputError("BAD_LABELS", "Give the name of what to delete, or `labels`.")
    chosen = [request.collection] if request.collection else collections.COLLECTIONS
    folders = [str(Name(call.project, collections.checked(each))) for each in chosen]
    entries = labelled(call.process.catalog, folders, labels)
    deletion = _delete(call, request, entries, for_real=not request.validate_only)
    return pb.DeleteArtifactsResponse(deleted=deletion.deleted, kept=deletion.kept)


def _delete(
    call: Call,
    request: pb.DeleteArtifactRequest | pb.DeleteArtifactsRequest,
    entries: Iterable[Entry],
    *,
    for_real: bool = True,
) -> Deletion:
    process, project = call.process, str(Name(call.project))
    chosen = list(entries)
    may_reach_models = request.force or any(parse(e.name).collection == "models" for e in chosen)
    with aliases_held(process, project) if may_reach_models else nullcontext():
        deletion = Deletion(process.catalog, chosen, dict(request.labels))
        aliased = aliased_models(process.store, project, deletion.deleted)
        deletion.check(force=request.force, shared=request.shared, aliased=aliased)
        if for_real:
            call.envelope.logged.update(deleted=deletion.deleted, kept=deletion.kept)
            deletion.carry_out()
    return deletion


def read_artifact(call: Call, request: pb.ReadArtifactRequest) -> Iterator[Table]:
    value = call.load(collections.kind_in(_checked(request.name).collection), request.name)
    if not request.table and isinstance(value, Dataset):
        return parts_of(dataset_frame(value))
    if not request.table and hasattr(value, "frame"):
        return parts_of(value.frame())
    members = {field.name: getattr(value, field.name) for field in fields(value)}
    tables = {name: table for name, table in members.items() if isinstance(table, pd.DataFrame)}
    if (name := request.table or next(iter(tables), "")) not in tables:
        raise InputError("NO_SUCH_TABLE", f"Its tables are: {', '.join(tables) or 'none'}.")
    return parts_of(tables[name])


def download_artifact(
    call: Call, request: pb.DownloadArtifactRequest
) -> Iterator[pb.DownloadArtifactResponse]:
    content = _content(call, _entry(call, request.name))
    return (pb.DownloadArtifactResponse(chunk=chunk) for chunk in chunks_of(content))


def upload_artifact(call: Call, request: pb.UploadArtifactRequest) -> pb.Artifact:
    kind = collections.kind_in(request.collection)

    def stage() -> Entry:
        (content,) = call.receive([request.file])
        return call.stage(kind, unpack_upload(kind, content), content)

    return call.publish(stage)


def _checked(text: str) -> Name:
    """Keys and other records are stored under names too, and must not pass for artifacts."""
    return parse(text, collections.checked(parse(text).collection))


def _entry(call: Call, name: str) -> Entry:
    return call.process.catalog.get(str(_checked(name)))


def _content(call: Call, entry: Entry) -> bytes:
    call.hold(entry.size)
    return call.process.catalog.read(entry)


SERVICE = Service(
    {
        pb.GetArtifactRequest: get_artifact,
        pb.ListArtifactsRequest: list_artifacts,
        pb.DeleteArtifactRequest: delete_artifact,
        pb.DeleteArtifactsRequest: delete_artifacts,
        pb.ReadArtifactRequest: read_artifact,
        pb.DownloadArtifactRequest: download_artifact,
        pb.UploadArtifactRequest: upload_artifact,
    }
)
