import numpy as np
import pandas as pd
import pytest

import orthocast
from benchmarks.targets import false_genes
from orthocast.errors import InputError
from orthocast.science.atlas.growth import empty_atlas
from orthocast.usecases.atlas import bundled_atlas
from tests.cohorts import write_cohorts
from tests.experiments import UP, log_matrix, symbols

GENES = symbols(3200, "human")


def build(folder, *rows, base=None):
    return orthocast.build_atlas(write_cohorts(folder, *rows), base=base)


def consensus(atlas, name="gout"):
    return orthocast.atlas(name, atlas=atlas).set_index("symbol")


def test_the_atlas_lists_its_conditions_with_their_studies():
    table = orthocast.atlas().set_index("disease")
    assert (table["design"] == "disease").sum() >= 20
    assert table["studies"].min() == 2
    assert "GSE135251" in table["accessions"]["nash"]


def test_a_consensus_has_what_is_known_of_its_disease():
    table = consensus(None, "MASH")
    known = table.loc[["AKR1B10", "TREM2", "IGFBP2"]]
    assert np.sign(known["log2fc"]).tolist() == [1, 1, -1]
    assert (known["qvalue"] < 0.05).all()


def test_a_consensus_is_a_result_table_that_commands_read(cli, tmp_path):
    path = tmp_path / "ibd.tsv"
    assert cli("atlas", "ulcerative colitis", "-o", path).status == 0
    written = pd.read_csv(path, sep="\t")
    assert " ".join(written[:0]).startswith(
        "entrez symbol log2fc effect pvalue qvalue studies agreement"
    )
    read = orthocast.effects(path, species="human").set_index("entrez").loc[written["entrez"]]
    np.testing.assert_allclose(read[["log2fc", "qvalue"]], written[["log2fc", "qvalue"]], 1e-4)


def test_nothing_bundled_rests_on_one_study():
    atlas = bundled_atlas()
    assert 1 not in atlas.studies
    assert not atlas.contrast_log2fc.size
    for values in atlas.log2fc, atlas.standard_error, atlas.heterogeneity, atlas.effect:
        assert (np.isfinite(values) == (atlas.studies > 0)).all()


def test_random_splits_of_real_controls_give_next_to_no_gene(data):
    assert sum(false_genes("thyroid_cancer", splits=3)) <= 3


def test_cohorts_make_a_new_condition_and_leave_the_others_alone(tmp_path):
    atlas = build(tmp_path, {"id": "a"}, {"id": "b"}, {"id": "mice", "species": "mouse"})
    table = consensus(atlas)
    found = table.index[table["qvalue"] < 0.05]
    assert 0.9 < found.isin(GENES[: 2 * UP]).mean() <= 1 <= len(found) / (1.9 * UP)
    assert table["log2fc"][GENES[:UP]].mean() == pytest.approx(2, abs=0.1)
    pd.testing.assert_frame_equal(consensus(atlas, "nash"), consensus(None, "nash"))


def test_cohorts_that_disagree_give_no_consensus(tmp_path):
    table = consensus(build(tmp_path, {"id": "a"}, {"id": "b", "shift": -2}))
    assert (table["qvalue"][GENES[:UP]] > 0.5).all()
    assert (table["agreement"][GENES[:UP]] == 0.5).all()


def test_contrasts_of_one_study_are_no_surer_than_one(tmp_path):
    once = consensus(build(tmp_path, {"id": "a"}))
    twice = consensus(build(tmp_path, {"id": "a", "study": "s"}, {"id": "b", "study": "s"}))
    assert set(twice["studies"]) == {1}
    assert twice["standard_error"].median() >= 0.98 * once["standard_error"].median()
    assert [warning["code"] for warning in twice.attrs["warnings"]] == ["ONE_COHORT"]


def test_a_ranking_warns_of_a_condition_with_one_cohort(tmp_path):
    table = orthocast.compare(log_matrix(), atlas=build(tmp_path, {"id": "a"}))
    assert table["disease"][0] == "gout"
    assert "ONE_COHORT" in [warning["code"] for warning in table.attrs["warnings"]]


def test_a_synonym_joins_its_condition_and_another_tissue_does_not(tmp_path):
    rows = [{"id": t, "disease": "MASH", "tissue": t} for t in ("liver", "blood")]
    studies = orthocast.atlas(atlas=build(tmp_path, *rows)).set_index("disease")["studies"]
    assert studies[["nash", "nash_blood"]].tolist() == [4, 1]


