"""The special functions that the tests need.

Importing scipy.special for them would take longer than measuring a whole experiment.
"""

import math
from itertools import chain
from statistics import NormalDist

import numpy as np

from orthocast.science.arrays import Floats, Ints

erfc = np.vectorize(math.erfc, otypes=[float])
normal_quantile = np.vectorize(NormalDist().inv_cdf, otypes=[float])
_log_gamma = np.vectorize(math.lgamma, otypes=[float])

# The asymptotic series of digamma, ln x + Σ c / xᵖ, as p → c (Abramowitz and Stegun 6.3.18).
_SERIES = {1: -1 / 2, 2: -1 / 12, 4: 1 / 120, 6: -1 / 252, 8: 1 / 240}
_SHIFT = 20


def polygamma(order: int, x: float) -> float:
    """The `order`th derivative of digamma at x > 0: the series at x + 20, then the recurrence."""
    far = x + _SHIFT

    def derivative(power: int, times: int, at: float) -> float:  # of at^-power
        return math.prod(range(-power, -power - times, -1)) * math.pow(at, -power - times)

    leading = derivative(1, order - 1, far) if order else math.log(far)
    series = sum(c * derivative(power, order, far) for power, c in _SERIES.items())
    steps = sum(math.pow(x + step, -1 - order) for step in range(_SHIFT))
    return leading + series - derivative(1, order, 1) * steps


def student_tails(t: Floats, freedom: Floats) -> Floats:
    """P(|T| > |t|), which is the incomplete beta function I(ν / (ν + t²); ν / 2, 1 / 2)."""
    tails = np.full(len(t), np.nan)
    squared = t * t
    total, half = freedom + squared, np.array([0.5])
    is_far = squared * (freedom + 2) > 3 * freedom  # each side of this converges fast on its own

    def terms(genes: Ints) -> tuple[Floats, Floats, Floats, Ints]:
        own, whole = freedom[genes], total[genes]
        shapes, which = np.unique(_shared(own) / 2, return_inverse=True)
        return own / whole, squared[genes] / whole, shapes, which

    x, rest, shapes, which = terms(far := np.flatnonzero(is_far))
    tails[far] = _incomplete_beta(x, rest, shapes, half, which)
    x, rest, shapes, which = terms(near := np.flatnonzero(~is_far & ~np.isnan(total)))
    tails[near] = 1 - _incomplete_beta(rest, x, half, shapes, which)
    return tails


def _shared(values: Floats) -> Floats:
    """One value to broadcast, if all are equal."""
    return values[:1] if (values == values[:1]).all() else values


def _incomplete_beta(x: Floats, rest: Floats, a: Floats, b: Floats, which: Ints) -> Floats:
    """I(x; a, b) with `rest` = 1 - x, by the continued fraction of Abramowitz and Stegun 26.5.8.

    `a` and `b` hold the distinct pairs, and `which` says which is that of each x.
    """
    a, b = np.broadcast_arrays(a, b)
    depth = min(80, 10 + int(3 * math.sqrt((a + b).max(initial=0))))
    fraction, product = np.ones((2, len(x)))
    for m in np.array_split(np.arange(depth, 0, -1)[:, None], 1 + depth * len(a) // 2**16):
        even = m * (b - m) / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m - 1) * (a + b + m - 1) / ((a + 2 * m - 2) * (a + 2 * m - 1))
        for term in chain.from_iterable(zip(even, odd, strict=True)):  # 1 + term · x / fraction
            np.divide(np.multiply(term[which], x, out=product), fraction, out=fraction)
            fraction += 1
    scale = a * np.exp(_log_gamma(a) + _log_gamma(b) - _log_gamma(a + b))
    beta: Floats = x ** a[which] * rest ** b[which] / (scale[which] * fraction)
    return beta
