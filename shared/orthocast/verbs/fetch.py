"""The verb `fetch`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.formats.datasets import dataset_frame
from orthocast.usecases.effects import DATASET
from orthocast.usecases.fetch import fetch_dataset
from orthocast.verbs.context import Context
from orthocast.verbs.options import Option
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Fetch(Request):
    accession: Annotated[str, Option("A GEO series, such as GSE55457.", argument=True)]
    _: KW_ONLY
    platform: Annotated[str | None, Option("Which one, if the series has several.", "GPL")] = None


@verb(Fetch)
def fetch(request: Fetch, context: Context) -> Result[pd.DataFrame]:
    """Download a GEO series as a matrix of genes, with a sample sheet beside it.

    In Python, the sheet is `attrs["samples"]`, and the other verbs take the frame as it is.
    """
    dataset = context.keep(
        DATASET,
        lambda: fetch_dataset(
            request.accession, platform=request.platform, project=context.project
        ),
    )
    return Result(dataset_frame(dataset))
