import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

import orthocast
from orthocast.errors import (
    AccessError,
    ConflictError,
    CorruptError,
    InputError,
    LimitError,
    NotFoundError,
    PreconditionError,
)
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.effects import DATASET, open_dataset
from orthocast.usecases.models import MODEL
from orthocast.v1.artifacts_pb2 import ListArtifactsRequest
from orthocast.v1.prediction_pb2 import TranslateRequest
from orthocast.v1.trainer_pb2 import TrainModelRequest
from tests.servers import ADMIN_KEY, server_in_process


@pytest.fixture(scope="module")
def models(studies):
    compendium = orthocast.build_compendium(studies[0])
    return [orthocast.train(compendium, method="fit", seed=seed) for seed in (1, 2)]


def archives(server, client):
    return list((server.log_file.parent / "store" / client.parent / "archives").glob("*"))


def test_a_lims_finds_its_result_by_its_own_id(client, remote, matrix):
    table = client.labelled(sample="S-17, =1+1").predict(matrix)
    client.labelled(sample="other").predict(matrix, method="fit")
    (row,) = remote("list", "predictions", "--label", "sample=S-17, =1+1").out.splitlines()[1:]
    name = row.split("\t")[0]
    pd.testing.assert_frame_equal(client.read(name), table, check_exact=True)
    assert remote("get", name, "--table", "main") == remote("predict", matrix)
    (effects,) = json.loads(remote("get", name).out)["sources"]
    assert set(client.read(effects, "account")["status"]) >= {"used"}
    with pytest.raises(InputError, match="account"):
        client.read(effects, "provenance")


def test_a_list_comes_in_pages(client, matrix):
    dataset = open_dataset(matrix)
    names = sorted(client.upload(replace(dataset, title=title)) for title in "abcde")
    request, pages = (
        ListArtifactsRequest(parent=client.parent, collection="datasets", page_size=2),
        [],
    )
    while not pages or request.page_token:
        page = client.call(request)
        pages.append([artifact.name for artifact in page.artifacts])
        request.page_token = page.next_page_token
    assert pages == [names[:2], names[2:4], names[4:]]


def test_deleting_a_dataset_takes_force_and_then_every_byte(server, client, remote, matrix):
    name = remote("upload", matrix).out.strip()
    assert remote("predict", name).status == 0
    assert "force" in remote("delete", name).err
    assert len(archives(server, client)) == 3
    assert remote("delete", name, "--force").status == 0
    assert archives(server, client) == client.list("predictions") == []
    with pytest.raises(NotFoundError):
        client.predict(name)
    assert len(server.log(resource=name, code="OK", audit=True)[0]["deleted"]) == 3


def test_erasing_a_sample_leaves_another_with_the_same_file(client, remote, matrix):
    table, _ = (client.labelled(sample=sample).predict(matrix) for sample in "AB")
    (dataset,) = client.list("datasets")
    assert "--label" in remote("delete", dataset["name"], "--force").err
    assert len(json.loads(remote("delete", "--label", "sample=A", "--dry-run").out)["kept"]) == 3
    assert remote("delete", dataset["name"], "--label", "sample=A", "--force").status == 0
    assert client.list("predictions", labels={"sample": "A"}) == []
    (prediction,) = client.list("predictions", labels={"sample": "B"})
    assert client.read(prediction["name"]).equals(table)
    assert remote("delete").status == 1
    assert len(client.delete(labels={"sample": "B"})["deleted"]) == 3


def test_a_request_whose_result_was_deleted_is_carried_out_again(client, matrix, studies):
    experiment = {"dataset": client.upload(matrix)}
    compendium = client.stored(COMPENDIUM, orthocast.build_compendium(studies[0]))
    translate = TranslateRequest(**client.creating(), experiment=experiment)
    train = TrainModelRequest(**client.creating(), compendium=compendium, method="fit")
    for send in (
        lambda: client.call(translate)[0].prediction.name,
        lambda: client.wait(client.call(train).name),
    ):
        client.delete(name := send())
        assert client.get(send())["name"] == send() == name


def test_every_table_of_a_dataset_is_read_whatever_its_sheet_calls_its_columns(client, matrix):
    names = list(open_dataset(matrix).values.columns)
    sheet = pd.DataFrame({"sample": names, "arm": [name[0] for name in names]})
    name = client.upload(matrix, samples=sheet)
    assert client.read(name).attrs["samples"]["sample"] == names
    assert list(client.read(name, "samples")["arm"]) == list(sheet["arm"])


def test_damaged_bytes_are_never_served(server, client, matrix):
    name = client.upload(matrix)
    (archive,) = archives(server, client)
    archive.write_bytes(archive.read_bytes()[:-1])
    with pytest.raises(CorruptError):
        client.download(name)


