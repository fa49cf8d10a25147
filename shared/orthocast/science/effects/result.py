"""The effects of one contrast."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.provenance import Provenance
from orthocast.science.arrays import Floats, descending
from orthocast.science.dataset import Contrast, Species
from orthocast.science.effects.scale import Scale
from orthocast.science.frames import frame_around
from orthocast.science.genes import ortholog_positions

Statistic = Literal["ztest", "moderated"]
Collapse = Literal["highest-mean", "largest-fold-change"]

DEFAULT_STATISTIC: Statistic = "moderated"
MIN_ORTHOLOGS = 3000
MEASURES = ("log2fc", "statistic", "effect", "pvalue", "qvalue", "mean_expression")


@dataclass(frozen=True)
class Effects:
    """Positive is higher in the case group. A measure that the input cannot give is NaN."""

    # `entrez symbol` and MEASURES, a row per gene. An unknown identifier has no `entrez`.
    table: pd.DataFrame
    # `id entrez symbol status reason`, a row per input row; status is used, merged or dropped.
    account: pd.DataFrame
    species: Species
    statistic: Statistic | Literal["table"]
    has_test: bool = True  # false for a table with neither p nor q, and for technical replicates
    # The next three are empty for a result table.
    scale: Scale | None = None
    contrast: Contrast | None = None
    # `sample group distance_own distance_other pc1 pc2 flag`: see `sample_quality`.
    quality: pd.DataFrame = field(default_factory=pd.DataFrame)
    # (factors, genes) from `covariation_factors`, 0 for a gene with no ortholog; only on request.
    covariation: Floats | None = None
    title: str = ""
    summary: str = ""
    notes: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        if self.table.columns.tolist() != ["entrez", "symbol", *MEASURES]:
            raise ValueError("the table of effects has the wrong columns")
        if self.covariation is not None and self.covariation.shape[1:] != (len(self.table),):
            raise ValueError("the covariation does not match the table")

    def frame(self) -> pd.DataFrame:
        """The table, strongest effect first, with the notes."""
        order = descending(np.abs(self.table["effect"].to_numpy()))
        columns = self.table.items()
        ranked = frame_around({str(name): column.values.take(order) for name, column in columns})
        ranked.attrs["notes"] = list(self.notes)
        return ranked

    def on_orthologs(self, orthologs: pd.DataFrame) -> dict[str, Floats]:
        """Each of MEASURES as an (orthologs,) array, NaN for a gene that was not measured.

        Fewer than the paper's floor of orthologs is an error.
        """
        positions = ortholog_positions(orthologs, self.table["entrez"], self.species)
        if (found := np.count_nonzero(positions >= 0)) < MIN_ORTHOLOGS:
            raise InputError(
                "TOO_FEW_ORTHOLOGS",
                f"Only {found:,} of the {len(positions):,} genes have an ortholog, and "
                f"translation needs {MIN_ORTHOLOGS:,}; give the whole genome, not a selection.",
            )
        aligned = np.full((len(MEASURES), len(orthologs) + 1), np.nan)  # the last is for -1
        for values, name in zip(aligned, MEASURES, strict=True):
            values[positions] = self.table[name].values
        return dict(zip(MEASURES, aligned[:, :-1], strict=True))

    def covariation_on_orthologs(self, orthologs: pd.DataFrame) -> Floats:
        """(factors, orthologs), 0 for a gene that was not measured. There may be no factors."""
        factors = np.empty((0, len(self.table))) if self.covariation is None else self.covariation
        positions = ortholog_positions(orthologs, self.table["entrez"], self.species)
        aligned = np.zeros((len(factors), len(orthologs)))
        aligned[:, positions[positions >= 0]] = factors[:, positions >= 0]
        return aligned


def effects_table(
    genes: Mapping[str, Any],
    *,
    log2fc: Floats,
    statistic: Floats,
    pvalue: Floats,
    qvalue: Floats,
    mean_expression: Floats,
) -> pd.DataFrame:
    """`genes` with the MEASURES; `effect` is the statistic standardised across genes."""
    effect = standardised_effect(statistic)
    measures = (log2fc, statistic, effect, pvalue, qvalue, mean_expression)
    return frame_around({**genes, **dict(zip(MEASURES, measures, strict=True))})


def standardised_effect(statistic: Floats) -> Floats:
    if len(statistic) < 2 or np.ptp(statistic) == 0:
        raise InputError("NO_VARIATION", "No gene differs from the others, so none can be ranked.")
    bounded = statistic / np.abs(statistic).max()  # squares of huge statistics would overflow
    effect: Floats = (bounded - bounded.mean()) / bounded.std(ddof=1)
    return effect
