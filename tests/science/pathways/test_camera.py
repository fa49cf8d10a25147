import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, norm

from orthocast.science.pathways.camera import camera, change_pvalues, gene_scores, set_tests
from orthocast.science.pathways.sets import gather_sets
from tests.experiments import log_matrix
from tests.gene_sets import GENES, SIZE, blocks, shifted
from tests.prerequisites import program


def pvalues(z):
    return 2 * norm.sf(np.abs(z))


def test_camera_agrees_with_limma(tmp_path):
    rng = np.random.default_rng(0)
    sizes = rng.integers(15, 200, 40)
    genes = np.concatenate([rng.choice(200 + 30 * n, size) for n, size in enumerate(sizes)])
    sets = gather_sets(pd.Index(map(str, range(40))), sizes, genes, GENES)
    log_matrix(5, 5, genes=GENES, shift=0.2).to_csv(tmp_path / "matrix.tsv", sep="\t")
    pd.DataFrame({"set": sets.sets, "gene": sets.genes}).to_csv(tmp_path / "sets.tsv", sep="\t")
    script = Path(__file__).with_name("camera.R")
    subprocess.run([program("Rscript"), script], cwd=tmp_path, check=True)

    t = pd.read_csv(tmp_path / "t.csv")["t"].to_numpy()
    for correlation in 0.01, 0.05:
        theirs = pd.read_csv(tmp_path / f"{correlation}.csv")
        statistic, pvalue = camera(t, sets, correlation)
        np.testing.assert_allclose(pvalue, theirs["PValue"], rtol=1e-6)
        assert (statistic > 0).tolist() == (theirs["Direction"] == "Up").tolist()
    # From a matrix, limma turns each t into a z first.
    from_matrix = norm.isf(pd.read_csv(tmp_path / "camera.csv")["PValue"] / 2)
    np.testing.assert_allclose(np.abs(camera(t, sets)[0]), from_matrix, rtol=0.06, atol=0.1)


def test_the_change_of_a_set_is_simes_test_without_its_best_gene():
    z = shifted(2, 0, 1, 0)
    z[SIZE] = 12
    found = change_pvalues(z, pvalues(z), blocks(4))
    rest = np.sort(pvalues(z)[: 4 * SIZE].reshape(4, SIZE))[:, 1:]
    np.testing.assert_allclose(found, false_discovery_control(rest, axis=1).min(axis=1))
    assert found[0] < 0.05 < found[1]


def test_genes_that_only_wander_together_fool_camera_but_not_the_whole_test():
    rng, sets = np.random.default_rng(0), blocks(GENES // SIZE)
    alone, whole = [], []
    for _ in range(40):
        shared = rng.normal(size=len(sets.names)).repeat(SIZE)
        z = np.sqrt(0.3) * shared + np.sqrt(0.7) * rng.normal(size=GENES)
        alone.append(camera(z, sets)[1])
        whole.append(set_tests(z, sets, change_pvalues(z, pvalues(z), sets))["pvalue"])
    assert np.mean(np.less(whole, 0.05)) < 0.05 < 0.4 < np.mean(np.less(alone, 0.05))


def test_reversing_the_scores_reverses_only_the_sign():
    z, sets = shifted(3, -3, 0.5), blocks(6)
    for pvalue in pvalues(z), None:
        one, other = (set_tests(s, sets, change_pvalues(s, pvalue, sets)) for s in (z, -z))
        pd.testing.assert_frame_equal(one, other.assign(nes=-other["nes"]))
        assert (one["qvalue"][:2] < 0.01).all()


def test_genes_are_scored_by_their_fold_changes_where_they_have_them():
    effect = np.array([9.0, 8, 2])
    assert gene_scores(np.array([1, 5, np.nan]), effect).tolist() == [-1, 1, 2]
    assert gene_scores(np.full(3, np.nan), effect).tolist() == [9, 8, 2]
    assert gene_scores(np.r_[1e3, np.zeros(99)], np.zeros(100))[0] == 5


def test_a_prediction_of_nothing_enriches_nothing():
    assert camera(np.zeros(GENES), blocks(3))[1].tolist() == [1, 1, 1]
