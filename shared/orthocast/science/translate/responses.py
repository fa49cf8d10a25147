"""Known human responses, and reading any response as a mix of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Mask

PENALTY = 5
SAME_TISSUE = 10  # the prior weight of a response in the experiment's tissue, against 1 elsewhere
GAIN = 1.33  # undoes some of the ridge's shrinkage


@dataclass(frozen=True)
class Responses:
    """Each pools two or more independent human studies, and no study's contrast is in two."""

    # `response disease design tissue share`: a row for each disease and tissue in a response.
    members: pd.DataFrame
    effects: Floats  # float16 (responses, orthologs): what a response predicts
    tails: Floats  # float16 (responses, orthologs): the large fold changes that it is known by

    def __post_init__(self) -> None:
        is_listed = {*self.members["response"]} == {*range(len(self.effects))}
        if self.effects.shape != self.tails.shape or not is_listed:
            raise ValueError("the responses differ in shape")

    @cached_property
    def names(self) -> list[str]:
        """Such as "ibd (gut)", or "ifng (airway) and ifng (macrophage)"."""
        labels: list[list[str]] = [[] for _ in self.effects]
        columns = (self.members[name].tolist() for name in ("response", "disease", "tissue"))
        for response, disease, tissue in zip(*columns, strict=True):
            labels[response].append(f"{disease} ({tissue})" if tissue else disease)
        return [" and ".join(own[:3]).replace("_", " ") for own in labels]

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return self.effects.astype(np.float32), self.tails.astype(np.float32)

    @cached_property
    def _gram(self) -> Floats:
        return _products(self._arrays[1])

    @cached_property
    def _members(self) -> list[Any]:
        return [self.members[name].to_numpy() for name in ("response", "share", "tissue")]

    def shares(self, members: Mask) -> Floats:
        """How much of each response these rows of `members` make up."""
        response, share, _ = self._members
        return np.bincount(response, share * members, len(self.effects)).astype(float)

    def weights(self, tails: Floats, measured: Mask, tissue: str) -> Floats:
        """The ridge regression of `tails` on the responses' own, over the measured genes.

        Minimises mean((tails − Σ wₖ·tailsₖ)²) + PENALTY · Σ wₖ² / priorₖ. A prior is the number of
        diseases in the response, and up to SAME_TISSUE times that in `tissue`.
        """
        basis, (response, _, tissues) = self._arrays[1], self._members
        local = self.shares((tissues == tissue) & bool(tissue))
        prior = np.bincount(response) * (1 + (SAME_TISSUE - 1) * local)
        # Few genes are missing, so taking theirs away is quicker than summing over the others.
        missing, genes = basis.compress(~measured, axis=1), np.count_nonzero(measured)
        gram = (self._gram - _products(missing)) / genes + np.diag(PENALTY / prior)
        known = tails.astype(np.float32) * measured
        weights: Floats = GAIN * np.linalg.solve(gram, np.vecdot(basis, known) / genes)
        return weights

    def mix(self, weights: Floats) -> Floats:
        """(orthologs,)."""
        # Not by BLAS, whose rounding depends on its number of threads.
        mixed: Floats = np.einsum("r,rg->g", weights.astype(np.float32), self._arrays[0])
        return mixed


def _products(rows: Floats) -> Floats:
    """Of each pair. A matrix product would wake BLAS's threads, and round by their number."""
    products: Floats = np.vecdot(rows[:, None], rows)
    return products
