"""A fitted ensemble. docs/translation.md describes the method.

A tissue's usual response is the sum of its diseases' responses over their number plus 2, plus half
the same over all tissues.
"""

from dataclasses import dataclass

import numpy as np

from orthocast.science.arrays import Floats
from orthocast.science.translate.calibration import Calibration
from orthocast.science.translate.modules import Modules
from orthocast.science.translate.profile import Profile
from orthocast.science.translate.responses import Responses
from orthocast.science.translate.tissue_markers import TissueMarkers

ANY_TISSUE = ""
OWN_WEIGHT = 0.09  # of a gene's own standardised fold change


@dataclass(frozen=True)
class Tissue:
    """What human studies of a tissue say of each gene: float16 (orthologs,) arrays."""

    usual: Floats  # its usual effect in disease
    fold_change_size: Floats  # the root mean square of its standardised fold changes
    effect_size: Floats  # the same of its effects
    contrasts: int


@dataclass(frozen=True)
class Specific:
    """What an experiment says of the human response, if its signal is real."""

    weights: Floats  # (responses,)
    gene_scale: Floats  # (orthologs,): multiplies the mix of the responses
    mixed: Floats  # (orthologs,)
    own: Floats  # (orthologs,)


@dataclass(frozen=True)
class Projection:
    """The part of the ensemble that needs human studies alone."""

    responses: Responses
    tissues: dict[str, Tissue]  # ANY_TISSUE, and those with two independent studies

    def tissue(self, name: str) -> Tissue:
        return self.tissues.get(name) or self.tissues[ANY_TISSUE]

    def specific(self, profile: Profile, tissue: str) -> Specific:
        """Reversing the profile negates the result exactly."""
        weights = self.responses.weights(profile.tails, profile.measured, tissue)
        scale = np.sqrt(self.tissue(tissue).fold_change_size, dtype=float)
        mixed, own = self.responses.mix(weights), OWN_WEIGHT * profile.fold_change
        return Specific(weights, scale, scale * mixed, scale * own)


@dataclass(frozen=True)
class Ensemble:
    projection: Projection
    markers: TissueMarkers
    modules: Modules
    calibration: Calibration  # of the experiment alone
    disease_calibration: Calibration  # of the experiment with the tissue's usual response
