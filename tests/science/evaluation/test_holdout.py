from dataclasses import replace

import numpy as np

from orthocast.science.compendium.collection import ARRAYS
from orthocast.science.evaluation.holdout import hold_out
from orthocast.science.translate.studies import view_studies
from orthocast.usecases.models import MODEL


def scrambled(compendium, rows):
    """The same genes stay measured, so that the same ones are scored."""
    rng = np.random.default_rng(0)
    arrays = {name: getattr(compendium, name).copy() for name in (*ARRAYS, "covariation")}
    for name, values in arrays.items():
        chosen = rows[compendium.covariation_study] if name == "covariation" else rows
        values[chosen] *= rng.uniform(-1, 1, values[chosen].shape)
    return replace(compendium, **arrays)


def held_out(compendium):
    studies = view_studies(compendium)
    pairs = [pair for pair in studies.pairs if pair.disease == "nash"]
    model, trials = hold_out(studies, pairs, method="ensemble", seed=0, assess_fit=True)
    return model, [trial for _, trial in trials]


def outputs(trial):
    arrays = [*trial.predictions.values(), *trial.intervals.values(), *trial.p_direction.values()]
    return np.vstack(arrays).tobytes(), trial.verdicts


def test_a_held_out_diseases_human_data_changes_none_of_its_predictions(simulated_compendium):
    table = simulated_compendium.studies
    model, trials = held_out(simulated_compendium)
    for disease, is_same in (("nash", True), ("cirrhosis", False)):
        rows = ((table["disease"] == disease) & (table["species"] == "human")).to_numpy()
        other_model, others = held_out(scrambled(simulated_compendium, rows))
        assert (list(map(outputs, others)) == list(map(outputs, trials))) == is_same
        assert (MODEL.pack(other_model) == MODEL.pack(model)) == is_same


def test_a_held_out_diseases_mice_do_not_reach_the_model(simulated_compendium):
    rows = (simulated_compendium.studies["disease"] == "nash").to_numpy()
    models = [held_out(c)[0] for c in (simulated_compendium, scrambled(simulated_compendium, rows))]
    assert MODEL.pack(models[0]) == MODEL.pack(models[1])
