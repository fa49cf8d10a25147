"""The headline scores. Each takes (genes,) arrays over the genes measured in both species."""

from collections.abc import Callable

import numpy as np

from orthocast.science.arrays import Floats, Mask

TOP_SHARE = 0.1


def correlation(prediction: Floats, human_effect: Floats) -> float:
    """Pearson's r. A constant prediction scores zero."""
    x, y = _centred(prediction), _centred(human_effect)
    scale = np.sqrt(_dot(x, x) * _dot(y, y))
    return float(_dot(x, y) / scale) if scale else 0.0


def specific_correlation(prediction: Floats, human_effect: Floats, tissue_average: Floats) -> float:
    """The partial correlation given the tissue average: what a predictor adds to it."""
    known = _centred(tissue_average)
    x, y = (
        side - known * (_dot(side, known) / (_dot(known, known) or 1))
        for side in (_centred(prediction), _centred(human_effect))
    )
    adds_nothing = _dot(x, x) <= 1e-12 * _dot(prediction, prediction)
    return 0.0 if adds_nothing else correlation(x, y)


def overlap(prediction: Floats, human_log2fc: Floats) -> float:
    """The share of the top tenth by |prediction| in the human top tenth, with the same sign."""
    called = top_genes(prediction)
    agrees = top_genes(human_log2fc)[called] & (prediction[called] * human_log2fc[called] > 0)
    return float(agrees.mean())


def both_ways(
    score: Callable[[Floats, Floats], float], forward: Floats, backward: Floats, human: Floats
) -> float:
    """The mean of a pair's score as it is, and with both contrasts reversed.

    `backward` is the prediction from the reversed contrast. One that ignores its input has r = 0.
    """
    return (score(forward, human) + score(backward, -human)) / 2


def top_genes(values: Floats, share: float = TOP_SHARE) -> Mask:
    """Exactly that share of the genes, the largest in absolute value."""
    count = max(int(share * len(values)), 1)
    top = np.zeros(len(values), dtype=bool)
    top[np.argpartition(np.abs(values), -count)[-count:]] = True
    return top


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.mean(dtype=np.float64)
    return centred


def _dot(x: Floats, y: Floats) -> float:
    return float(np.einsum("i,i->", x, y))  # not BLAS, whose rounding varies with its threads
