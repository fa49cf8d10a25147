import numpy as np
import pytest

from orthocast.science.effects.scale import detect_scale
from tests.experiments import log_matrix

LOGS = log_matrix().to_numpy().T
READS = np.random.default_rng(0).poisson(2 ** (2 * LOGS - 9)).astype(float)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (READS, "counts"),
        (READS * 1.0137, "counts"),
        (READS / READS.sum(axis=1, keepdims=True) * 1e6, "linear"),
        (np.round(2**LOGS, 1), "linear"),
        (2**LOGS - 250, "linear"),
        (2 ** (LOGS - LOGS.mean(axis=0)), "linear"),
        (2 ** (LOGS - LOGS[3:].mean(axis=0)), "linear"),
        (np.log1p(2 ** (LOGS - 7)), "log"),
        (LOGS, "log"),
        (LOGS - 6, "log"),
        (np.where(LOGS < 5, np.nan, LOGS), "log"),
        (LOGS - LOGS.mean(axis=0), "centred"),
        (2**LOGS - (2**LOGS).mean(axis=0), "centred"),
    ],
)
def test_the_scale_is_recognised(values, scale):
    assert detect_scale(values) == scale


def test_a_rounded_array_is_told_from_counts_by_its_steady_faint_genes():
    random = np.random.default_rng(0)
    levels = 2 ** random.uniform(4.5, 14, 6000)
    assert detect_scale(np.rint(levels * random.lognormal(0, 0.05, (6, 6000)))) == "linear"
    assert detect_scale(random.poisson(levels, (6, 6000)).astype(float)) == "counts"
