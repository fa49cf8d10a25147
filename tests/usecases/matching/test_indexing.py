from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from orthocast import build_index, match
from orthocast.errors import InputError, PreconditionError, UnavailableError
from orthocast.provenance import Provenance
from orthocast.science.dataset import Dataset
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.matching import INDEX, encoder
from tests.prerequisites import require
from tests.records import diseases, first_pairs, gene_lists, orthologs, result_table

QUERY = {"text": "DSS in the colon", "top": 99, **gene_lists("colitis")}


def test_adding_records_equals_building_at_once(records, index):
    grown = build_index(records[15:], base=build_index(records[:15]))
    pd.testing.assert_frame_equal(
        match(index=grown, **QUERY), match(index=index, **QUERY), atol=1e-6
    )


def test_more_records_do_not_change_a_text_score(index):
    more = pd.DataFrame({"id": ["x", "y"], "species": "human", "title": ["colon cancer", "colon"]})
    before, after = (
        match(index=each, text="colon", top=99).set_index("id")["score"]
        for each in (index, build_index(more, base=index))
    )
    pd.testing.assert_series_equal(after[before.index], before, atol=1e-6)


def test_equal_records_give_equal_bytes_and_a_rewritten_file_is_read_again(
    records, index, tmp_path
):
    assert INDEX.pack(build_index(records)) == INDEX.pack(index)
    for part in (index, build_index(records[:15])):
        INDEX.save(part, path := tmp_path / "index")
        pd.testing.assert_frame_equal(match(index=path, **QUERY), match(index=part, **QUERY))


def test_fields_such_as_labels_never_enter_the_index(records, index):
    assert INDEX.pack(build_index(records.assign(label="answer"))) == INDEX.pack(index)


def test_identifiers_of_any_kind_and_either_species_name_the_same_genes():
    genes = orthologs(30)
    lists = [genes["mouse_symbol"].str.upper(), genes["mouse_entrez"], genes["human_symbol"]]
    records = {"id": [*"abc"], "species": ["mouse", "mouse", "human"], "up": map(list, lists)}
    profiles = build_index(pd.DataFrame({k: list(v) for k, v in records.items()})).profiles
    assert set(profiles.names) == set(genes["human_symbol"].str.upper())
    np.testing.assert_array_equal(profiles.matrix.toarray(), np.ones((3, 30)))


def test_a_dataset_without_a_contrast_is_indexed_by_its_text():
    values = pd.DataFrame(np.ones((900, 2)), orthologs()["human_symbol"], ["a", "b"])
    experiments = {
        "plain": Dataset("matrix", values, species="human", title="Ulcerative colitis"),
        "measured": measure_effects(result_table("colitis", "human")),
    }
    index = build_index(experiments)
    assert index.frame()[["terms", "genes"]].to_numpy().tolist() == [[2, 0], [0, 900]]
    assert "Indexed plain without its expression" in index.notes[0]


def test_repeated_ids_are_refused(records, index):
    for sources, base in (([records, records], None), (records[:1], index)):
        with pytest.raises(InputError, match="distinct ids: mouse-colitis-0"):
            build_index(sources, base=base)


def test_known_pairs_must_name_records_of_their_species(records):
    with pytest.raises(InputError, match="animal records that the index lacks: human-colitis-0"):
        build_index(records, pairs=first_pairs().set_axis(["human", "mouse"], axis=1))


def test_parts_that_disagree_are_refused(index):
    with pytest.raises(ValueError, match="disagree"):
        replace(index, topics=index.topics[1:])
    with pytest.raises(ValueError, match="indices"):
        replace(index.terms, positions=index.terms.positions + 10**6)


@pytest.fixture(scope="module")
def encoded(records):
    try:
        return build_index(records, encoder=True)
    except (PreconditionError, UnavailableError):
        return require(False, "the sentence encoder")


def test_the_encoder_serves_queries_and_added_records(encoded, index):
    more = pd.DataFrame([{"id": "human-lupus-0", "title": "Blood in lupus"}, {"id": "no-text-0"}])
    grown = build_index(more, base=encoded)
    assert np.linalg.norm(grown.sentences[-2:], axis=1) == pytest.approx([1, 0], abs=1e-5)
    assert match(index=grown, text="Blood in lupus")["score"][0] == pytest.approx(1, abs=1e-5)
    hits, offline = (match(index=i, text="scarring of the lungs", top=3) for i in (grown, index))
    assert diseases(hits["id"]) == ["fibrosis"] * 3
    assert hits["score"][0] > offline["score"][0]


def test_encoders_are_never_mixed(encoded, index, records):
    with pytest.raises(PreconditionError, match="another sentence encoder"):
        match(index=replace(encoded, provenance=Provenance({"encoder": "0"})), text="lung")
    with pytest.raises(InputError, match="without the encoder"):
        build_index(records.assign(id=records["id"] + "b"), base=index, encoder=True)


def test_a_folder_without_the_encoder_is_named(records, tmp_path, monkeypatch):
    encoder._model.cache_clear()
    monkeypatch.setenv(encoder.FOLDER_SETTING, str(tmp_path))
    with pytest.raises(PreconditionError, match="ORTHOCAST_ENCODER_FOLDER"):
        build_index(records, encoder=True)
