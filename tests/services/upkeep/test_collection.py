"""Quotas, retention, collection and erasure, as an operator uses them."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from google.longrunning.operations_pb2 import CancelOperationRequest
from minio.versioningconfig import VersioningConfig

from orthocast.errors import AccessError, InputError, LimitError, NotFoundError, PreconditionError
from orthocast.store.catalog import Catalog
from orthocast.store.entries import Entry
from orthocast.store.layout import prepare
from orthocast.store.records import Records, remove_deleted
from orthocast.v1.trainer_pb2 import TrainModelRequest
from orthocast_services.runtime.queue import OperationRecord, Queue
from orthocast_services.runtime.settings import read_settings
from orthocast_services.upkeep.check import check
from tests.servers import eventually


def age(site, name, days):
    """As if it had been made so long ago."""

    def earlier(entry):
        claims = [claim.changed(time=claim.time - timedelta(days)) for claim in entry.held]
        return entry.held_by(claims).changed(create_time=entry.create_time - timedelta(days))

    Records(site.store, Entry).amend(name, earlier)


def submit(site, name, days=0, request=b"", **fields):
    made = datetime.now(UTC) - timedelta(days)
    record = OperationRecord(
        method="TrainModel", request=request, request_id="", creator="", create_time=made, **fields
    )
    Queue(site.store, 9).submit(name, record)


def names(client, collection, **options):
    return {each["name"] for each in client.list(collection, **options)}


def test_deleting_everything_and_collecting_leaves_no_object(site, lab, dataset, simulated_model):
    alias = lab.set_alias("production", simulated_model)
    for sample in "AB":
        lab.labelled(sample=sample, plate=1).effects(dataset(sample))
    lab.collect_project("lab")
    assert check(site.store) == []
    assert len(lab.delete(labels={"plate": "1"})["deleted"]) == 4
    lab.delete(alias["name"])
    lab.delete(alias["model"])
    eventually(lambda: lab.collect_project("lab") and not site.keys("projects"))
    assert lab.list("projects") == []


def test_nothing_expires_until_the_operator_says_so_and_then_only_what_is_unused(
    site, lab, dataset, simulated_model
):
    old, needed, repeated, queued, young = (lab.upload(dataset(n)) for n in range(5))
    lab.effects(old)
    (result,) = names(lab, "effects")
    lab.effects(needed)
    model = lab.set_alias("production", simulated_model)["model"]
    for name in old, needed, repeated, queued, result, model:
        age(site, name, 31)
    age(site, young, 29)
    lab.upload(dataset(2))
    request = TrainModelRequest(compendium=queued).SerializeToString()
    submit(site, "projects/lab/operations/waiting", 31, request)
    submit(site, done := "projects/lab/operations/done", 31, done=True)
    assert lab.collect_project("lab")["expired"] == []
    lab.update_project(
        "lab", keep_days=dict.fromkeys(["datasets", "effects", "models", "operations"], 30)
    )
    assert lab.collect_project("lab")["expired"] == [result, old, done]
    assert names(lab, "datasets") == {needed, repeated, queued, young}
    assert check(site.store) == []


def test_a_name_that_is_used_again_at_any_step_of_its_collection_keeps_its_artifact(
    site,
):
    prepare(store := site.store)
    catalog, folder = Catalog(store), "projects/lab/datasets"

    def create(content):
        staged = catalog.stage(folder, content, creator="", provenance="{}", labels={})
        return catalog.publish(staged)

    for step in range(3):  # reading the name, fencing it, and removing it
        catalog.release(entry := create(b"%d" % step), lambda _: True)
        with ThreadPoolExecutor(1) as pool:
            calls, writers = count(), []

            class Raced:
                def __getattr__(self, method, step=step, calls=calls, writers=writers):
                    if next(calls) == step:
                        writers.append(pool.submit(create, b"%d" % step))
                        wait(writers, timeout=0.5)  # it cannot finish while the name is fenced
                    return getattr(store, method)

            assert remove_deleted(Raced(), entry.name) == (step == 2)
            assert catalog.read(writers[0].result()) == catalog.read(catalog.get(entry.name))


def test_collecting_while_others_write_loses_nothing(site, dataset):
    stop, grace = threading.Event(), 3
    with site.serving(grace=grace) as server, ThreadPoolExecutor(4) as pool:
        lab = server.client(project="lab")

        def collect():
            while not stop.is_set():
                lab.collect_project("lab")

        def write(number):
            name = lab.labelled(number=number).upload(dataset(number))
            assert names(lab, "datasets", labels={"number": str(number)}) == {name}
            return name

        for name in list(pool.map(write, range(12))):
            lab.delete(name)
        time.sleep(grace + 1)
        collector = pool.submit(collect)
        try:
            written = set(pool.map(write, range(12)))
        finally:
            stop.set()
        collector.result()
        assert (names(lab, "datasets"), check(site.store)) == (written, [])


def test_the_servers_collect_on_a_schedule_once_the_grace_is_over(site, dataset):
    with site.serving() as server:
        client = server.client(project="lab")
        client.delete(client.upload(dataset(1)))
        assert client.collect_project("lab")["leftovers"] == 0
    with site.serving(collect_every_seconds=0.1, grace=0.5) as server:
        eventually(lambda: server.log(event="collected", audit=True) and not site.keys("projects"))


def test_a_grace_that_a_write_could_outlast_is_refused(monkeypatch):
    monkeypatch.setenv("ORTHOCAST_COLLECT_AFTER_SECONDS", "299")
    with pytest.raises(InputError, match=r"ORTHOCAST_COLLECT_AFTER_SECONDS.*300"):
        read_settings()


def test_one_project_cannot_fill_the_queue_with_large_requests(site):
    prepare(site.store)
    submit(site, first := "projects/lab/operations/first", request=(large := bytes(20 * 2**20)))
    with pytest.raises(LimitError, match="bytes in all"):
        submit(site, "projects/lab/operations/second", request=large)
    submit(site, "projects/other/operations/first", request=large)
    with site.serving() as server:
        server.client(project="lab").call(CancelOperationRequest(name=first))
    assert len(site.store.get(first).content) < 1000
    submit(site, "projects/lab/operations/second", request=large)


def test_a_quota_refuses_new_content_until_room_is_made(site, lab, dataset):
    first = lab.get(lab.upload(dataset(1)))
    project = lab.update_project("lab", max_bytes=first["size_bytes"] * 3 // 2)
    assert project["usage"] == {"datasets": {"artifacts": 1, "size_bytes": first["size_bytes"]}}
    with pytest.raises(LimitError, match="max_bytes"):
        lab.upload(dataset(2))
    assert lab.labelled(again="yes").upload(dataset(1)) == first["name"]
    lab.delete(first["name"])
    lab.upload(dataset(2))
    lab.update_project("lab", max_bytes=0)
    lab.upload(dataset(3))
    assert lab.get("projects/lab")["usage"]["datasets"]["artifacts"] == 2


def test_a_list_is_narrowed_by_date(site, lab, dataset):
    old, new = (lab.upload(dataset(n)) for n in range(2))
    age(site, old, 2)
    yesterday = datetime.now(UTC) - timedelta(1)
    assert names(lab, "datasets", created_before=yesterday) == {old}
    assert names(lab, "datasets", created_after=yesterday.replace(tzinfo=None)) == {new}


def test_erasing_a_project_leaves_no_version_of_any_object(site, dataset, simulated_model):
    store = site.store
    with site.serving() as server:
        if not site.is_folder:
            store._client.set_bucket_versioning(store.bucket, VersioningConfig("Enabled"))
        lab, neighbour = server.client(project="lab"), server.client(project="lab2")
        for client in lab, neighbour:
            client.labelled(sample="A").effects(dataset(1))
        lab.delete(lab.upload(dataset(2)))
        lab.set_alias("production", simulated_model)
        lab.update_project("lab", max_bytes=2**30)
        submit(site, "projects/lab/operations/waiting")
        own = server.client(project="lab", api_key=lab.create_key("admin")["secret"])
        with pytest.raises(AccessError):
            own.erase_project("lab", force=True)
        with pytest.raises(AccessError):
            own.update_project("lab", max_bytes=0)
        with pytest.raises(PreconditionError, match="3 artifacts"):
            lab.erase_project("lab")
        theirs = site.keys("projects/lab2")
        lab.erase_project("lab", force=True)
        assert names(lab, "projects") == {"projects/lab2"}
        with pytest.raises(NotFoundError):
            lab.erase_project("lab", force=True)
    if site.is_folder:
        left = [path.relative_to(store.root).as_posix() for path in store.root.rglob("*")]
    else:
        copies = store._client.list_objects(store.bucket, recursive=True, include_version=True)
        left = [copy.object_name for copy in copies]
    assert [key for key in left if "/lab/" in f"{key}/".replace(".", "/")] == []
    assert site.keys("projects/lab2") == theirs


def test_a_project_is_managed_from_the_shell(client, remote, matrix):
    project = client.parent.removeprefix("projects/")
    name = remote("upload", matrix).out.strip()
    assert name in remote("list", "datasets", "--created-after", "2020-01-31").out
    assert name not in remote("list", "datasets", "--created-before", "2020-01-31T12:00+01:00").out
    remote("projects", "update", project, "--max-bytes", 2**33, "--keep-days", "predictions=90")
    remote("projects", "update", project, "--keep-days", "effects=7")
    described = json.loads(remote("projects", "get", project).out)
    assert described["max_bytes"] == 2**33
    assert described["keep_days"] == {"predictions": 90, "effects": 7}
    assert f"{client.parent}\t{described['size_bytes']}\t" in remote("projects", "list").out
    assert json.loads(remote("projects", "collect", project).out)["expired"] == []
    assert "--force" in remote("projects", "erase", project).err
    assert remote("projects", "erase", project, "--force").status == 0
    assert client.parent not in remote("projects", "list").out


@pytest.mark.parametrize(
    "policy",
    [
        {"max_bytes": -1},
        {"max_bytes": 2**70},
        {"keep_days": {"keys": 1}},
        {"keep_days": {"models": -1}},
    ],
)
def test_a_bad_policy_is_refused(client, policy):
    with pytest.raises(InputError):
        client.update_project(client.parent, **policy)
