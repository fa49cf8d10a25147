"""The part of a compendium that a model may learn from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.compendium import Compendium
from orthocast.science.scoring.thresholds import Observed
from orthocast.science.translate.profile import Profile, read_profile

# Those of a larger compendium are worked out again each time.
CACHED_PROFILES = 300  # 0.5 MB each
CACHED_FACTORS = 1000
SAMPLE = 500


@dataclass(frozen=True)
class Pair:
    """`animal` and `human` are rows of the compendium. `tissue` is the animal's."""

    disease: str
    design: str
    tissue: str
    animal: int
    human: int


@dataclass(frozen=True)
class Studies:
    """A view of a compendium in which only the `kept` contrasts count. Holding out copies nothing.

    The arrays have an entry per contrast. A treatment's name stands in `disease`.
    """

    compendium: Compendium
    kept: Mask
    is_human: Mask
    is_disease: Mask
    has_expression: Mask
    disease: NDArray[np.str_]
    tissue: NDArray[np.str_]
    study: NDArray[np.str_]
    all_pairs: tuple[Pair, ...]
    _profiles: dict[int, Profile] = field(default_factory=dict)
    _factors: dict[int, Floats] = field(default_factory=dict)

    @property
    def humans(self) -> Mask:
        return self.kept & self.is_human

    @property
    def animals(self) -> Mask:
        return self.kept & ~self.is_human

    @cached_property
    def pairs(self) -> list[Pair]:
        return [pair for pair in self.all_pairs if self.kept[pair.animal] and self.kept[pair.human]]

    @property
    def diseases(self) -> list[str]:
        """Those with a pair."""
        return sorted({pair.disease for pair in self.pairs})

    def without(self, diseases: list[str]) -> "Studies":
        """Drop every contrast of these diseases, and every contrast of their studies."""
        shared = np.isin(self.study, self.study[np.isin(self.disease, diseases)])
        return replace(self, kept=self.kept & ~shared)

    def are_independent(self, rows: Ints) -> bool:
        """Whether they span two studies, as all that a model stores must."""
        return len(set(self.study[rows])) >= 2

    def poolable_genes(self, rows: Ints) -> Mask:
        """Those that two of their studies measured."""
        once, twice = np.zeros((2, len(self.compendium.orthologs)), dtype=bool)
        for study in np.unique(self.study[rows]):
            effect = self.compendium.effect[rows[self.study[rows] == study]]
            measured = np.isfinite(effect).any(axis=0)
            twice |= once & measured
            once |= measured
        return twice

    def sample(self, contrasts: Mask) -> Ints:
        """Enough of these rows to estimate from."""
        return evenly(np.flatnonzero(contrasts), SAMPLE)

    def profile(self, row: int) -> Profile:
        if (profile := self._profiles.get(row)) is None:
            source = self.compendium
            measures = source.effect, source.log2fc, source.qvalue, source.mean_expression
            profile = read_profile(*(values[row].astype(np.float32) for values in measures))
            # Of ten times as many, too few would be found again to be worth the memory.
            if len(self._profiles) < CACHED_PROFILES and len(self.kept) < 10 * CACHED_PROFILES:
                self._profiles[row] = profile
        return profile

    def covariation(self, contrasts: Mask, limit: int) -> Floats:
        """At most `limit` of their factors: (factors, orthologs)."""
        rows = np.flatnonzero(contrasts[self.compendium.covariation_study])
        factors = np.empty((0, len(self.compendium.orthologs)), np.float32)
        return np.vstack([factors, *map(self._factor, evenly(rows, limit))])

    def _factor(self, row: int) -> Floats:
        """Halfway to unit length, so that no one study's strongest factor dominates."""
        if (factor := self._factors.get(row)) is None:
            factor = self.compendium.covariation[row].astype(np.float32)
            factor /= max(np.einsum("g,g->", factor, factor), 1e-12) ** 0.25
            if len(self._factors) < CACHED_FACTORS:
                self._factors[row] = factor
        return factor

    def pair_rows(self) -> Ints:
        """(2, pairs): the animal rows and the human rows."""
        return np.array([(pair.animal, pair.human) for pair in self.pairs], int).reshape(-1, 2).T

    def pair_groups(self) -> Ints:
        """A number for each pair, shared by pairs that a disease or a study links."""
        # A graph in which each pair joins its disease to its two studies.
        keys = [("disease " + p.disease, *self.study[[p.animal, p.human]]) for p in self.pairs]
        nodes = np.unique(np.array(keys, dtype=str), return_inverse=True)[1].reshape(-1, 3)
        links = np.ones(2 * len(nodes)), (nodes[:, 0].repeat(2), nodes[:, 1:].ravel())
        linked = connected_components(coo_array(links, shape=(nodes.size + 1,) * 2))[1]
        return np.unique(linked[nodes[:, 0]], return_inverse=True)[1]

    def shared_genes(self, *contrasts: int) -> Mask:
        genes: Mask = np.logical_and.reduce(np.isfinite(self.compendium.effect[list(contrasts)]))
        return genes

    def observed(self, *contrasts: int) -> list[Observed]:
        """Each contrast on the genes that all of them measured."""
        genes, source = self.shared_genes(*contrasts), self.compendium
        sides = []
        for row in contrasts:
            effect, log2fc = source.effect[row][genes], source.log2fc[row][genes]
            log2fc = effect if np.isnan(log2fc).all() else np.nan_to_num(log2fc)
            sides.append(Observed(effect, log2fc, source.qvalue[row][genes].astype(np.float32)))
        return sides


def view_studies(compendium: Compendium) -> Studies:
    table = compendium.studies
    disease, tissue, study, design = (
        table[name].to_numpy(str) for name in ("disease", "tissue", "study", "design")
    )
    rows = (
        pd.Index(table["id"]).get_indexer(compendium.pairs[side]) for side in ("animal", "human")
    )
    unused = np.broadcast_to(np.float32(np.nan), compendium.effect.shape)  # it takes no memory
    return Studies(
        compendium=replace(compendium, statistic_values=unused),
        kept=np.ones(len(table), dtype=bool),
        is_human=(table["species"] == "human").to_numpy(),
        is_disease=design == "disease",
        has_expression=np.array([np.isfinite(row).any() for row in compendium.mean_expression]),
        disease=disease,
        tissue=tissue,
        study=study,
        all_pairs=tuple(
            Pair(name, str(design[animal]), str(tissue[animal]), int(animal), int(human))
            for name, animal, human in zip(compendium.pairs["disease"], *rows, strict=True)
        ),
    )


def evenly(rows: Ints, limit: int) -> Ints:
    """At most `limit` of them, so that the cost of an estimate stops growing with the data."""
    return rows[:: max(-(-len(rows) // limit), 1)]
