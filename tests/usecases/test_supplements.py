"""RNA-seq series as their authors submit them, simulated on a loopback server."""

import gzip

import numpy as np
import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.notes import warnings_in
from orthocast.usecases.fetch import fetch_dataset
from tests.experiments import symbols
from tests.formats.geo_server import serving

SAMPLES = [f"GSM{number}" for number in range(1, 5)]
NAMES = ["WT_1", "WT_2", "KO_1", "KO_2"]
COUNTS = pd.DataFrame(
    np.random.default_rng(0).poisson(50, (60, 4)), pd.Index(symbols(60, "rat"), name="gene"), NAMES
)


@pytest.fixture
def fetch(monkeypatch, tmp_path):
    """Fetches GSE1, which has these tables, by name, and whose samples have these attributes."""

    def run(tables, *, elsewhere=(), **attributes):
        attributes = {"title": NAMES, "organism_ch1": ["Rattus norvegicus"] * 4} | attributes
        lines = [["!Sample_geo_accession", *SAMPLES]]
        lines += [[f"!Sample_{name}", *cells] for name, cells in attributes.items()]
        for name, table in tables.items():
            owner = name.partition("_")[0]
            kind = "series" if owner == "GSE1" else "samples"
            path = f"/{kind}/{owner[:3]}nnn/{owner}/suppl/{name}"
            content = table.to_csv(sep="\t", header=kind == "series").encode()
            geo.files[path] = gzip.compress(content) if name.endswith(".gz") else content
            attribute = "Series" if kind == "series" else "Sample"
            lines.append([f"!{attribute}_supplementary_file", f"ftp://ncbi/geo{path}"])
        lines += [["!Series_supplementary_file", address] for address in elsewhere]
        lines += [
            ["!series_matrix_table_begin"],
            ["ID_REF", *SAMPLES],
            ["!series_matrix_table_end"],
        ]
        matrix = "".join("\t".join(line) + "\n" for line in lines).encode()
        geo.files["/series/GSEnnn/GSE1/matrix/GSE1_series_matrix.txt.gz"] = gzip.compress(matrix)
        return fetch_dataset("GSE1")

    with serving({}) as geo:
        monkeypatch.setenv("ORTHOCAST_GEO_URL", geo.url)
        monkeypatch.setenv("ORTHOCAST_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        run.geo = geo
        yield run


def codes(dataset):
    return [warning["code"] for warning in warnings_in(dataset.notes)]


def assert_is_the_counts(dataset):
    assert (list(dataset.values), dataset.species, codes(dataset)) == (SAMPLES, "rat", [])
    np.testing.assert_array_equal(dataset.values, COUNTS)


@pytest.mark.parametrize(
    "attributes",
    [
        {},
        {"title": [f"Liver, day 3 [{name}]" for name in NAMES]},
        {"title": [*"abcd"], "description": [f"Library name: {name}" for name in NAMES]},
    ],
)
def test_columns_are_told_by_their_names_and_not_their_order(fetch, attributes):
    assert_is_the_counts(fetch({"GSE1_counts.txt.gz": COUNTS[NAMES[::-1]]}, **attributes))


def test_raw_counts_of_genes_are_chosen_among_other_tables(fetch):
    transcripts = COUNTS.set_axis([f"ENSRNOT{number:011}" for number in range(60)])
    tables = {
        "GSE1_normalized_counts.txt.gz": COUNTS / 3,
        "GSE1_KO_vs_WT.txt.gz": COUNTS * 0,
        "GSE1_tx_counts.txt.gz": transcripts,
        "GSE1_unnormalized_counts.tsv": COUNTS,
    }
    assert_is_the_counts(fetch(tables))


def test_matrices_of_different_samples_are_joined(fetch):
    halves = {
        "GSE1_wt_counts.txt.gz": COUNTS[NAMES[:2]],
        "GSE1_ko_counts.txt.gz": COUNTS[NAMES[2:]],
    }
    assert_is_the_counts(fetch(halves))


def test_a_file_for_each_sample_comes_before_normalised_values(fetch):
    tables = {
        f"{gsm}_htseq.txt.gz": COUNTS[[name]] for gsm, name in zip(SAMPLES, NAMES, strict=True)
    }
    assert_is_the_counts(fetch(tables | {"GSE1_fpkm.txt.gz": COUNTS / 3}))


def test_normalised_values_serve_when_there_is_nothing_else(fetch):
    dataset = fetch({"GSE1_tpm.txt.gz": COUNTS / 4})
    np.testing.assert_array_equal(dataset.values, COUNTS / 4)
    assert "The values are from the supplementary GSE1_tpm.txt.gz." in dataset.notes


def test_a_rival_matrix_is_named(fetch):
    dataset = fetch({"GSE1_exon_counts.txt.gz": COUNTS, "GSE1_intron_counts.txt.gz": COUNTS // 9})
    assert codes(dataset) == ["SEVERAL_SUPPLEMENTS"]


def test_columns_that_geo_does_not_name_keep_their_names_and_get_no_groups(fetch):
    dataset = fetch({"GSE1_counts.txt.gz": COUNTS}, title=[*"abcd"])
    assert (list(dataset.values), codes(dataset)) == (NAMES, ["SAMPLES_NOT_DESCRIBED"])
    assert (dataset.samples == "").all(axis=None)


def test_an_address_in_the_series_is_never_followed(fetch):
    with pytest.raises(InputError, match="no supplementary file"):
        fetch({}, elsewhere=[f"{fetch.geo.url}/other/GSE1_..%2F..%2Fcounts.txt?a.txt"])
    assert fetch.geo.requests[1:] == ["/series/GSEnnn/GSE1/suppl/GSE1_..%2F..%2Fcounts.txt%3Fa.txt"]
