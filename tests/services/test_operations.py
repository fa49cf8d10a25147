"""The machinery of operations, under a job that waits for the test."""

import threading
from contextlib import ExitStack

import pandas as pd
import pytest

from orthocast import limits
from orthocast.client.operations import run
from orthocast.errors import (
    AccessError,
    AuthenticationError,
    InputError,
    LimitError,
    OrthocastError,
    PreconditionError,
)
from orthocast.runner import Runner
from orthocast.science.dataset import Dataset
from orthocast.store.folder import FolderStore
from orthocast.usecases.effects import DATASET
from orthocast.v1.trainer_pb2 import TrainModelRequest
from orthocast.wire.errors import CancelledError
from orthocast_services.runtime.lease import Lease
from orthocast_services.runtime.queue import Queue
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.worker import MAX_ATTEMPTS
from orthocast_services.services import load_services
from tests.servers import ADMIN_KEY, eventually, server_in_process


class Replica:
    """Its result is its own title, so that two replicas never agree."""

    def __init__(self, title):
        self.title, self.started, self.proceed = title, threading.Event(), threading.Event()
        self.reports_progress = True
        self.service = Service(
            {TrainModelRequest: lambda call, _: call.start_operation()},
            jobs={TrainModelRequest: self.job},
        )

    def job(self, workspace, request, runner):
        self.started.set()
        while not self.proceed.wait(0.01):
            if self.reports_progress:
                runner.progress("Waiting", 1, 2)
        limits.will_use(request.seed)
        if request.method:
            raise {"input": InputError("BAD", "Cell 7.25"), "bug": KeyError("7.25")}[request.method]
        return workspace.stage(DATASET, Dataset("table", pd.DataFrame(), title=self.title))


@pytest.fixture
def replica(tmp_path):
    """Starts a replica on the test's store."""
    with ExitStack() as stack:

        def start(title="one", **settings):
            new = Replica(title)
            services = load_services([]) | {"trainer": new.service}
            new.stack = stack.enter_context(ExitStack())
            new.server = new.stack.enter_context(server_in_process(tmp_path, services, **settings))
            new.client = new.server.client(project="p")
            stack.callback(new.proceed.set)
            return new

        yield start


def submit(replica, **fields):
    return replica.client.call(TrainModelRequest(parent="projects/p", **fields)).name


def title_of(client, name):
    return DATASET.unpack(client.download(name)).title


def test_an_operation_reports_progress_and_ends_in_a_labelled_artifact(replica):
    one = replica(lease_seconds=2)
    name, seen = submit(one, labels={"run": "7"}), []

    def progress(*step):
        seen.append(step)
        if step == ("Waiting", 1, 2):
            one.proceed.set()

    result = one.client.wait(name, runner=Runner(progress=progress))
    assert [found["name"] for found in one.client.list("datasets", labels={"run": "7"})] == [result]
    assert one.client.get(name)["response"]["name"] == result
    one.client.delete(name)
    assert (one.client.list("operations"), title_of(one.client, result)) == ([], "one")


def test_a_retried_request_starts_one_operation(replica):
    one = replica()
    assert submit(one, request_id="a") == submit(one, request_id="a") != submit(one, request_id="b")
    with pytest.raises(InputError, match="request_id"):
        submit(one, request_id="a", seed=1)
    assert len(one.client.list("operations")) == 2


@pytest.mark.parametrize("reports_progress", [True, False])
def test_a_cancelled_operation_publishes_nothing(replica, reports_progress):
    one = replica(lease_seconds=2)
    one.reports_progress = reports_progress
    name = submit(one)
    assert one.started.wait(60)
    with pytest.raises(PreconditionError, match="cancel it first"):
        one.client.delete(name)
    one.client.cancel(name)
    if not reports_progress:
        one.proceed.set()
    eventually(lambda: one.server.log(event="operation", outcome="interrupted"))
    with pytest.raises(CancelledError):
        one.client.wait(name)
    assert one.client.list("datasets") == []


@pytest.mark.parametrize(("failure", "reason"), [("input", "BAD"), ("bug", "FAULT")])
def test_a_failure_reaches_the_caller_and_its_text_stays_out_of_the_log(replica, failure, reason):
    one = replica()
    one.proceed.set()
    with pytest.raises(OrthocastError) as caught:
        one.client.wait(submit(one, method=failure))
    assert caught.value.reason == reason
    (line,) = eventually(lambda: one.server.log(outcome="failed", reason=reason))
    assert "7.25" not in str(
        [line | {"time": ""}, *(f["stack"] for f in one.server.log(event="fault"))]
    )


