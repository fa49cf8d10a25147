from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from orthocast.science.pathways.enrichment import enrich, over_representation
from tests.gene_sets import GENES, SIZE, blocks, shifted


def enriched(effect, prediction, *, pvalue=1e-6, has_signal=True):
    names = [f"G{number}" for number in range(GENES)]
    table = pd.DataFrame({"human_symbol": names, "rat_effect": effect, "prediction": prediction})
    table["rat_log2fc"] = effect / 3
    found = enrich(table, np.full(5, pvalue), blocks(5), animal="rat", has_signal=has_signal)
    return found.sort_values("pathway")


@pytest.mark.parametrize("threshold", [1, 2.8, -2.8, 9])
def test_over_representation_is_the_hypergeometric_tail(threshold):
    chosen = shifted(1.5, 0.5, -3) > threshold
    found, pvalue = over_representation(chosen, blocks(8))
    assert found.tolist() == chosen[: 8 * SIZE].reshape(8, SIZE).sum(axis=1).tolist()
    np.testing.assert_allclose(pvalue, hypergeom.sf(found - 1, GENES, chosen.sum(), SIZE))


def test_a_set_that_holds_the_only_two_chosen_genes_has_the_chance_of_drawing_both():
    _, pvalue = over_representation(np.arange(GENES) < 2, blocks(2))
    assert pvalue.tolist() == pytest.approx([comb(SIZE, 2) / comb(GENES, 2), 1])


@pytest.mark.parametrize("has_signal", [True, False])
def test_a_set_is_marked_by_the_sides_that_it_is_enriched_on(has_signal):
    animal, prediction = shifted(2, 0, 2, 2, 0), shifted(2, -2, 0, -2, 0, seed=1)
    animal[SIZE : 2 * SIZE] = prediction[2 * SIZE : 3 * SIZE] = np.linspace(-1, 1, SIZE)
    animal[4 * SIZE : 5 * SIZE] = prediction[4 * SIZE : 5 * SIZE] = np.linspace(-1, 1, SIZE)
    marks = ["both", "only after translation", "only in the rat", "reversed", ""]
    found = enriched(animal, prediction, has_signal=has_signal)
    assert found["status"].tolist() == (marks if has_signal else [""] * 5)


def test_an_orderly_prediction_is_no_finding_where_no_gene_changed():
    found = enriched(shifted(), shifted(4, -4, seed=1), pvalue=0.5)
    assert found["prediction_nes"].abs().max() > 10
    assert found.filter(like="qvalue").min(axis=None) >= 0.5


def test_the_leading_genes_are_those_that_go_furthest_the_sets_way():
    prediction = np.zeros(GENES)
    prediction[[3, 5, 7, SIZE + 1, SIZE + 2, SIZE + 3]] = 2, 4, -1, -1, -5, 1
    assert enriched(shifted(), prediction)["leading_genes"].tolist()[:2] == ["G5 G3", "G32 G31"]
