"""Making a matrix ready to test: check the samples, filter, normalise, merge repeated genes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.effects import normalisation
from orthocast.science.effects.blocks import by_gene_blocks
from orthocast.science.effects.replicates import check_replicates, refuse_single_cells
from orthocast.science.effects.result import Collapse, Statistic
from orthocast.science.effects.scale import Scale, detect_scale
from orthocast.science.genes import Merged, Resolution, merge_rows

MIN_GENES = 3
LARGEST_VALUE = 1e30
# The gap between sample means, in log2 units, above which samples are quantile-normalised. The
# first is the paper's. The second leaves alone what RMA or the like has already normalised.
UNEQUAL_MEANS: dict[Statistic, float] = {"ztest": 1e-5, "moderated": 0.2}


@dataclass(frozen=True)
class Prepared:
    values: Floats  # (samples, genes) normalised log2 values
    merged: Merged
    kept: Ints  # (genes,) the positions in `merged.rows` that are tested
    merge_reason: str
    dropped: dict[str, Mask]
    scale: Scale
    notes: tuple[str, ...]
    libraries: Floats | None = None
    has_replicates: bool = True  # false if most are technical

    @property
    def rows(self) -> Ints:
        """(genes,) the matrix's row that stands for each."""
        return self.merged.rows[self.kept]

    def means(self) -> Floats:
        return _gene_means(self.values)


def prepare(
    matrix: pd.DataFrame,
    resolution: Resolution,
    samples: Sequence[str],
    groups: Ints,
    *,
    fewest: int | None = None,
    statistic: Statistic = "moderated",
    scale: Scale | None = None,
    collapse: Collapse = "highest-mean",
) -> Prepared:
    """The `samples` of a genes × samples frame, which is copied only once.

    A gene must be expressed in `fewest` samples: by default, as many as the smallest group has.
    """
    values = _working_copy(matrix, samples)
    scale = scale or detect_scale(values)
    refuse_single_cells(values, samples, are_counts=scale == "counts")
    fewest = fewest or int(np.bincount(groups).min())
    if scale == "counts":
        prepared = _prepare_counts(values, resolution, groups, fewest)
    else:
        tolerance = np.inf if scale == "centred" else UNEQUAL_MEANS[statistic]
        prepared = _prepare_levels(values, resolution, groups, fewest, scale, tolerance, collapse)
    warnings, has_replicates = check_replicates(prepared.values, samples, prepared.libraries)
    return replace(prepared, notes=(*prepared.notes, *warnings), has_replicates=has_replicates)


def _working_copy(matrix: pd.DataFrame, samples: Sequence[str]) -> Floats:
    """(samples, rows), with NaN for the log of zero and other values that are no measurement."""
    values = np.empty((len(samples), len(matrix)))
    for row, name in zip(values, samples, strict=True):
        row[:] = matrix[name].to_numpy()
        row[np.abs(row) > LARGEST_VALUE] = np.nan
        if not _varies(row):
            raise InputError("EMPTY_SAMPLE", f"Sample {name} is empty or constant; leave it out.")
    return values


def _prepare_counts(counts: Floats, resolution: Resolution, groups: Ints, fewest: int) -> Prepared:
    if np.fmin.reduce(counts, axis=None) < 0:
        raise InputError("NEGATIVE_COUNTS", "Counts cannot be negative; check `scale`.")
    merged = merge_rows(resolution)
    if len(merged.rows) < counts.shape[1]:
        for sample in counts:
            sample[: len(merged.rows)] = merged.add_up(sample)
        counts = counts[:, : len(merged.rows)]
    failures = _untestable(counts, groups)
    failures = {"too few reads": ~normalisation.well_counted(counts, fewest)} | failures
    kept = _survivors(failures)
    counts = _keep_genes(counts, kept)
    libraries = normalisation.effective_libraries(counts)
    normalisation.to_log_cpm(counts, libraries)
    dropped = {reason: genes[merged.gene_of_row] for reason, genes in failures.items()}
    notes = ("Scale: counts; filtered, TMM-normalised and taken as log2 CPM.",)
    reason = "added to its gene's first row"
    return Prepared(counts, merged, kept, reason, dropped, "counts", notes, libraries)


