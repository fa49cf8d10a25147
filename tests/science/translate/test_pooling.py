from dataclasses import replace

import numpy as np
import pytest

from orthocast.science.translate import pooling
from orthocast.science.translate.ensemble_training import learn_projection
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


def test_a_lone_disease_joins_its_own_tissue_before_a_closer_one_elsewhere(simulated_compendium):
    table = simulated_compendium.studies.copy()
    table.loc[table["id"] == "human_nash_1", "tissue"] = "gut"
    kept = keeping(replace(simulated_compendium, studies=table), "nash_1|cirrhosis|colitis")
    assert (pool_responses(kept).members.groupby("response")["tissue"].nunique() == 1).all()


def test_nothing_is_stored_of_a_gene_that_one_study_measured_twice(simulated_compendium):
    table, effect = simulated_compendium.studies.copy(), simulated_compendium.effect.copy()
    is_one = table["id"].str.match("human_nash").to_numpy()
    table.loc[is_one, "study"] = "one"
    effect[~is_one, :50] = np.nan
    studies = view_studies(replace(simulated_compendium, studies=table, effect=effect))
    projection = learn_projection(studies)
    assert not projection.responses.effects[:, :50].any()
    for tissue in projection.tissues.values():
        assert (tissue.fold_change_size[:50] == 1).all()
        assert (tissue.effect_size[:50] == 1).all()
