"""Which mouse model, time point or treatment is closest to a human signature, or reverses it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal

import numpy as np
import pandas as pd

from orthocast.errors import InputError, OrthocastError
from orthocast.science.applicability.verdict import NO_SIGNAL
from orthocast.science.arrays import Floats
from orthocast.science.comparison import agreement
from orthocast.science.effects import Effects
from orthocast.science.translate.model import Model
from orthocast.science.translate.profile import profile_of
from orthocast.science.translate.signal import tested_strength
from orthocast.science.translate.subject import Subject, ensemble_columns
from orthocast.usecases.effects import (
    Experiment,
    ExperimentOptions,
    split_names,
)
from orthocast.usecases.genesets import GeneSets, locate_genes, open_pathways
from orthocast.usecases.predict import open_subject
from orthocast.usecases.titles import Experiments, named_experiments
from orthocast.wording import listing

Basis = Literal["mouse", "specific", "prediction"]

MIN_SHARED_GENES = 1000
MIN_LISTED_GENES = 10
MIN_PATHWAYS = 10
MIN_R = 0.1  # the intervals cover the choice of genes, not of animals, so a smaller r is not read
SIGNATURE = "human signature"

_ROUTINE = ("Species:", "Scale:", "Statistic:", "Genes:")  # notes that would drown the others
_BASES = {
    "mouse": "Each r is of the mouse's own fold changes.",
    "specific": "Each r is of what the experiment adds to the tissue's typical response.",
    "prediction": "Each r is of the whole prediction, most of which all experiments in a tissue "
    "share: it cannot show a reversal.",
}


def compare_effects(
    animals: Mapping[str, Effects],
    human: Effects | None,
    model: Model,
    *,
    up: Sequence[str],
    down: Sequence[str],
    gene_sets: GeneSets | None,
    basis: Basis,
    tissue: str | None,
    seed: int,
) -> pd.DataFrame:
    """`experiment reading r r_low r_high rank rank_low rank_high`, the closest first."""
    if model.ensemble is None:
        raise InputError("NO_SUCH_METHOD", "Comparing needs the gene modules of an ensemble model.")
    target, is_noise, notes = _signature(human, up, down, model)
    subjects = {}
    for name, effects in animals.items():
        with blaming(name):
            subjects[name] = open_subject(effects, model, tissue)[0]
        notes += _remarks(name, effects)

    measured = [np.isfinite(target), *(subject.profile.measured for subject in subjects.values())]
    genes = np.flatnonzero(np.all(measured, axis=0))
    if len(genes) < MIN_SHARED_GENES:
        raise InputError(
            "TOO_FEW_SHARED_GENES",
            f"Only {len(genes):,} genes are measured in every experiment and in the signature, "
            f"and {MIN_SHARED_GENES:,} are needed.",
        )
    pathways = None
    if gene_sets is not None:
        pathways = open_pathways(gene_sets, model.orthologs).testable(genes)
        _require(len(pathways.names), MIN_PATHWAYS, "gene sets are usable")
    values = np.array([_values(subject, model, basis)[genes] for subject in subjects.values()])
    modules = model.ensemble.modules.labels[:, genes]
    table = agreement(values, target[genes], modules, pathways, seed=seed)
    table.insert(0, "experiment", list(subjects))
    table.insert(1, "reading", _readings(table, list(subjects.values()), is_noise=is_noise))
    table = table.sort_values("rank", ignore_index=True)
    sets = f" and {len(pathways.names):,} gene sets" if pathways else ""
    table.attrs["notes"] = [*notes, f"Compared on {len(genes):,} genes{sets}. {_BASES[basis]}"]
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


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Say which of several inputs an error is about."""
    try:
        yield
    except OrthocastError as error:
        if name == SIGNATURE and error.reason == "NO_CONTRAST":
            advice = "Name its samples d_… and c_…, or give the table that `effects` makes of it."
            raise InputError(error.reason, advice).about(name) from error
        raise error.about(name) from error


def _signature(
    human: Effects | None, up: Sequence[str], down: Sequence[str], model: Model
) -> tuple[Floats, bool, list[str]]:
    """The human change in each of the model's orthologs or NaN, whether it is noise, and notes."""
    if (human is None) != bool(up or down):
        raise InputError("NO_SIGNATURE", "Give either a human experiment, or up and down genes.")
    if human is None:
        at = locate_genes([*up, *down], model.orthologs)
        signs = np.repeat([1.0, -1.0], [len(up), len(down)])[at >= 0]
        signature = np.sign(np.bincount(at[at >= 0], signs, len(model.orthologs)))
        _require(len(np.flatnonzero(signature)), MIN_LISTED_GENES, "listed genes have an ortholog")
        unknown = np.array([*up, *down])[at < 0]
        notes = [f"Listed genes with no ortholog: {listing(unknown)}."] if len(unknown) else []
        return signature, False, notes
    with blaming(SIGNATURE):
        measures = human.on_orthologs(model.orthologs)
    profile = profile_of(human, measures)
    notes = _remarks(SIGNATURE, human)
    if is_noise := tested_strength(profile) < NO_SIGNAL:
        notes.append(f"{SIGNATURE}: it shows no signal, so nothing resembles or reverses it.")
    return np.where(profile.measured, profile.fold_change, np.nan), is_noise, notes


def _remarks(name: str, effects: Effects) -> list[str]:
    return [f"{name}: {note}" for note in effects.notes if not note.startswith(_ROUTINE)]


def _values(subject: Subject, model: Model, basis: Basis) -> Floats:
    """Fold changes tell a disease's own mouse models from others better than statistics do."""
    if basis == "mouse":
        return subject.profile.fold_change
    return ensemble_columns(model, subject)[basis]


def _readings(table: pd.DataFrame, subjects: Sequence[Subject], *, is_noise: bool) -> list[str]:
    strength = np.array([subject.signal.strength for subject in subjects if subject.signal])
    r, low, high = table[["r", "r_low", "r_high"]].to_numpy().T
    cases = [
        is_noise | (strength < NO_SIGNAL),
        (r >= MIN_R) & (low > 0),
        (r <= -MIN_R) & (high < 0),
    ]
    return list(np.select(cases, ["no signal", "resembles", "reverses"], "unclear").tolist())


def _require(count: int, least: int, what: str) -> None:
    if count < least:
        raise InputError("TOO_FEW_TO_COMPARE", f"Only {count} {what}, and {least} are needed.")
