import numpy as np
import pytest

from orthocast.science.scoring import thresholds
from orthocast.science.scoring.thresholds import GRID, Observed

GENES = 400


def observed(rng, shared):
    change = shared + rng.normal(size=GENES)
    return Observed(change, change, rng.random(GENES) ** 3)


def largest(values, count):
    return set(sorted(range(GENES), key=lambda gene: -abs(values[gene]))[:count])


def test_confusions_equal_a_count_by_sets():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=GENES)
    mouse, human, prediction = observed(rng, shared), observed(rng, shared), shared
    direct = thresholds.direct_confusion(mouse, human)
    predicted = thresholds.predicted_confusion(prediction, mouse, human)
    assert direct.shape == (4, 117)
    for at, (qvalue, share) in enumerate(zip(*GRID.values(), strict=True)):
        in_mouse, in_human = (
            {
                gene
                for gene in largest(side.log2fc, int(share * GENES))
                if side.qvalue[gene] <= qvalue
            }
            for side in (mouse, human)
        )
        for counts, called, sign in (
            (direct, in_mouse, mouse.log2fc),
            (predicted, largest(prediction, len(in_mouse)), prediction),
        ):
            hits = sum(sign[gene] * human.log2fc[gene] > 0 for gene in called & in_human)
            expected = (
                hits,
                len(called) - hits,
                len(in_human) - hits,
                GENES - len(called | in_human),
            )
            assert tuple(counts[:, at]) == expected


@pytest.mark.parametrize(
    ("change", "thresholds_changed", "expected"),
    [
        ((1, -1, -1, 1), 5, "major gain"),
        ((1, -1, -1, 0), 7, "minor gain"),
        ((1, -1, -1, 1), 4, "equal"),
        ((-1, 1, 1, 1), 7, "minor loss"),
        ((-1, 1, 1, -1), 5, "major loss"),
    ],
)
def test_a_class_needs_five_of_the_seven_thresholds(change, thresholds_changed, expected):
    mouse = np.full((4, 117), 50)
    predicted = mouse.copy()
    predicted[:, -thresholds_changed:] += np.array(change)[:, None]
    assert thresholds.performance_class(predicted, mouse) == expected


def test_putative_and_rescued_genes_are_judged_on_the_predicted_side():
    mouse = np.r_[np.arange(1.0, 11), -np.arange(1.0, 11)]
    prediction, human = mouse.copy(), mouse.copy()
    prediction[[0, 10]] = 20, -20
    human[[0, 10]] = 9.5, 9.5
    assert np.flatnonzero(thresholds.putative_genes(prediction, mouse)).tolist() == [0, 10]
    assert thresholds.confirmed_genes(prediction, human)[[0, 10]].tolist() == [True, False]
