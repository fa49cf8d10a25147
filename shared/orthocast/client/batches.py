"""The verb `batch`, on a server."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from orthocast.client import resources
from orthocast.client.session import Session, is_hash
from orthocast.formats.sources import is_uri
from orthocast.formats.tables import Source
from orthocast.science.translate.model import Method
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.batch import find_file
from orthocast.usecases.genes import GENES
from orthocast.usecases.models import STARTER
from orthocast.v1.ingestion_pb2 import DescribeInputRequest

if TYPE_CHECKING:
    from orthocast.verbs.batch import Batch


def server_backend(session: Session, request: "Batch") -> "_Server":
    """It keeps each prediction under the label `lims_id`. A cell of the manifest may also name an
    object in a bucket, or a dataset on the server."""
    version = _version_of(session, resources.model_reference(session, request.model) or STARTER)
    genes, atlas = session.stored(GENES, request.genes), session.stored(ATLAS, request.atlas)
    return _Server(session, version, request.method, genes or None, atlas or None)


def _version_of(session: Session, model: str) -> str:
    """An alias is followed once, so that a batch has one model even if the alias moves."""
    if model == STARTER:
        return model
    collection = "models" if is_hash(model) else "aliases"
    found = resources.get(session, session.full_name(collection, model))
    return str(found.get("model", found["name"]))


@dataclass(frozen=True)
class _Server:
    session: Any  # a client
    model: str
    method: Method | None
    genes: str | None
    atlas: str | None

    @property
    def version(self) -> object:
        tools = self.model, self.method, self.genes, self.atlas
        return self.session.parent, self.session.labels, *tools

    def find(self, cell: str, folder: Path) -> tuple[Source, object]:
        if is_uri(cell):
            found = self.session.call(DescribeInputRequest(parent=self.session.parent, uri=cell))
            return cell, (cell, found.size_bytes, found.etag)
        if self.session.is_name(cell) and not (folder / cell).exists():
            return cell, cell
        return find_file(cell, folder)

    def predict(self, labels: dict[str, str], source: Source, **options: Any) -> pd.DataFrame:
        options |= {"model": self.model, "method": self.method, "genes": self.genes}
        options["atlas"] = self.atlas if options["disease"] else None
        table: pd.DataFrame = self.session.labelled(**labels).predict(source, **options)
        return table

    def artifact(self, labels: dict[str, str]) -> str | None:
        found = resources.list_collection(self.session, "predictions", labels=labels)
        return max(found, key=lambda each: each["create_time"])["name"] if found else None

    def check(self) -> None:
        self.artifact({"lims_id": ""})  # none, but it takes the server, its store and a valid key
