"""The verb `atlas`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.usecases.atlas import condition_notes
from orthocast.verbs.context import Context
from orthocast.verbs.options import Option
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import AtlasOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class ShowAtlas(Request):
    name: Annotated[
        str | None,
        Option("A disease or a treatment, such as MASH.", "[NAME]", argument=True, wire="disease"),
    ] = None
    _: KW_ONLY
    atlas: AtlasOption = None


@verb(ShowAtlas)
def atlas(request: ShowAtlas, context: Context) -> Result[pd.DataFrame]:
    """List the human conditions of the atlas, or give one's consensus as a result table."""
    opened = context.atlas(request.atlas)
    if request.name is None:
        return Result(opened.frame())
    row = opened.find(request.name)
    table = opened.consensus(row).reset_index(drop=True)
    table.attrs["notes"] = condition_notes(opened, row)
    return Result(table)
