"""What earlier releases stored opens whole, and still works."""

import io
import json
import tarfile
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.notes import WarningNote, warnings_in
from orthocast.report.evaluation import evaluation_page
from orthocast.usecases.predict import assess, translate
from orthocast.usecases.storage import KINDS
from orthocast.wire.collections import collection_of
from tests.artifacts.samples import PROJECT, STORED
from tests.servers import ADMIN_KEY, server_in_process

RELEASES = sorted(STORED.glob("*.tar.xz"))
first_release = pytest.mark.parametrize("client", RELEASES[:1], indirect=True, ids=["first"])


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def client(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder / "store", filter="data")
    with server_in_process(folder, admin_key=ADMIN_KEY) as server:
        yield server.client(project=PROJECT)


def names(client, collection, **options):
    return [resource["name"] for resource in client.list(collection, **options)]


def assert_holds(value, stored, archive):
    """Compare with the archive as the documented format reads, without Orthocast."""
    if isinstance(value, pd.DataFrame):
        table = pd.read_parquet(io.BytesIO(archive.read(stored)))
        if "animal" in value and "animal" not in table:  # the pairs of format 1 were all mice
            table = table.rename(columns={"mouse": "animal"})
        pd.testing.assert_frame_equal(value[table.columns], table, check_column_type=False)
    elif isinstance(value, np.ndarray):
        np.testing.assert_array_equal(value, np.load(archive.open(stored)), strict=True)
    elif isinstance(value, WarningNote):
        assert value.document() == stored
    elif isinstance(stored, dict):
        for name, item in stored.items():
            assert_holds((value if isinstance(value, dict) else vars(value))[name], item, archive)
    elif isinstance(stored, list):
        for held, item in zip(value[: len(stored)], stored, strict=True):
            assert_holds(held, item, archive)
    else:
        assert value == stored


def test_the_newest_sample_has_every_kind_at_its_present_version():
    with tarfile.open(RELEASES[-1]) as store:
        contents = [store.extractfile(member).read() for member in store if member.isfile()]
    archives = [zipfile.ZipFile(io.BytesIO(each)) for each in contents if each.startswith(b"PK")]
    manifests = [json.loads(archive.read("manifest.json")) for archive in archives]
    held = {(manifest["kind"], manifest["format_version"]) for manifest in manifests}
    assert held == {(kind.name, kind.version) for kind in KINDS}


def test_each_artifact_opens_with_all_that_it_stored(client, tmp_path):
    stored = [name for kind in KINDS for name in names(client, collection_of(kind.name))[:1]]
    assert len(stored) >= 9  # the kinds of the first release
    for name in stored:
        (tmp_path / "artifact").write_bytes(client.download(name))
        assert_opens_whole(tmp_path / "artifact")


def assert_opens_whole(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        if (manifest["kind"], manifest["format_version"]) == ("model", 1):  # these are converted
            del manifest["fields"]["ensemble"], manifest["fields"]["assessor"]
        assert_holds(orthocast.load(path), manifest["fields"], archive)


def test_the_aliased_model_repeats_the_labelled_prediction(client):
    (prediction,) = names(client, "predictions", labels={"sample": "S-1"})
    (effects,) = names(client, "effects", labels={"sample": "S-1"})
    stored, again = (
        client.read(prediction),
        client.predict(effects, model="production", tissue="gut"),
    )
    for column in "fit_prediction", "fit_high":
        np.testing.assert_allclose(np.sort(again[column]), np.sort(stored[column]), atol=1e-5)


@first_release
def test_a_first_model_keeps_its_tissue_and_follows_the_experiment(client, tmp_path):
    (prediction,) = names(client, "predictions", labels={"sample": "S-1"})
    (effects,) = names(client, "effects", labels={"sample": "S-1"})
    for name in effects, *names(client, "models"):
        (tmp_path / name.split("/")[2]).write_bytes(client.download(name))
    effects, model = (orthocast.load(tmp_path / name) for name in ("effects", "models"))
    stated = translate(effects, model, tissue="gut", disease="other")
    stored = client.read(prediction)
    np.testing.assert_allclose(
        np.sort(stated.table["typical"]), np.sort(stored["typical"]), atol=0.002
    )
    assert "closer to the human disease" in stored.attrs["applicability"]["summary"]

    table = effects.table.assign(**-effects.table[["log2fc", "statistic", "effect"]])
    one, other = (translate(e, model) for e in (effects, replace(effects, table=table)))
    assert one.table["prediction"].equals(-other.table["prediction"])
    assert "OLD_MODEL" in [warning["code"] for warning in warnings_in(one.notes)]
    assert len(assess(effects, model, classifier="paper").votes) == 117


@first_release
def test_an_evaluation_still_has_its_document_and_its_page(client, tmp_path):
    (tmp_path / "scores").write_bytes(client.download(names(client, "evaluations")[0]))
    evaluation = orthocast.load(tmp_path / "scores")
    assert len(evaluation.document()["applicability"]["pairs"]) == 4
    assert b"the mouse itself" in evaluation_page(evaluation)


def test_the_index_answers_a_query(client):
    hits = client.match(text="liver", index=names(client, "indexes")[0])
    assert hits["id"][0] == "liver"


def test_keys_and_operations_are_still_known(client):
    assert [key["role"] for key in client.list("keys")] == ["ROLE_READER"]
    made = {client.wait(operation) for operation in names(client, "operations")}
    assert made >= {*names(client, "models"), *names(client, "evaluations")}
    assert all(map(client.get, made))
