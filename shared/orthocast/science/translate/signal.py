"""The evidence that an experiment holds any signal, from 0 for noise to 1.

Standardised noise looks as large as a real response, so the evidence comes from elsewhere: the
tests must find genes or, where there is no test, genes of one module must move together.
"""

import numpy as np

from orthocast.science.translate.modules import Modules
from orthocast.science.translate.profile import Profile

HALF_DIFFERENTIAL = 0.005  # the share of differential genes at which the tests are half believed
CHANCE_COHERENCE = 1.5
FULL_COHERENCE = 2.5
# Animals differ by chance in many genes at once, so full belief takes ten significant ones.
_CEILING = (0, 9, 10), (0.5, 0.75, 1)


def signal_strength(profile: Profile, modules: Modules) -> float:
    if profile.is_tested:
        return tested_strength(profile)
    coherent = np.interp(modules.coherence(profile), (CHANCE_COHERENCE, FULL_COHERENCE), (0, 1))
    return max(_belief(profile.differential), float(coherent))


def tested_strength(profile: Profile) -> float:
    """The evidence of the tests alone; without a test, the benefit of the doubt."""
    if not profile.is_tested:
        return 1.0
    return min(_belief(profile.differential), float(np.interp(profile.significant, *_CEILING)))


def _belief(differential: float) -> float:
    return differential**2 / (differential**2 + HALF_DIFFERENTIAL**2)
