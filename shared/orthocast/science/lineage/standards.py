"""The known genes that a ranking learns from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.arrays import Floats, Ints
from orthocast.wording import listing

Method = Literal["ensemble", "nanodissection"]

# Positives and negatives. Every fold of the SVM must keep some of each.
FEWEST: dict[Method, tuple[int, int]] = {"ensemble": (1, 0), "nanodissection": (3, 3)}
MOST_TIERS = 20


@dataclass(frozen=True)
class Standards:
    """Positions among the profiled genes. No gene is both positive and negative."""

    tiers: dict[int, Ints]  # the positives that each tier adds, most specific tier first
    negative_sets: dict[str, Ints]  # a gene may be in several

    @property
    def positives(self) -> Ints:
        return np.concatenate(list(self.tiers.values()))

    @property
    def negatives(self) -> Ints:
        return np.unique(np.concatenate([np.arange(0), *self.negative_sets.values()]))

    @property
    def pooled_sizes(self) -> Ints:
        """A tier with the more specific ones is the first so many of `positives`."""
        return np.cumsum([len(genes) for genes in self.tiers.values()])


@dataclass(frozen=True)
class TierScores:
    """What a method learnt from one pooled tier."""

    scores: Floats  # (genes,) no gene's score comes from a model that knew its label
    sample_weights: Floats  # (samples,) positive where the lineage's genes are high


def usable_standards(
    table: pd.DataFrame, rows: Ints, *, method: Method
) -> tuple[Standards, pd.DataFrame]:
    """The standards among `gene role set tier`, and the `gene reason` of those dropped.

    `rows` is each standard's position among the profiled genes, or -1.
    """
    table = table.assign(row=rows)
    contradicted = table.groupby("row")["role"].transform("nunique") > 1
    reasons = np.select(
        [rows < 0, contradicted],
        ["missing from the matrix, or constant in it", "both positive and negative"],
        "",
    )
    dropped = table[["gene"]].assign(reason=reasons)[reasons != ""].drop_duplicates()
    kept = table[reasons == ""]
    positives = kept[kept["role"] == "positive"].groupby("row")["tier"].min().reset_index()
    negatives = kept[kept["role"] == "negative"]
    standards = Standards(
        {int(str(tier)): np.unique(genes["row"]) for tier, genes in positives.groupby("tier")},
        {str(name): np.unique(genes["row"]) for name, genes in negatives.groupby("set")},
    )
    if np.less((len(positives), len(standards.negatives)), FEWEST[method]).any():
        cause = (
            f"Too few standards are left: {len(positives)} positive and {len(standards.negatives)} "
            f"negative, where {method} needs {' and '.join(map(str, FEWEST[method]))}."
        )
        raise InputError(
            "TOO_FEW_STANDARDS", " ".join([cause, *describe_dropped(dropped, limit=8)])
        )
    if len(standards.tiers) > MOST_TIERS:
        raise InputError(
            "TOO_MANY_TIERS",
            f"The standards have {len(standards.tiers)} tiers; use up to {MOST_TIERS}.",
        )
    return standards, dropped.reset_index(drop=True)


def describe_dropped(dropped: pd.DataFrame, *, limit: int) -> list[str]:
    return [
        f"Dropped standards that are {reason}: {listing(genes['gene'], limit=limit)}."
        for reason, genes in dropped.groupby("reason")
    ]
