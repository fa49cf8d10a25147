"""Which animal experiment is closest to a human signature, and which disease to an experiment."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.notes import note_about
from orthocast.science.applicability.verdict import NO_SIGNAL
from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.signatures import (
    NOT_SPECIFIC,
    has_own_tissue,
    signatures,
    standardised,
    strong_changes,
    tissue_weights,
    yardstick,
)
from orthocast.science.comparison import MIN_R, agreement, correlations, spanning
from orthocast.science.effects import Effects
from orthocast.science.pathways.sets import Pathways
from orthocast.science.translate.contrast import AnimalContrast, ensemble_columns
from orthocast.science.translate.model import Model
from orthocast.usecases.atlas import tissue_notes
from orthocast.usecases.effects import Experiment, ExperimentOptions, split_names
from orthocast.usecases.genesets import GeneSets, open_pathways
from orthocast.usecases.predict import open_contrast
from orthocast.usecases.signatures import Signatures, blaming, remarks, require
from orthocast.usecases.titles import Experiments, named_experiments

Basis = Literal["animal", "mouse", "specific", "prediction"]  # the first two are the same

MIN_SHARED_GENES = 1000
MIN_PATHWAYS = 10
RANKING_PARTITIONS = 2  # of the modules: each further one costs time for every disease
_NO_CONDITION = pd.DataFrame({"design": [""], "tissue": [""]})  # for cohorts and lists


def compare_effects(
    animals: Mapping[str, Effects],
    human: Signatures,
    model: Model,
    atlas: Atlas,
    *,
    gene_sets: GeneSets | None = None,
    basis: Basis = "animal",
    tissue: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each experiment and signature, the closest first."""
    if model.ensemble is None:
        raise InputError("NO_SUCH_METHOD", "Comparing needs the gene modules of an ensemble model.")
    conditions = _NO_CONDITION if human.conditions is None else human.conditions
    notes, read = [*human.notes], []
    for name, effects in animals.items():
        with blaming(name):
            contrast = open_contrast(effects, model, tissue)
        read.append((_changes(contrast, model, basis), contrast.strength, contrast.tissue))
        notes += remarks(name, effects)
        notes += [note_about(name, note) for note in _tissue_notes(contrast, human)]
    values, strengths, tissues = map(np.array, zip(*read, strict=True))
    priors = np.array([tissue_weights(conditions, one) for one in tissues])
    sets = None if gene_sets is None else open_pathways(gene_sets, model.orthologs)
    modules, count = model.ensemble.modules.labels, len(human.values)
    if count == 1:
        table = _rank_experiments(values, human, modules, sets, seed)
    else:
        strong = strong_changes(standardised(human.values))
        ranked = (
            _rank_diseases(one, human.values, strong, prior, modules, sets, seed)
            for one, prior in zip(values, priors, strict=True)
        )
        table = pd.concat(ranked, ignore_index=True)

    theirs = conditions["tissue"].tolist()
    known = human.values if count > 1 else signatures(atlas, model.orthologs)
    table = table.join(yardstick(atlas, known, values, standardised(human.values), theirs))
    table["score"] *= priors.ravel()
    table.insert(0, "experiment", np.repeat(list(animals), count))
    if human.conditions is not None:
        table.insert(1, "disease", np.tile(human.conditions["disease"], len(animals)))
    is_silent = human.is_noise | np.repeat(strengths < NO_SIGNAL, count)
    # A likeness to a disease of another tissue is mostly inflammation, unless nothing is closer.
    is_distant = has_own_tissue(conditions) & (tissues[:, None] != np.array(theirs))
    is_common = table["unrelated_closer"] >= np.where(is_distant.ravel(), 1, NOT_SPECIFIC)
    table.insert(list(table).index("r"), "reading", _readings(table, is_silent, is_common))

    place = np.arange(len(table)) // count if count > 1 else np.zeros(len(table))
    table = table.take(np.lexsort((table["rank"], place))).reset_index(drop=True)
    what = "own fold changes" if basis in ("animal", "mouse") else f"predicted {basis!r} column"
    covered = "genes and of cohort" if human.covers_cohorts else "genes, but not of cohort"
    summary = f"Each r is of the animal's {what}. Its interval covers the choice of {covered}."
    table.attrs = {"notes": [*notes, summary]}
    return table


