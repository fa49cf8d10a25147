import os
import shutil
import subprocess
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from orthocast.errors import AuthenticationError, PreconditionError
from orthocast.store.folder import FolderStore
from orthocast.store.layout import prepare
from orthocast_services.upkeep.backup import back_up, restore
from orthocast_services.upkeep.check import check
from orthocast_services.upkeep.commands import run_command
from tests.artifacts.samples import PROJECT, STORED
from tests.servers import SERVER, eventually
from tests.store.disks import small_disk


def contents(client):
    kinds = "datasets", "effects", "models", "aliases", "keys", "operations", "predictions"
    return [client.list(kind) for kind in kinds], client.list("effects", labels={"sample": "S-1"})


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_backup_restores_everything_and_can_be_served_as_it_is(
    site, new_site, lab, dataset, simulated_model, tmp_path
):
    kept, revoked = (lab.create_key("admin") for _ in range(2))
    deleted = lab.upload(dataset("deleted"))
    back_up(site.store, tmp_path / "backups")  # an earlier one, which must not show through
    lab.delete(deleted)
    lab.revoke_key(revoked["name"])
    lab.set_alias("production", simulated_model)
    lab.labelled(sample="S-1").effects(dataset(1))
    backup = back_up(site.store, tmp_path / "backups").backup
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=backup, check=True)

    new = new_site()
    assert restore(tmp_path / "backups", new.store)[:2] == (backup, 3)
    for settings in {}, {"store": str(shutil.copytree(backup, tmp_path / "copy"))}:
        with new.serving(**settings) as server:
            assert contents(server.client(project="lab", api_key=kept["secret"])) == contents(lab)
            with pytest.raises(AuthenticationError):
                server.client(project="lab", api_key=revoked["secret"]).list("keys")
    assert check(new.store) == []
    assert back_up(new.store, tmp_path / "backups").artifacts == 3


def test_a_backup_under_load_has_all_that_was_acknowledged(site, new_site, lab, dataset, tmp_path):
    acknowledged, stop = [], threading.Event()

    def write(worker):
        for number in count():
            name = lab.labelled(sample=f"{worker}-{number}").upload(dataset((worker, number)))
            lab.effects(name)
            if number % 2:
                lab.delete(name, force=True)
            else:
                acknowledged.append(name)
            if stop.is_set():
                return

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, worker) for worker in range(2)]
        try:
            eventually(lambda: len(acknowledged) > 3)
            expected, outcome = list(acknowledged), back_up(site.store, tmp_path / "backups")
            assert check(site.store) == []
        finally:
            stop.set()
    assert [writer.result() for writer in writers] == [None, None]
    new = new_site()
    assert outcome.damaged == restore(outcome.backup, new.store).damaged == check(new.store) == []
    with new.serving() as server:
        assert all(server.client().download(name) == lab.download(name) for name in expected)


def test_damage_never_reaches_a_backup_and_a_restore_mends_it_in_place(
    site, lab, dataset, tmp_path
):
    old, key = lab.upload(dataset("old")), lab.create_key("reader")["name"]
    content, first = lab.download(old), back_up(site.store, tmp_path / "backups").backup
    before, new = files(first), lab.upload(dataset("new"))
    lab.revoke_key(key)
    for name in old, new:
        site.cut(site.archive(name))
    second = back_up(site.store, tmp_path / "backups")
    assert (second.artifacts, second.damaged, files(first)) == (1, [new], before)
    assert (second.backup / site.archive(old)).samefile(first / site.archive(old))
    restore(first, site.store)
    assert lab.download(old) == content
    assert [each["revoked"] for each in lab.list("keys")] == [True]


def test_a_lost_store_is_neither_served_nor_backed_up_until_it_is_restored(site, dataset, tmp_path):
    backups = tmp_path / "backups"
    with site.serving() as server:
        name = server.client(project="lab").upload(dataset(1))
        back_up(site.store, backups)
        site.empty()
        eventually(lambda: server.probe("/readyz").status == 503)
    before = files(backups)
    with pytest.raises(PreconditionError, match="restore"):
        back_up(site.store, backups)
    with pytest.raises(PreconditionError, match="restore"), site.serving():
        pass
    assert files(backups) == before
    restore(backups, site.store)
    with site.serving() as server:
        assert server.client().download(name)


def test_the_replacement_of_a_lost_volume_does_not_become_the_latest_backup(new_site, tmp_path):
    lost, replacement = new_site(), new_site()
    prepare(lost.store)
    back_up(lost.store, tmp_path / "backups")
    prepare(replacement.store)
    with pytest.raises(PreconditionError, match="another store"):
        back_up(replacement.store, tmp_path / "backups")


def test_a_restore_names_what_fails_its_checksum_and_brings_the_rest(
    site, new_site, lab, dataset, tmp_path
):
    rotten, whole = (lab.upload(dataset(n)) for n in range(2))
    key, backup = lab.create_key("reader")["name"], back_up(site.store, tmp_path / "b").backup
    (backup / site.archive(rotten)).write_bytes(b"rot")
    (backup / key).write_text((backup / key).read_text().replace("reader", "writer"))
    new = new_site()
    assert {rotten, key} <= set(restore(backup, new.store).damaged)
    with new.serving() as server:
        client = server.client(project="lab")
        assert ([each["name"] for each in client.list("datasets")], client.list("keys")) == (
            [whole],
            [],
        )


@pytest.mark.parametrize("new_site", ["folder"], indirect=True)
def test_a_backup_that_runs_out_of_room_leaves_the_earlier_ones(site, lab, dataset, tmp_path):
    with small_disk(tmp_path / "disk", 1) as disk:
        back_up(site.store, disk)
        before = files(disk)
        while sum(each["size_bytes"] for each in lab.list("datasets")) < 2**20:
            lab.upload(dataset(os.urandom(8)))
        with pytest.raises(PreconditionError, match="no room"):
            back_up(site.store, disk)
        assert files(disk) == before


@pytest.mark.parametrize("archive", sorted(STORED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_plain_copy_of_an_earlier_releases_store_is_whole_and_restores(archive, site, tmp_path):
    with tarfile.open(archive) as opened:
        opened.extractall(old := tmp_path / "old", filter="data")
    assert check(FolderStore(old)) == restore(old, site.store).damaged == check(site.store) == []
    with site.serving() as restored, site.serving(store=str(old)) as original:
        assert contents(restored.client(project=PROJECT)) == contents(
            original.client(project=PROJECT)
        )


@pytest.mark.parametrize("new_site", ["minio"], indirect=True)
def test_the_commands_exit_with_1_while_damage_remains(
    site, lab, dataset, tmp_path, monkeypatch, capfd
):
    for setting, value in site.settings.items():
        monkeypatch.setenv(f"ORTHOCAST_{setting.upper()}", value)
    name, backups = lab.upload(dataset(1)), str(tmp_path / "backups")
    assert run_command(["restore", backups]) == 1
    printed = subprocess.run([SERVER, "backup", backups], check=True, capture_output=True).stdout
    site.cut(site.archive(name))
    assert run_command(["check", "--repair"]) == 1
    assert f"damaged\t{name}" in capfd.readouterr().out
    assert run_command(["restore", printed.decode().strip(), "--project", "lab"]) == 0
    assert run_command(["check"]) == 0
    site.empty()
    assert [run_command([command]) for command in ("check", "init", "check")] == [1, 0, 0]
