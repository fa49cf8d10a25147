"""Effects from another tool's table of results.

A z from a p of zero is that of the smallest p given. A z from q undoes the adjustment as far as
the ranks allow. A fold change alone gives no p or q.
"""

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats
from orthocast.science.effects.result import Effects, effects_table
from orthocast.science.effects.significance import p_to_q, p_to_z, q_to_p, z_to_p
from orthocast.science.genes import Resolution, merge_rows
from orthocast.science.genes.merging import account, gene_columns

ENOUGH_TO_JUDGE = 100  # genes; fewer may all be significant by chance


def table_effects(results: pd.DataFrame, resolution: Resolution, *, flip: bool = False) -> Effects:
    """`results` has some of `log2fc stat pvalue qvalue`. A gene takes its row of smallest p."""
    columns = results.reindex(columns=["log2fc", "stat", "pvalue", "qvalue", "mean_expression"])
    log2fc, given, pvalue, qvalue, mean_expression = columns.to_numpy(float).T
    statistic, origin = _signed_statistic(log2fc, given, pvalue, qvalue)
    usable = np.isfinite(statistic)
    _require_all_genes(log2fc[usable], statistic[usable], pvalue[usable], qvalue[usable])

    has_test = _has(pvalue) or _has(qvalue)
    note = f"Statistic: {origin}."
    if statistic is log2fc:
        note = WarningNote("NO_TEST", note)
    elif not _has(pvalue):
        pvalue = z_to_p(statistic)
        if not has_test:
            doubt = "p and q take it as a z, and are too small if it is a t"
            note = WarningNote("STATISTIC_TAKEN_AS_Z", f"Statistic: {origin}; {doubt}.")
    # Ties in p, as between values rounded to zero, go to the larger statistic.
    rank = np.argsort(np.lexsort((-np.abs(statistic), pvalue)))
    merged = merge_rows(resolution, priority=-1.0 * rank, usable=usable)
    rows, sign = merged.rows, -1 if flip else 1
    return Effects(
        table=effects_table(
            gene_columns(resolution, rows),
            log2fc=sign * log2fc[rows],
            statistic=sign * statistic[rows],
            pvalue=pvalue[rows],
            qvalue=qvalue[rows] if _has(qvalue) else p_to_q(pvalue[rows]),
            mean_expression=mean_expression[rows],
        ),
        account=account(
            resolution,
            merged,
            merge_reason="another row of its gene is more significant",
            dropped={"its result is missing or infinite": ~usable},
        ),
        species=resolution.species,
        statistic="table",
        has_test=has_test,
        notes=(
            "Contrast: flipped, so what the table has as negative is higher in disease."
            if flip
            else "Contrast: what the table has as positive is higher in disease; see `flip`.",
            note,
        ),
    )


def _has(column: Floats) -> bool:
    return bool(np.isfinite(column).any())


def _signed_statistic(
    log2fc: Floats, given: Floats, pvalue: Floats, qvalue: Floats
) -> tuple[Floats, str]:
    """The best that the table offers."""
    direction = np.sign(log2fc)
    if _has(given):
        # Cuffdiff has a p-value but no statistic for a gene that is switched on or off.
        lacking = np.isnan(given) & np.isfinite(direction * pvalue)
        filled = np.where(lacking, direction * p_to_z(pvalue), given) if lacking.any() else given
        return filled, "the table's own"
    if _has(pvalue):
        return direction * p_to_z(pvalue), "a signed z from the p-values"
    if _has(qvalue):
        return direction * p_to_z(q_to_p(qvalue)), "a signed z from the q-values"
    return log2fc, "the fold change, as the table has no test"


def _require_all_genes(log2fc: Floats, statistic: Floats, pvalue: Floats, qvalue: Floats) -> None:
    """A whole table has genes that barely move, and genes that move each way."""
    if len(statistic) < ENOUGH_TO_JUDGE:
        return
    sizes = [np.abs(column[np.isfinite(column)]) for column in (log2fc, statistic) if _has(column)]
    test = pvalue if _has(pvalue) else qvalue
    if _has(test) and np.nanmax(test) <= 0.25:
        symptom = "every gene is significant"
    elif any(size.min() > 0.25 * np.median(size) for size in sizes):
        symptom = "no gene is near zero"
    elif statistic.min() >= 0 or statistic.max() <= 0:
        raise InputError(
            "ONE_DIRECTION",
            "Every gene moves the same way: the table is cut to up or down genes, or its fold "
            "changes are not logarithms. Export all genes with signed log2 fold changes, or "
            "name a linear one with `columns=fold_change=HEADER`.",
        )
    else:
        return
    raise InputError(
        "FILTERED_TABLE",
        f"The table is cut to significant genes ({symptom}), which would distort the "
        "standardised effects. Export all tested genes."
        + " If its fold changes are linear, name them with `columns=fold_change=HEADER`."
        * bool(_has(log2fc) and np.nanmin(np.abs(log2fc)) >= 1),
    )