def each_experiment(
    experiments: Experiments, options: ExperimentOptions
) -> list[tuple[str, Experiment, ExperimentOptions]]:
    """The name, source and options of each experiment."""
    named = named_experiments(experiments)
    levels = dict.fromkeys(split_names(options.get("case")) if options.get("group") else ())
    if len(levels) < 2:
        return [(name, source, options) for name, source in named.items()]
    return [
        (f"{name}: {level}" if len(named) > 1 else level, source, options | {"case": [level]})
        for name, source in named.items()
        for level in levels
    ]


def _tissue_notes(contrast: AnimalContrast, human: Signatures) -> list[str]:
    if human.conditions is None:
        return []
    if len(human.conditions) == 1 and (others := tissue_notes(human.conditions, contrast.tissue)):
        return others
    if contrast.tissue:
        return [contrast.tissue_note]
    return ["Tissue: not known, so no disease counts as of the animal's own; see `tissue`."]


def _changes(contrast: AnimalContrast, model: Model, basis: Basis) -> Floats:
    """What is correlated, with NaN for what was not measured."""
    own = basis in ("animal", "mouse")
    values = contrast.profile.fold_change if own else ensemble_columns(model, contrast)[basis]
    return np.where(contrast.profile.measured, values, np.nan)


def _rank_experiments(
    animals: Floats, human: Signatures, modules: Ints, sets: Pathways | None, seed: int
) -> pd.DataFrame:
    genes = np.flatnonzero(np.isfinite(animals.sum(axis=0) + human.values[0]))
    if len(genes) < MIN_SHARED_GENES:
        raise InputError(
            "TOO_FEW_SHARED_GENES",
            f"Only {len(genes):,} genes are measured in every experiment and in the signature, "
            f"and {MIN_SHARED_GENES:,} are needed.",
        )
    table = agreement(
        animals[:, genes],
        human.values[:, genes],
        modules[:, genes],
        _usable(sets, genes),
        seed=seed,
        across_cohorts=human.covers_cohorts,
    ).assign(genes=len(genes))
    if not human.cohorts:
        return table
    by_cohort = correlations(animals[:, genes], np.array([*human.cohorts.values()])[:, genes])
    columns = [f"r: {name}" for name in human.cohorts]
    return spanning(table, by_cohort).join(pd.DataFrame(by_cohort, columns=columns))


def _rank_diseases(
    animal: Floats,
    human: Floats,
    strong: Floats,
    priors: Floats,
    modules: Ints,
    sets: Pathways | None,
    seed: int,
) -> pd.DataFrame:
    table = agreement(
        animal,
        human,
        modules[:RANKING_PARTITIONS],
        _usable(sets, np.arange(len(animal))),
        seed=seed,
        across_cohorts=True,
        ranked_by=strong,
        priors=priors,
    )
    return table.assign(genes=np.isfinite(animal + human).sum(axis=1))


def _usable(sets: Pathways | None, genes: Ints) -> Pathways | None:
    if sets is not None:
        sets = sets.testable(genes)
        require(len(sets.names), MIN_PATHWAYS, "gene sets are usable")
    return sets


def _readings(table: pd.DataFrame, is_silent: Mask, is_common: "pd.Series[bool]") -> list[str]:
    r, low, high = table[["r", "r_low", "r_high"]].to_numpy().T
    cases = {
        "no signal": is_silent,
        "not specific": (r >= MIN_R) & is_common,
        "resembles": (r >= MIN_R) & (low > 0),
        "reverses": (r <= -MIN_R) & (high < 0),
    }
    return list(np.select(list(cases.values()), list(cases), "unclear").tolist())
