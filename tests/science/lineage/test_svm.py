import numpy as np
from sklearn.svm import LinearSVC

from orthocast.science.lineage.profiles import pool
from orthocast.science.lineage.standards import Standards
from orthocast.science.lineage.svm import COST, FOLDS, deal_folds, fit_svms
from tests.lineages import tissue


def test_each_tier_scores_standards_by_the_fold_that_left_them_out_and_the_rest_by_the_whole():
    profiles = pool([tissue()])
    standards = Standards({1: np.arange(8), 3: np.arange(8, 21)}, {"other": np.arange(60, 100)})
    genes = np.r_[standards.positives, standards.negatives]
    features = profiles.patterns * np.sqrt(profiles.spread)[:, None]
    folds = deal_folds(standards, seed=4)

    def peer(train):
        svm = LinearSVC(C=COST, class_weight="balanced", tol=1e-8)
        return svm.fit(features[train], train < 60).decision_function(features)

    for fit, size in zip(fit_svms(profiles, standards, seed=4), (8, 21), strict=True):
        pooled = (genes < size) | (genes >= 60)
        expected = peer(genes[pooled])
        mean = expected.mean()
        for fold in range(FOLDS):
            held_out = genes[pooled & (folds == fold)]
            scores = peer(genes[pooled & (folds != fold)])
            expected[held_out] = scores[held_out] - scores.mean() + mean
        np.testing.assert_allclose(fit.scores, expected, atol=1e-4)
