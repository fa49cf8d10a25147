"""From a matrix of many arms to one long table of contrasts, and from that back to each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.grid import Expected
from orthocast.formats.sheets import sample_column
from orthocast.formats.sources import Upload, load
from orthocast.formats.tables import open_grid, read_table
from orthocast.limits import will_use
from orthocast.notes import WarningNote, note_about
from orthocast.options import several
from orthocast.science.dataset import Dataset
from orthocast.science.effects import Effects
from orthocast.science.effects.from_plan import plan_effects
from orthocast.science.effects.plan import Plan, plan_levels, plan_trend, tidy_levels
from orthocast.science.effects.result import MEASURES
from orthocast.science.genes import Resolution
from orthocast.science.genes.merging import summarise
from orthocast.usecases.effects import (
    Experiment,
    ExperimentOptions,
    cell_type_column,
    open_dataset,
    refuse_lone_sample,
    refuse_mixed_cell_types,
    resolve_genes,
    split_names,
    with_set_aside,
)
from orthocast.usecases.genes import gene_table
from orthocast.wording import listing

LONG_COLUMNS = ["contrast", "entrez", "symbol", *MEASURES]
# What stops one part of a split matrix, such as a rare cell type, and says nothing of the others.
_TOO_THIN = ("TOO_FEW_SAMPLES", "TOO_FEW_GENES", "UNKNOWN_SAMPLE", "EMPTY_SAMPLE", "SINGLE_CELLS")


def open_matrix(source: Experiment, options: ExperimentOptions) -> tuple[Dataset, Resolution]:
    dataset = source if isinstance(source, Effects) else open_dataset(source, **options)
    if isinstance(dataset, Effects) or dataset.kind == "table":
        raise InputError("CONTRAST_IN_TABLE", "A result table has no samples; give the matrix.")
    refuse_lone_sample(dataset)
    return dataset, resolve_genes(dataset, gene_table(options.get("genes")), options)


def column_of(dataset: Dataset, name: str) -> "pd.Series[str]":
    """A column of the sample sheet, for the matrix's samples."""
    return sample_column(dataset, name).reindex(dataset.values.columns).fillna("").rename(name)


def arms_of(dataset: Dataset, group: str | None) -> "pd.Series[str]":
    """The column `group`, or else how the samples' names start."""
    if group:
        return column_of(dataset, group)
    names = dataset.values.columns
    return pd.Series(names.str.replace("_.*", "", regex=True), names, name="the names' prefixes")


def covariates_of(dataset: Dataset, options: ExperimentOptions) -> list["pd.Series[str]"]:
    return [sample_column(dataset, name) for name in split_names(options.get("covariates"))]


def measure_contrasts(
    source: Experiment,
    options: ExperimentOptions,
    *,
    case: Sequence[str] = (),
    control: str | None = None,
    within: str | None = None,
    baseline: str | None = None,
    trend: str | None = None,
    split: str | None = None,
) -> pd.DataFrame:
    """LONG_COLUMNS, contrast by contrast, with the strongest genes of each first."""
    dataset, resolution = open_matrix(source, options)
    split = split or cell_type_column(dataset)
    size = 0  # of the table, which may be larger than the matrix

    def measure(part: Dataset) -> tuple[pd.DataFrame, list[str]]:
        nonlocal size
        plan = _plan(part, options, case, control, within, baseline, trend)
        refuse_mixed_cell_types(part, plan.samples)
        size += 8 * len(LONG_COLUMNS) * len(plan.names) * len(part.values)
        will_use(size // 2)  # room is made for several copies, and this needs two
        table, rows, notes = plan_effects(part.values, resolution, plan, options.get("scale"))
        return table, [*notes, summarise(with_set_aside(rows, part))]

    table, notes = _in_parts(dataset, split, measure) if split else measure(dataset)
    direction = "Positive is higher in the level that a contrast names first, or at a higher dose."
    table.attrs["notes"] = [*dataset.notes, *resolution.notes, direction, *notes]
    return table


def contrasts_in(source: Any) -> dict[str, pd.DataFrame]:
    """Each contrast of a long table from `measure_contrasts`; none for anything else."""
    source, *others = several(source)
    if others or not _is_long_table(source):
        return {}
    table = source if isinstance(source, pd.DataFrame) else read_table(source)
    parts = pd.DataFrame(table, copy=False).groupby("contrast", sort=False)
    return {str(name): part.drop(columns=["contrast", "effect"]) for name, part in parts}


def _is_long_table(source: Any) -> bool:
    """By its header alone. A pipe is left alone, since it can be read only once."""
    if isinstance(source, pd.DataFrame):
        header = list(map(str, source))
    elif isinstance(source, Upload) or (
        isinstance(source, str | PathLike) and Path(source).expanduser().is_file()
    ):
        try:
            header = open_grid(load(source), Expected()).header
        except InputError:
            return False
    else:
        return False
    return header[: len(LONG_COLUMNS)] == LONG_COLUMNS


def _plan(
    dataset: Dataset,
    options: ExperimentOptions,
    case: Sequence[str],
    control: str | None,
    within: str | None,
    baseline: str | None,
    trend: str | None,
) -> Plan:
    group, covariates = options.get("group"), covariates_of(dataset, options)
    if baseline is not None and not within:
        raise InputError("NO_CONTRAST", "`baseline` is a level of a column; name it in `within`.")
    if control is None:
        if trend and not (group or case or within):
            return plan_trend(column_of(dataset, trend), covariates)
        arms = arms_of(dataset, group)
        raise InputError(
            "NO_CONTRAST",
            f"Give `control`, the level of {arms.name} to compare the others with "
            f"({listing(arms.unique(), 12)}), or only `trend`.",
        )
    return plan_levels(
        arms_of(dataset, group or trend),
        str(control),
        case=case,
        within=column_of(dataset, within) if within else None,
        baseline=None if baseline is None else str(baseline),
        trend=column_of(dataset, trend) if trend else None,
        covariates=covariates,
    )


def _in_parts(
    dataset: Dataset,
    split: str,
    measure: Callable[[Dataset], tuple[pd.DataFrame, list[str]]],
) -> tuple[pd.DataFrame, list[str]]:
    levels, notes = tidy_levels(column_of(dataset, split))
    tables, causes = [], []
    for level in levels.unique():
        try:
            own, remarks = measure(
                replace(dataset, values=dataset.values[levels.index[levels == level]])
            )
        except InputError as error:
            if error.reason not in _TOO_THIN:
                raise error.about(level) from None
            causes.append(error.about(level))
            notes.append(WarningNote("LEVEL_SKIPPED", f"Skipped {level}. {error.message}"))
            continue
        tables.append(own.assign(contrast=f"{level}: " + own["contrast"]))
        notes += [note_about(level, note) for note in remarks]
    if not tables:
        raise causes[0] if causes else InputError("NO_CONTRAST", f"{split} is empty.")
    return pd.concat(tables, ignore_index=True), notes
