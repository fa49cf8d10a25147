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


def condition_notes(atlas: Atlas, row: int, tissue: str = "") -> list[str]:
    """Where a consensus comes from, and how it may mislead about an experiment in `tissue`."""
    notes, condition = [atlas.describe(row)], atlas.condition(row)
    if condition.studies < MIN_STUDIES:
        caution = "One cohort is no consensus: much of what it shows may not hold in the next."
        notes.append(WarningNote("ONE_COHORT", caution))
    if tissue and condition.design == "disease" and condition.tissue not in ("", tissue):
        caution = f"The patients' samples are of {condition.tissue}, and the animal's of {tissue}."
        notes.append(WarningNote("OTHER_TISSUE", caution))
    return notes
