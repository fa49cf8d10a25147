import gzip

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, LimitError
from orthocast.formats.sources import Upload
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.genes import gene_table
from orthocast.v1.artifacts_pb2 import FileHeader
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.wire.chunks import header_of
from tests.experiments import count_matrix
from tests.formats.cases import CASES, COMMANDS, check
from tests.formats.geo_server import real_files, serving
from tests.formats.test_single_cell import CELLS, GROUPS, saved
from tests.simulated import experiment


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_real_file_gives_the_right_result_or_error(case, remote, data):
    for command in COMMANDS:
        check(case, command, remote, data)


def test_a_series_is_fetched_from_the_operators_address_only(client, data, tmp_path, monkeypatch):
    with serving(real_files(data)) as geo:
        monkeypatch.setenv("ORTHOCAST_GEO_URL", geo.url)
        monkeypatch.setenv("ORTHOCAST_CACHE", str(tmp_path))
        for accession in f"{geo.url}/x", "GSE1/../x", "GSE1?x":
            with pytest.raises(InputError, match="not a GEO accession"):
                client.fetch(accession)
        assert geo.requests == []
        there, here = client.fetch("GSE60450"), orthocast.fetch("GSE60450")
    pd.testing.assert_frame_equal(there, here, check_exact=True)
    assert there.attrs == here.attrs


def test_an_upload_that_is_cut_short_stores_nothing(client, matrix):
    content = matrix.read_bytes()
    request = UploadDatasetRequest(parent=client.parent, files=[header_of("a.tsv", content)])
    with pytest.raises(InputError, match="Nothing was stored"):
        client.call(request, content[: content.index(b"\n", 50_000) + 1])
    assert client.list("datasets") == []


def test_an_upload_past_the_limit_is_refused_before_any_of_it_is_sent(client):
    request = UploadDatasetRequest(parent=client.parent, files=[FileHeader(size_bytes=2**40)])
    with pytest.raises(LimitError, match="ORTHOCAST_MAX_UPLOAD_BYTES"):
        client.call(request)


@pytest.mark.parametrize(
    ("setting", "value"), [("DECOMPRESSED_BYTES", 100_000), ("GENES", 100), ("SAMPLES", 4)]
)
def test_input_past_a_limit_is_refused_with_its_setting(
    client, matrix, monkeypatch, setting, value
):
    monkeypatch.setenv(f"ORTHOCAST_MAX_{setting}", str(value))
    with pytest.raises(LimitError, match=f"ORTHOCAST_MAX_{setting}"):
        client.upload(Upload("a.tsv.gz", gzip.compress(matrix.read_bytes())))


def test_a_files_name_and_cells_stay_out_of_the_log(server, client, matrix):
    content = matrix.read_bytes() + b"Xist\t1\t2\tCONFIDENTIAL\t4\t5\t6\t7\t8\n"
    with pytest.raises(InputError, match="CONFIDENTIAL") as caught:
        client.labelled(sample="CONFIDENTIAL").upload(Upload("CONFIDENTIAL.tsv", content))
    assert server.log(resource=client.parent, reason=caught.value.reason)
    assert "CONFIDENTIAL" not in server.log_file.read_text()


@pytest.mark.parametrize(
    "ask",
    [
        lambda client, human: client.predict(human),
        lambda client, human: client.predict(measure_effects(human)),
        lambda client, human: client.applicability(human),
        lambda client, human: client.explain("Actb", human),
        lambda client, human: client.compare({"a": human}, up=["TNF"]),
        lambda client, human: client.targets(human, disease="MASH"),
        lambda client, human: client.cell_types(human),
        lambda client, human: client.effects(human, species="mouse"),
        lambda client, human: client.upload(human, species="mouse"),
    ],
)
def test_data_of_the_wrong_species_is_not_stored(client, ask):
    with pytest.raises(InputError, match="human data") as caught:
        ask(client, experiment("human"))
    assert caught.value.reason == "WRONG_SPECIES"
    assert client.list("datasets") == client.list("effects") == []


def test_single_cells_give_the_local_effects_whoever_sums_them(client, tmp_path):
    path = saved(CELLS, tmp_path / "cells.h5ad")
    options = {"columns": {"cell_type": "type", "comparison": "T cell"}, **GROUPS}
    here = orthocast.effects(path, **options)
    for source in (CELLS, path, Upload("cells.h5ad", path.read_bytes())):
        pd.testing.assert_frame_equal(client.effects(source, **options), here)


def test_samples_in_a_folder_each_keep_their_names_on_the_way(client, tmp_path):
    counts = count_matrix(genes=500)
    for name, column in counts.items():
        (tmp_path / name).mkdir()
        column.rename("NumReads").to_csv(tmp_path / name / "quant.genes.sf", sep="\t")
    pd.testing.assert_frame_equal(client.effects(tmp_path), orthocast.effects(tmp_path))


def test_a_study_of_another_species_than_its_row_says_is_not_stored(client, tmp_path):
    experiment("human").to_csv(file := tmp_path / "patients.tsv", sep="\t")
    study = {"id": "a", "species": "mouse", "disease": "colitis", "file": str(file)}
    with pytest.raises(InputError, match=r"Study a.*human data"):
        client.build_compendium(pd.DataFrame([study]), genes=gene_table())
    assert client.list("datasets") == client.list("operations") == []


def test_deleting_by_label_reaches_the_effects_that_were_sent_from_python(client):
    client.labelled(sample="A").predict(orthocast.effects(experiment()))
    client.delete(labels={"sample": "A"})
    assert client.list("effects") == client.list("predictions") == []
