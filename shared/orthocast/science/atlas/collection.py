"""The atlas: a consensus for each human condition, and the contrasts that its owner added."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from orthocast.provenance import Provenance
from orthocast.science.arrays import Floats, Ints, descending
from orthocast.science.atlas.names import find_condition, synonyms_of
from orthocast.science.effects.significance import p_to_q, z_to_p
from orthocast.science.genes import ortholog_positions
from orthocast.science.translate.calibration import Calibration

MIN_STUDIES = 2
CONTRAST_COLUMNS = ["id", "study", "disease"]
ESTIMATES = ("log2fc", "standard_error", "heterogeneity", "effect")
COUNTS = ("studies", "rising")
CONTRAST_ARRAYS = ("contrast_log2fc", "contrast_qvalue")


class Condition(NamedTuple):
    disease: str  # or the name of a treatment
    design: str
    tissue: str
    studies: int
    accessions: str
    spread: float  # the standard deviation of a typical study's fold changes


CONDITION_COLUMNS = list(Condition._fields)


@dataclass(frozen=True)
class Atlas:
    """ESTIMATES and COUNTS are (conditions, genes), and NaN or 0 where there is no consensus."""

    genes: pd.DataFrame  # `human_entrez human_symbol`
    conditions: pd.DataFrame  # CONDITION_COLUMNS
    log2fc: Floats
    standard_error: Floats
    heterogeneity: Floats
    effect: Floats
    studies: Ints
    rising: Ints  # the studies in which the gene is higher in the cases
    # The contrasts whose own values are kept, which are (contrasts, genes). None is bundled.
    contrasts: pd.DataFrame
    contrast_log2fc: Floats
    contrast_qvalue: Floats
    # Of a prediction whose `typical` is a consensus, learnt on studies that were left out.
    calibration: Calibration = field(default_factory=Calibration)
    notes: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        rows = dict.fromkeys((*ESTIMATES, *COUNTS), len(self.conditions))
        rows |= dict.fromkeys(CONTRAST_ARRAYS, len(self.contrasts))
        if any(getattr(self, name).shape != (rows[name], len(self.genes)) for name in rows):
            raise ValueError("the arrays do not match the conditions and genes")
        if [list(self.conditions), list(self.contrasts)] != [CONDITION_COLUMNS, CONTRAST_COLUMNS]:
            raise ValueError("the conditions or contrasts have the wrong columns")

    def find(self, name: str) -> int:
        """The row of the condition that `name` or a synonym means."""
        return find_condition(name, self.conditions["disease"].tolist())

    def condition(self, row: int) -> Condition:
        return Condition(*self.conditions.iloc[row])

    def describe(self, row: int) -> str:
        disease, _, tissue, studies, accessions, _ = self.condition(row)
        where = f" in {tissue}" if tissue else ""
        counted = f"{studies} human studies" if studies > 1 else "one human study"
        return f"Atlas: {disease}{where}, from {counted} ({accessions})."

    def frame(self) -> pd.DataFrame:
        """A row per condition."""
        table = self.conditions.drop(columns="spread")
        table.insert(4, "genes", np.count_nonzero(self.studies, axis=1))
        table["synonyms"] = [", ".join(synonyms_of(name)) for name in table["disease"]]
        table.attrs["notes"] = list(self.notes)
        return table

    def consensus(self, row: int) -> pd.DataFrame:
        """A result table of one condition, indexed by the rows of `genes`, surely large first."""
        known = np.flatnonzero(self.studies[row])
        log2fc, error, _, effect = (getattr(self, n)[row, known].astype(float) for n in ESTIMATES)
        studies = self.studies[row, known].astype(np.int64)
        rising, pvalue = self.rising[row, known] / studies, z_to_p(log2fc / error)
        genes = self.genes.take(known).rename(columns=lambda name: name.removeprefix("human_"))
        table = genes.assign(
            log2fc=log2fc,
            effect=effect,
            pvalue=pvalue,
            qvalue=p_to_q(pvalue),
            studies=studies,
            agreement=np.where(log2fc > 0, rising, 1 - rising),
            standard_error=error,
        )
        return table.take(descending(np.abs(log2fc) - 2 * error))

    def study_values(self, row: int) -> pd.DataFrame:
        """`ID_log2fc ID_qvalue` of the condition's kept contrasts, for each of `genes`."""
        own = np.flatnonzero(self.contrasts["disease"] == self.conditions["disease"][row])
        columns = {
            name.replace("contrast", self.contrasts["id"][at]): getattr(self, name)[at]
            for at in own
            for name in CONTRAST_ARRAYS
        }
        return pd.DataFrame(columns, index=self.genes.index, dtype=float)

    def on_orthologs(self, values: Floats, orthologs: pd.DataFrame) -> Floats:
        """From (..., genes) to (..., orthologs), with NaN for a gene that the atlas lacks."""
        at = ortholog_positions(self.genes, orthologs["human_entrez"], "human")
        return np.where(at >= 0, values[..., at].astype(np.float32), np.nan)

    def pooled_only(self) -> Self:
        """Without any value that one study alone supports, and in half precision."""
        rows = np.flatnonzero(self.conditions["studies"] >= MIN_STUDIES)
        pooled = self.studies[rows] >= MIN_STUDIES
        columns = np.flatnonzero(pooled.any(axis=0))
        arrays: dict[str, Any] = {n: getattr(self, n)[:0, columns] for n in CONTRAST_ARRAYS}
        for names, absent, dtype in (ESTIMATES, np.nan, np.float16), (COUNTS, 0, np.uint8):
            for name in names:
                kept = np.where(pooled, getattr(self, name)[rows], absent)
                arrays[name] = kept[:, columns].astype(dtype)
        return replace(
            self,
            genes=self.genes.take(columns).reset_index(drop=True),
            conditions=self.conditions.take(rows).reset_index(drop=True),
            contrasts=self.contrasts[:0],
            notes=(),
            **arrays,
        )
