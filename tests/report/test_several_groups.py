"""The reports of `compare` and `rescue`, in a browser."""

import numpy as np
import pandas as pd
import pytest

import orthocast
from tests.browsers import in_both
from tests.experiments import log_matrix, symbols
from tests.report.reading import (
    FORMULA,
    SCRIPT,
    assert_is_drawn,
    column,
    saved_table,
    search,
    words,
)

MOUSE = symbols(3201)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def trial(**shares):
    """Healthy and vehicle arms, and one for each drug that undoes this share of the disease."""
    disease = log_matrix(seed=0).iloc[:, 0] - log_matrix(seed=0, shift=0).iloc[:, 0]
    left = {"healthy": 0, "vehicle": 1} | {drug: 1 - share for drug, share in shares.items()}
    noise = log_matrix(5 * len(left), 0, shift=0)
    matrix = noise + np.outer(disease, np.repeat([*left.values()], 5))
    sheet = pd.DataFrame({"sample": matrix.columns, "arm": np.repeat([*left], 5)})
    return {"source": matrix, "samples": sheet, "group": "arm"}


@in_both
def test_a_comparison_names_the_closest_experiment(visit, save, path):
    animals = {FORMULA: log_matrix(shift=-2), SCRIPT: log_matrix(), "noise": log_matrix(shift=0)}
    human = log_matrix(species="human", seed=1)
    table = orthocast.compare(animals, human, report=path, title="Three models")
    page = visit(path)
    assert page.inner_text("h1") == "Three models"
    assert words(page, ".headline") == f"{SCRIPT} is closest to the human signature"
    assert f"r = {table['r'][0]:.2f}" in words(page, "#verdict")
    assert "noise: " in words(page, "#soundness")
    (rows := page.locator("#comparison-table")).get_by_label("Reading").select_option("reverses")
    assert saved_table(save, rows)["experiment"].tolist() == [f"'{FORMULA}"]
    assert_is_drawn(page, "ranking")


@pytest.mark.parametrize(
    ("shift", "headline"),
    [(-2, "dss runs opposite to the listed genes"), (0, "No signal: there is nothing to compare")],
)
def test_a_comparison_claims_no_likeness_of_the_reverse_or_of_noise(visit, path, shift, headline):
    orthocast.compare({"dss": log_matrix(shift=shift)}, up=MOUSE[:200], report=path)
    assert words(visit(path), ".headline") == headline


def test_real_models_are_compared_with_a_disease_or_with_the_whole_atlas(visit, path, data):
    names = {"MCD": "mouse_nash_GSE156918_mcd", "Il10 knockout": "mouse_ibd_il10ko"}
    animals = {name: data / f"studies/{file}.tsv.gz" for name, file in names.items()}
    orthocast.compare(animals, disease="MASH", gene_sets="hallmark", report=path)
    page = visit(path)
    assert "MCD ranks first" in words(page, "#verdict")
    assert "the same way in MCD and in patients" in words(page, "#targets .lead")
    assert_is_drawn(page, "ranking targets")

    orthocast.compare(animals, report=path)
    page = visit(path)
    assert "bowel" in words(page, "#likeness-2")
    assert_is_drawn(page, "ranking")


def test_a_rescue_gives_each_drugs_share_and_finds_its_genes(visit, path):
    arms = trial(placebo=0, **{SCRIPT: 0.7})
    table = orthocast.rescue(**arms, report=path).set_index("treated")
    page = visit(path)
    assert table.loc[SCRIPT, "rescue"] == pytest.approx(0.7, abs=0.05)
    headline = f"{SCRIPT} undoes {table.loc[SCRIPT, 'rescue']:.0%} of the disease"
    assert words(page, ".headline").startswith(headline)
    assert f"{table.loc['placebo', 'genes_left']} genes left" in words(page, "#left-2")
    genes = page.locator("#gene-table")
    absent = search(genes, f"{symbols(3201, 'human')[0]} {MOUSE[-1]}")
    assert absent == [f"{MOUSE[-1]} — not in the input, or too low to test."]
    fates = dict(zip(column(genes, "Treatment"), column(genes, "Status"), strict=True))
    assert fates["placebo"] == "left"
    assert "undone" in fates[SCRIPT]
    assert_is_drawn(page, "drugs pathways genes")


@pytest.mark.parametrize(
    ("arms", "headline"),
    [
        ({"treated": "placebo"}, "No rescue is shown"),
        ({"treated": "poison"}, "poison makes the disease worse"),
        (
            {"healthy": "placebo", "treated": "poison"},
            "The disease is too weak to measure a rescue",
        ),
    ],
)
def test_no_rescue_is_claimed_of_a_placebo_a_poison_or_no_disease(visit, path, arms, headline):
    orthocast.rescue(**trial(placebo=0, poison=-0.5), **arms, disease="colitis", report=path)
    page = visit(path)
    assert words(page, ".headline") == headline
    assert_is_drawn(page, "drugs pathways genes")
