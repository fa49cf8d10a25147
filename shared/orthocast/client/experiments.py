"""Sending an experiment to a server."""

import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from orthocast.client.session import Session, collection_in
from orthocast.errors import InputError
from orthocast.formats.sheets import read_sheet
from orthocast.formats.single_cell import holds_cells
from orthocast.formats.sources import Source, Upload, files_in, is_uri, load
from orthocast.options import several
from orthocast.science.effects import Effects
from orthocast.usecases.effects import (
    DATASET,
    EFFECTS,
    Experiment,
    check_species,
    columns_to_read,
    open_dataset,
)
from orthocast.usecases.titles import file_title
from orthocast.v1 import experiment_pb2 as pb
from orthocast.v1.artifacts_pb2 import FileHeader
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.verbs.request import Request
from orthocast.wire.chunks import header_of
from orthocast.wire.table import frame_of, table_of

Reading = Mapping[str, Any]  # the options that say how to read a file


def reading_of(request: Request) -> Reading:
    """With `control`, which asks for the samples of a table that also holds results."""
    given = request.given()
    return {
        field.name: value
        for field, value in given
        if field.option.reading or field.name == "control"
    }


def send_experiment(
    session: Session, source: Experiment, reading: Reading, checks: UploadDatasetRequest
) -> pb.Experiment:
    """Upload what the server lacks if it passes `checks`, and describe it for a request."""
    if isinstance(source, Effects):
        stated: Any = checks.options.species or None
        check_species(source, checks.allowed_species, species=stated)
        return pb.Experiment(effects=session.stored(EFFECTS, source))
    sent = pb.Experiment(title=file_title(source))
    if not (name := name_in(session, source)):
        sent.dataset = _upload(session, source, reading, deepcopy(checks))[0].dataset.name
        return sent
    refuse_reading(name, {**reading, "samples": None})
    setattr(sent, "effects" if collection_in(name) == "effects" else "dataset", name)
    if "samples" in reading:
        sent.options.samples.CopyFrom(table_of(read_sheet(reading["samples"])))
    return sent


def upload_dataset(session: Session, source: Any, reading: Reading) -> str:
    """The name of the dataset, with its platform and sample sheet applied."""
    if name := name_in(session, source):
        refuse_reading(name, reading)
        return name
    checks = UploadDatasetRequest()
    checks.options.species = reading.get("species") or ""
    return str(_upload(session, source, reading, checks)[0].dataset.name)


def validate_upload(session: Session, request: Any, message: UploadDatasetRequest) -> pd.DataFrame:
    """Check a file without storing it. `message` has the request's options."""
    message.validate_only = True
    answers = _upload(session, request.source, reading_of(request), message)
    return frame_of(answer.account for answer in answers)


def measured_already(session: Session, request: Any) -> Any:
    """The request with the effects that it names or holds, if it does; they need no server."""
    if collection_in(name := name_in(session, request.source)) == "effects":
        return replace(request, source=EFFECTS.unpack(session.download(name)), genes=None)
    return replace(request, genes=None) if isinstance(request.source, Effects) else None


def refuse_reading(name: str, reading: Reading) -> None:
    """A dataset on the server was read when it was uploaded."""
    if late := [
        option for option, value in reading.items() if value is not None and option != "control"
    ]:
        raise InputError(
            "ALREADY_READ", f"`{late[0]}` cannot change {name}; upload its file again with that."
        )


def contents_of(source: Any) -> Upload:
    file = load(source)
    origin = file.origin
    return Upload(file.name, origin.read_bytes() if isinstance(origin, Path) else origin)


def _upload(session: Session, source: Any, reading: Reading, message: UploadDatasetRequest) -> Any:
    message.MergeFrom(UploadDatasetRequest(**session.creating()))
    given = several(source)
    extras = {
        name: reading[name] for name in ("platform", "samples") if reading.get(name) is not None
    }
    are_files = all(isinstance(f, str | os.PathLike | Upload) for f in (*given, *extras.values()))
    if are_files and not _are_cells(given):
        message.columns.update(columns_to_read(reading))
    else:  # what is not a file is read here, and so are cells, whose sums are far smaller
        message.packed, extras = True, {}
        given = [Upload("dataset", DATASET.pack(open_dataset(source, **reading)))]
    files = [_to_send(file) for each in given for file in files_in(each)]
    message.files.extend(header for header, _ in files)
    for name, extra in extras.items():
        files.append(file := _to_send(extra))
        getattr(message, name).CopyFrom(file[0])
    return session.call(message, *(content for _, content in files))


def _are_cells(given: list[Any]) -> bool:
    paths = [f for each in given for f in files_in(each) if isinstance(f, str | os.PathLike)]
    return holds_cells([load(path) for path in paths if Path(path).is_file()])


def _to_send(source: Source) -> tuple[FileHeader, bytes]:
    if is_uri(source):
        return FileHeader(uri=str(source)), b""
    file = contents_of(source)
    return header_of(file.name, file.content), file.content


def name_in(session: Session, source: object) -> str:
    """Empty unless the experiment is one that the server holds."""
    given = several(source)
    is_stored = len(given) == 1 and session.is_name(given[0]) and not is_uri(given[0])
    return str(given[0]) if is_stored else ""
