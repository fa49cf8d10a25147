import numpy as np
import pandas as pd

from orthocast.science.matching.learning import learn_lexicon
from orthocast.science.matching.sparse import unit_rows


def test_simulated_abstracts_tie_each_model_and_gene_to_its_disease():
    random, cases = np.random.default_rng(0), np.arange(400) % 8
    fillers = [f"filler{n}" for n in range(40)]
    titles = [f"disease{case} {random.choice(fillers)}" for case in cases]
    summaries = [
        f"A model of disease{case}. drug{case} gene{case} {' '.join(random.choice(fillers, 6))}"
        for case in cases
    ]
    names = {
        kind: pd.Index([f"{kind}{n}" for n in range(8)]) for kind in ("disease", "drug", "gene")
    }

    lexicon = learn_lexicon(titles, summaries, names["gene"].str.upper())

    diseases = unit_rows(lexicon.vectors(names["disease"]))
    assert (lexicon.vectors(names["drug"]) @ diseases.T).argmax(axis=1).tolist() == [*range(8)]
    assert lexicon.genes["name"].tolist() == names["gene"].str.upper().tolist()
    assert (lexicon.gene_vectors @ diseases.T).argmax(axis=1).tolist() == [*range(8)]
    assert lexicon.weights(names["disease"]).min() > 5 * lexicon.weights(pd.Index(fillers)).max()
