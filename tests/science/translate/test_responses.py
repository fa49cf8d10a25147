import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from orthocast.science.translate.responses import GAIN, PENALTY, SAME_TISSUE, Responses


def test_the_weights_are_scikit_learns_ridge_on_the_measured_genes():
    rng = np.random.default_rng(0)
    tails, animal = rng.normal(size=(3, 500)).astype(np.float16), rng.normal(size=500)
    members = {"response": range(3), "disease": list("abc"), "tissue": ["gut", "liver", ""]}
    responses = Responses(pd.DataFrame(members).assign(design="disease", share=1.0), tails, tails)
    measured, prior = np.arange(500) < 400, np.sqrt([1, SAME_TISSUE, 1])
    peer = Ridge(PENALTY * 400, fit_intercept=False).fit(tails.T[:400] * prior, animal[:400])
    weights = responses.weights(animal, measured, "liver")
    np.testing.assert_allclose(weights, GAIN * prior * peer.coef_, rtol=1e-4)
