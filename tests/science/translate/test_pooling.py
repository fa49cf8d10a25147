from dataclasses import replace

import numpy as np
import pytest

from orthocast.science.translate import pooling
from orthocast.science.translate.pooling import pool_responses
from orthocast.science.translate.studies import view_studies


def keeping(compendium, pattern):
    studies = view_studies(compendium)
    return replace(studies, kept=compendium.studies["id"].str.contains(pattern).to_numpy())


def test_a_disease_with_two_studies_is_a_response(simulated_compendium):
    responses = pool_responses(view_studies(simulated_compendium))
    assert len(responses.names) == 6
    assert "nash (liver)" in responses.names


def test_a_disease_with_one_study_joins_the_one_that_it_most_resembles(simulated_compendium):
    members = pool_responses(keeping(simulated_compendium, "(?:nash|cirrhosis|co.*)_1")).members
    assert members.groupby("response")["tissue"].agg(list).tolist() == [["gut"] * 2, ["liver"] * 2]


@pytest.mark.parametrize("most", [2, 200])
@pytest.mark.parametrize("seed", range(4))
def test_every_response_pools_two_studies_and_no_contrast_is_in_two(
    simulated_compendium, monkeypatch, most, seed
):
    monkeypatch.setattr(pooling, "MOST_RESPONSES", most)
    rng, studies = np.random.default_rng(seed), view_studies(simulated_compendium)
    study = rng.choice(list("aaaaabc"), len(studies.study))
    study[np.flatnonzero(studies.humans)[-2:]] = "a", "b"
    pools = pooling._pools(studies := replace(studies, study=study))
    assert all(map(studies.are_independent, pools))
    assert sorted(np.concatenate(pools)) == np.flatnonzero(studies.humans).tolist()


def test_a_gene_that_one_study_measured_is_left_out(simulated_compendium):
    effect = simulated_compendium.effect.copy()
    effect[(simulated_compendium.studies["id"] == "human_nash_1").to_numpy(), :50] = np.nan
    responses = pool_responses(keeping(replace(simulated_compendium, effect=effect), "nash"))
    assert not responses.tails[0, :50].any()
    assert responses.tails[0, 50:100].any()
