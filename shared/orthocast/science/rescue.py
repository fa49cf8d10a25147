"""How much of a disease a drug undoes, from healthy, vehicle and treated animals.

The vehicle arm is in both the disease (vehicle - healthy) and the drug's effect (treated -
vehicle), so its noise alone makes one look like the reverse of the other. Nothing here multiplies
an animal's noise by itself, and no finding rests on those two contrasts being independent.

`arms` numbers each sample's arm: HEALTHY, VEHICLE or TREATED.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.effects.significance import p_to_q

HEALTHY, VEHICLE, TREATED = ARMS = range(3)
CONFIDENCE = 0.95
SIGNIFICANT = 0.05
_DISEASE = np.array([-1, 1, 0])
_UNDONE = np.array([0, 1, -1])


class Rescue(NamedTuple):
    """0 is no rescue and 1 is a return to health. An interval may be the whole line."""

    estimate: Floats  # NaN where there is no disease to undo
    low: Floats
    high: Floats


def overall_rescue(values: Floats, arms: Ints) -> Rescue:
    """⟨vehicle - treated, d⟩ / ⟨d, d⟩ for the true means of (samples, genes) log2 values, where d
    is vehicle - healthy: the slope of what the drug undoes on what the disease does.

    Both products are averaged over pairs of different animals, which leaves them without bias.
    """
    products = values @ values.T
    np.fill_diagonal(products, 0)
    members = (arms == np.array(ARMS)[:, None]).astype(float)
    by_arm = members @ products
    sums, sizes = by_arm @ members.T, members.sum(axis=1)

    def undone_and_disease(sums: Floats, sizes: Floats) -> Floats:
        means = sums / (np.outer(sizes, sizes) - np.diag(sizes))
        return np.array([_UNDONE @ means @ _DISEASE, _DISEASE @ means @ _DISEASE])

    undone, disease = undone_and_disease(sums, sizes)
    jackknife = np.array(
        [
            undone_and_disease(sums - np.outer(own, shared) - np.outer(shared, own), sizes - own)
            for own, shared in zip(members.T, by_arm.T, strict=True)
        ]
    )
    of_undone, of_disease = jackknife.T * (sizes[arms] - 1)
    # Both products carry the length of d, which cancels; so the interval is that of two lengths.
    of_undone = of_undone - of_disease / 2 * undone / (disease or 1)
    return _ratio(
        np.array([undone]), np.array([disease]), of_undone[:, None], of_disease[:, None] / 2, arms
    )


def rescue_of_scores(scores: Floats, arms: Ints) -> Rescue:
    """(vehicle - treated) / (vehicle - healthy) for each of (samples, scores), higher in disease.

    A score's weights must come from outside these animals, such as from patients.
    """
    means = np.array([scores[arms == arm].mean(axis=0) for arm in ARMS])
    of_undone, of_disease = (weights[arms, None] * scores for weights in (_UNDONE, _DISEASE))
    return _ratio(_UNDONE @ means, _DISEASE @ means, of_undone, of_disease, arms)


def _ratio(top: Floats, bottom: Floats, of_top: Floats, of_bottom: Floats, arms: Ints) -> Rescue:
    """Fieller's interval, with each arm's own variance and Welch's degrees of freedom.

    `of_top` and `of_bottom` are (samples, ratios): their arms' means vary as the two terms do.
    """
    sizes = np.bincount(arms)[:, None]
    moments = []
    for arm in ARMS:
        upper, lower = (
            each[arms == arm] - each[arms == arm].mean(0) for each in (of_top, of_bottom)
        )
        moments.append([(upper * upper).sum(0), (upper * lower).sum(0), (lower * lower).sum(0)])
    top_variance, covariance, bottom_variance = np.swapaxes(moments, 0, 1) / (sizes * (sizes - 1))

    estimate = top / np.where(bottom > 0, bottom, np.nan)
    variances = top_variance - 2 * estimate * covariance + estimate**2 * bottom_variance + 1e-30
    freedom = variances.sum(axis=0) ** 2 / (variances**2 / (sizes - 1)).sum(axis=0)
    critical = stdtrit(freedom, (1 + CONFIDENCE) / 2) ** 2
    a = bottom**2 - critical * bottom_variance.sum(axis=0)
    b = top * bottom - critical * covariance.sum(axis=0)
    c = top**2 - critical * top_variance.sum(axis=0)
    a[~(a > 0)] = np.nan  # the disease is not told from none, so any ratio fits
    reach = np.sqrt(np.maximum(b * b - a * c, 0))
    low, high = (b - reach) / a, (b + reach) / a
    return Rescue(estimate, np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf))


def fates(changes: Floats, pvalues: Floats) -> list[str]:
    """What became of each gene or pathway, from (3, items) signed changes and their p-values: the
    disease, the drug's effect, and what remains (treated - healthy).

    A fate needs two contrasts to hold, so it has the larger of their p-values.
    """
    disease, drug, remaining = range(3)
    pvalues = np.nan_to_num(pvalues, nan=1)

    def both(first: int, second: int, sign: int) -> Mask:
        agree = sign * changes[first] * changes[second] > 0
        return p_to_q(np.where(agree, pvalues[[first, second]].max(axis=0), 1)) < SIGNIFICANT

    is_ill, is_beyond = both(disease, disease, 1), both(drug, remaining, 1)
    is_undone, is_left = both(disease, drug, -1), both(disease, remaining, 1)
    findings = {
        "new": is_beyond & ~is_ill,
        "worsened": is_beyond & (changes[disease] * changes[drug] > 0),
        "overshot": is_beyond,
        "partly undone": is_undone & is_left,
        "undone": is_undone,
        "left": is_left,
        "unclear": is_ill,
    }
    return list(np.select(list(findings.values()), list(findings), "").tolist())
