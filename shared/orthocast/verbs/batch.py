"""The verb `batch`."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.runner import EVERY_CORE
from orthocast.science.atlas import Atlas
from orthocast.science.genes import GeneTable
from orthocast.science.translate.model import Method, Model
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.batch import Backend, find_file, run_batch
from orthocast.usecases.genes import GENES, gene_table
from orthocast.usecases.result_folder import TableFormat
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputFile, Option
from orthocast.verbs.predict import predict
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import (
    AtlasOption,
    GenesOption,
    MethodOption,
    ModelOption,
    RunnerOption,
)
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Batch(Request):
    manifest: Annotated[
        Source, InputFile("A table with each experiment's id, file and contrast.", argument=True)
    ]
    output: Annotated[
        PathLike, Option("For the results and the summary.", "FOLDER", flags=("-o", "--output"))
    ]
    _: KW_ONLY
    model: ModelOption = None
    method: MethodOption = None
    genes: GenesOption = None
    atlas: AtlasOption = None
    table_format: Annotated[
        TableFormat, Option("Of the tables in the folder.", flags=("--format",))
    ] = "tsv"
    reports: Annotated[bool, Option("Also write each experiment's HTML report.")] = False
    strict: Annotated[bool, Option("Fail each experiment whose result has a warning.")] = False
    runner: RunnerOption = EVERY_CORE

    def run_on(self, backend: Backend) -> Result[pd.DataFrame]:
        options = self.table_format, self.reports, self.strict, self.runner
        return Result(run_batch(self.manifest, self.output, backend, *options))


@verb(Batch)
def batch(request: Batch, context: Context) -> Result[pd.DataFrame]:
    """Translate every experiment of a manifest, and write a summary.

    A second run redoes only those that are missing, failed or changed. In Python, an experiment
    that fails raises nothing: its row of the summary has the status "failed" and a cause.
    """
    genes = gene_table(context.open(GENES, request.genes))
    model, atlas = context.model(request.model), context.open(ATLAS, request.atlas)
    return request.run_on(_InProcess(model, request.method, genes, atlas))


@dataclass(frozen=True)
class _InProcess:
    model: Model
    method: Method | None
    genes: GeneTable
    atlas: Atlas | None

    @cached_property
    def version(self) -> object:
        atlas = self.atlas and ATLAS.digest(self.atlas)
        return self.model.fingerprint, self.model.method(self.method), self.genes.version, atlas

    def find(self, cell: str, folder: Path) -> tuple[Source, object]:
        return find_file(cell, folder)

    def predict(self, labels: dict[str, str], source: Source, **options: Any) -> pd.DataFrame:
        options["atlas"] = self.atlas if options["disease"] else None
        return predict(source, model=self.model, method=self.method, genes=self.genes, **options)

    def artifact(self, labels: dict[str, str]) -> str | None:
        return ""

    def check(self) -> None:
        self.model.method(self.method)