def edited(content, change):
    """The archive, with `change` applied to its manifest's fields."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest["fields"])
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return buffer.getvalue()


def test_an_uploaded_artifact_is_checked_before_it_is_stored(client, models, matrix):
    model = MODEL.pack(models[0])
    for content in (
        b"",
        model[:-99],
        DATASET.pack(open_dataset(matrix)),
        edited(model, lambda fields: fields.update(orthologs=fields["studies"])),
        edited(model, lambda fields: fields.update(provenance=None)),
        edited(model, lambda fields: fields.update(lines=[])),
    ):
        with pytest.raises(InputError):
            client.put("model", content)
    assert client.list("models") == []


def test_a_model_is_named_by_file_version_or_alias(client, remote, cli, models, matrix, tmp_path):
    MODEL.save(models[0], path := tmp_path / "model")
    version = remote("alias", "production", path).out.strip()
    local = cli("predict", matrix, "--model", path)
    for model in path, version, version.split("/")[-1], "production":
        assert remote("predict", matrix, "--model", model) == local
    assert [found["tools"] for found in client.list("predictions")] == [[version]]
    remote("get", version, "--download", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == path.read_bytes()


def test_every_replica_follows_an_alias_and_a_retry_does_not(server, client, models, matrix):
    dataset = client.upload(matrix)
    request = TranslateRequest(
        parent=client.parent, model="production", experiment={"dataset": dataset}
    )
    first = client.set_alias("production", models[0])["model"]
    with server_in_process(server.log_file.parent, admin_key=ADMIN_KEY) as other:

        def answering(request_id):
            request.request_id = request_id
            return other.client().call(request)[0].model

        assert answering("a") == first
        second = client.set_alias("production", models[1], expected=first)["model"]
        assert (answering("b"), answering("a")) == (second, first)
    with pytest.raises(ConflictError):
        client.set_alias("production", first, expected=first)


def test_an_alias_never_ends_up_on_a_model_that_is_deleted_at_the_same_time(client, models):
    for _ in range(10):
        model = client.put("model", MODEL.pack(models[0]))
        with ThreadPoolExecutor() as pool:
            moved = pool.submit(client.set_alias, "production", model)
            deleted = pool.submit(client.delete, model)
        assert bool(moved.exception()) != bool(deleted.exception())
        if deleted.exception():
            client.delete(moved.result()["name"])


def test_a_translation_names_the_callers_own_copy_of_a_model(server, client, models, matrix):
    theirs, ours = (each.put("model", MODEL.pack(models[0])) for each in (server.client(), client))
    experiment = {"dataset": client.upload(matrix)}
    for model in theirs, ours:
        request = TranslateRequest(parent=client.parent, model=model, experiment=experiment)
        assert client.call(request)[0].model == model


def test_what_is_stored_cannot_be_read_again_with_other_options(client, matrix):
    dataset, sheet = client.upload(matrix), pd.DataFrame({"sample": ["c_1"], "arm": ["a"]})
    study = {"file": dataset, "species": "mouse", "disease": "colitis", "samples": "sheet.csv"}
    for late in (
        lambda: client.upload(dataset, samples=sheet),
        lambda: client.effects(dataset, columns={"gene": "symbol"}),
        lambda: client.build_compendium(pd.DataFrame([study])),
    ):
        with pytest.raises(InputError, match="upload its file again"):
            late()


@pytest.mark.parametrize("setting", ["ORTHOCAST_MAX_GENES", "ORTHOCAST_MAX_SAMPLES"])
def test_a_packed_dataset_is_held_to_the_limits(client, matrix, monkeypatch, setting):
    content = DATASET.pack(open_dataset(matrix))
    monkeypatch.setenv(setting, "5")
    with pytest.raises(LimitError, match=setting):
        client.put("dataset", content)


def test_a_packed_dataset_of_text_is_refused(client, matrix):
    dataset = open_dataset(matrix)
    vars(dataset)["values"] = dataset.values.astype(str)
    with pytest.raises(InputError, match="numbers"):
        client.put("dataset", DATASET.pack(dataset))


def test_a_model_stays_while_an_alias_needs_it_and_its_predictions_outlive_it(
    client, models, matrix
):
    alias = client.set_alias("production", models[0])
    client.predict(matrix, model="production")
    with pytest.raises(PreconditionError, match="alias"):
        client.delete(alias["model"], force=True)
    client.delete(alias["name"])
    client.delete(alias["model"])
    assert len(client.list("predictions")) == 1


def test_a_model_has_its_projects_access_rules(server, client, models, matrix):
    alias = client.set_alias("production", models[0])
    admin = server.client(project="elsewhere")
    outsider = server.client(project="elsewhere", api_key=admin.create_key("admin")["secret"])
    for model in alias["name"], alias["model"]:
        assert len(admin.predict(matrix, model=model))
        with pytest.raises(AccessError):
            outsider.predict(matrix, model=model)


@pytest.mark.parametrize("labels", [{"a b": "x"}, {"a": "x" * 257}])
def test_bad_labels_are_refused(client, matrix, labels):
    with pytest.raises(InputError, match="labels"):
        client.labelled(**labels).upload(matrix)
