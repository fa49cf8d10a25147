"""What an experiment compared, and whether its samples are sound."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from orthocast.notes import WarningNote
from orthocast.science.effects import Effects
from orthocast.science.effects.quality import separation

_ABOUT_SAMPLES = {
    "GROUPS_NOT_SEPARATED",
    "LEVEL_MISSPELT",
    "NEAR_COPY",
    "NEARER_OTHER_GROUP",
    "OUTLIER_SAMPLE",
    "PROBABLE_SWAP",
    "TECHNICAL_REPLICATES",
}


@dataclass(frozen=True)
class Group:
    name: str
    samples: tuple[str, ...]


@dataclass(frozen=True)
class Samples:
    groups: tuple[Group, ...]  # the cases and the controls; none for a table of results
    covariates: tuple[str, ...]
    is_flipped: bool
    doubts: list[str]
    separation: str

    @classmethod
    def of(cls, effects: Effects) -> Self:
        given, doubts = effects.provenance.parameters, sample_doubts(effects.notes)
        if not (contrast := effects.contrast):
            return cls((), (), bool(given.get("flip")), doubts, "")
        groups = (
            Group(given.get("case", "cases"), contrast.case),
            Group(given.get("control", "controls"), contrast.control),
        )
        covariates = tuple(map(str, contrast.covariates))
        return cls(groups, covariates, False, doubts, separation(effects.quality))


def sample_doubts(notes: Iterable[str]) -> list[str]:
    return [note for note in _warnings(notes) if note.code in _ABOUT_SAMPLES]


def other_warnings(notes: Iterable[str]) -> list[WarningNote]:
    """Those that the check of the samples does not give."""
    return [note for note in _warnings(notes) if note.code not in _ABOUT_SAMPLES]


def _warnings(notes: Iterable[str]) -> Iterable[WarningNote]:
    return dict.fromkeys(note for note in notes if isinstance(note, WarningNote))
