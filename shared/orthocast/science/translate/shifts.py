"""What translation does to each gene."""

from typing import Any

import numpy as np

from orthocast.science.arrays import Floats
from orthocast.science.frames import text_column
from orthocast.science.scoring.thresholds import signed_percentiles, stands_out

_DIRECTIONS = text_column(["reversed", "none", "kept"])
_CHANGES = text_column(["none", "gained", "lost"])


def shifts(human: Floats, effect: Floats, log2fc: Floats, *, has_signal: bool) -> dict[str, Any]:
    """The columns `direction` and `change` of the measured genes, which are "none" for noise.

    Gained is the FIT paper's putative gene, and lost is the same with the sides exchanged.
    """
    agreement = np.sign(human * np.where(np.isnan(log2fc), effect, log2fc)).astype(int)
    after, before = signed_percentiles(human), signed_percentiles(effect)
    change = np.where(stands_out(after, before), 1, 2 * stands_out(before, after))
    return {
        "direction": _DIRECTIONS.take(1 + agreement * has_signal),
        "change": _CHANGES.take(change * has_signal),
    }
