"""Damage stays local and is named, and what can be mended is."""

import time
from datetime import UTC, datetime

import pytest

from orthocast.errors import CorruptError, NotFoundError
from orthocast.store.records import Records
from orthocast.usecases.effects import DATASET
from orthocast.usecases.models import MODEL
from orthocast_services.runtime.queue import OperationRecord, Queue, waiting_for
from orthocast_services.upkeep.check import check
from orthocast_services.upkeep.commands import run_command
from tests.servers import eventually


def operation():
    fields = dict.fromkeys(["request_id", "creator"], "me")
    return OperationRecord(
        method="TrainModel", request=b"", create_time=datetime.now(UTC), **fields
    )


def test_uploading_again_mends_bytes_and_records(site, lab, dataset):
    name = lab.labelled(sample="A").upload(dataset(1))
    content, archive = lab.download(name), site.archive(name)
    for upload in lambda: lab.upload(dataset(1)), lambda: lab.stored(DATASET, dataset(1)):
        for damage in site.cut, site.store.remove, lambda _: site.cut(name):
            damage(archive)
            with pytest.raises(CorruptError, match=name):
                lab.download(name)
            assert lab.download(upload()) == content
    assert [found["name"] for found in lab.list("datasets", labels={"sample": "A"})] == [name]
    assert check(site.store) == []


def test_a_damaged_record_is_named_beside_the_others_and_can_be_deleted(site, lab, dataset):
    broken, whole = (lab.labelled(plate="1").upload(dataset(n)) for n in range(2))
    lab.effects(broken)
    site.cut(broken)
    for labels in {}, {"plate": "1"}:
        listed = lab.list("datasets", labels=labels)
        assert ([each["name"] for each in listed], listed.damaged) == ([whole], (broken,))
    lab.delete(broken, force=True)
    assert site.keys("projects/lab/archives") == [site.archive(whole)]
    assert lab.list("datasets").damaged == ()


def test_damaged_keys_aliases_and_operations_are_named_and_can_be_removed(
    site, lab, simulated_model
):
    alias, key = lab.set_alias("production", simulated_model), lab.create_key("reader")["name"]
    queue, waiting = Queue(site.store, 9), [f"projects/{p}/operations/1" for p in ("lab", "other")]
    for name in waiting:
        queue.submit(name, operation())
    for name in alias["name"], key, waiting[0]:
        site.cut(name)
        assert lab.list(name.split("/")[2]).damaged == (name,)
    assert [name for name, _ in queue.unfinished("TrainModel")] == waiting[1:]
    with pytest.raises(CorruptError, match="production"):  # it may be what the alias points to
        lab.delete(alias["model"])
    lab.delete(alias["name"])
    lab.delete(waiting[0])
    lab.revoke_key(key)
    assert MODEL.unpack(lab.download(alias["model"]))
    assert check(site.store) == []


def test_check_finds_each_kind_of_damage_and_repairs_what_it_can(site, lab, dataset):
    names = [lab.labelled(sample=n).upload(dataset(n)) for n in range(4)]
    cut, emptied, unlisted, rotten = names
    lab.labelled(sample="twin").upload(dataset(0))
    lab.effects(cut)
    (effects,) = lab.list("effects")
    before = [lab.get(name) for name in (emptied, effects["name"])]
    site.cut(cut)
    site.cut(effects["name"])
    site.cut(emptied, 0)
    site.store.remove(next(k for k in site.keys("projects/lab/labels") if unlisted[-64:] in k))
    site.cut(site.archive(rotten))
    Records(site.store, OperationRecord).update(
        lost := "projects/lab/operations/1", lambda _: operation()
    )
    stored = list(site.store.walk("projects"))

    assert {found.name for found in check(site.store)} == {*names, effects["name"], lost}
    assert list(site.store.walk("projects")) == stored
    assert [found.name for found in check(site.store, repair=True) if not found.repaired] == [
        rotten
    ]
    assert [found.name for found in check(site.store)] == [rotten]
    for sample, name in *enumerate(names), ("twin", cut):
        assert [each["name"] for each in lab.list("datasets", labels={"sample": str(sample)})] == [
            name
        ]
    assert [lab.get(each["name"]) | {"creator": "admin-key"} for each in before] == before
    assert lost in waiting_for(site.store, "TrainModel")
    lab.delete(cut, force=True, shared=True)
    with pytest.raises(NotFoundError):
        lab.get(effects["name"])


def test_the_servers_report_what_the_commands_found_and_why_calls_fail(
    site, dataset, tmp_path, monkeypatch
):
    for name, value in site.settings.items():
        monkeypatch.setenv(f"ORTHOCAST_{name.upper()}", value)
    with site.serving(collect_every_seconds=0.1) as server:

        def metric(name):
            page = server.probe("/metrics").data.decode()
            return float(page.partition(f"\northocast_{name} ")[2].split()[0])

        client, start = server.client(project="lab"), time.time()
        site.cut(site.archive(name := client.upload(dataset(1))))
        with pytest.raises(CorruptError):
            client.download(name)
        assert run_command(["backup", str(tmp_path / "backups")]) == 1
        eventually(lambda: metric("damaged") == 1)
        assert metric("backup_time_seconds") > start
        assert metric('errors_total{reason="CHECKSUM_MISMATCH"}') == 1
        client.upload(dataset(1))
        assert run_command(["check"]) == 0
        eventually(lambda: metric("damaged") == 0)
