from dataclasses import replace

import numpy as np
import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.runner import Runner
from orthocast.science.scoring.agreement import correlation
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.models import MODEL, starter_model
from tests.simulated import experiment


def with_pairs_of(compendium, *diseases):
    return replace(compendium, pairs=compendium.pairs[compendium.pairs["disease"].isin(diseases)])


def test_one_seed_gives_the_same_bytes_on_any_number_of_threads(
    simulated_compendium, simulated_model
):
    for threads in (1, 3):
        again = orthocast.train(simulated_compendium, runner=Runner(threads))
        assert MODEL.pack(again) == MODEL.pack(simulated_model)


def test_a_saved_model_predicts_the_same(simulated_model, tmp_path):
    orthocast.save(simulated_model, tmp_path / "model")
    saved, held = (
        orthocast.predict(experiment(), model=m) for m in (tmp_path / "model", simulated_model)
    )
    assert saved.equals(held)
    assert saved.attrs == held.attrs


def test_a_model_records_what_made_it(simulated_compendium, simulated_model):
    provenance = simulated_model.provenance
    assert provenance.inputs == {"compendium": COMPENDIUM.digest(simulated_compendium)}
    assert (provenance.seed, provenance.parameters["method"]) == (0, "ensemble")


def test_two_diseases_give_fit_alone_and_say_so(simulated_compendium):
    small = with_pairs_of(simulated_compendium, "nash", "colitis")
    model = orthocast.train(small)
    assert "FIT alone" in model.notes[-1]
    table = orthocast.predict(experiment(), model=model)
    assert table["prediction"].equals(table["mouse_effect"])  # under ten pairs
    assert table.attrs["applicability"]["verdict"] == "unknown"
    with pytest.raises(InputError, match="3 diseases"):
        orthocast.train(small, method="ensemble")
    with pytest.raises(InputError, match="not ensemble"):
        orthocast.predict(experiment(), model=model, method="ensemble")


def test_three_diseases_are_enough_for_the_ensemble(simulated_compendium):
    model = orthocast.train(with_pairs_of(simulated_compendium, "nash", "colitis", "coeliac"))
    assert np.isfinite(orthocast.predict(experiment(), model=model)["low"]).all()


def test_no_pairs_is_an_error(simulated_compendium):
    with pytest.raises(InputError, match="pairs"):
        orthocast.train(with_pairs_of(simulated_compendium))


def test_the_command_trains_with_progress(cli, simulated_compendium, tmp_path):
    orthocast.save(simulated_compendium, tmp_path / "compendium")
    done = cli("train", tmp_path / "compendium", "--method", "fit", "-o", tmp_path / "model")
    assert (done.status, done.out) == (0, "")
    assert "Fitting genes" in done.err
    expected = orthocast.train(simulated_compendium, method="fit")
    assert (tmp_path / "model").read_bytes() == MODEL.pack(expected)


def test_the_starter_model_is_what_training_gives_today(real_compendium):
    mouse = experiment()
    fresh, shipped = (
        orthocast.predict(mouse, model=model, tissue="liver").set_index("mouse_entrez").sort_index()
        for model in (orthocast.train(real_compendium), starter_model())
    )
    for column in ("prediction", "low", "p_direction", "fit_prediction"):
        assert (fresh[column] - shipped[column]).abs().mean() < 0.002


def rebuilt(model, compendium):
    """Each contrast's r with the best mix of all that the ensemble stores of each gene.

    An attacker could not find that mix, which is fitted to the study itself.
    """
    projection, components = model.ensemble.projection, model.classifier.components
    axes = np.zeros((1 + len(components.axes), len(model.orthologs)))
    axes[:, components.genes] = [components.mean, *components.axes]
    tissues = [[t.usual, t.fold_change_size, t.effect_size] for t in projection.tissues.values()]
    stored = np.vstack([projection.responses.effects, projection.responses.tails, axes, *tissues])
    studies = np.nan_to_num(compendium.effect).astype(float)
    fitted = np.linalg.lstsq(stored.T, studies.T)[0].T @ stored
    return np.array([correlation(*sides) for sides in zip(fitted, studies, strict=True)])


def test_no_study_can_be_rebuilt_from_the_starter_model(real_compendium):
    r = rebuilt(starter_model(), real_compendium)
    assert np.median(r) < 0.75
    assert r.max() < 0.97


def test_no_study_can_be_rebuilt_from_a_users_model(simulated_compendium, simulated_model):
    assert rebuilt(simulated_model, simulated_compendium).max() < 0.97


def test_five_pairs_give_intervals_that_have_a_width(simulated_compendium):
    five = replace(simulated_compendium, pairs=simulated_compendium.pairs[::2][:5])
    table = orthocast.predict(experiment(seed=9), model=orthocast.train(five))
    assert (table["high"] - table["low"]).min() > 0.5
    assert 1 / 7 <= table.attrs["applicability"]["probability"] <= 6 / 7


def test_the_starter_grows_with_private_human_studies(simulated_compendium):
    grown = orthocast.train(with_pairs_of(simulated_compendium), base="starter")
    human = orthocast.effects(experiment("human", "coeliac", seed=9)).set_index("entrez")["effect"]
    before, after = (
        orthocast.predict(experiment(disease="coeliac", seed=9), model=model, tissue="gut")
        for model in ("starter", grown)
    )
    r = [t.set_index("human_entrez")["prediction"].corr(human) for t in (before, after)]
    assert r[1] > r[0] + 0.2
    assert "like coeliac (gut)" in " ".join(after.attrs["applicability"]["reasons"])
    assert (after["high"] - after["low"]).min() > 0.5
    with pytest.raises(InputError, match="already has human_"):
        orthocast.train(simulated_compendium, base=grown)


def test_one_human_study_cannot_grow_a_model(simulated_compendium):
    one = replace(simulated_compendium, studies=simulated_compendium.studies.assign(study="ours"))
    with pytest.raises(InputError, match="two independent studies"):
        orthocast.train(one, base="starter")
