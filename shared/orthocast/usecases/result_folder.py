"""The folder in which a batch keeps the result of one experiment."""

import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, get_args

from orthocast.artifacts.archive import content_hash
from orthocast.files import replacing

TableFormat = Literal["tsv", "csv", "xlsx", "parquet", "json"]

REPORT = "report.html"
_RECORD = "result.json"
_DRAFT = ".next"
_TABLES = tuple(f"prediction.{extension}" for extension in get_args(TableFormat))
_OUTPUTS = (*_TABLES, REPORT)


@dataclass(frozen=True)
class ResultFolder:
    """A result is whole if it matches its record, and only a newer whole one replaces it."""

    path: Path

    @classmethod
    def of(cls, output: Path, lims_id: str) -> Self:
        """The id's words are for people; its hash keeps `a/b`, `a-b` and `A-B` apart."""
        words = re.findall("[A-Za-z0-9]+", lims_id[:40])
        return cls(output / "-".join([*words, content_hash(lims_id.encode())[:16]]))

    def record(self) -> dict[str, Any] | None:
        """None unless the result's files are still as they were left."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            record: dict[str, Any] = json.loads((self.path / _RECORD).read_bytes())
            if record["sha256"] == self._digests():
                return record
        return None

    def table(self) -> str:
        """The prediction's path within the batch's folder, or "" if there is none."""
        found = (name for name in _TABLES if (self.path / name).exists())
        return next((f"{self.path.name}/{name}" for name in found), "")

    def replace(self, write: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
        """`write` puts a result's files in the draft folder it is given, and returns its facts."""
        draft = ResultFolder(self.path / _DRAFT)
        try:
            record = write(draft.path) | {"sha256": draft._digests()}
            with replacing(draft.path / _RECORD) as stream:
                stream.write(json.dumps(record, indent=2).encode() + b"\n")
        finally:
            self.settle()
        return record

    def settle(self) -> None:
        """Put a finished draft in place, even one that a killed run left, and drop any other."""
        draft = self.path / _DRAFT
        if (draft / _RECORD).exists():
            kept = json.loads((draft / _RECORD).read_bytes())["sha256"]
            for name in _OUTPUTS:
                if name not in kept:
                    (self.path / name).unlink(missing_ok=True)
                elif (draft / name).exists():
                    (draft / name).replace(self.path / name)
            (draft / _RECORD).replace(self.path / _RECORD)
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):  # only an empty folder goes
            self.path.rmdir()

    def _digests(self) -> dict[str, str]:
        paths = (self.path / name for name in _OUTPUTS)
        return {path.name: content_hash(path.read_bytes()) for path in paths if path.exists()}
