"""The verb `batch`, on a server."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from orthocast.client import resources
from orthocast.client.session import Session, is_hash
from orthocast.formats.sources import is_uri
from orthocast.formats.tables import Source
from orthocast.runner import usable_cores
from orthocast.science.translate.model import Method
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.batch import find_file
from orthocast.usecases.genes import GENES
from orthocast.usecases.models import STARTER
from orthocast.v1.ingestion_pb2 import DescribeInputRequest
from orthocast.verbs import verb_named
from orthocast.verbs.context import Context
from orthocast.verbs.predict import Predict
from orthocast.verbs.result import Result

if TYPE_CHECKING:
    from orthocast.verbs.batch import Batch


def batch_on(
    session: Session, request: "Batch", context: Callable[[Session], Context]
) -> Result[pd.DataFrame]:
    """It keeps each prediction under the label `lims_id`. A cell of the manifest may also name an
    object in a bucket, or a dataset on the server."""
    version = _version_of(session, resources.model_reference(session, request.model) or STARTER)
    genes, atlas = session.stored(GENES, request.genes), session.stored(ATLAS, request.atlas)
    # Twice as many as there are cores, since half of them wait for the server.
    runner = replace(request.runner, threads=request.runner.threads or 2 * usable_cores())
    server = _Server(session, context, version, request.method, genes or None, atlas or None)
    return replace(request, runner=runner).run_on(server)


def _version_of(session: Session, model: str) -> str:
    """An alias is followed once, so that a batch has one model even if the alias moves."""
    if model == STARTER:
        return model
    collection = "models" if is_hash(model) else "aliases"
    found = resources.get(session, session.full_name(collection, model))
    return str(found.get("model", found["name"]))


@dataclass(frozen=True)
class _Server:
    session: Session
    context: Callable[[Session], Context]
    model: str
    method: Method | None
    genes: str | None
    atlas: str | None
    made: dict[str, str] = field(default_factory=dict)  # a row's id → its new prediction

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
        context = self.context(self.session.labelled(**labels))
        result = verb_named("predict").carry_out(Predict(source, **options), context)
        self.made[labels["lims_id"]] = result.name
        table: pd.DataFrame = result.value
        return table

    def artifact(self, labels: dict[str, str]) -> str | None:
        if name := self.made.get(labels["lims_id"]):
            return name
        found = resources.list_collection(self.session, "predictions", labels=labels)
        return max(found, key=lambda each: each["create_time"])["name"] if found else None

    def check(self) -> None:
        self.artifact({"lims_id": ""})  # none, but it takes the server, its store and a valid key
