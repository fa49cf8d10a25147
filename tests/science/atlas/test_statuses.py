import pandas as pd

from orthocast.science.atlas.targets import animal_evidence, human_evidence, statuses

# log2fc and p in the animal; log2fc, q, standard error, agreement and studies in patients.
CASES = [
    (2, 1e-4, 2, 1e-4, 0.3, 1, 3, "carries over"),
    (-2, 1e-4, -2, 1e-4, 0.3, 1, 3, "carries over"),
    (2, 1e-4, -2, 1e-4, 0.3, 1, 3, "opposite"),
    (2, 1e-4, 0.05, 0.9, 0.1, 0.5, 2, "animal only"),
    (0.05, 0.6, 2, 1e-4, 0.3, 1, 3, "human only"),
    (2, 1e-4, 0.05, 0.9, 1.0, 0.5, 2, "not enough evidence"),  # patients may still change
    (1, 0.3, 2, 1e-4, 0.3, 1, 3, "not enough evidence"),  # and so may the animal
    (2, 1e-4, 0.2, 1e-4, 0.03, 1, 3, "not enough evidence"),  # sure, but tiny
    (2, 1e-4, 2, 1e-4, 0.3, 0.67, 3, "not enough evidence"),  # a study disagrees
    (2, 1e-4, 2, 1e-4, 0.3, 1, 1, "not enough evidence"),  # one study
]


def test_each_status_needs_evidence_on_both_sides():
    cases = pd.DataFrame(CASES)
    animal = cases[[0, 1, 1]].set_axis(["log2fc", "pvalue", "qvalue"], axis=1)
    columns = ["log2fc", "qvalue", "standard_error", "agreement", "studies"]
    human = cases.loc[:, 2:6].set_axis(columns, axis=1)
    status, reason = statuses(animal_evidence(animal), human_evidence(human, min_studies=2))
    assert status.tolist() == cases[7].tolist()
    assert (reason != "").tolist() == [False] * 5 + [True] * 5
