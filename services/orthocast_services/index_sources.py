"""The sources of an index that an operation will build.

An operation is a small record, so its request names stored files in place of holding them.
"""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

import numpy as np

from orthocast.artifacts.archive import content_hash
from orthocast.usecases.genes import gene_table
from orthocast.usecases.matching.sources import gather
from orthocast.usecases.matching.stored import RECORDS, RecordsFile
from orthocast.wire.collections import kind_in
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.workspace import Workspace

_COLLECTIONS = {"compendium": "compendia", "dataset": "datasets"}


def accept_sources(call: Call, sources: Any) -> Callable[[], None]:
    """Check the sources, and name each file as it will be stored. Returns what stores them."""
    sent = [source for source in sources if source.HasField("file")]
    for source in sources:
        if (field := source.WhichOneof("source")) not in ("file", None):
            call.source(kind_in(_COLLECTIONS.get(field, field)), getattr(source, field))
    files = []
    for source, content in zip(sent, call.receive([each.file for each in sent]), strict=True):
        files.append(file := RecordsFile(source.file.filename, np.frombuffer(content, np.uint8)))
        gather(file.upload(), gene_table())
        source.records = str(call.name("records", content_hash(RECORDS.pack(file))))
    call.request.ClearField("chunk")
    return lambda: _store_all_or_none(call, files)


def _store_all_or_none(call: Call, files: list[RecordsFile]) -> None:
    catalog, staged = call.process.catalog, []
    apart = Workspace(call.process, call.caller, call.project, call.request)  # from its sources
    with ExitStack() as undo:
        for file in files:
            staged.append(entry := apart.stage(RECORDS, file))
            if entry.state == "staged":  # or it was there before
                undo.callback(catalog.expire, entry, datetime.now(UTC))
        undo.pop_all()
    for entry in staged:
        catalog.publish(entry)
