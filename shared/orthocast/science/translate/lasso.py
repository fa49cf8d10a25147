"""FIT's lasso, for many genes at once. For each gene, over its n pairs, minimise

    Σ (human − α − β·animal)² + λ (|α| + |1 − β|).

With x = animal, y = human − animal, a = α and b = β − 1 this is a plain lasso of y on [1, x], and
it needs only six sums of the data. Genes lie along the last axis, so every inner loop is a vector
loop. `penalty` is λ / 2n (scikit-learn's `alpha`), which means the same in a fold or a resample.
"""

from typing import TypeVar, cast

import numpy as np
from numba import njit

from orthocast.science.arrays import Floats, Ints

N, X, Y, XX, XY, YY = range(6)
LANES = 64  # genes solved together: their sums stay in the first-level cache
PATH = np.geomspace(1, 1e-3, 100)  # as shares of the penalty that zeroes both coefficients
MIN_PAIRS = 10

_TOLERANCE = 1e-11
_TINY = 1e-150
_MAX_SWEEPS = 100

_Function = TypeVar("_Function")


def _compiled(function: _Function) -> _Function:
    options = njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract"})
    return cast(_Function, options(function))


@_compiled
def pair_terms(animal: Floats, human: Floats, start: int, stop: int) -> Floats:
    """What each pair adds to the six sums of genes `start` to `stop`: (pairs, 6, genes)."""
    terms = np.empty((len(animal), 6, stop - start))
    for pair in range(len(animal)):
        mice, humans = animal[pair, start:stop], human[pair, start:stop]
        for gene in range(len(mice)):
            seen = not np.isnan(mice[gene] + humans[gene])
            x = mice[gene] if seen else 0.0
            y = humans[gene] - x if seen else 0.0
            terms[pair, N, gene], terms[pair, X, gene], terms[pair, Y, gene] = seen, x, y
            terms[pair, XX, gene], terms[pair, XY, gene], terms[pair, YY, gene] = (
                x * x,
                x * y,
                y * y,
            )
    return terms


@_compiled
def weighted_sums(terms: Floats, weights: Floats, count: int = 6) -> Floats:
    """The first `count` sums under each row of `weights` (rows, pairs): (rows, count, genes)."""
    pairs, cells = len(terms), count * terms.shape[2]
    flat = terms.reshape(pairs, -1)
    sums = np.zeros((len(weights), cells))
    whole = pairs - pairs % 8
    for first in range(0, whole, 8):  # eight pairs stay in the first-level cache for every row
        block = flat[first : first + 8]
        for row in range(len(weights)):
            w0, w1, w2, w3, w4, w5, w6, w7 = weights[row, first : first + 8]
            for cell in range(cells):
                sums[row, cell] += (
                    w0 * block[0, cell] + w1 * block[1, cell] + w2 * block[2, cell]
                    + w3 * block[3, cell] + w4 * block[4, cell] + w5 * block[5, cell]
                    + w6 * block[6, cell] + w7 * block[7, cell]
                )  # fmt: skip
    for pair in range(whole, pairs):
        for row in range(len(weights)):
            for cell in range(cells):
                sums[row, cell] += weights[row, pair] * flat[pair, cell]
    return sums.reshape(len(weights), count, terms.shape[2])


@_compiled
def _fold_sums(terms: Floats, folds: Ints) -> Floats:
    """The six sums within each fold: (folds, 6, genes)."""
    flat = terms.reshape(len(terms), -1)
    sums = np.zeros((folds.max() + 1, flat.shape[1]))
    for pair, fold in enumerate(folds):
        for cell in range(flat.shape[1]):
            sums[fold, cell] += flat[pair, cell]
    return sums.reshape(len(sums), 6, -1)


@_compiled
def _soft_threshold(value: float, threshold: float) -> float:
    return value - min(max(value, -threshold), threshold)


@_compiled
def _violation(coefficient: float, correlation: float, threshold: float) -> float:
    """How far one coefficient is from its optimality condition."""
    if coefficient == 0:
        return abs(correlation) - threshold
    return abs(correlation - (threshold if coefficient > 0 else -threshold))


