"""The services as separate processes on a real MinIO, whole and while parts of it are killed."""

import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count
from os import environ, pathsep
from pathlib import Path

import grpc
import pandas as pd
import pytest

import orthocast
from orthocast.errors import UnavailableError
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.effects import DATASET, open_dataset
from orthocast.usecases.models import MODEL
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.v1.trainer_pb2 import TrainModelRequest
from orthocast.wire.chunks import header_of
from tests.prerequisites import ROOT, program
from tests.servers import ADMIN_KEY, Minio, eventually, free_port, server_process


class Deployment(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.servers = folder, {}
        self.minio = self.enter_context(Minio(folder))
        names = "ingestion", "effects", "trainer", "prediction"
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in names}

    def start(self, name):
        process = server_process(
            self.folder,
            name,
            listen=self.addresses[name],
            peers=f'{{"effects": "{self.addresses["effects"]}"}}',
            admin_key=ADMIN_KEY,
            lease_seconds=2,
            **self.minio.settings("orthocast"),
        )
        self.servers[name] = self.enter_context(process)

    def client(self, name, project, **options):
        return self.servers[name].client(project=project, **{"patience": 120} | options)


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("deployment")) as running:
        for name in running.addresses:
            running.start(name)
        assert all(server.ready for server in running.servers.values())
        yield running


@pytest.fixture(scope="module")
def compendium(studies):
    return orthocast.build_compendium(studies[0])


@pytest.fixture(scope="module")
def model(compendium):
    return orthocast.train(compendium)


def test_the_whole_job_gives_the_local_files(
    deployment, cli, studies, matrix, model, tmp_path, monkeypatch
):
    def on(service, *arguments):
        outcome = cli(*arguments, "--server", deployment.addresses[service])
        assert outcome.status == 0, outcome.err
        return outcome

    monkeypatch.setenv("ORTHOCAST_API_KEY", ADMIN_KEY)
    key = on("trainer", "keys", "create", "admin")
    monkeypatch.setenv("ORTHOCAST_API_KEY", key.out)
    dataset = on("ingestion", "upload", matrix).out.strip()
    built = on("trainer", "compendium", "build", studies[0], "-o", tmp_path / "compendium")
    (name,) = re.findall(r"projects/default/compendia/\w+", built.err)
    trained = on("trainer", "train", name, "-o", tmp_path / "model")
    (version,) = re.findall(r"projects/default/models/\w+", trained.err)
    on("trainer", "alias", "production", version)
    assert (tmp_path / "model").read_bytes() == MODEL.pack(model)
    local = cli("predict", matrix, "--model", tmp_path / "model")
    assert on("prediction", "predict", dataset, "--model", "production") == local

    (asked,) = deployment.servers["prediction"].log(method="Translate", resource="projects/default")
    passed_on = {field: asked[field] for field in ("request_id", "caller")}
    assert deployment.servers["effects"].log(method="CreateEffects", **passed_on)
    assert asked["caller"] in key.err


def test_the_example_walk_through_works_with_grpcurl(deployment, studies, matrix, model, tmp_path):
    for file in studies[0].parent.iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "experiment.tsv").symlink_to(matrix)
    variables = {name.upper(): address for name, address in deployment.addresses.items()} | {
        "ORTHOCAST_API_KEY": ADMIN_KEY,
        "PATH": f"{Path(program('grpcurl')).parent}{pathsep}{environ['PATH']}",
    }
    script = ROOT / "examples" / "grpcurl" / "walk-through.sh"
    subprocess.run([script], cwd=tmp_path, env=variables, check=True, timeout=300)
    answer = pd.read_json(tmp_path / "prediction.json", typ="series", precise_float=True)
    (column,) = (each for each in answer["table"]["columns"] if each["name"] == "prediction")
    local = orthocast.predict(matrix, model=model, tissue="gut")
    assert column["doubles"]["values"] == local["prediction"].tolist()
    assert answer["applicability"]["verdict"] == local.attrs["applicability"]["verdict"]
    assert answer["prediction"]["name"] in (tmp_path / "found.json").read_text()


def test_a_server_killed_during_an_upload_shows_no_part_of_it(deployment, matrix):
    ingestion, content = deployment.servers["ingestion"], matrix.read_bytes()
    client = deployment.client("ingestion", "upload")
    kept = client.upload(replace(open_dataset(matrix), title="acknowledged"))
    request = UploadDatasetRequest(
        parent=client.parent, request_id="once", files=[header_of("a", content)]
    )

    def half_then_kill():
        yield request.SerializeToString()
        yield UploadDatasetRequest(chunk=content[: len(content) // 2]).SerializeToString()
        eventually(lambda: b"orthocast_active_calls 1" in ingestion.probe("/metrics").data)
        ingestion.kill()

    with grpc.insecure_channel(ingestion.address) as channel:
        upload = channel.stream_stream("/orthocast.v1.IngestionService/UploadDataset")
        with pytest.raises(grpc.RpcError):
            list(upload(half_then_kill(), metadata=[("authorization", f"Bearer {ADMIN_KEY}")]))
    deployment.start("ingestion")
    assert [found["name"] for found in client.list("datasets")] == [kept]
    (retried,) = client.call(request, content)
    assert len(client.read(retried.dataset.name)) == content.count(b"\n") - 1


def test_training_survives_a_killed_trainer(deployment, compendium):
    for seed in count():  # until the kill comes before the training ends
        client = deployment.client("effects", f"training{seed}")
        stored = client.stored(COMPENDIUM, compendium)
        request = TrainModelRequest(parent=client.parent, compendium=stored, seed=seed)
        operation = deployment.client("trainer", "").call(request).name
        eventually(lambda c=client, name=operation: c.get(name)["metadata"]["attempts"])
        deployment.servers["trainer"].kill()
        interrupted = client.list("models") == []
        deployment.start("trainer")
        if interrupted:
            break
    model = client.download(client.wait(operation))
    assert model == MODEL.pack(orthocast.train(compendium, seed=seed))
    assert client.get(operation)["metadata"]["attempts"] >= 2
    assert len(client.list("models")) == 1


def test_a_minio_restart_under_load_loses_nothing_that_was_acknowledged(deployment, matrix):
    ingestion = deployment.servers["ingestion"]
    hasty, patient = (deployment.client("ingestion", "load", patience=p) for p in (0, 120))
    dataset, numbers, acknowledged, stop = open_dataset(matrix), count(), {}, threading.Event()

    def load(client):
        while not stop.wait(0.02):
            title = str(next(numbers))
            with suppress(UnavailableError if client is hasty else ()):
                acknowledged[client.labelled(n=title).upload(replace(dataset, title=title))] = title

    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        stack.callback(stop.set)
        loads = [pool.submit(load, client) for client in (hasty, hasty, patient, patient)]
        eventually(lambda: len(acknowledged) >= 8)
        deployment.minio.kill()
        eventually(lambda: ingestion.probe("/readyz").status == 503)
        assert ingestion.probe("/livez").status == 200
        deployment.minio.start()
        before = len(acknowledged)
        eventually(
            lambda: len(acknowledged) >= before + 8 and ingestion.probe("/readyz").status == 200
        )
    assert [each.result() for each in loads] == [None] * 4
    visible = {found["name"]: found["labels"]["n"] for found in patient.list("datasets")}
    assert visible.items() >= acknowledged.items()
    assert all(DATASET.unpack(patient.download(name)).title == n for name, n in visible.items())
    assert not ingestion.log(event="fault")
