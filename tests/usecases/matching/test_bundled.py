import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.usecases.matching.bundled import bundled_index
from orthocast.usecases.matching.links import links


def test_a_new_name_finds_its_disease_with_links_to_the_studies():
    hits = orthocast.match(text="MASH liver")
    assert hits["id"][0] == "atlas:nash"
    assert "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GSE135251" in hits["link"][0].split()
    assert hits["title"][:3].str.contains("nash").all()
    assert not hits.attrs["warnings"]


def test_a_dropped_word_is_named():
    (warning,) = orthocast.match(text="qqzzy liver in the mouse").attrs["warnings"]
    assert warning["code"] == "DROPPED_WORDS"
    assert warning["message"].endswith("dropped: qqzzy.")


@pytest.mark.parametrize(("tissue", "word"), [("renal", "kidney"), ("retina", "retina")])
def test_a_tissue_limits_the_hits(tissue, word):
    everywhere, within = (orthocast.match(text="fibrosis", tissue=t) for t in (None, tissue))
    assert within["title"].str.contains(word).sum() > everywhere["title"].str.contains(word).sum()


def test_a_tissue_that_no_record_mentions_is_refused():
    with pytest.raises(InputError, match="No record to search mentions 'livr'"):
        orthocast.match(text="fibrosis", tissue="livr")


def test_colitis_finds_its_disease_and_the_reverse_does_not(data):
    colitis = data / "studies" / "mouse_ibd_barleben_dss_long.tsv.gz"
    assert orthocast.match(colitis)["id"][0] == "atlas:ibd"
    assert orthocast.match(colitis, flip=True, opposite=True)["id"][:3].isin(["atlas:ibd"]).any()
    assert "atlas:ibd" not in orthocast.match(colitis, flip=True)["id"][:3].tolist()


def test_every_bundled_record_pools_several_studies():
    assert bundled_index().records["accession"].str.contains(", ").all()


def test_only_an_accession_reaches_a_link():
    assert links("GSE1&x=<b>, javascript:GSEx") == [
        "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GSE1"
    ]