def _prepare_levels(
    values: Floats,
    resolution: Resolution,
    groups: Ints,
    fewest: int,
    scale: Scale,
    tolerance: float,
    collapse: Collapse,
) -> Prepared:
    dropped = _untestable(values, groups)
    treatment = "used as given"
    if scale == "linear":
        formula = normalisation.take_logs(values)
        treatment = f"taken as {formula}"
        if formula != "log2(x)":  # as with TPM, where most of the genome is at or near zero
            reached = np.count_nonzero(values >= 1, axis=0)
            dropped["below 1 in most samples"] = reached < fewest
    rows = _survivors(dropped)
    values = _keep_genes(values, rows)
    if np.ptp([_mean(sample) for sample in values]) > tolerance:
        normalisation.quantile_normalise(values)
        treatment = f"{treatment}, then quantile-normalised".removeprefix("used as given, then ")

    def change(block: Floats) -> list[Floats]:
        return [_mean(block[groups == 0]) - _mean(block[groups > 0])]

    priority = np.full(len(resolution.ids), np.nan)
    by_mean = collapse == "highest-mean"
    priority[rows] = _gene_means(values) if by_mean else by_gene_blocks(change, values)[0]
    merged = merge_rows(resolution, priority=priority, usable=~np.isnan(priority))
    values = _keep_genes(values, np.flatnonzero(np.isin(rows, merged.rows, kind="table")))
    reason = f"another row of its gene has the {collapse.replace('-', ' ')}"
    notes = (f"Scale: {scale}; {treatment}.",)
    return Prepared(values, merged, np.arange(len(merged.rows)), reason, dropped, scale, notes)


def _untestable(values: Floats, groups: Ints) -> dict[str, Mask]:
    """Of many groups, two with values are enough for one contrast."""
    present = np.zeros((groups.max() + 1, values.shape[1]), np.int32)
    for sample, group in zip(values, groups, strict=True):
        present[group] += ~np.isnan(sample)
    return {
        "fewer than two values in a group": (present >= 2).sum(axis=0) < min(2, len(present)),
        "the same value in every sample": ~_varies(values),
    }


def _survivors(failures: dict[str, Mask]) -> Ints:
    kept = np.flatnonzero(~np.any(list(failures.values()), axis=0))
    if len(kept) < MIN_GENES:
        causes = "; ".join(f"{why}: {rows.sum():,}" for why, rows in failures.items() if rows.any())
        raise InputError(
            "TOO_FEW_GENES",
            f"Only {len(kept)} genes can be tested{f' ({causes})' if causes else ''}; "
            "give the whole experiment.",
        )
    return kept


def _keep_genes(values: Floats, genes: Ints) -> Floats:
    """`values[:, genes]` for ascending `genes`, in the memory that `values` has."""
    if len(genes) < values.shape[1]:
        for sample in values:
            sample[: len(genes)] = sample[genes]
    kept = values[:, : len(genes)]
    if len(genes) < MIN_GENES or not _varies(kept.T).all():
        raise InputError(
            "TOO_FEW_GENES",
            f"The {len(genes):,} genes that are expressed and vary do not cover every sample.",
        )
    return kept


def _varies(values: Floats) -> Mask:
    """Whether the values along the first axis differ, not counting missing ones."""
    for part in values[:8], values:  # the first few mostly settle it
        varies: Mask = np.fmax.reduce(part) > np.fmin.reduce(part)
        if varies.all():
            break
    return varies


def _gene_means(values: Floats) -> Floats:
    """`_mean`, in blocks only if there are gaps, for which NumPy copies all that it is given."""
    means: Floats = values.mean(axis=0)
    if np.isnan(means).any():
        [means] = by_gene_blocks(lambda block: [_mean(block)], values)
    return means


def _mean(values: Floats) -> Floats:
    """The mean over the first axis, paying for NaN only where there is one."""
    mean: Floats = values.mean(axis=0)
    return np.nanmean(values, axis=0) if np.isnan(mean).any() else mean
