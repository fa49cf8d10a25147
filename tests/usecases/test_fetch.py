import gzip

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, LimitError, NotFoundError, UnavailableError
from orthocast.formats import ncbi
from orthocast.usecases.fetch import fetch_dataset
from tests.formats import geo_server
from tests.formats.geo_server import (
    ARRAY_ANNOTATION,
    ARRAY_MATRIX,
    RNASEQ_COUNTS,
    RNASEQ_MATRIX,
    RNASEQ_SUPPLEMENT,
)


@pytest.fixture(scope="module")
def files(data):
    return geo_server.real_files(data)


@pytest.fixture
def geo(files, monkeypatch, tmp_path):
    with geo_server.serving(files) as server:
        monkeypatch.setenv("ORTHOCAST_GEO_URL", server.url)
        monkeypatch.setenv("ORTHOCAST_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(ncbi, "_PAUSES", (0, 0, 0, 0))
        yield server


def test_an_array_series_gives_the_effects_of_its_own_files(geo, data):
    contrast = {"group": "clinical status", "case": "osteoarthritis", "control": "normal control"}
    fetched = orthocast.effects(orthocast.fetch("gse55457"), **contrast)
    local = orthocast.effects(
        data / "formats" / "GSE55457_series_matrix.txt.gz",
        platform=data / "formats" / "GPL96_probes.tsv",
        **contrast,
    )
    pd.testing.assert_frame_equal(fetched, local)
    assert geo.requests == [ARRAY_MATRIX, ARRAY_ANNOTATION]


def test_what_the_command_writes_is_input_for_effects(geo, cli, tmp_path):
    fetched = cli("fetch", "GSE60450", "-o", tmp_path / "milk.tsv.gz")
    assert "developmental stage" in fetched.err
    outcome = cli(
        *("effects", tmp_path / "milk.tsv.gz", "--samples", tmp_path / "milk.samples.tsv"),
        *("--group", "developmental stage", "--case", "2 day lactation", "--control", "virgin"),
        *("-o", tmp_path / "effects.tsv"),
    )
    assert outcome.status == 0, outcome.err
    effects = pd.read_csv(tmp_path / "effects.tsv", sep="\t", index_col="symbol")
    assert effects.loc["Csn2", "log2fc"] > 3


def test_a_second_fetch_uses_the_cache_unless_it_is_damaged(geo, tmp_path):
    first = orthocast.fetch("GSE60450")
    pd.testing.assert_frame_equal(orthocast.fetch("GSE60450"), first)
    assert geo.requests == [RNASEQ_MATRIX, RNASEQ_COUNTS, RNASEQ_SUPPLEMENT, RNASEQ_COUNTS]
    (cached,) = (tmp_path / "cache").rglob("*Genewise*")
    cached.write_bytes(cached.read_bytes()[:1000])
    pd.testing.assert_frame_equal(orthocast.fetch("GSE60450"), first)
    assert geo.requests[4:] == [RNASEQ_COUNTS, RNASEQ_SUPPLEMENT]


def test_projects_share_no_cached_file(geo):
    for project in ("one", "two", "one"):
        fetch_dataset("GSE60450", project=project)
    assert geo.requests.count(RNASEQ_MATRIX) == geo.requests.count(RNASEQ_SUPPLEMENT) == 2


def test_a_cache_that_cannot_be_written_is_done_without(geo, tmp_path):
    (tmp_path / "cache").write_text("a file, not a folder")
    assert fetch_dataset("GSE60450").values.shape == (27179, 12)


@pytest.mark.parametrize("faults", [[503, "cut", "short"], [403, "page", 429]])
def test_failures_and_broken_downloads_are_retried(geo, faults):
    geo.faults += faults
    assert fetch_dataset("GSE60450").species == "mouse"
    assert geo.requests.count(RNASEQ_MATRIX) == 4


@pytest.mark.parametrize(("status", "attempts"), [(503, 4), (403, 4), (302, 1)])
def test_a_lasting_failure_is_named_and_no_redirect_is_followed(geo, status, attempts):
    geo.faults += [status] * 4
    with pytest.raises(UnavailableError, match=f"status {status}"):
        fetch_dataset("GSE60450")
    assert geo.requests == [RNASEQ_MATRIX] * attempts


@pytest.mark.parametrize(
    ("series", "path"),
    [
        ("GSE55457", ARRAY_MATRIX),
        ("GSE55457", ARRAY_ANNOTATION),
        ("GSE60450", RNASEQ_COUNTS),
        ("GSE12", "/series/GSEnnn/GSE12/matrix/"),
    ],
)
def test_a_web_page_is_a_failure_and_not_a_missing_file(geo, series, path):
    geo.files[path] = b"\n<!DOCTYPE html><title>Are you a robot?</title>"
    with pytest.raises(UnavailableError, match="a web page"):
        fetch_dataset(series)


def test_probes_without_an_annotation_are_never_written_as_genes(geo):
    matrix = (
        gzip.decompress(geo.files[ARRAY_MATRIX])
        .replace(b"_s_at", b".hg.1")
        .replace(b"_at", b".hg.2")
    )
    geo.files |= {ARRAY_MATRIX: matrix.replace(b"_x.", b"."), ARRAY_ANNOTATION: None}
    with pytest.raises(InputError, match="has probes"):
        fetch_dataset("GSE55457")


def test_ncbis_counts_come_first_and_a_sample_that_they_lack_is_named(geo):
    samples = [f"GSM14802{number}" for number in range(91, 100)]
    counts = pd.DataFrame(7, pd.Index([11461, 14433], name="GeneID"), [*samples, "GSM1"])
    geo.files[RNASEQ_COUNTS] = gzip.compress(counts.to_csv(sep="\t").encode())
    dataset = fetch_dataset("GSE60450")
    assert list(dataset.values) == samples
    assert dataset.notes[-1].code == "SAMPLES_NOT_IN_DATA"
    assert "GSM1480300, GSM1480301, GSM1480302" in dataset.notes[-1]


def test_a_mouse_series_has_its_submitters_counts_under_the_right_accessions(geo, data):
    submitted = pd.read_table(data / "formats" / "GSE60450_Lactation-GenewiseCounts.txt")
    values = fetch_dataset("GSE60450").values
    assert values["GSM1480291"].tolist() == submitted["MCL1-LA_BC2CTUACXX_GATCAG_L001_R1"].tolist()


def test_a_series_without_counts_names_the_way_out(geo):
    del geo.files[RNASEQ_SUPPLEMENT]
    with pytest.raises(InputError, match="supplementary"):
        fetch_dataset("GSE60450")


def test_a_platform_without_curated_annotation_uses_its_own_table(geo):
    table = gzip.decompress(geo.files.pop(ARRAY_ANNOTATION)).replace(b"^Annotation", b"^PLATFORM")
    geo.files["/query/acc.cgi?targ=self&form=text&view=data&acc=GPL96"] = table
    assert "RFC2" in fetch_dataset("GSE55457").values.index


def test_a_series_on_several_platforms_asks_for_one(geo):
    geo.files[ARRAY_MATRIX.replace("_series", "-GPL96_series")] = geo.files.pop(ARRAY_MATRIX)
    geo.files["/series/GSE55nnn/GSE55457/matrix/"] = b"".join(
        b'<a href="GSE55457-GPL%d_series_matrix.txt.gz">' % number for number in (96, 97)
    )
    with pytest.raises(InputError, match="GPL96, GPL97"):
        fetch_dataset("GSE55457")
    assert fetch_dataset("GSE55457", platform="GPL96").values.shape[1] == 33


def test_an_unknown_series_is_not_found(geo):
    with pytest.raises(NotFoundError, match="GSE12"):
        fetch_dataset("GSE12")
    assert geo.requests[0] == "/series/GSEnnn/GSE12/matrix/GSE12_series_matrix.txt.gz"


@pytest.mark.parametrize(
    "text", ["", "55457", "GDS507", "GSE1/../x", "GSE1&a=b", "GSE１２", "GSE0"]
)
def test_a_malformed_accession_makes_no_request(geo, text):
    with pytest.raises(InputError, match="not a GEO accession"):
        fetch_dataset(text)
    assert geo.requests == []


def test_a_download_past_the_limit_is_refused(geo, monkeypatch):
    monkeypatch.setenv("ORTHOCAST_MAX_UPLOAD_BYTES", "1000")
    with pytest.raises(LimitError):
        fetch_dataset("GSE55457")
