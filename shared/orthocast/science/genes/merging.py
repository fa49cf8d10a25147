"""Several rows for one gene, and the account of what became of every row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.frames import frame_around, text_column
from orthocast.science.genes.resolution import Resolution
from orthocast.science.genes.table import UNKNOWN


@dataclass(frozen=True)
class Merged:
    """Genes in the order of the rows that stand for them."""

    rows: Ints  # (genes,) the row that stands for each gene
    gene_of_row: Ints  # (rows,) a position in `rows`, or -1 for a row that was left out

    def add_up(self, values: Floats) -> Floats:
        """(rows,) → (genes,), summing each gene's rows."""
        return np.bincount(self.gene_of_row + 1, values, len(self.rows) + 1)[1:].astype(float)


def merge_rows(
    resolution: Resolution, *, priority: Floats | None = None, usable: Mask | None = None
) -> Merged:
    """Group the usable rows by gene. The row of highest `priority`, else the first, leads."""
    kept = ~np.any(list(resolution.unusable.values()), axis=0)
    rows = np.flatnonzero(kept if usable is None else kept & usable)
    groups, count = resolution.gene[rows], resolution.gene.max() + 1

    contenders = np.arange(len(rows))
    if priority is not None:
        scores = np.nan_to_num(priority[rows], nan=-np.inf)
        best = np.full(count, -np.inf)
        np.maximum.at(best, groups, scores)
        contenders = contenders[scores == best[groups]]
    leader = np.full(count, len(kept))
    np.minimum.at(leader, groups[contenders], rows[contenders])

    leading = leader[groups]
    leads = np.zeros(len(kept), bool)
    leads[leading] = True
    gene_of_row = np.full(len(kept), -1)
    gene_of_row[rows] = (np.cumsum(leads) - 1)[leading]
    return Merged(np.flatnonzero(leads), gene_of_row)


def gene_columns(resolution: Resolution, rows: Ints) -> dict[str, Any]:
    """`entrez symbol` of these rows; `entrez` is empty for an unknown identifier."""
    entrez = resolution.entrez[rows]
    known = pd.arrays.IntegerArray(entrez, entrez == UNKNOWN)
    return {"entrez": known, "symbol": resolution.symbols.array.take(rows)}


def account(
    resolution: Resolution, merged: Merged, *, merge_reason: str, dropped: Mapping[str, Mask] = {}
) -> pd.DataFrame:
    """`id entrez symbol status reason` for every row. `dropped` maps a reason to its rows."""
    follows = np.ones(len(resolution.ids), bool)
    follows[merged.rows] = False
    outcomes = [  # the first that applies
        *(("dropped", why, rows) for why, rows in {**resolution.unusable, **dropped}.items()),
        ("merged", merge_reason, follows),
        ("used", "not in the gene table, so not translated", resolution.entrez == UNKNOWN),
        ("used", "no one-to-one ortholog, so not translated", ~resolution.has_ortholog),
        ("used", "", resolution.has_ortholog),
    ]
    statuses, reasons, conditions = zip(*outcomes, strict=True)
    outcome = np.select(conditions, list(np.arange(len(outcomes), dtype=np.int8)))
    status, reason = (text_column(texts).take(outcome) for texts in (statuses, reasons))
    entrez = pd.arrays.IntegerArray(resolution.entrez, resolution.entrez == UNKNOWN)
    columns = {"id": resolution.ids.array, "entrez": entrez, "symbol": resolution.symbols.array}
    return frame_around(columns | {"status": status, "reason": reason})


def summarise(rows: pd.DataFrame) -> str:
    """An account in one sentence."""
    statuses, reasons = (pa.array(rows[name].array) for name in ("status", "reason"))
    used, merged = (_count(statuses, status) for status in ("used", "merged"))
    translated = _count(reasons, "")
    counts = pc.value_counts(reasons.filter(pc.equal(statuses, "dropped"))).to_pylist()
    causes = "; ".join(f"{cause['values']}: {cause['counts']:,}" for cause in counts)
    dropped = len(rows) - used - merged
    return (
        f"Genes: of {len(rows):,} rows, {used:,} used ({translated:,} with an ortholog), "
        f"{merged:,} merged, {dropped:,} dropped{f' ({causes})' if causes else ''}."
    )


def _count(texts: pa.Array, text: str) -> int:
    return int(pc.sum(pc.equal(texts, text), min_count=0).as_py())
