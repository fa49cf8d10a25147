import os
from functools import partial
from itertools import pairwise
from operator import neg
from pathlib import Path

import pytest

from orthocast.cluster import mapping
from orthocast.errors import InputError, UnavailableError
from orthocast.runner import EVERY_CORE, ONE_THREAD, Runner
from tests.cluster.nodes import Traveller, kill, meet, once_opened, refuse, running


@pytest.mark.parametrize("count", [2, 60])
def test_tasks_reach_every_worker_and_what_they_share_travels_once(
    nodes, tmp_path, monkeypatch, count
):
    monkeypatch.setattr(mapping, "TASKS_AHEAD", 16)
    EVERY_CORE.map("Teaching Dask that tasks are too quick to be worth moving", neg, range(20))
    work = partial(meet, tmp_path, Traveller(tmp_path / "arrivals"))
    assert EVERY_CORE.map("Meeting", work, range(count)) == list(range(count))
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert sorted(arrivals) == sorted(str(worker.pid) for worker in nodes.workers)


def test_large_items_are_sent_only_as_results_come_back(nodes, monkeypatch):
    monkeypatch.setattr(mapping, "BYTES_AHEAD", 15_000)
    done = []
    runner = Runner(progress=lambda stage, count, total: done.append(count))
    assert runner.map("Measuring", len, [bytes(10_000)] * 7) == [10_000] * 7
    assert max(after - before for before, after in pairwise(done)) <= 2


def test_a_runner_with_threads_keeps_its_work_here(nodes):
    for runner in ONE_THREAD, EVERY_CORE.here():
        assert runner.map("Asking", lambda _: os.getpid(), [0]) == [os.getpid()]


def test_an_error_comes_back_as_itself_and_stays_out_of_the_log(nodes):
    with pytest.raises(InputError, match="No good: secret 1") as refusal:
        EVERY_CORE.map("Refusing", refuse, ["secret 1", "secret 2"])
    assert refusal.value.reason == "BAD_STUDIES"
    with pytest.raises(FileNotFoundError):
        EVERY_CORE.map("Reading", Path.read_text, [Path("secret 3")])
    assert "secret" not in nodes.log.read_text()


def test_progress_can_cancel_while_no_task_finishes(nodes, tmp_path):
    def progress(stage, done, total):
        if any(tmp_path.glob("*.started")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Runner(progress=progress).map("Waiting", partial(once_opened, tmp_path / "gate"), range(50))
    (tmp_path / "gate").touch()
    assert EVERY_CORE.map("Negating", neg, range(4)) == [0, -1, -2, -3]
    assert len(list(tmp_path.glob("*.started"))) < 10


def test_work_survives_the_death_of_every_worker(nodes, tmp_path):
    def progress(stage, done, total):
        if any(tmp_path.glob("*.started")) and not (tmp_path / "gate").exists():
            kill(*nodes.workers)
            (tmp_path / "gate").touch()
            nodes.staff(2)

    work = partial(once_opened, tmp_path / "gate")
    assert Runner(progress=progress).map("Waiting", work, range(9)) == list(range(9))


def test_a_worker_of_another_version_is_refused(nodes, monkeypatch):
    monkeypatch.setattr(mapping, "VERSION", "0.0.0")
    with pytest.raises(UnavailableError, match=r"Orthocast 0\.0\.0 sent work"):
        EVERY_CORE.map("Negating", neg, [1])


def test_a_cluster_that_is_empty_or_lost_or_absent_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "CONNECT_SECONDS", 1)
    with running(tmp_path) as nodes:
        for name, value in nodes.settings.items():
            monkeypatch.setenv(name, value)
        with monkeypatch.context() as patch:
            patch.setattr(mapping, "CONNECT_SECONDS", 30)
            patch.setattr(mapping, "WORKERLESS_SECONDS", 0)
            with pytest.raises(UnavailableError, match="has no workers"):
                EVERY_CORE.map("Negating", neg, [1])

        ticks = iter([(), [nodes.scheduler]])
        killing = Runner(progress=lambda *_: kill(*next(ticks, ())))
        for runner in killing, EVERY_CORE:
            with pytest.raises(UnavailableError, match=f"{nodes.address} does not answer"):
                runner.map("Negating", neg, [1])
