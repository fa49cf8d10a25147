import subprocess
import sys

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from tests.cohorts import write_cohorts
from tests.experiments import UP, log_matrix, symbols


@pytest.fixture(scope="module")
def steatohepatitis(data):
    return data / "studies" / "mouse_nash_GSE156918_mcd.tsv.gz"


def codes(table):
    return {warning["code"] for warning in table.attrs["warnings"]}


def with_status(table, status):
    return set(table["human_symbol"][table["status"] == status])


def test_known_genes_of_the_disease_carry_over(steatohepatitis):
    table = orthocast.targets(steatohepatitis, disease="MASH")
    assert " ".join(table[:0]).startswith(
        "human_symbol mouse_symbol mouse_log2fc mouse_qvalue human_log2fc human_qvalue studies "
        "agreement status"
    )
    assert {"TREM2", "LPL"} <= set(table["human_symbol"][:20])
    assert len(with_status(table, "carries over")) > 2 * len(with_status(table, "opposite"))
    assert not codes(table) & {"NOT_SPECIFIC", "AGAINST_DISEASE"}


def test_reversing_the_contrast_swaps_carries_over_and_opposite(steatohepatitis):
    table = orthocast.targets(steatohepatitis, disease="nash")
    flipped = orthocast.targets(steatohepatitis, disease="nash", flip=True)
    assert with_status(flipped, "opposite") == with_status(table, "carries over")
    assert "AGAINST_DISEASE" in codes(flipped)


def test_an_unrelated_experiment_is_called_not_specific(data):
    kidney = data / "studies" / "mouse_ckd_GSE118339_uuo14d.tsv.gz"
    assert "NOT_SPECIFIC" in codes(orthocast.targets(kidney, disease="nash"))


def test_nothing_carries_over_from_controls_split_at_random(data):
    matrix = pd.read_csv(
        data / "studies/mouse_alzheimer_syn22108848_jax5xfad_11mo.tsv.gz", sep="\t", index_col=0
    )
    controls = matrix.filter(regex="^c_").sample(frac=1, axis=1, random_state=0).columns
    table = orthocast.targets(
        matrix, disease="alzheimer", case=controls[::2], control=controls[1::2]
    )
    assert not with_status(table, "carries over")
    assert "NO_CHANGED_GENES" in codes(table)


def test_every_pasted_gene_gets_a_row_and_a_missing_one_its_reason():
    mouse = log_matrix().rename(index={symbols(3200)[0]: "Trem2"}).drop("Lpl", errors="ignore")
    table = orthocast.targets(mouse, disease="nash", only="TREM2, Lpl\nCXCL8;Cyp2c29 nonesuch")
    assert table.set_index("query")["reason"].to_dict() == {
        "TREM2": "",
        "Lpl": "not measured in the mouse, or too low",
        "CXCL8": "no one-to-one mouse ortholog",
        "Cyp2c29": "no one-to-one human ortholog",
        "nonesuch": "not a known gene",
    }
    assert table["human_log2fc"].notna().tolist() == [True, True, True, False, False]


def test_the_columns_are_named_after_the_animal(data):
    rat = data / "more_studies" / "rat_brain_aging_GSE66715_old.tsv.gz"
    table = orthocast.targets(rat, disease="brain ageing", only="GFAP")
    assert table["rat_symbol"].tolist() == ["Gfap"]


def test_a_private_atlas_shows_each_cohort(tmp_path):
    atlas = orthocast.build_atlas(write_cohorts(tmp_path, {"id": "a"}, {"id": "b", "shift": 3}))
    table = orthocast.targets(log_matrix(), disease="gout", atlas=atlas, only=symbols(3200)[:UP])
    assert (table["status"] == "carries over").mean() > 0.9
    assert table[["a_log2fc", "b_log2fc"]].mean().tolist() == pytest.approx([2, 3], abs=0.1)


def test_human_data_is_refused():
    with pytest.raises(InputError, match="human data"):
        orthocast.targets(log_matrix(species="human"), disease="nash")


def test_targets_and_compare_load_no_heavy_library(tmp_path):
    log_matrix().to_csv(tmp_path / "mouse.csv")
    program = (
        "import sys, orthocast;"
        "orthocast.targets('mouse.csv', disease='nash'); orthocast.compare('mouse.csv');"
        "print(*sys.modules.keys() & {'numba', 'sklearn', 'scipy', 'grpc'})"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout.strip()) == (0, b"")


def test_a_gene_is_found_however_it_was_pasted():
    pasted = "['Trem2', \"54209\"] ENSRNOG00000013578\tIL-1β TNF-alpha COX-2 H2-Aa"
    table = orthocast.targets(log_matrix(), disease="nash", only=pasted)
    assert table["mouse_symbol"].tolist() == [*["Trem2"] * 3, "Il1b", "Tnf", "Ptgs2", "H2-Aa"]


def test_a_gene_that_every_study_agrees_on_is_not_called_unchanged(data):
    heart = data / "studies" / "mouse_heart_failure_GSE12337_tac28d.tsv.gz"
    [nppa] = orthocast.targets(heart, disease="heart failure", only="NPPA").itertuples()
    assert nppa.reason.startswith("the same way in the animal and every human study")


def test_changed_genes_that_the_consensus_lacks_are_counted(data):
    colitis = data / "studies" / "mouse_ibd_il10ko.tsv.gz"
    table = orthocast.targets(colitis, disease="ibd", only="NOD2,NOS2")
    assert any("cannot judge 1 that changed" in note for note in table.attrs["notes"])
