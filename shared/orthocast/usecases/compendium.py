"""Building a compendium, and growing one into its next version."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, get_type_hints

import numpy as np
import pandas as pd

from orthocast.artifacts.archive import Decoder, Kind, content_hash
from orthocast.errors import InputError, OrthocastError
from orthocast.provenance import Provenance
from orthocast.runner import EVERY_CORE, Runner
from orthocast.science.compendium.collection import ARRAYS, Compendium
from orthocast.science.compendium.growth import Entry, empty_compendium, grow
from orthocast.science.compendium.inclusion import lack_of_signal
from orthocast.science.compendium.pairing import checked_pairs
from orthocast.science.compendium.studies import checked_studies
from orthocast.science.dataset import Dataset
from orthocast.science.effects import DEFAULT_STATISTIC, Effects, Statistic
from orthocast.science.effects.contrast import require_enough_samples
from orthocast.science.effects.quality import quality_notes
from orthocast.science.genes import GeneTable
from orthocast.science.translate.model import Model
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.genes import gene_table
from orthocast.usecases.studies import study_options


def _upgrade(stored: dict[str, Any], decode: Decoder) -> Compendium:
    """Format 1 held only mice, and only diseases."""
    hints = get_type_hints(Compendium)
    fields = {name: decode(item, hints[name]) for name, item in stored.items()}
    studies = fields["studies"]
    if "design" in studies:  # a user's own column, which may have meant anything
        studies = studies.rename(columns={"design": "own_design"})
    fields["studies"] = studies.assign(design="disease")
    fields["pairs"] = fields["pairs"].rename(columns={"mouse": "animal"})
    return Compendium(**fields)


COMPENDIUM = Kind("compendium", Compendium, version=2, migrations={1: _upgrade})

Loader = Callable[[], Dataset | Effects]

# Missing one of these floors leaves a study out. Any other error is a mistake, and stops the build.
_FLOORS = ("TOO_FEW_SAMPLES", "TOO_FEW_ORTHOLOGS")


def assemble_compendium(
    studies: pd.DataFrame,
    loaders: Mapping[str, Loader],
    *,
    pairs: pd.DataFrame | None = None,
    base: Compendium | None = None,
    statistic: Statistic | None = None,
    require_signal: bool = False,
    genes: GeneTable | None = None,
    runner: Runner = EVERY_CORE,
) -> Compendium:
    """`loaders` gives each id's data. With `base`, the result is that one's next version."""
    studies, table = checked_studies(studies), gene_table(genes)
    statistic = statistic or (base.statistic if base else DEFAULT_STATISTIC)
    start = base or empty_compendium(table.orthologs, statistic)
    _check_growth(start, studies, statistic, genes)
    if missing := [name for name in studies["id"] if name not in loaders]:
        raise InputError("NO_STUDY_DATA", f"Study {missing[0]} has no data.")
    if pairs is not None:
        pairs = checked_pairs(pairs, pd.concat([start.studies, studies]))

    measure = partial(
        _measure,
        statistic=statistic,
        require_signal=require_signal,
        genes=table,
        orthologs=start.orthologs,  # Entrez ids are stable, so a base keeps its own
    )
    work = [(study, loaders[study["id"]]) for study in studies.to_dict("records")]
    grown = grow(start, studies, runner.map("Measuring studies", measure, work), pairs)
    inputs = {"effects": content_hash(grown.effect.tobytes())}
    if base:
        inputs["base"] = COMPENDIUM.digest(base)
    provenance = Provenance(
        inputs=inputs,
        parameters={"statistic": statistic, "require_signal": require_signal},
        ortholog_version=base.provenance.ortholog_version if base else table.version,
    )
    return replace(grown, provenance=provenance)


def learnt_from(
    compendium: Compendium, base: Model | None, *, seed: int, **parameters: object
) -> Provenance:
    """The provenance of a model or an evaluation."""
    return Provenance(
        inputs={"compendium": COMPENDIUM.digest(compendium)}
        | ({"base": base.fingerprint} if base else {}),
        parameters=parameters,
        seed=seed,
        ortholog_version=compendium.provenance.ortholog_version,
    )


def _check_growth(
    base: Compendium, studies: pd.DataFrame, statistic: Statistic, genes: GeneTable | None
) -> None:
    if statistic != base.statistic:
        raise InputError("MIXED_STATISTICS", f"The compendium to grow uses {base.statistic}.")
    if genes and not genes.orthologs.equals(base.orthologs):
        raise InputError(
            "MIXED_GENE_TABLES",
            f"The compendium to grow uses the gene table {base.provenance.ortholog_version}; "
            "give that one as `genes`.",
        )
    if len(repeated := studies["id"][studies["id"].isin(base.studies["id"])]):
        raise InputError("BAD_STUDIES", f"The compendium already has {repeated.iloc[0]}.")


def _measure(
    work: tuple[Mapping[Any, Any], Loader],
    *,
    statistic: Statistic,
    require_signal: bool,
    genes: GeneTable,
    orthologs: pd.DataFrame,
) -> Entry:
    study, load = work
    try:
        options = study_options(study) | {"statistic": statistic, "genes": genes}
        effects = measure_effects(load(), with_covariation=True, **options)
        if effects.statistic not in (statistic, "table"):
            raise InputError("MIXED_STATISTICS", f"It uses {effects.statistic}, not {statistic}.")
        sizes = study["n_case"], study["n_control"]
        if effects.contrast:
            sizes = len(effects.contrast.case), len(effects.contrast.control)
        if not any(map(pd.isna, sizes)):
            require_enough_samples(*sizes)
        measures = effects.on_orthologs(orthologs)
    except OrthocastError as error:
        if error.reason in _FLOORS:
            return Entry(reason=error.message)
        raise error.about(f"Study {study['id']}") from error
    return Entry(
        reason=lack_of_signal(measures) if require_signal else "",
        arrays={name: measures[measure].astype(np.float32) for name, measure in ARRAYS.items()},
        facts={
            "n_case": sizes[0],
            "n_control": sizes[1],
            "n_orthologs": np.count_nonzero(~np.isnan(measures["effect"])),
            "scale": effects.scale or "",
            "warnings": " ".join(quality_notes(effects.quality)) if effects.contrast else "",
            "title": study.get("title") or effects.title,
            "summary": study.get("summary") or effects.summary,
        },
        covariation=effects.covariation_on_orthologs(orthologs).astype(np.float16),
    )
