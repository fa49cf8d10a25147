"""A server that computes in several processes is still one server."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import psutil
import pytest

import orthocast
from orthocast.errors import InputError, LimitError, NotFoundError
from orthocast.formats.choices import ChoiceError
from orthocast.formats.sources import Upload
from orthocast.runner import usable_cores
from orthocast.usecases.effects import EFFECTS, measure_effects
from orthocast_services.runtime.settings import Settings
from tests.records import result_table
from tests.servers import ADMIN_KEY, Http, eventually, server_process
from tests.simulated import experiment

GIB = 2**30
SETTINGS = {"admin_key": ADMIN_KEY, "processes": 2, "http_listen": "127.0.0.1:0"}


@contextmanager
def crowd(server, work):
    """Four callers repeat `work`, and none may fail."""
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            work()

    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(repeat) for _ in range(4)]
        try:
            yield lambda children: eventually(
                lambda: (
                    any(run.done() for run in runs)
                    or server.log(event="child ready")[children - 1 :]
                )
            )
        finally:
            stop.set()
    for run in runs:
        run.result()


def child_of(server):
    return psutil.Process(server.log(event="child ready")[-1]["pid"])


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@contextmanager
def grown(folder):
    with server_process(folder, "ingestion", "effects", "prediction", **SETTINGS) as server:
        client = server.client()
        name = client.upload(experiment())
        client.predict(name)
        assert not psutil.Process(server.process.pid).children()
        with crowd(server, lambda: client.predict(name)) as until:
            until(children=1)
        yield server, client, name


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with grown(tmp_path_factory.mktemp("lanes")) as parts:
        yield parts


def in_both(server, work):
    """Repeats `work` at once until the child has done a good share of it."""
    child = child_of(server)
    before = child.num_ctx_switches().voluntary
    with crowd(server, work):
        eventually(lambda: child.num_ctx_switches().voluntary > before + 30)


def test_every_process_gives_the_same_table_over_grpc_and_http(two):
    server, client, name = two
    expected, http = orthocast.predict(experiment()), Http(server, client.parent, ADMIN_KEY)
    text = http.post(":translate", "text/csv", file=name).data

    def compare():
        pd.testing.assert_frame_equal(client.predict(name), expected, check_exact=True)
        assert http.post(":translate", "text/csv", file=name).data == text

    in_both(server, compare)
    assert text.count(b"\n") == len(expected) + 1
    lines = server.log(method="Translate", code="OK")
    assert all(name in line["read"] and "/predictions/" in line["result"] for line in lines)
    assert "orthocast_reserved_bytes 0.0" in server.probe("/metrics").data.decode()


def test_errors_and_quotas_are_the_same_in_every_process(two):
    server, client, name = two
    full = server.client()
    own = full.upload(experiment())
    full.update_project(full.parent, max_bytes=1)

    def refuse():
        with pytest.raises(InputError, match="no such column"):
            client.predict(name, fields="nothing")
        with pytest.raises(LimitError, match="max_bytes"):
            full.predict(own)

    in_both(server, refuse)


def test_every_process_reads_an_upload_and_offers_its_choices(two):
    server, client, name = two
    table = result_table("colitis")
    stacked = pd.concat([table.assign(contrast="day 3"), table[::-1].assign(contrast="day 7")])
    ambiguous = Upload("days.csv", stacked.to_csv(index=False).encode())

    def upload():
        assert client.upload(experiment()) == name
        with pytest.raises(ChoiceError) as raised:
            client.upload(ambiguous)
        assert list(raised.value.choices) == ["day 3", "day 7"]

    in_both(server, upload)


def test_the_processes_share_the_contrasts_of_one_call(two):
    server, client, _ = two
    kinds = [measure_effects(experiment(seed=seed).iloc[seed:]) for seed in range(3)]
    stored = [client.stored(EFFECTS, effects) for effects in kinds]
    local = orthocast.predict_many({f"c{n}": kinds[n % 3] for n in range(61)})
    before = child_of(server).cpu_times().user
    remote = client.predict_many({f"c{n}": stored[n % 3] for n in range(61)})
    pd.testing.assert_frame_equal(remote, local, check_exact=True)
    assert remote.attrs == local.attrs
    assert child_of(server).cpu_times().user > before
    assert len(eventually(lambda: server.log(method="PredictMany"))[0]["read"]) == 61
    gone = {"gone": f"{client.parent}/effects/{'0' * 64}"}
    with pytest.raises(NotFoundError, match="gone: "):
        client.predict_many({f"c{n}": stored[0] for n in range(60)} | gone)


def test_a_killed_child_fails_no_caller_and_is_replaced(two):
    server, client, name = two
    with crowd(server, lambda: client.predict(name)) as until:
        child_of(server).kill()
        until(children=2)
    assert psutil.Process(server.process.pid).children() == [child_of(server)]


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_no_child_outlives_its_server(tmp_path, ending):
    with grown(tmp_path) as (server, _, _):
        child = child_of(server)
        getattr(server.process, ending)()
        assert server.process.wait() == (0 if ending == "terminate" else -9)
        eventually(lambda: is_gone(child), 10)


def test_there_is_a_process_for_each_core_that_the_memory_allows():
    assert Settings(memory_bytes=2 * GIB).processes == 1
    assert Settings(memory_bytes=4 * GIB).processes == min(2, usable_cores())
    assert Settings(memory_bytes=2**50).processes == usable_cores()


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
    ],
)
def test_a_containers_cpu_limit_caps_the_cores(tmp_path, files, limit):
    cores = usable_cores(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == min(cores, limit or cores)