@_compiled
def descend(sums: Floats, penalty: Floats, a: Floats, b: Floats) -> None:
    """Coordinate descent from `a` and `b`, in place, until every gene meets its conditions."""
    for _ in range(_MAX_SWEEPS):
        unsettled = 0
        for gene in range(len(a)):
            n, x, y = sums[N, gene], sums[X, gene], sums[Y, gene]
            xx, xy = sums[XX, gene], sums[XY, gene]
            threshold = n * penalty[gene]
            per_xx = 1 / max(xx, _TINY)
            new_a = _soft_threshold(y - x * b[gene], threshold) / max(n, 1.0)
            new_b = _soft_threshold(xy - x * new_a, threshold) * per_xx

            # With both coefficients free, further sweeps zigzag along one line, endlessly if x is
            # constant. Jump to where they end, or to where a coefficient reaches zero first.
            tilt = x * per_xx
            pull = y - n * new_a - x * new_b - (threshold if new_a > 0 else -threshold)
            step = pull / max(n - x * tilt, _TINY) if new_a * new_b != 0 else 0.0
            step = -new_a if (new_a + step) * new_a < 0 else step
            crosses = (new_b - tilt * step) * new_b < 0
            new_a += new_b / tilt if crosses else step
            new_b = 0.0 if crosses else new_b - tilt * step

            violation = max(
                _violation(new_a, y - n * new_a - x * new_b, threshold),
                _violation(new_b, xy - x * new_a - xx * new_b, threshold),
            )
            unsettled += violation > _TOLERANCE * (abs(y) + abs(xy))
            a[gene], b[gene] = new_a, new_b
        if not unsettled:
            return


@_compiled
def _squared_error(sums: Floats, gene: int, a: float, b: float) -> float:
    n, x, y = sums[N, gene], sums[X, gene], sums[Y, gene]
    xx, xy, yy = sums[XX, gene], sums[XY, gene], sums[YY, gene]
    return float(yy + a * (n * a + 2 * (x * b - y)) + b * (xx * b - 2 * xy))


@_compiled
def _choose_penalty(held_out: Floats, standard_errors: float) -> Floats:
    """The largest penalty whose cross-validated error is within `standard_errors` of the best.

    `held_out` has the sums of each fold. Folds weigh by their size.
    """
    whole = weighted_sums(held_out, np.ones((1, len(held_out))))[0]
    training = weighted_sums(held_out, 1 - np.eye(len(held_out)))
    genes = whole.shape[1]
    path = np.empty((len(PATH), genes))
    for step in range(len(PATH)):
        for gene in range(genes):
            zeroing = max(abs(whole[Y, gene]), abs(whole[XY, gene])) / max(whole[N, gene], 1.0)
            path[step, gene] = PATH[step] * zeroing

    errors, squares = np.zeros(path.shape), np.zeros(path.shape)
    for fold in range(len(training)):
        a, b, test = np.zeros(genes), np.zeros(genes), held_out[fold]
        for step in range(len(PATH)):
            descend(training[fold], path[step], a, b)
            for gene in range(genes):
                error = _squared_error(test, gene, a[gene], b[gene])
                errors[step, gene] += error
                squares[step, gene] += error * error / max(test[N, gene], 1.0)

    chosen = np.empty(genes)
    for gene in range(genes):
        best, pairs, used = 0, max(whole[N, gene], 1.0), 0
        for step in range(len(PATH)):
            best = step if errors[step, gene] < errors[best, gene] else best
        for fold in range(len(held_out)):
            used += held_out[fold, N, gene] > 0
        variance = max(squares[best, gene] / pairs - (errors[best, gene] / pairs) ** 2, 0.0)
        margin = standard_errors * pairs * np.sqrt(variance / max(used - 1, 1))
        step = 0
        while errors[step, gene] > errors[best, gene] + margin:
            step += 1
        chosen[gene] = path[step, gene]
    return chosen


@_compiled
def _fit_lanes(
    animal: Floats, human: Floats, folds: Ints, resamples: Floats, standard_errors: float
) -> Floats:
    genes = animal.shape[1]
    lines = np.zeros((2, len(resamples), genes))
    for start in range(0, genes, LANES):
        stop = min(start + LANES, genes)
        terms = pair_terms(animal, human, start, stop)
        penalty = _choose_penalty(_fold_sums(terms, folds), standard_errors)
        sums = weighted_sums(terms, resamples, YY)  # the last serves only to measure errors
        for row in range(len(resamples)):
            descend(sums[row], penalty, lines[0, row, start:stop], lines[1, row, start:stop])
    return lines


def fit_lines(
    animal: Floats, human: Floats, folds: Ints, resamples: Ints, standard_errors: float
) -> tuple[Floats, Floats, Ints]:
    """Choose each gene's penalty by cross-validation, then fit every resample with it.

    `animal` and `human` are (pairs, genes), with NaN for missing. `folds` is each pair's fold, and
    `resamples` (resamples, pairs) counts each pair's draws. Returns α and β, each
    (resamples, genes), and the number of pairs that measured each gene.
    """
    folds = np.unique(folds, return_inverse=True)[1]
    pairs = np.isfinite(animal + human).sum(axis=0)
    animal, human = (np.array(side, dtype=np.float64, order="C") for side in (animal, human))
    lines = _fit_lanes(animal, human, folds, resamples.astype(float), float(standard_errors))
    lines[..., pairs < MIN_PAIRS] = 0
    return lines[0], 1 + lines[1], pairs
