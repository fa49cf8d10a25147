"""Growing an atlas with further human cohorts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from orthocast.artifacts.archive import content_hash
from orthocast.errors import InputError, OrthocastError
from orthocast.notes import WarningNote, note_about
from orthocast.provenance import Provenance
from orthocast.runner import EVERY_CORE, Runner
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.growth import already_pooled, contrast_values, grow
from orthocast.science.comparison import MIN_R
from orthocast.science.compendium.studies import checked_studies
from orthocast.science.genes import GeneTable
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.compendium import Loader
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.studies import study_options
from orthocast.wording import listing


def assemble_atlas(
    studies: pd.DataFrame,
    loaders: Mapping[str, Loader],
    *,
    base: Atlas,
    genes: GeneTable,
    runner: Runner = EVERY_CORE,
) -> Atlas:
    """`base` with the human contrasts of a table of studies. `loaders` gives each id's data."""
    contrasts, notes = _new_contrasts(checked_studies(studies), base)
    if missing := [name for name in contrasts["id"] if name not in loaders]:
        raise InputError("NO_STUDY_DATA", f"Study {missing[0]} has no data.")
    work = [(study, loaders[study["id"]]) for study in contrasts.to_dict("records")]
    measured = runner.map("Measuring cohorts", partial(_measure, genes=genes), work)
    values = {name: table for name, (table, _) in zip(contrasts["id"], measured, strict=True)}
    _refuse_copies(values)
    grown = grow(base, contrasts, values)

    notes += _reversed_cohorts(base, grown, values)
    notes += [warning for _, warnings in measured for warning in warnings]
    changed = grown.conditions["disease"].isin(grown.contrasts["disease"][len(base.contrasts) :])
    notes += map(grown.describe, grown.conditions.index[changed])
    inputs = {"base": ATLAS.digest(base), "cohorts": content_hash(grown.contrast_log2fc.tobytes())}
    provenance = Provenance(inputs, ortholog_version=genes.version)
    return replace(grown, notes=tuple(notes), provenance=provenance)


def _new_contrasts(studies: pd.DataFrame, base: Atlas) -> tuple[pd.DataFrame, list[str]]:
    human = studies[studies["species"] == "human"]
    if len(repeated := human["id"][human["id"].isin(base.contrasts["id"])]):
        raise InputError("BAD_STUDIES", f"The atlas already has {listing(repeated)}.")
    counted = already_pooled(base, human)
    notes = []
    if len(human) < len(studies):
        notes.append(f"Left out the animals' contrasts ({len(studies) - len(human):,}).")
    if counted.any():
        notes.append(f"Left out {listing(human['id'][counted])}: the atlas has that study already.")
    if counted.all():
        raise InputError("NO_STUDIES", f"There is no human study to add. {' '.join(notes)}")
    return human[~counted], notes


def _refuse_copies(values: Mapping[str, pd.DataFrame]) -> None:
    """One cohort under two names would pass for its own replication."""
    first: dict[str, str] = {}
    for name, table in values.items():
        digest = content_hash(np.sort(table["log2fc"].abs()).tobytes())
        if first.setdefault(digest, name) != name:
            raise InputError("BAD_STUDIES", f"{first[digest]} and {name} have the same data.")


def _reversed_cohorts(
    base: Atlas, grown: Atlas, values: Mapping[str, pd.DataFrame]
) -> Iterator[str]:
    for name, disease in grown.contrasts[["id", "disease"]].to_numpy()[len(base.contrasts) :]:
        if disease in set(base.conditions["disease"]):
            known = base.consensus(base.find(disease)).set_index("entrez")["log2fc"]
            if (r := known.corr(values[name]["log2fc"])) <= -MIN_R:
                message = f"{name} runs against {disease} (r = {r:.2f}); does its row need a flip?"
                yield WarningNote("AGAINST_DISEASE", message)


def _measure(
    work: tuple[Mapping[Any, Any], Loader], *, genes: GeneTable
) -> tuple[pd.DataFrame, list[str]]:
    study, load = work
    try:
        effects = measure_effects(load(), **study_options(study) | {"genes": genes})
        values = contrast_values(effects)
    except OrthocastError as error:
        raise error.about(f"Study {study['id']}") from error
    return values, [note_about(study["id"], n) for n in effects.notes if isinstance(n, WarningNote)]
