"""Finding an atlas, and listing what it holds."""

from functools import cache

import pandas as pd

from orthocast.artifacts import BUNDLED
from orthocast.artifacts.archive import Kind
from orthocast.files import PathLike
from orthocast.notes import WarningNote
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.collection import MIN_STUDIES

ATLAS = Kind("atlas", Atlas)
ATLAS_PATH = BUNDLED / "atlas.orthocast"


def open_atlas(source: Atlas | PathLike | None = None) -> Atlas:
    """The atlas that `source` is or names, else the bundled one."""
    return _bundled() if source is None else ATLAS.resolve(source)


@cache
def _bundled() -> Atlas:
    return ATLAS.load(ATLAS_PATH)


def atlas_table(atlas: Atlas, name: str | None = None) -> pd.DataFrame:
    """The conditions, or the consensus of the one with that name."""
    if name is None:
        return atlas.frame()
    row = atlas.find(name)
    table = atlas.consensus(row).reset_index(drop=True)
    table.attrs["notes"] = condition_notes(atlas, row)
    return table


def condition_notes(atlas: Atlas, row: int) -> list[str]:
    """Where a consensus comes from."""
    if atlas.conditions["studies"][row] >= MIN_STUDIES:
        return [atlas.describe(row)]
    caution = "One cohort is no consensus: much of what it shows may not hold in the next."
    return [atlas.describe(row), WarningNote("ONE_COHORT", caution)]
