"""Finding an atlas, and listing what it holds."""

from functools import cache

import pandas as pd

from orthocast.artifacts import BUNDLED
from orthocast.artifacts.archive import Kind
from orthocast.notes import WarningNote
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.collection import MIN_STUDIES
from orthocast.science.atlas.signatures import tissue_weights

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
    return notes + tissue_notes(atlas.conditions.loc[[row]], tissue)


def tissue_notes(conditions: pd.DataFrame, tissue: str) -> list[str]:
    """A warning for each disease that is not of the animal's `tissue`, if that is known."""
    return [
        WarningNote(
            "OTHER_TISSUE", f"The patients' samples are of {theirs}, and the animal's of {tissue}."
        )
        for theirs in conditions["tissue"][tissue_weights(conditions, tissue) < 1]
    ]