def test_a_study_is_never_counted_twice(tmp_path):
    known = {"id": "a", "disease": "nash", "tissue": "liver", "accession": "GSE135251"}
    with pytest.raises(InputError, match="Left out a: the atlas has that study already"):
        build(tmp_path, known)
    with pytest.raises(InputError, match="already has a"):
        build(tmp_path, {"id": "a"}, base=build(tmp_path, {"id": "a"}))


def test_a_copy_is_no_second_study(tmp_path):
    table = write_cohorts(tmp_path, {"id": "a"}, {"id": "b"})
    (tmp_path / "b.tsv").write_bytes((tmp_path / "a.tsv").read_bytes())
    with pytest.raises(InputError, match="a and b have the same data"):
        orthocast.build_atlas(table)


def test_a_cohort_with_its_groups_swapped_is_named(tmp_path):
    atlas = build(tmp_path, {"id": "b", "shift": -2}, base=build(tmp_path, {"id": "a"}))
    (warning,) = orthocast.atlas(atlas=atlas).attrs["warnings"]
    assert warning["message"].startswith("b runs against gout")


def test_a_cohort_without_fold_changes_is_refused(tmp_path):
    table = write_cohorts(tmp_path, {"id": "a"})
    statistics = orthocast.effects(log_matrix(species="human"))[["symbol", "statistic"]]
    statistics.to_csv(tmp_path / "a.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match="Study a: 0 known genes have a log2 fold change"):
        orthocast.build_atlas(table)


def test_growing_without_the_data_is_close_to_pooling_all_of_it(data):
    names = "GSE3467_geo2kegg", "GSE3678_geo2kegg", "GSE58545_geo2r", "TCGA-THCA_matched"
    files = [str(data / "studies" / f"human_thyroid_cancer_{name}.tsv.gz") for name in names]
    studies = pd.DataFrame({"id": names, "file": files, "species": "human", "disease": "x"})
    whole = consensus(orthocast.build_atlas(studies, base=empty_atlas()), "x")
    base = orthocast.build_atlas(studies[:3], base=empty_atlas()).pooled_only()
    grown = consensus(orthocast.build_atlas(studies[3:], base=base), "x")
    both = whole.join(grown.add_suffix("_grown")).query("studies == 4")
    assert both["log2fc"].corr(both["log2fc_grown"]) > 0.98
    assert ((both["qvalue"] < 0.05) == (both["qvalue_grown"] < 0.05)).mean() > 0.9
    assert (both["agreement"] == both["agreement_grown"]).mean() > 0.95


def test_a_named_disease_gives_its_consensus_as_typical_whatever_the_animal_does():
    tables = (orthocast.predict(log_matrix(), disease="MASH", flip=flip) for flip in (False, True))
    table, flipped = (one.set_index("human_symbol").sort_index() for one in tables)
    assert table["typical"].corr(consensus(None, "nash")["effect"]) > 0.8
    assert any("verdict mostly reflect those patients" in note for note in table.attrs["notes"])
    np.testing.assert_array_equal(flipped["typical"], table["typical"])
    np.testing.assert_allclose(flipped["specific"], -table["specific"])
    np.testing.assert_allclose(table["prediction"], table["typical"] + table["specific"], atol=1e-6)


def test_a_named_disease_warns_of_a_reversed_contrast_and_of_another_tissue(data):
    def codes(**options):
        mouse = data / "studies" / "mouse_ibd_barleben_dss_long.tsv.gz"
        warnings = orthocast.predict(mouse, tissue="colon", **options).attrs["warnings"]
        return {warning["code"] for warning in warnings} & {"AGAINST_DISEASE", "OTHER_TISSUE"}

    assert codes(disease="ibd") == set()
    assert codes(disease="ibd", flip=True) == {"AGAINST_DISEASE"}
    assert codes(disease="psoriasis") == {"OTHER_TISSUE"}


def test_a_private_atlas_serves_predict_and_explain(tmp_path):
    options = {"disease": "gout", "atlas": build(tmp_path, {"id": "a"}, {"id": "b", "shift": 3})}
    table = orthocast.predict(log_matrix(), **options).set_index("human_symbol")
    assert table["typical"][GENES[:UP]].min() > 0.3 > table["typical"][GENES[2 * UP :]].std()
    rows = orthocast.explain(GENES[0], **options).query("section == 'patients'")
    expected = {"consensus": 2.5, "a": 2, "b": 3}
    assert rows.set_index("item")["value"].to_dict() == pytest.approx(expected, abs=0.6)
    with pytest.raises(InputError, match="give `disease=NAME`"):
        orthocast.predict(log_matrix(), atlas=options["atlas"])
