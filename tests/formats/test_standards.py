import pytest

from orthocast.errors import InputError
from orthocast.formats.standards import read_standards
from orthocast.formats.tables import Upload

TABLE = "gene\trole\tset\ttier\nA\tpositive\tpod\t1\nB\tpositive\tpod\t2\nC\tnegative\ttub\t\n"
ROWS = [["A", "positive", "pod", 1], ["B", "positive", "pod", 2], ["C", "negative", "tub", 1]]
GMT = "sure\t\tA\tB\nlikely\t\tC\ntubule\t\tB\tD\nimmune\t\tE\n"
PANGLAODB = (
    "species\tofficial gene symbol\tcell type\torgan\n"
    "Mm Hs\tA\tPodocytes\tKidney\nMm\tB\tPodocytes\tKidney\n"
    "Hs\tC\tMesangial cells\tKidney\nMm Hs\tD\tHepatocytes\tLiver\n"
)


def read(text, name="standards.tsv", **options):
    return read_standards(Upload(name, text.encode()), **options).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("\t", ";").replace("\n", "\r\n\r\n"),
        "Kidney markers\n\n" + TABLE.replace("gene\trole", "Gene\tROLE").replace("pos", " Pos"),
        TABLE.replace("pod\t2", "Pod\t2.0E+00"),
    ],
)
def test_our_table_reads_the_same_however_it_was_saved(text):
    assert read(text) == ROWS


def test_set_and_tier_are_optional():
    assert read("gene,role\nA,positive\n", "podocyte.csv") == [["A", "positive", "podocyte", 1]]


def test_gmt_sets_become_tiers_in_the_order_named_and_the_others_negatives():
    assert read(GMT, "cells.GMT", positive=["Likely", "sure"]) == [
        ["A", "positive", "sure", 2],
        ["B", "positive", "sure", 2],
        ["C", "positive", "likely", 1],
        ["D", "negative", "tubule", 1],
        ["E", "negative", "immune", 1],
    ]


def test_named_negative_sets_are_taken_whole_and_alone():
    rows = read(GMT, "cells.gmt", positive=["sure"], negative=["tubule"])
    assert [gene for gene, role, *_ in rows if role == "negative"] == ["B", "D"]


def test_panglaodb_gives_the_markers_of_one_species_and_the_negatives_of_one_organ():
    assert [row[:2] for row in read(PANGLAODB, positive=["podocytes"])] == [
        ["A", "positive"],
        ["C", "negative"],
    ]
    mouse = read(PANGLAODB, positive=["podocytes"], species=lambda: "mouse")
    assert [row[0] for row in mouse] == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TABLE.replace("negative", "maybe"), {}, "role of C is 'maybe'"),
        (TABLE.replace("\t2", "\thigh"), {}, "tier of B is 'high'"),
        (TABLE.replace("\t2", "\t"), {}, "tier of B is ''"),
        (TABLE.replace("role", "class"), {}, "need the columns gene and role"),
        (TABLE, {"positive": ["pod"]}, "have a role column"),
        (PANGLAODB, {}, "Name the lineage with `positive`"),
        (PANGLAODB, {"positive": ["podo"]}, "no set 'podo'; try Podocytes"),
    ],
)
def test_bad_standards_are_refused_with_the_cause(text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)
