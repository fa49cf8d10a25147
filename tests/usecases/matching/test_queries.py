import numpy as np
import pandas as pd
import pytest

from orthocast import build_index, match
from orthocast.errors import InputError
from tests.records import diseases, gene_lists, orthologs, result_table, simulated_records


@pytest.mark.parametrize(
    ("model", "disease"),
    [("DSS", "colitis"), ("bleomycin", "fibrosis"), ("mdx", "dystrophy"), ("5xFAD", "alzheimer")],
)
def test_the_name_of_a_model_finds_its_human_disease(index, model, disease):
    hits = match(index=index, text=model, top=3)
    assert diseases(hits["id"]) == [disease] * 3
    assert set(hits["species"]) == {"human"}
    assert (hits["shared_terms"] == "").all()


def test_text_is_explained_in_the_words_of_the_query(index):
    best = match(index=index, text="Bleomycin-treated LUNGS").iloc[0]
    assert list(best.index[:5]) == ["id", "score", "text_score", "expression_score", "title"]
    assert best["shared_terms"] == "lungs"
    assert best["related_terms"].startswith("fibrosis")
    assert np.isnan(best["expression_score"])


def test_a_word_that_only_the_index_knows_is_found(index):
    assert match(index=index, text="cohort2", top=4)["id"].str.endswith("-2").all()


@pytest.mark.parametrize(("species", "other"), [("mouse", "human"), ("human", "mouse")])
def test_an_experiment_finds_its_disease_in_the_other_species(index, species, other):
    hits = match(result_table("fibrosis", species), index=index, top=3)
    assert hits["id"].str.startswith(f"{other}-fibrosis").all()
    assert hits["score"].is_monotonic_decreasing


def test_a_record_matches_itself_exactly(index, records):
    own = records.iloc[0]
    table = pd.DataFrame(own["profile"].items(), columns=["gene", "stat"])
    text = f"{own['title']}. {own['summary']}"
    best = match(table, text=text, index=index, target="mouse").iloc[0]
    assert best["id"] == own["id"]
    assert list(best[["score", "text_score", "expression_score"]]) == pytest.approx(
        [1] * 3, abs=1e-5
    )


def test_gene_lists_are_explained_by_genes_that_move_the_same_way(index, records):
    lists = gene_lists("colitis")
    best = match(index=index, **lists).iloc[0]
    profile = records.set_index("id")["profile"][best["id"]]
    mouse = orthologs().set_index(orthologs()["human_symbol"].str.upper())["mouse_symbol"]
    assert diseases([best["id"]]) == ["colitis"]
    for side, sign in (("up", 1), ("down", -1)):
        genes = best[f"shared_{side}"].split(", ")
        assert len(genes) == 8
        assert set(mouse[genes]) <= set(lists[side])
        assert all(sign * value > 0 for name, value in profile.items() if name.upper() in genes)


@pytest.mark.parametrize("flip", [False, True])
def test_a_table_cut_to_significant_genes_is_read_as_lists(index, flip):
    up, down = gene_lists("colitis").values()
    table = pd.DataFrame({"gene": up + down, "log2fc": [2.5] * len(up) + [-1.5] * len(down)})
    lists = {"up": down, "down": up} if flip else {"up": up, "down": down}
    hits = match(table, index=index, flip=flip)
    pd.testing.assert_frame_equal(hits, match(index=index, **lists), atol=1e-6)


def test_opposite_finds_the_reversed_signature(index):
    lists = gene_lists("dystrophy")
    hits = match(index=index, up=lists["down"], down=lists["up"], opposite=True, top=3)
    same = match(index=index, **lists, top=3)
    assert hits["id"].tolist() == same["id"].tolist()
    np.testing.assert_allclose(hits["expression_score"], -same["expression_score"], atol=1e-6)
    assert hits["shared_up"].tolist() == same["shared_down"].tolist()
    flipped = match(index=index, up=lists["down"], down=lists["up"], flip=True, top=3)
    assert flipped.equals(same)


def test_expression_alone_also_reaches_for_the_topic_of_a_large_index():
    hits = match(index=build_index(simulated_records(copies=8)), **gene_lists("colitis"), top=32)
    assert diseases(hits["id"][:8]) == ["colitis"] * 8
    assert hits["topic_score"][:8].min() > hits["topic_score"][8:].max()


def test_only_records_that_share_a_view_with_the_query_are_listed():
    lists = gene_lists("colitis")
    mixed = [{"id": "text", "title": "colitis"}, {"id": "genes", **lists}, {"id": "neither"}]
    index = build_index(pd.DataFrame(mixed))
    assert match(index=index, text="colitis")["id"].tolist() == ["text"]
    assert match(index=index, **lists, target="mouse")["id"].tolist() == ["genes"]
    both = match(index=index, text="colitis", **lists).set_index("id")["score"]
    assert both.to_dict() == pytest.approx({"text": 0.5, "genes": 0.5}, abs=0.01)


def test_an_index_of_one_species_is_searched_unless_the_other_is_asked_for(records):
    index = build_index(records[records["species"] == "mouse"])
    assert "no human records" in match(index=index, text="colitis").attrs["notes"][0]
    with pytest.raises(InputError, match="no human records"):
        match(index=index, text="colitis", target="human")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({}, "EMPTY_QUERY"),
        ({"text": " \n"}, "EMPTY_QUERY"),
        ({"text": "the of 12"}, "NO_KNOWN_WORDS"),
        ({"text": "qqzzxw 肺"}, "NO_KNOWN_WORDS"),
        (gene_lists("colitis", size=5), "TOO_FEW_SHARED_GENES"),
        ({"up": [f"nothing{n}" for n in range(50)]}, "TOO_FEW_SHARED_GENES"),
        ({"up": "Il6", "down": "Il6"}, "TOO_FEW_SHARED_GENES"),
        ({"text": "colitis", "opposite": True}, "OPPOSITE_OF_TEXT"),
        ({"source": result_table("colitis"), "up": "Il6"}, "TWO_PROFILES"),
        ({"text": "colitis", "top": 0}, "BAD_OPTION"),
        ({"text": "colitis", "target": "dog"}, "BAD_OPTION"),
        ({"text": "colitis", "species": "dog"}, "BAD_OPTION"),
    ],
)
def test_a_query_that_cannot_be_answered_says_why(index, query, reason):
    with pytest.raises(InputError) as refusal:
        match(index=index, **query)
    assert refusal.value.reason == reason


def test_a_view_that_the_index_lacks_is_named(records):
    with pytest.raises(InputError, match="has expression"):
        match(index=build_index(records.drop(columns="profile")), **gene_lists("colitis"))
    with pytest.raises(InputError, match="has text"):
        match(index=build_index(records.drop(columns=["title", "summary"])), text="colitis")
