"""An experiment as it was read, and the comparison to make in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pandas as pd

from orthocast.provenance import Provenance

Animal = Literal["mouse", "rat", "macaque"]  # the macaque is the rhesus, Macaca mulatta
Species = Literal[Animal, "human"]
ANIMALS: tuple[Animal, ...] = get_args(Animal)
SPECIES: tuple[Species, ...] = get_args(Species)


def animal_name(species: Iterable[str]) -> str:
    """What columns call the animal's side: its species, or "animal" if there are several."""
    animals = {*species} & {*ANIMALS}
    return animals.pop() if len(animals) == 1 else "animal"


@dataclass(frozen=True)
class Dataset:
    """Numbers by gene, before genes are resolved or samples compared.

    `values` has float64 columns and one row per row of the file. Its index is the gene identifier
    as text, and may repeat. A "matrix" has a column per sample. A "table" of results has some of
    `log2fc stat pvalue qvalue`, and always `log2fc` or `stat`.
    """

    kind: Literal["matrix", "table"]
    values: pd.DataFrame
    # What the file says about each sample, as text, indexed by sample name.
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Rows that the reader set aside, such as probes that hit several genes.
    dropped: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "reason"]))
    species: Species | None = None
    title: str = ""
    summary: str = ""
    notes: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        names = self.values.index, self.values.columns, self.samples.index, self.samples.columns
        if any(len(each) and each.inferred_type != "string" for each in names):
            raise ValueError("genes, samples and columns must be named by text")
        if set(self.values.dtypes) - {np.dtype(float)} or not self.values.columns.is_unique:
            raise ValueError("the values must be distinct columns of numbers")
        if list(self.dropped) != ["id", "reason"]:
            raise ValueError("the dropped rows have the wrong columns")


@dataclass(frozen=True)
class Contrast:
    """Sample names on each side. Positive effects are higher in `case`."""

    case: tuple[str, ...]
    control: tuple[str, ...]
    # Batch, pairing and the like: a column each, indexed by sample name.
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
