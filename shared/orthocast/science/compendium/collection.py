"""The compendium that models are trained on."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from orthocast.provenance import Provenance
from orthocast.science.arrays import Floats, Ints
from orthocast.science.effects import Statistic

# A compendium's array → the measure of `Effects` that fills it.
ARRAYS = {
    "effect": "effect",
    "log2fc": "log2fc",
    "statistic_values": "statistic",
    "qvalue": "qvalue",
    "mean_expression": "mean_expression",
}
# These only rank genes, or are compared with round thresholds.
HALF_PRECISION = ("qvalue", "mean_expression")
STUDY_COLUMNS = ("id", "species", "disease", "tissue", "study", "design")
DESIGNS = ("disease", "treatment")
PAIR_COLUMNS = ("disease", "animal", "human")


@dataclass(frozen=True)
class Compendium:
    """The arrays are (studies, orthologs), float32 or HALF_PRECISION, and NaN if not measured."""

    # A row per contrast: STUDY_COLUMNS, `n_case n_control n_orthologs scale`, and the user's own.
    studies: pd.DataFrame
    # PAIR_COLUMNS, where `animal` and `human` are ids in `studies`.
    pairs: pd.DataFrame
    orthologs: pd.DataFrame
    statistic: Statistic
    effect: Floats
    log2fc: Floats
    statistic_values: Floats
    qvalue: Floats
    mean_expression: Floats
    # float16 (factors, orthologs): how genes vary together between the samples of a group, with 0
    # for what was not measured. Each matrix study has up to eight factors, and a table has none.
    covariation: Floats
    covariation_study: Ints  # (factors,) the row of `studies` that each factor comes from
    # `id reason` for each contrast that was offered and left out.
    excluded: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "reason"]))
    version: int = 1
    notes: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        shape = len(self.studies), len(self.orthologs)
        if any(getattr(self, name).shape != shape for name in ARRAYS):
            raise ValueError("the arrays do not match the studies and orthologs")
        owners = self.covariation_study
        are_rows = owners.dtype.kind == "i" and np.isin(owners, range(shape[0])).all()
        if owners.ndim != 1 or not are_rows or self.covariation.shape != (len(owners), shape[1]):
            raise ValueError("the covariation does not match the studies and orthologs")
        if not {*STUDY_COLUMNS} <= {*self.studies} or not {*PAIR_COLUMNS} <= {*self.pairs}:
            raise ValueError("the studies or pairs lack a column")
        if not {*self.pairs["animal"], *self.pairs["human"]} <= {*self.studies["id"]}:
            raise ValueError("a pair names a contrast that is not there")

    def frame(self) -> pd.DataFrame:
        """A row per contrast, kept or not, with its number of pairs or why it was left out."""
        paired = pd.concat([self.pairs["animal"], self.pairs["human"]]).value_counts()
        kept = self.studies.filter([*STUDY_COLUMNS, "n_case", "n_control", "n_orthologs", "scale"])
        kept = kept.assign(n_pairs=paired.reindex(kept["id"], fill_value=0).array, reason="")
        table = pd.concat([kept.convert_dtypes(), self.excluded], ignore_index=True)
        table.attrs["notes"] = list(self.notes)
        return table
