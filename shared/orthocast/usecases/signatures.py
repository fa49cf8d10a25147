"""The human side of a comparison: cohorts, lists of genes, or conditions of the atlas."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from orthocast.errors import InputError, OrthocastError
from orthocast.notes import WarningNote, note_about
from orthocast.science.applicability.verdict import NO_SIGNAL
from orthocast.science.arrays import Floats
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.collection import MIN_STUDIES
from orthocast.science.atlas.signatures import signatures
from orthocast.science.effects import Effects
from orthocast.science.translate.profile import profile_of
from orthocast.science.translate.signal import tested_strength
from orthocast.usecases.atlas import condition_notes
from orthocast.usecases.genesets import locate_genes
from orthocast.wording import listing

SIGNATURE = "human signature"
MIN_LISTED_GENES = 10

_ROUTINE = ("Species:", "Scale:", "Statistic:", "Genes:")  # notes that would drown the others


@dataclass(frozen=True)
class Signatures:
    values: Floats  # (signatures, orthologs): the human changes, or NaN
    notes: list[str]
    conditions: pd.DataFrame | None = None  # their rows of the atlas, if they are the atlas's
    cohorts: dict[str, Floats] = field(default_factory=dict)  # if it is the mean of several
    is_noise: bool = False

    @property
    def covers_cohorts(self) -> bool:
        return self.conditions is not None or bool(self.cohorts)


def from_atlas(atlas: Atlas, disease: str | None, orthologs: pd.DataFrame) -> Signatures:
    """One condition, or all of them."""
    if disease is None:
        lone = np.flatnonzero(atlas.conditions["studies"] < MIN_STUDIES)
        notes = [note for row in lone for note in condition_notes(atlas, int(row))]
        return Signatures(signatures(atlas, orthologs), notes, atlas.conditions)
    row = atlas.find(disease)
    values = signatures(atlas, orthologs, slice(row, row + 1))
    return Signatures(values, condition_notes(atlas, row), atlas.conditions.loc[[row]])


def from_lists(up: Sequence[str], down: Sequence[str], orthologs: pd.DataFrame) -> Signatures:
    at = locate_genes([*up, *down], orthologs)
    signs = np.repeat([1.0, -1.0], [len(up), len(down)])[at >= 0]
    signature = np.sign(np.bincount(at[at >= 0], signs, len(orthologs)))
    require(len(np.flatnonzero(signature)), MIN_LISTED_GENES, "listed genes have an ortholog")
    unknown = np.array([*up, *down])[at < 0]
    notes = [f"Listed genes with no ortholog: {listing(unknown)}."] if len(unknown) else []
    return Signatures(signature[None], notes)


def from_cohorts(cohorts: Mapping[str, Effects], orthologs: pd.DataFrame) -> Signatures:
    """Several give their mean, over the genes that two of them measured."""
    values, notes, silent = {}, [], []
    for name, effects in cohorts.items():
        with blaming(name):
            profile = profile_of(effects, effects.on_orthologs(orthologs))
        values[name] = np.where(profile.measured, profile.fold_change, np.nan)
        notes += remarks(name, effects)
        if tested_strength(profile) < NO_SIGNAL:
            silent.append(WarningNote("SIGNATURE_WITHOUT_SIGNAL", f"{name}: it shows no signal."))
    stacked, is_noise = np.array([*values.values()]), len(silent) == len(cohorts)
    if len(cohorts) == 1:
        return Signatures(stacked, [*notes, *silent], is_noise=is_noise)
    counts = np.isfinite(stacked).sum(axis=0)
    mean = np.nansum(stacked, axis=0) / np.where(counts > 1, counts, np.nan)
    return Signatures(mean[None], [*notes, *silent], cohorts=values, is_noise=is_noise)


def remarks(name: str, effects: Effects) -> list[str]:
    return [
        note_about(name, note)
        for note in effects.notes
        if isinstance(note, WarningNote) or not note.startswith(_ROUTINE)
    ]


@contextmanager
def blaming(name: str, *, is_human: bool = False) -> Iterator[None]:
    """Say which of several inputs an error is about."""
    try:
        yield
    except OrthocastError as error:
        if is_human and error.reason == "NO_CONTRAST":
            advice = "Name its samples d_… and c_…, or give the table that the effects verb makes."
            raise InputError(error.reason, advice).about(name) from error
        raise error.about(name) from error


def require(count: int, least: int, what: str) -> None:
    if count < least:
        raise InputError("TOO_FEW_TO_COMPARE", f"Only {count} {what}, and {least} are needed.")
