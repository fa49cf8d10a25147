"""Named sets of genes, as positions on an axis of genes."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIN_GENES = 15  # GSEA's own limits
MAX_GENES = 500


@dataclass(frozen=True)
class Pathways:
    """An entry is one gene in one set. Entries are distinct, and each set's are together."""

    names: "pd.Index[str]"
    sets: Ints  # (entries,) ascending positions in `names`
    genes: Ints  # (entries,) positions on the axis
    axis_length: int

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.sets, minlength=len(self.names))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def places(self) -> Ints:
        """(entries,) 1 for a set's first entry, 2 for its second, and so on."""
        return np.arange(1, len(self.sets) + 1) - self.starts[self.sets]

    @cached_property
    def members(self) -> "csr_array":
        """(sets, genes), with a one where a set holds the gene."""
        from scipy.sparse import csr_array  # takes longer to load than testing every set

        shape = len(self.names), self.axis_length
        return csr_array((np.ones(len(self.sets)), (self.sets, self.genes)), shape=shape)

    def sums(self, values: Floats | Mask) -> Floats:
        """(genes,) → (sets,)."""
        return np.bincount(self.sets, values[self.genes], len(self.names)).astype(float)

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / self.sizes

    def sorted_genes(self, keys: Floats) -> Ints:
        """`genes`, with each set's in ascending order of their (genes,) `keys`."""
        order = np.argsort(keys, kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        offsets = self.sets * self.axis_length
        return order[np.sort(offsets + ranks[self.genes]) - offsets]

    def testable(self, genes: Ints) -> "Pathways":
        """The sets on these genes alone, less those that are then too small or too large."""
        positions = np.full(self.axis_length, -1)
        positions[genes] = np.arange(len(genes))
        sizes = self.sums(positions >= 0)
        kept = (sizes >= MIN_GENES) & (sizes <= MAX_GENES)
        if not kept.any():
            raise InputError(
                "NO_USABLE_GENE_SET",
                f"None of the {len(self.names):,} gene sets has {MIN_GENES} to {MAX_GENES} of the "
                "measured genes; sets hold symbols, Entrez or Ensembl ids, human or the animal's.",
            )
        entries = kept[self.sets] & (positions[self.genes] >= 0)
        sets = (np.cumsum(kept) - 1)[self.sets[entries]]
        return Pathways(self.names[kept], sets, positions[self.genes[entries]], len(genes))


def gather_sets(names: "pd.Index[str]", sizes: Ints, genes: Ints, axis_length: int) -> Pathways:
    """`genes` has one set's after another's. Repeats are dropped, and so is -1, an unknown gene."""
    offsets = np.repeat(np.arange(len(names)) * axis_length, sizes)
    entries = np.sort((offsets + genes)[genes >= 0])
    sets, genes = np.divmod(entries[np.diff(entries, prepend=-1) > 0], axis_length)
    return Pathways(names, sets, genes, axis_length)
