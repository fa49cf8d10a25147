import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from tests.experiments import UP, log_matrix, symbols
from tests.gene_sets import gene_sets

HUMAN = log_matrix(species="human", seed=9)
GENES = symbols(3200, "human")


def elsewhere():
    """A strong response in other genes than the human ones."""
    matrix = log_matrix(seed=4)
    return matrix.set_axis(np.roll(matrix.index, 1600))


@pytest.fixture(scope="module")
def mice():
    return {
        "opposite": log_matrix(shift=-2, seed=1),
        "mild": log_matrix(shift=0.6, seed=2),
        "severe": log_matrix(shift=2, seed=3),
        "elsewhere": elsewhere(),
        "noise": log_matrix(shift=0, seed=5),
    }


def test_models_are_ranked_and_read_by_gene_and_by_pathway(mice):
    table = orthocast.compare(mice, HUMAN, gene_sets=gene_sets()).set_index("experiment")
    assert table["reading"].to_dict() == {
        "severe": "resembles",
        "mild": "resembles",
        "elsewhere": "unclear",
        "noise": "no signal",
        "opposite": "reverses",
    }
    assert table.index[[0, 1, -1]].tolist() == ["severe", "mild", "opposite"]
    assert table["pathway_rank"][["severe", "opposite"]].tolist() == [1, 5]
    for r in "r", "pathway_r":
        assert table[r].between(table[f"{r}_low"], table[f"{r}_high"]).all()


def test_a_small_r_is_not_read_even_if_its_interval_excludes_zero():
    mouse = elsewhere()
    mouse.loc[symbols(UP), mouse.columns[:3]] -= 0.3
    row = orthocast.compare(mouse, HUMAN).iloc[0]
    assert -0.1 < row["r"] < row["r_high"] < 0
    assert row["reading"] == "unclear"


@pytest.mark.parametrize("basis", ["animal", "mouse", "specific"])
def test_lists_of_genes_serve_as_the_signature(mice, basis):
    lists = {"up": [*GENES[:UP], "Nonesuch"], "down": "\n".join(GENES[UP : 2 * UP])}
    table = orthocast.compare(mice, **lists, basis=basis, tissue="gut").set_index("experiment")
    assert table["reading"][["severe", "opposite"]].tolist() == ["resembles", "reverses"]
    assert "Listed genes with no ortholog: Nonesuch." in table.attrs["notes"]


def test_each_level_of_a_group_is_an_experiment():
    matrix = log_matrix(3, 6, shift=-2)
    treatments = np.repeat(["drug", "placebo", "vehicle"], 3)
    sheet = pd.DataFrame({"sample": matrix.columns, "treatment": treatments})
    contrast = {"group": "treatment", "case": "drug,placebo", "control": "vehicle"}
    table = orthocast.compare(matrix, HUMAN, samples=sheet, **contrast)
    readings = table.set_index("experiment")["reading"].to_dict()
    assert readings == {"placebo": "no signal", "drug": "reverses"}


