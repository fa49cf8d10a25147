"""A consensus as the `typical` part of a prediction: what a further human study would show.

It is the mean of effect and standardised fold change, times k / (k + 1) for k studies and a power
of the gene's usual fold change, averaged with its projection on other diseases. The atlas carries
its own calibration.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats
from orthocast.science.atlas.collection import Atlas
from orthocast.science.translate.ensemble import Projection
from orthocast.science.translate.profile import LIMIT, read_profile

SIZE_POWER = 0.25  # of a gene's usual fold change in the tissue, which tells the largest changes


def expected_effects(
    atlas: Atlas, row: int, projection: Projection, orthologs: pd.DataFrame
) -> Floats:
    """(orthologs,): the consensus, shrunk as if one more study had found nothing, and smoothed.

    Smoothing adds the mix of other human responses that the consensus resembles, which also
    reaches the genes that it lacks.
    """
    disease, _, tissue, _, _, spread = atlas.condition(row)
    effect, log2fc, studies = (
        atlas.on_orthologs(values[row], orthologs)
        for values in (atlas.effect, atlas.log2fc, atlas.studies)
    )
    mean = (effect.clip(-LIMIT, LIMIT) + (log2fc / spread).clip(-LIMIT, LIMIT)) / 2
    size = projection.tissue(tissue).fold_change_size.astype(float) ** SIZE_POWER
    consensus = np.nan_to_num(mean * studies / (studies + 1)) * size

    # A model may have learnt these same studies, which would then count twice.
    responses = projection.responses
    others = responses.shares((responses.members["disease"] == disease).to_numpy()) == 0
    responses = replace(responses, tails=responses.tails * others[:, None])
    unknown = np.full(len(effect), np.nan)
    profile = read_profile(effect, log2fc, unknown, unknown)
    smoothed = replace(projection, responses=responses).specific(profile, tissue).mixed
    expected: Floats = (consensus + smoothed) / 2
    return expected
