"""A trained model: everything that a prediction needs."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from orthocast.errors import InputError
from orthocast.provenance import Provenance
from orthocast.science.applicability.classifier import PaperClassifier
from orthocast.science.applicability.forecast import Forecast
from orthocast.science.arrays import Floats, Ints
from orthocast.science.effects import Statistic
from orthocast.science.translate.ensemble import Ensemble
from orthocast.science.translate.lines import Lines

Method = Literal["fit", "ensemble"]


@dataclass(frozen=True)
class Model:
    """A model trained with the method "fit" has its `lines` alone."""

    orthologs: pd.DataFrame
    statistic: Statistic
    # `id species disease design tissue study accession pairs fingerprint`: names, never values.
    studies: pd.DataFrame
    lines: Lines
    ensemble: Ensemble | None = None
    fit_forecast: Forecast | None = None
    classifier: PaperClassifier | None = None
    notes: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        per_gene: list[Floats | Ints] = [self.lines.slope]
        if self.ensemble:
            projection = self.ensemble.projection
            per_gene += [self.ensemble.modules.labels, projection.responses.effects]
            for tissue in projection.tissues.values():
                per_gene += [tissue.usual, tissue.fold_change_size, tissue.effect_size]
        if any(values.shape[-1] != len(self.orthologs) for values in per_gene):
            raise ValueError("the parameters do not match the orthologs")

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the provenance, which fixes every parameter and is quicker to hash."""
        recipe = json.dumps(asdict(self.provenance), sort_keys=True)
        return hashlib.sha256(recipe.encode()).hexdigest()

    @cached_property
    def genes(self) -> dict[str, Any]:
        """The columns of `orthologs` as arrays, which are far quicker to reach."""
        return {str(name): column.values for name, column in self.orthologs.items()}

    @cached_property
    def tissues(self) -> list[str]:
        return sorted({*self.studies["tissue"]} - {""})

    @cached_property
    def pairs(self) -> dict[str, int]:
        """How many training pairs have each species."""
        totals = self.studies.groupby("species")["pairs"].sum()
        return {str(species): int(count) for species, count in totals.items()}

    @cached_property
    def training_studies(self) -> dict[str, str]:
        """The id of each animal contrast, by its fingerprint."""
        return dict(zip(self.studies["fingerprint"], self.studies["id"], strict=True))

    def method(self, wanted: Method | None = None) -> Method:
        """`wanted` if the model has it; by default the best that it has."""
        methods: tuple[Method, ...] = ("ensemble", "fit") if self.ensemble else ("fit",)
        if wanted not in (None, *methods):
            raise InputError(
                "NO_SUCH_METHOD", f"This model has the method {' or '.join(methods)}, not {wanted}."
            )
        return wanted or methods[0]
