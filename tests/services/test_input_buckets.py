"""Input that the server reads from MinIO."""

import gzip
import io

import pandas as pd
import pytest

import orthocast
from orthocast.errors import AccessError, InputError, LimitError, NotFoundError, UnavailableError
from orthocast.v1.artifacts_pb2 import FileHeader
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.v1.ingestion_pb2 import DescribeInputRequest, UploadDatasetRequest
from orthocast.v1.prediction_pb2 import TranslateRequest
from orthocast.wire.table import frame_of
from orthocast_services.runtime.settings import Settings
from orthocast_services.services import load_services
from tests.servers import ADMIN_KEY, Minio, server_in_process
from tests.simulated import experiment

ALLOWED = {"gut": ["s3://lims/gut"], "liver": ["s3://lims/liver/", "s3://scans"]}
SHEET = "sample,state\n" + "".join(f"{g}_{n},{g}\n" for g in "cd" for n in range(1, 5))


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as running:
        yield running


@pytest.fixture(scope="module")
def lims(minio, matrix):
    (bucket := minio.store("lims")).create()
    for key in "gut/a.tsv", "gut/run 1/é+%41?#.tsv", "gut2/a.tsv", "liver/a.tsv", "a.tsv":
        bucket.put(key, matrix.read_bytes())
    bucket.put("gut/sheet.csv", SHEET.encode())
    return bucket


@pytest.fixture(scope="module")
def settings(minio, lims):
    return minio.settings("store") | {"admin_key": ADMIN_KEY, "input_buckets": ALLOWED}


@pytest.fixture(scope="module")
def reading(tmp_path_factory, settings):
    with server_in_process(tmp_path_factory.mktemp("reading"), **settings) as running:
        yield running


@pytest.fixture
def gut(reading):
    with reading.client(project="gut") as connected:
        yield connected


def requests_for(client, uri):
    """Every way to name an object."""
    header, parent = FileHeader(uri=uri), client.parent
    return [
        DescribeInputRequest(parent=parent, uri=uri),
        TranslateRequest(parent=parent, experiment=Experiment(uri=uri)),
        UploadDatasetRequest(parent=parent, files=[header]),
        UploadDatasetRequest(parent=parent, platform=header),
        UploadDatasetRequest(parent=parent, samples=header),
    ]


def test_an_object_gives_the_prediction_of_the_file(gut, matrix):
    there = gut.predict("s3://lims/gut/run 1/é+%41?#.tsv")
    pd.testing.assert_frame_equal(there, orthocast.predict(matrix), check_exact=True)


def test_an_object_of_the_wrong_species_is_not_stored(gut, lims):
    lims.put("gut/human.tsv", experiment("human").to_csv(sep="\t").encode())
    before, human = gut.list("datasets"), Experiment(uri="s3://lims/gut/human.tsv")
    with pytest.raises(InputError, match="human data"):
        gut.call(TranslateRequest(parent=gut.parent, experiment=human))
    assert gut.list("datasets") == before


def test_the_command_mixes_objects_and_local_files(reading, cli, matrix, tmp_path, monkeypatch):
    monkeypatch.setenv("ORTHOCAST_API_KEY", ADMIN_KEY)
    monkeypatch.setenv("ORTHOCAST_PROJECT", "gut")
    (sheet := tmp_path / "sheet.csv").write_text(SHEET)
    contrast = "--group", "state", "--case", "c", "--control", "d"
    expected = cli("effects", matrix, "--samples", sheet, *contrast).out
    assert expected
    for data, samples in ("s3://lims/gut/a.tsv", sheet), (matrix, "s3://lims/gut/sheet.csv"):
        there = cli("effects", data, "--samples", samples, *contrast, "--server", reading.address)
        assert there.out == expected
    assert cli("upload", "s3://lims/gut/a.tsv", "--server", reading.address).status == 0
    assert "use --server" in cli("effects", "s3://lims/gut/a.tsv").err


def test_translate_has_a_peer_read_the_object(reading, settings, matrix, tmp_path):
    peers = dict.fromkeys(["ingestion", "effects"], reading.address)
    own = settings | {"peers": peers, "input_buckets": {}}
    with (
        server_in_process(tmp_path, load_services(["prediction"]), **own) as predicting,
        predicting.client(project="gut") as client,
    ):
        source = Experiment(uri="s3://lims/gut/a.tsv")
        request = TranslateRequest(parent=client.parent, experiment=source, labels={"run": "7"})
        there = frame_of(response.table for response in client.call(request))
        assert len(client.list("datasets", labels={"run": "7"})) == 1
    pd.testing.assert_frame_equal(there, orthocast.predict(matrix), check_exact=True)


