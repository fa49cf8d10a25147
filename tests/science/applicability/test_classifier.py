import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier

from orthocast.science.applicability.classifier import Components, fit_classifier, fit_components


def test_components_are_scikit_learns_on_common_genes_with_means_imputed():
    rng = np.random.default_rng(0)
    effects = rng.normal(size=(20, 300)) + 3 * rng.normal(size=(20, 2)) @ rng.normal(size=(2, 300))
    effects[:10, 0] = effects[3, 1] = np.nan
    components = fit_components(effects, 5)
    assert components.genes.tolist() == list(range(1, 300))
    filled = np.where(np.isnan(effects), np.nanmean(effects, axis=0), effects)[:, 1:]
    expected = PCA(len(components.axes)).fit_transform(filled)
    found = [components.coordinates(row) for row in effects]
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=0.05)


def test_the_machines_vote_as_scikit_learns():
    points, new = np.random.default_rng(0).normal(size=(2, 60, 3))
    labels = np.array([points[:, 0] > 0.3, np.ones(60, bool), np.zeros(60, bool)]).T
    classifier = fit_classifier(Components(np.arange(3), np.zeros(3), np.eye(3)), points, labels)
    votes = np.array([classifier.votes(point) for point in new])
    peer = RidgeClassifier(alpha=points.var(axis=0).sum()).fit(points, labels[:, 0])
    assert (peer.predict(new) == votes[:, 0]).all()
    assert votes[:, 1:].mean(axis=0).tolist() == [1, 0]
