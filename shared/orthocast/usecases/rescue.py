"""What drugs do to a disease: how much they undo, what they leave, and what they cause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.limits import will_use
from orthocast.notes import WarningNote, note_about
from orthocast.science.arrays import Floats, Ints, descending
from orthocast.science.dataset import Species
from orthocast.science.effects.from_matrix import unused_notes
from orthocast.science.effects.from_plan import check_pairs
from orthocast.science.effects.linear import without_covariates
from orthocast.science.effects.moderated import moderated_t
from orthocast.science.effects.plan import Plan, find_level, plan_levels, tidy_levels
from orthocast.science.effects.preparation import prepare
from orthocast.science.effects.significance import p_to_q
from orthocast.science.genes import ortholog_positions
from orthocast.science.genes.merging import gene_columns
from orthocast.science.pathways.camera import change_pvalues, gene_scores, set_tests
from orthocast.science.rescue import (
    ARMS,
    SIGNIFICANT,
    Rescue,
    fates,
    overall_rescue,
    rescue_of_scores,
)
from orthocast.usecases.contrasts import arms_of, covariates_of, open_matrix
from orthocast.usecases.effects import Experiment, ExperimentOptions, refuse_mixed_cell_types
from orthocast.usecases.genesets import GeneSets, open_pathways
from orthocast.wording import listing

CONTRASTS = ("disease", "drug", "remaining")
FEWEST_PATIENT_GENES = 100
# The fates that each column of a drug's row counts.
_COUNTED = {
    "undone": ("undone", "overshot"),
    "partly_undone": ("partly undone",),
    "left": ("left", "worsened"),
    "new": ("new",),
}
_UNLIKE_PATIENTS = WarningNote(
    "DISEASE_UNLIKE_PATIENTS",
    "The vehicle arm does not clearly move the patients' genes the way that patients do, so "
    "undoing its changes may not help them.",
)


@dataclass(frozen=True)
class Trial:
    """One drug, with the healthy and vehicle arms."""

    genes: pd.DataFrame  # `entrez symbol`
    species: Species
    values: Floats  # (samples, genes) log2 values, without the covariates' effects
    arms: Ints  # (samples,)
    # (CONTRASTS, genes): vehicle - healthy, treated - vehicle, and treated - healthy.
    log2fc: Floats
    statistic: Floats
    pvalue: Floats


def measure_trials(
    source: Experiment,
    options: ExperimentOptions,
    healthy: str,
    vehicle: str,
    treated: Sequence[str],
) -> tuple[dict[str, Trial], list[str]]:
    """A trial for each level in `treated`, or else every other, from one fit; and the notes."""
    dataset, resolution = open_matrix(source, options)
    column = arms_of(dataset, options.get("group"))
    levels, _ = tidy_levels(column)
    healthy, vehicle, *drugs = (find_level(levels, each) for each in (healthy, vehicle, *treated))
    if healthy == vehicle or {healthy, vehicle} & {*drugs}:
        raise InputError("GROUPS_OVERLAP", "`healthy`, `vehicle` and `treated` must all differ.")
    others = [healthy, *(drugs or levels.unique())]
    plan = plan_levels(column, vehicle, case=others, covariates=covariates_of(dataset, options))
    refuse_mixed_cell_types(dataset, plan.samples)
    _require_arms(plan, f"{healthy} vs {vehicle}")

    will_use(8 * len(dataset.values) * len(plan.samples) * len(plan.names))  # a trial for each
    prepared = prepare(
        dataset.values, resolution, plan.samples, plan.design.groups, scale=options.get("scale")
    )
    health, effects = plan.design.contrasts[:1], plan.design.contrasts[1:]
    design = replace(plan.design, contrasts=np.vstack([-health, effects, effects - health]))
    tests = np.array(moderated_t(prepared.values, design, prepared.libraries))
    tested = np.isfinite(tests).all(axis=(0, 1))
    genes = pd.DataFrame(gene_columns(resolution, prepared.rows[tested]))
    values = without_covariates(prepared.values[:, tested], design, unshrunk=True)

    trials = {}
    (of_healthy, _), *pairs = plan.pairs.values()
    for number, (of_drug, of_vehicle) in enumerate(pairs, 1):
        sides = [
            np.flatnonzero(design.groups == each) for each in (of_healthy, of_vehicle, of_drug)
        ]
        trials[levels[plan.samples[sides[-1][0]]]] = Trial(
            genes,
            resolution.species,
            values[np.concatenate(sides)],
            np.repeat(ARMS, [len(side) for side in sides]),
            *tests[[0, number, number + len(pairs)]][..., tested].swapaxes(0, 1),
        )
    # A drug may well be like the vehicle, so only the disease must separate its groups.
    checks = [
        note_about(name, note)
        for name, warnings in check_pairs(prepared, plan).items()
        for note in warnings
        if name == plan.names[0] or note.code == "OUTLIER_SAMPLE"
    ]
    unused = unused_notes(dataset.values, plan.samples)
    return trials, [
        *dataset.notes,
        *resolution.notes,
        *prepared.notes,
        *plan.notes,
        *unused,
        *checks,
    ]


def gene_rows(trial: Trial) -> pd.DataFrame:
    """A row for each gene, the most changed by the disease or the drug first."""
    table = trial.genes.assign(
        status=fates(trial.log2fc, trial.pvalue),
        **_by_contrast("log2fc", trial.log2fc, trial.pvalue),
    )
    return table.take(descending(np.abs(trial.statistic).max(axis=0))).reset_index(drop=True)


def pathway_rows(trial: Trial, gene_sets: GeneSets, orthologs: pd.DataFrame) -> pd.DataFrame:
    """A row for each set, likewise. One that the disease changes has the rescue of its mean."""
    rows = ortholog_positions(orthologs, trial.genes["entrez"], trial.species)
    genes = np.flatnonzero(rows >= 0)
    sets = open_pathways(gene_sets, orthologs).testable(rows[genes])
    tests = [
        set_tests(gene_scores(log2fc, t), sets, change_pvalues(t, pvalue, sets))
        for log2fc, t, pvalue in np.stack([trial.log2fc, trial.statistic, trial.pvalue], 1)[
            ..., genes
        ]
    ]
    nes, pvalue = (np.array([test[name] for test in tests]) for name in ("nes", "pvalue"))
    scores = np.array([sets.means(sample) for sample in trial.values[:, genes]]) * np.sign(nes[0])
    rescue = pd.DataFrame(_columns("rescue", rescue_of_scores(scores, trial.arms)))
    table = pd.DataFrame({"pathway": sets.names, "genes": sets.sizes, "status": fates(nes, pvalue)})
    table = table.join(rescue[pvalue[0] < SIGNIFICANT]).assign(**_by_contrast("nes", nes, pvalue))
    return table.take(descending(np.abs(nes).max(axis=0))).reset_index(drop=True)


def drug_row(
    trial: Trial, gene_sets: GeneSets, orthologs: pd.DataFrame, patients: pd.DataFrame | None
) -> pd.DataFrame:
    """The trial in one row. `patients` is a consensus of the atlas."""
    columns: dict[str, Any] = _columns("rescue", overall_rescue(trial.values, trial.arms))
    notes = []
    if patients is not None:
        weights = _patient_weights(trial, orthologs, patients)
        weighted = trial.values * np.sqrt(np.abs(weights))
        columns |= _columns("human_rescue", overall_rescue(weighted, trial.arms))
        columns["human_genes"] = np.count_nonzero(weights)
        if np.isinf(rescue_of_scores(trial.values @ weights[:, None], trial.arms).low).any():
            notes.append(_UNLIKE_PATIENTS)
    for name in ("rescue", "human_rescue"):
        if np.isinf(columns.get(f"{name}_low", 0)).any():
            message = f"Vehicle and healthy animals differ too little to bound the {name}."
            notes.append(WarningNote("DISEASE_TOO_WEAK", message))

    genes, pathways = gene_rows(trial), pathway_rows(trial, gene_sets, orthologs)
    columns["disease_genes"] = (genes["disease_qvalue"] < SIGNIFICANT).sum()
    for fate, statuses in _COUNTED.items():
        columns[f"genes_{fate}"] = genes["status"].isin(statuses).sum()
    columns["top_new_genes"] = ", ".join(genes["symbol"][genes["status"] == "new"][:10])
    for fate, statuses in _COUNTED.items():
        columns[f"pathways_{fate}"] = listing(
            pathways["pathway"][pathways["status"].isin(statuses)], 20
        )
    row = pd.DataFrame(columns)
    row.attrs["notes"] = notes
    return row


def _require_arms(plan: Plan, disease: str) -> None:
    if plan.names[0] != disease or len(plan.names) < 2:
        skipped = [
            n for n in plan.notes if isinstance(n, WarningNote) and n.code == "LEVEL_SKIPPED"
        ]
        message = " ".join(["A healthy, a vehicle and a treated arm are needed.", *skipped])
        raise InputError("TOO_FEW_SAMPLES", message)


def _patient_weights(trial: Trial, orthologs: pd.DataFrame, patients: pd.DataFrame) -> Floats:
    """(genes,) the patients' fold change where it is significant, or among the surest; else 0."""
    rows = ortholog_positions(orthologs, trial.genes["entrez"], trial.species)
    human = np.where(rows >= 0, orthologs["human_entrez"].to_numpy()[rows], -1)
    shared = patients.set_index("entrez").reindex(human)
    chosen = (shared["qvalue"] < SIGNIFICANT) | (shared["pvalue"].rank() <= FEWEST_PATIENT_GENES)
    return shared["log2fc"].where(chosen, 0).to_numpy(float)


def _columns(name: str, rescue: Rescue) -> dict[str, Floats]:
    return {name: rescue.estimate, f"{name}_low": rescue.low, f"{name}_high": rescue.high}


def _by_contrast(measure: str, changes: Floats, pvalues: Floats) -> dict[str, Floats]:
    columns: dict[str, Floats] = {}
    for name, change, pvalue in zip(CONTRASTS, changes, pvalues, strict=True):
        columns |= {f"{name}_{measure}": change, f"{name}_qvalue": p_to_q(pvalue)}
    return columns
