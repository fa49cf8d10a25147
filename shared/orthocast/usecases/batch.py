"""Translating every experiment of a manifest, and doing again only what has to be."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, get_args

import pandas as pd

from orthocast.artifacts.archive import content_hash
from orthocast.errors import AuthenticationError, InputError, OrthocastError, UnavailableError
from orthocast.files import PathLike
from orthocast.formats.sources import files_in, is_uri, load
from orthocast.formats.tables import Source
from orthocast.formats.writing import write_table
from orthocast.runner import Runner
from orthocast.usecases.manifest import Row, read_manifest
from orthocast.usecases.result_folder import REPORT, ResultFolder, TableFormat
from orthocast.usecases.studies import folder_of
from orthocast.version import VERSION

STATUSES = ("done", "unchanged", "failed")
COLUMNS = (
    *("id", "status", "verdict", "probability", "tissue", "genes"),
    *("result", "artifact", "reason", "cause", "notes", "warnings", "stale"),
)


class Backend(Protocol):
    """What differs between a batch in this process and one on a server."""

    @property
    def version(self) -> object:
        """As JSON, all that results depend on besides their rows."""

    def find(self, cell: str, folder: Path) -> tuple[Source, object]:
        """The input that a cell names, and JSON that changes whenever that does."""

    def predict(self, labels: dict[str, str], source: Source, **options: Any) -> pd.DataFrame: ...

    def artifact(self, labels: dict[str, str]) -> str | None:
        """The name of the stored prediction: None if it is gone, and "" if none is ever stored."""

    def check(self) -> None:
        """Raise if no experiment could succeed."""


def run_batch(
    manifest: Source,
    output: PathLike,
    backend: Backend,
    table_format: TableFormat,
    reports: bool,
    strict: bool,
    runner: Runner,
) -> pd.DataFrame:
    rows, notes = read_manifest(manifest)
    backend.check()
    table_name = f"prediction.{table_format}"
    work = _Batch(backend, folder_of(manifest), Path(output), table_name, reports, strict)
    work.output.mkdir(parents=True, exist_ok=True)
    _remove_summaries(work.output, manifest)
    lines = runner.here().map("Translating experiments", work.outcome, rows)
    summary = pd.DataFrame([dict.fromkeys(COLUMNS, "") | line for line in lines])
    summary = summary.astype({"probability": "float64", "genes": "Int64"})
    path = work.output / f"summary.{table_format}"
    write_table(summary, path)
    counts = (f"{(summary['status'] == status).sum():,} {status}" for status in STATUSES)
    if stale := (summary["stale"] != "").sum():
        notes.append(f"Failed experiments that keep an earlier result, which is stale: {stale:,}.")
    summary.attrs["notes"] = [*notes, f"Experiments: {', '.join(counts)}. The summary is {path}."]
    return summary


def _remove_summaries(output: Path, manifest: Source) -> None:
    """Only a run that reaches its end has a summary."""
    summaries = (output / f"summary.{extension}" for extension in get_args(TableFormat))
    for path in filter(Path.exists, summaries):
        if isinstance(manifest, str | Path) and path.samefile(Path(manifest).expanduser()):
            raise InputError("BAD_MANIFEST", f"The summary would replace {manifest}; rename it.")
        path.unlink()


def find_file(cell: str, folder: Path) -> tuple[Source, object]:
    """A file, or a folder of them. Names count too, since a sample may be named after its file."""
    source = cell if is_uri(cell) else folder / cell
    files = (load(file) for file in files_in(source) if not isinstance(file, pd.DataFrame))
    return source, [(file.name, file.digest()) for file in files]


@dataclass(frozen=True)
class _Batch:
    backend: Backend
    inputs: Path
    output: Path
    table_name: str
    reports: bool
    strict: bool

    def outcome(self, row: Row) -> dict[str, Any]:
        """The row's line of the summary. A row that fails keeps its earlier result."""
        folder = ResultFolder.of(self.output, row.id)
        try:
            return self._bring_up_to_date(row, folder)
        except OrthocastError as error:
            if isinstance(error, AuthenticationError) or error.reason == "ROLE_REQUIRED":
                raise
            if isinstance(error, UnavailableError):
                self.backend.check()  # else each of the other rows would wait, and fail, in turn
            reason, cause = error.reason, error.message
        except Exception as error:
            reason = "FILE_ERROR" if isinstance(error, OSError) else "FAULT"
            cause = " ".join(f"{type(error).__name__}: {error}".splitlines())
        stale = folder.table()
        note = f"{stale} is from an earlier run, and is stale." if stale else ""
        blanks = {"probability": None, "genes": None}
        return {"id": row.id, **blanks, **_failure(reason, cause), "notes": note, "stale": stale}

    def _bring_up_to_date(self, row: Row, folder: ResultFolder) -> dict[str, Any]:
        folder.settle()
        sources, versions, options = {}, {}, row.options()
        for role, cell in row.files():
            sources[role], versions[role] = self.backend.find(cell, self.inputs)
        recipe = VERSION, self.backend.version, self.table_name, self.reports, versions, options
        fingerprint = content_hash(json.dumps(recipe, sort_keys=True).encode())
        labels = {"lims_id": row.id, "fingerprint": fingerprint}

        def write(draft: Path) -> dict[str, Any]:
            report = draft / REPORT if self.reports else None
            source = sources.pop("file")
            table = self.backend.predict(labels, source, report=report, **sources, **options)
            write_table(table, draft / self.table_name)
            facts = {name: table.attrs[name] for name in ("applicability", "notes", "warnings")}
            return {"id": row.id, "fingerprint": fingerprint, "genes": len(table), **facts}

        record, status = folder.record() or {}, "unchanged"
        is_same = record.get("fingerprint") == fingerprint
        if not is_same or (artifact := self.backend.artifact(labels)) is None:
            record = folder.replace(write)
            artifact, status = self.backend.artifact(labels), "done"
        warnings = record.get("warnings", [])
        line = {
            "id": row.id,
            "status": status,
            **{name: record["applicability"][name] for name in ("verdict", "probability")},
            "tissue": record["applicability"]["tissue"] or "",
            "genes": record["genes"],
            "result": f"{folder.path.name}/{self.table_name}",
            "artifact": artifact or "",
            "notes": " ".join(map(str.strip, record["notes"])),
            "warnings": " ".join(dict.fromkeys(warning["code"] for warning in warnings)),
        }
        if self.strict and warnings:
            return line | _failure(warnings[0]["code"], warnings[0]["message"])
        return line


def _failure(reason: str, cause: str) -> dict[str, Any]:
    return {"status": "failed", "reason": reason, "cause": cause}
