import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import repeat

import pytest
from minio import MinioAdmin
from minio.credentials import StaticProvider
from minio.versioningconfig import VersioningConfig

from orthocast.errors import CorruptError, PreconditionError, UnavailableError
from orthocast.store.folder import FolderStore
from orthocast.store.layout import LAYOUT_KEY, prepare
from orthocast.store.objects import StoreFullError
from orthocast.store.records import FENCE, Record, Records, remove_deleted
from orthocast.store.s3 import S3Store
from tests.servers import Minio, free_port
from tests.store.disks import small_disk


class Count(Record):
    value: int


def test_bytes_come_back_until_they_are_removed(store):
    assert store.get("a/b") is None
    store.put("a/b", bytes(range(256)))
    assert pickle.loads(pickle.dumps(store)).get("a/b").content == bytes(range(256))
    store.put("a/bc", b"kept")
    store.remove("a/b")
    store.remove("a/b")
    assert (store.get("a/b"), store.get("a/bc").content) == (None, b"kept")


def test_a_swap_needs_the_present_version(store):
    assert store.swap("key", b"1", None)
    first = store.get("key")
    assert not store.swap("key", b"2", None)
    assert store.swap("key", b"3", first)
    assert not store.swap("key", b"4", first)
    assert store.get("key").content == b"3"


def test_a_list_is_ordered_and_skips_empty_objects_and_subfolders(store):
    for key in "f/c", "f/a", "f/b", "f/deeper/d", "f2/e":
        store.put(key, b"x")
    store.put("f/empty", b"")
    assert list(store.list("f")) == ["a", "b", "c"]
    assert list(store.list("f", after="a")) == ["b", "c"]
    assert list(store.list("absent")) == []


def test_racing_updates_lose_nothing(store):
    records = Records(store, Count)

    def increment(_):
        records.update("count", lambda old: Count(value=old.value + 1 if old else 1))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(increment, range(24)))
    assert records.get("count").value == 24


def test_a_slow_writer_cannot_bring_back_a_deleted_record(store):
    records = Records(store, Count)
    records.update("count", lambda _: Count(value=1))
    stale = store.get("count")
    records.amend("count", lambda _: None)
    assert not store.swap("count", stale.content, stale)
    assert records.find("count") is None


def test_a_deleted_record_is_removed_and_a_live_one_never(store):
    records = Records(store, Count)
    records.update("a/count", lambda _: Count(value=1))
    assert not remove_deleted(store, "a/count")
    records.amend("a/count", lambda _: None)
    assert not remove_deleted(store, "a/count", datetime.now(UTC) - timedelta(minutes=1))
    assert remove_deleted(store, "a/count", datetime.now(UTC) + timedelta(seconds=2))
    assert list(store.walk("a")) == []


def test_nobody_writes_a_record_that_is_being_removed_until_its_remover_must_be_dead(
    store, monkeypatch
):
    monkeypatch.setattr("orthocast.store.records.ATTEMPTS", 2)
    records = Records(store, Count)
    store.put("count", b"%s%d" % (FENCE, time.time() + 60))
    assert records.find("count") is None
    with pytest.raises(UnavailableError):
        records.update("count", lambda _: Count(value=1))
    store.put("count", b"%s%d" % (FENCE, time.time() - 1))
    assert records.update("count", lambda _: Count(value=1)) == records.get("count")


def test_writers_and_removers_of_one_folder_do_not_trip_each_other(store):
    def churn(key):
        for _ in range(20):
            store.put(f"a/b/{key}", b"x")
            assert store.get(f"a/b/{key}")
            store.remove(f"a/b/{key}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, range(4)))
    assert list(store.folders("a")) == []


def test_an_update_keeps_the_fields_of_a_newer_release(store):
    store.put("count", b'{"value": 1, "later": true}')
    Records(store, Count).amend("count", lambda old: old.changed(value=2))
    assert store.get("count").content == b'{"value":2,"later":true}'


def test_a_damaged_record_is_reported(store):
    store.put("count", b"{")
    with pytest.raises(CorruptError):
        Records(store, Count).get("count")


def test_a_newer_layout_is_refused(store):
    store.put(LAYOUT_KEY, b"2\n")
    with pytest.raises(PreconditionError, match="upgrade"):
        prepare(store)


def test_a_store_that_ignores_conditions_is_refused(tmp_path):
    class Careless(FolderStore):
        def swap(self, key, content, expected):
            self.put(key, content)
            return True

    with pytest.raises(PreconditionError, match="conditional writes"):
        prepare(Careless(tmp_path))


def test_removing_from_a_folder_takes_what_a_killed_writer_left(tmp_path):
    (tmp_path / ".key.partial").write_text("half")
    store = FolderStore(tmp_path)
    assert (store.get("key"), list(store.list("."))) == (None, [])
    store.remove("key")
    assert list(tmp_path.iterdir()) == []


def test_removing_from_a_versioned_bucket_takes_every_version(minio):
    store = minio.store("versioned")
    prepare(store)
    store._client.set_bucket_versioning("versioned", VersioningConfig("Enabled"))
    store.put("key", b"1")
    store.put("key", b"2")
    store.remove("key")
    assert list(store._client.list_objects("versioned", "key", include_version=True)) == []


def test_a_starting_store_holds_no_call_for_as_long_as_it_asks(monkeypatch):
    class Starting(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(503)
            self.send_header("Retry-After", "60")
            self.end_headers()

    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("waited"))
    with HTTPServer(("127.0.0.1", 0), Starting) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(UnavailableError):
            S3Store("any", f"http://127.0.0.1:{http.server_port}", "user", "password").get("key")
        http.shutdown()


def test_a_disk_that_fills_in_the_middle_of_a_write_is_known_as_full(tmp_path):
    with small_disk(tmp_path / "disk", 32) as disk, Minio(disk) as minio:
        prepare(store := minio.store("small"))
        with pytest.raises(StoreFullError):
            list(map(store.put, map(str, range(11)), repeat(bytes(3 * 2**20))))


def test_a_bucket_at_its_quota_is_full(minio):
    prepare(store := minio.store("limited"))
    keys = StaticProvider(store.access_key, store.secret_key)
    MinioAdmin(endpoint=minio.address, credentials=keys, secure=False).bucket_quota_set(
        "limited", 9
    )
    for write in store.put, partial(store.swap, expected=None):
        with pytest.raises(StoreFullError):
            write("key", bytes(10))


def test_a_wrong_password_is_told_from_an_outage(minio):
    store = minio.store("any")
    with pytest.raises(PreconditionError, match="ORTHOCAST_S3_SECRET_KEY"):
        prepare(replace(store, secret_key="wrong"))
    with pytest.raises(UnavailableError) as caught:
        replace(store, endpoint=f"http://127.0.0.1:{free_port()}").swap("key", b"", None)
    assert "Signature" not in caught.value.message
