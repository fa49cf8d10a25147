import numpy as np
import pandas as pd

from orthocast.science.comparison import agreement
from orthocast.science.pathways.sets import Pathways

MODULES = np.arange(100).repeat(20)[None]


def response(rng):
    """Genes of a module move almost as one."""
    return rng.normal(size=100).repeat(20) + 0.3 * rng.normal(size=2000)


def test_r_is_pearsons_by_gene_and_by_mean_of_a_set():
    rng = np.random.default_rng(0)
    human, members = response(rng), (rng.random((25, 2000)) < 0.02).astype(float)
    mice = np.array([share * human + response(rng) for share in (-1, 2, 0.5)])
    sets = Pathways(pd.Index(map(str, range(25))), *members.nonzero(), 2000)
    table = agreement(mice, human, MODULES, sets, seed=0)
    means = np.vstack([human, mice]) @ members.T / members.sum(axis=1)
    np.testing.assert_allclose(table["r"], np.corrcoef(human, mice)[0, 1:])
    np.testing.assert_allclose(table["pathway_r"], np.corrcoef(means)[0, 1:])
    assert table["rank"].tolist() == table["rank_low"].tolist() == [3, 1, 2]


def test_intervals_cover_the_truth_though_genes_move_together():
    rng, covered = np.random.default_rng(0), []
    for _ in range(20):
        human = response(rng)
        mice = np.array([0.3 * human + np.sqrt(0.91) * response(rng) for _ in range(10)])
        table = agreement(mice, human, MODULES, None, seed=0)
        covered += list((table["r_low"] < 0.3) & (table["r_high"] > 0.3))
    assert 0.88 < np.mean(covered) < 0.995


def test_experiments_that_are_equally_close_share_their_range_of_ranks():
    rng = np.random.default_rng(0)
    human, own = response(rng), response(rng)
    own -= np.polyval(np.polyfit(human, own, 1), human)
    table = agreement(np.array([human + own, human - own]), human, MODULES, None, seed=0)
    assert table[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 2], [1, 2]]


def test_intervals_across_cohorts_are_wider_by_a_bounded_amount():
    rng = np.random.default_rng(0)
    human = response(rng)
    mice = np.array([0.3 * human + response(rng)])
    tables = (
        agreement(mice, human, MODULES, None, seed=0, across_cohorts=c) for c in (False, True)
    )
    genes, cohorts = (
        np.ptp(np.arctanh(t.loc[0, ["r_low", "r_high"]].array)) / 3.92 for t in tables
    )
    np.testing.assert_allclose(cohorts, np.hypot(genes, 0.08))
