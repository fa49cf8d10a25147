import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.formats.sheets import annotate, find_samples, sample_column
from orthocast.formats.tables import Upload
from orthocast.science.dataset import Dataset


def dataset(*samples):
    return Dataset("matrix", pd.DataFrame(1.0, index=["Actb"], columns=list(samples)))


def annotated(text, samples=("s1", "s2", "s3")):
    return annotate(dataset(*samples), Upload("sheet", text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "sample,group\ns3,b\ns1,a\ns2,a\n",
        "Study 7\n\n*Group;*library name\na;S1\n\nb; s3\na;s2\n",
        "group\ns1\ta\ns2\ta\ns3\tb\n",
        "design,s2,s1,s3\nsex,f,m,f\ngroup,a,a,b\n",
        "#SampleID\tgroup\ns1\ta\ns2\ta\ns3\tb\n",
        "bam,group\n/x/s1.sorted.bam,a\n/x/s2.sorted.bam,a\n/x/s3.sorted.bam,b\n",
        "file,group\nq/s1/quant.sf,a\nq/s2/quant.sf,a\nq/s3/quant.sf,b\n",
        "sample,fastq_1,group\ns1,L1,a\ns1,L2,a\ns2,L3,a\ns3,L4,b\n",
        "sample,group\ns1,a\ns2,a\ns3,b\nfailed,b\n",
    ],
)
def test_a_sheet_is_matched_by_name(text):
    assert sample_column(annotated(text), "GROUP").to_dict() == {"s1": "a", "s2": "a", "s3": "b"}


def test_a_frame_may_hold_the_samples_in_its_index():
    sheet = pd.DataFrame({"dose": [5, 0]}, index=["s2", "s1"])
    assert annotate(dataset("s1", "s2"), sheet).samples["dose"].tolist() == ["0", "5"]


def test_names_that_r_changed_still_match():
    result = annotated("id,group\n11-1,b\n1-11,a\n", ["X1.11", "X11.1"])
    assert result.samples["group"].tolist() == ["a", "b"]


def test_samples_that_the_sheet_leaves_out_are_named():
    result = annotated("sample,group\ns1,a\ns2,b\n")
    assert list(result.samples.index) == ["s1", "s2"]
    assert "s3" in result.notes[-1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sample,group\nx,a\ny,b\n", "does not match"),
        ("sample,group\ns1,a\ns2,a\ns33,b\n", "lists s33.*the data's s3"),
        ("sample,group\ns1,a\ns1,b\ns2,a\ns3,b\n", "s1 more than once"),
        ("3 2 1\n# a b\na a b\n", "CLS file"),
        ("left,right\ns1,s2\ns2,s3\ns3,s1\n", "both name the samples"),
    ],
)
def test_a_sheet_that_does_not_match_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        annotated(text)


def test_a_missing_column_lists_those_that_exist():
    with pytest.raises(InputError, match="they have sample, group"):
        sample_column(annotated("sample,group\ns1,a\n"), "genotype")


def test_a_name_is_resolved_only_when_it_means_one_sample():
    samples = dataset("HBR_1", "a-1", "A_1")
    assert find_samples(samples, ["/x/hbr_1.bam", "a.1", "z"]) == ("HBR_1", "a.1", "z")