def test_a_stopping_replica_hands_its_operation_over_at_once(replica):
    one = replica(lease_seconds=3600)
    name = submit(one)
    assert one.started.wait(60)
    one.stack.close()
    two = replica("two")
    two.proceed.set()
    assert title_of(two.client, two.client.wait(name)) == "two"


@pytest.mark.parametrize("first_to_finish", ["stalled", "successor"])
def test_a_replica_that_lost_its_lease_cannot_publish(replica, monkeypatch, first_to_finish):
    with monkeypatch.context() as patch:
        patch.setattr(Lease, "kept", lambda _: ExitStack())
        stalled = replica("stalled", lease_seconds=0.01)
        stalled.reports_progress = False
        name = submit(stalled)
        assert stalled.started.wait(60)
    successor = replica("successor")
    assert successor.started.wait(60)
    for each in sorted([stalled, successor], key=lambda each: each.title != first_to_finish):
        each.proceed.set()
        eventually(lambda each=each: each.server.log(event="operation"))
    result = stalled.client.wait(name)
    assert title_of(stalled.client, result) == "successor"
    assert [found["name"] for found in stalled.client.list("datasets")] == [result]


def test_an_operation_that_keeps_killing_its_server_is_given_up(replica, tmp_path):
    one = replica()
    name = submit(one)
    one.stack.close()
    records = Queue(FolderStore(tmp_path / "store"), 1).records
    records.amend(name, lambda record: record.changed(attempts=MAX_ATTEMPTS))
    with pytest.raises(PreconditionError, match="memory"):
        replica("two").client.wait(name)


def test_a_full_queue_refuses_and_names_its_setting(replica):
    one = replica(max_queued_operations=1)
    name = submit(one)
    with pytest.raises(LimitError, match="ORTHOCAST_MAX_QUEUED_OPERATIONS"):
        submit(one)
    one.client.cancel(name)
    assert submit(one)


def test_one_operation_does_not_wait_behind_another_projects_many(replica):
    one = replica()
    many = [submit(one) for _ in range(4)]
    assert one.started.wait(60)
    lone = one.client.call(TrainModelRequest(parent="projects/other")).name
    one.proceed.set()
    eventually(lambda: len(one.server.log(event="operation")) == 5)
    order = [line["resource"] for line in one.server.log(event="operation")]
    assert order == [many[0], lone, *many[1:]]


def test_an_operation_that_cannot_fit_in_memory_fails_and_names_the_setting(replica):
    one = replica(memory_bytes=2**30)
    one.proceed.set()
    with pytest.raises(LimitError, match="ORTHOCAST_MEMORY_BYTES"):
        one.client.wait(submit(one, seed=2**30))


def test_a_submitter_cancels_only_its_own_operations(replica):
    one = replica(admin_key=ADMIN_KEY)
    submitter = one.server.client(project="p", api_key=one.client.create_key("submitter")["secret"])
    with pytest.raises(AccessError, match="writer"):
        submitter.cancel(submit(one))
    submitter.cancel(own := submitter.call(TrainModelRequest(parent="projects/p")).name)
    assert submitter.get(own)["done"]


def test_a_credential_that_ends_leaves_the_operation_running_and_names_it(replica):
    one = replica(admin_key=ADMIN_KEY)
    keys = iter([ADMIN_KEY, "ended", "ended"])  # a cancel would get through
    client = one.server.client(project="p", api_key=lambda: next(keys, ADMIN_KEY))
    with pytest.raises(AuthenticationError, match="goes on") as caught:
        run(client, TrainModelRequest(parent="projects/p"), Runner())
    one.proceed.set()
    assert title_of(client, client.wait(caught.value.message.split()[0])) == "one"


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, RuntimeError])
def test_the_user_cancels_by_interrupting(replica, interruption):
    def interrupt(*_):
        raise interruption

    client = replica().client
    with pytest.raises(interruption):
        run(client, TrainModelRequest(parent="projects/p"), Runner(progress=interrupt))
    with pytest.raises(CancelledError):
        client.wait(client.list("operations")[0]["name"])
