"""Finding an atlas, and listing what it holds."""

from functools import cache

from orthocast.artifacts import BUNDLED
from orthocast.artifacts.archive import Kind
from orthocast.notes import WarningNote
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.collection import MIN_STUDIES

ATLAS = Kind("atlas", Atlas)
ATLAS_PATH = BUNDLED / "atlas.orthocast"


@cache
def bundled_atlas() -> Atlas:
    return ATLAS.load(ATLAS_PATH)


def condition_notes(atlas: Atlas, row: int) -> list[str]:
    """Where a consensus comes from."""
    if atlas.conditions["studies"][row] >= MIN_STUDIES:
        return [atlas.describe(row)]
    caution = "One cohort is no consensus: much of what it shows may not hold in the next."
    return [atlas.describe(row), WarningNote("ONE_COHORT", caution)]