@pytest.mark.parametrize(
    "uri",
    [
        *("s3://lims/liver/a.tsv", "s3://lims/liver/absent.tsv", "s3://scans/a.tsv"),
        *("s3://lims/gut2/a.tsv", "s3://lims/a.tsv", "s3://lims/gut", "s3://store/layout"),
    ],
)
def test_a_project_reads_only_its_own_folders(gut, uri):
    for request in requests_for(gut, uri):
        with pytest.raises(AccessError, match="ORTHOCAST_INPUT_BUCKETS"):
            gut.call(request)


def test_no_bucket_is_allowed_by_default(client):
    with pytest.raises(AccessError, match="ORTHOCAST_INPUT_BUCKETS"):
        client.predict("s3://lims/gut/a.tsv")


def test_a_path_a_url_and_a_key_that_climbs_are_not_objects(gut, minio, matrix):
    keys = "../liver/a.tsv", "../../store/layout", "./a.tsv", "/a.tsv", "..\\a.tsv", "", "a\n"
    uris = [f"s3://lims/gut/{key}" for key in (*keys, "a" * 256, "a/" * 512 + "a")]
    uris += [str(matrix), matrix.as_uri(), f"http://{minio.address}/lims/gut/a.tsv"]
    for uri in *uris, f"s3://{minio.address}/lims/gut/a.tsv", "s3://lims":
        for request in requests_for(gut, uri):
            with pytest.raises(InputError, match="is not like s3://bucket/key"):
                gut.call(request)


def test_an_absent_object_or_bucket_is_not_found(reading, gut):
    for key in "absent.tsv", "%2e%2e/liver/a.tsv", "run 1":
        with pytest.raises(NotFoundError, match="There is no object at"):
            gut.upload(f"s3://lims/gut/{key}")
    with reading.client(project="liver") as liver, pytest.raises(NotFoundError):
        liver.upload("s3://scans/a.tsv")


def test_objects_and_uploads_share_one_limit(gut, matrix, monkeypatch):
    monkeypatch.setenv("ORTHOCAST_MAX_UPLOAD_BYTES", str(matrix.stat().st_size))
    assert gut.upload("s3://lims/gut/a.tsv")
    for sheet in "s3://lims/gut/sheet.csv", matrix:
        with pytest.raises(LimitError, match="ORTHOCAST_MAX_UPLOAD_BYTES"):
            gut.upload("s3://lims/gut/a.tsv", samples=sheet)


def test_a_content_encoding_is_unpacked_only_within_the_limit(gut, lims, matrix, monkeypatch):
    packed, encoding = gzip.compress(matrix.read_bytes()), {"Content-Encoding": "gzip"}
    lims._client.put_object("lims", "gut/z", io.BytesIO(packed), len(packed), metadata=encoding)
    assert lims.read(lims.describe("gut/z")) == packed
    monkeypatch.setenv("ORTHOCAST_MAX_DECOMPRESSED_BYTES", "100000")
    with pytest.raises(LimitError, match="ORTHOCAST_MAX_DECOMPRESSED_BYTES"):
        gut.upload("s3://lims/gut/z")


def test_an_object_that_is_replaced_after_its_size_was_checked_is_not_read(lims):
    lims.put("gut/growing", b"small")
    checked = lims.describe("gut/growing")
    lims.put("gut/growing", b"much larger")
    with pytest.raises(UnavailableError, match="try again"):
        lims.read(checked)


def test_a_batch_redoes_the_objects_that_changed(gut, lims, matrix, tmp_path):
    lims.put("gut/b.tsv", matrix.read_bytes())
    files = [f"s3://lims/{key}.tsv" for key in ("gut/a", "gut/b", "liver/a")]
    manifest = pd.DataFrame({"id": ["a", "b", "c"], "file": files})
    assert gut.batch(manifest, tmp_path)["reason"].tolist() == ["", "", "INPUT_NOT_ALLOWED"]
    lims.put("gut/b.tsv", experiment(seed=3).to_csv(sep="\t").encode())
    assert gut.batch(manifest, tmp_path)["status"].tolist() == ["unchanged", "done", "failed"]


@pytest.mark.parametrize(
    ("allowed", "changes", "cause"),
    [
        ({"gut": ["s3://store/projects/gut"]}, {}, "the store's own bucket"),
        ({"gut": ["s3://store"]}, {"store": "s3://store/"}, "the store's own bucket"),
        ({"gut": ["lims/gut"]}, {}, "is like"),
        ({"*": ["s3://lims"]}, {}, "is like"),
        (ALLOWED, {"store": "folder", "s3_endpoint": ""}, "also needs ORTHOCAST_S3_ENDPOINT"),
    ],
)
def test_an_unsafe_or_incomplete_setting_is_refused(settings, allowed, changes, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**settings | changes | {"input_buckets": allowed})
