"""A catalog's entry as the API shows it."""

from orthocast.store.entries import Entry, Labels, name_of
from orthocast.v1.artifacts_pb2 import Artifact
from orthocast.wire.times import timestamp


def artifact_of(entry: Entry, labels: Labels | None = None) -> Artifact:
    return Artifact(
        name=entry.name,
        labels=labels or ({}, *entry.label_sets)[-1],
        size_bytes=entry.size,
        create_time=timestamp(entry.create_time),
        creator=entry.creator,
        sources=map(name_of, entry.sources),
        tools=entry.tools,
        provenance_json=entry.provenance,
    )