def test_nothing_resembles_a_signature_of_noise(mice):
    table = orthocast.compare(mice, log_matrix(species="human", shift=0, seed=9))
    assert set(table["reading"]) == {"no signal"}
    assert any(note.startswith("human signature: it shows no") for note in table.attrs["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"disease": "nsah"}, "nearest names are nash"),
        ({"human": HUMAN, "disease": "nash"}, "Give only one of"),
        ({"human": HUMAN, "up": GENES[:20]}, "Give only one of"),
        ({"up": GENES[:5]}, "Only 5 listed genes"),
        ({"human": log_matrix()}, "human signature: .*mouse"),
        ({"human": HUMAN.add_prefix("x")}, "human signature: Name its samples"),
        ({"human": HUMAN, "case": "nobody", "control": "c_1"}, "experiment 1: 'nobody'"),
        ({"human": HUMAN, "gene_sets": {"one": GENES[:40]}}, "Only 1 gene sets"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        orthocast.compare(log_matrix(), **options)


def test_colitis_models_are_closer_to_patients_than_a_liver_model(data):
    names = "nash_S-BSST1361_wd29w", "ibd_barleben_dss_long", "ibd_GSE131032_dss_d7_8"
    mice = [data / "studies" / f"mouse_{name}.tsv.gz" for name in names]
    table = orthocast.compare(mice, data / "studies/human_ibd_E-MTAB-184_GSE11223_gandal.tsv.gz")
    assert table["experiment"].iloc[-1] == f"mouse_{names[0]}"
    assert table["reading"][:2].tolist() == ["resembles"] * 2


def test_a_repeated_list_of_genes_adds_to_the_signature(cli, tmp_path):
    log_matrix().to_csv(mouse := tmp_path / "mouse.csv")
    first, second = ",".join(GENES[:20]), ",".join(GENES[20:40])
    repeated = cli("compare", mouse, "--up", first, "--up", second)
    assert (repeated.status, repeated) == (0, cli("compare", mouse, "--up", f"{first},{second}"))


def test_every_cohort_counts_and_the_interval_holds_them_all(cli, mice, tmp_path):
    cohorts = {"a": HUMAN, "b": log_matrix(species="human", shift=0.5, seed=8)}
    row = orthocast.compare(mice["severe"], cohorts).iloc[0]
    alone = [orthocast.compare(mice["severe"], one)["r"][0] for one in cohorts.values()]
    assert row[["r: a", "r: b"]].tolist() == pytest.approx(alone, abs=1e-4)
    assert row["r_low"] <= min(alone) + 1e-4 < max(alone) - 1e-4 <= row["r_high"]

    for name, table in {**cohorts, "mouse": mice["severe"]}.items():
        table.to_csv(tmp_path / f"{name}.csv")
    mouse, a, b = (tmp_path / f"{name}.csv" for name in ("mouse", "a", "b"))
    assert "r: a\tr: b" in cli("compare", mouse, "--human", a, "--human", b).out


def test_an_obstructed_kidney_does_not_resemble_nash_as_its_models_do(data):
    names = "nash_GSE156918_mcd", "ckd_GSE118339_uuo14d"
    mice = {name: data / "studies" / f"mouse_{name}.tsv.gz" for name in names}
    liver, kidney = orthocast.compare(mice, disease="MASH").to_dict("records")
    assert (liver["experiment"], liver["disease"], liver["reading"]) == (
        names[0],
        "nash",
        "resembles",
    )
    assert kidney["reading"] in ("not specific", "unclear")
    assert kidney["unrelated_r"] > 2 * kidney["r"]
    cohort = data / "studies" / "human_nash_GSE130970_nashigh.tsv.gz"
    assert orthocast.compare(mice[names[1]], cohort)["reading"][0] == "not specific"


def test_with_no_signature_the_atlas_is_ranked_and_reversing_turns_it_over(data):
    colitis = data / "studies" / "mouse_ibd_barleben_dss_long.tsv.gz"
    table, flipped = (orthocast.compare(colitis, flip=flip) for flip in (False, True))
    assert table.loc[0, ["disease", "reading"]].tolist() == ["ibd", "resembles"]
    assert table["score"].is_monotonic_decreasing
    assert flipped["disease"].tolist() == table["disease"].tolist()[::-1]
    assert flipped["reading"].iloc[-1] == "reverses"
    assert orthocast.compare(colitis, disease="ibd")["r"][0] == pytest.approx(table["r"][0])


def test_noise_resembles_no_disease(mice):
    assert set(orthocast.compare(mice["noise"])["reading"]) == {"no signal"}


def test_no_disease_resembles_real_controls_split_at_random(data):
    file = data / "studies" / "mouse_alzheimer_syn22108848_jax5xfad_11mo.tsv.gz"
    controls = pd.read_table(file, index_col=0).filter(regex="^c_")
    names = controls.sample(frac=1, axis=1, random_state=0).columns
    table = orthocast.compare(controls, case=names[::2], control=names[1::2])
    assert set(table["reading"]) == {"no signal"}


def test_an_interferon_response_resembles_interferons_and_no_disease(data):
    table = orthocast.compare(data / "more_studies/macaque_polyIC_innateevo_fibroblast.tsv.gz")
    assert set(table["disease"][table["reading"] == "resembles"]) == {"ifng", "ifn_type1"}


def test_a_disease_of_another_tissue_scores_half_and_is_warned_of(data):
    liver = data / "studies" / "mouse_nash_GSE205974_mcd.tsv.gz"
    own, other = (orthocast.compare(liver, tissue=t).set_index("disease") for t in ("liver", "gut"))
    assert own.index[:3].tolist() == ["liver_cancer", "nash", "liver_fibrosis"]
    ratios = (other["score"] / own["score"])[["nash", "ibd", "psoriasis", "ifng"]]
    assert ratios.tolist() == pytest.approx([0.5, 2, 1, 1])
    warnings = orthocast.compare(liver, disease="ibd", tissue="liver").attrs["warnings"]
    assert "OTHER_TISSUE" in [warning["code"] for warning in warnings]
