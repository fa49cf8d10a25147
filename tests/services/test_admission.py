"""No one caller takes the server down: memory, places, turns, and work that is given up."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import grpc
import pytest

from orthocast import limits
from orthocast.errors import LimitError, UnavailableError
from orthocast.v1.artifacts_pb2 import Artifact, DownloadArtifactRequest, DownloadArtifactResponse
from orthocast.v1.effects_pb2 import CreateEffectsRequest
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.wire.chunks import header_of
from orthocast.wire.errors import CancelledError
from orthocast_services import ingestion
from orthocast_services.runtime import memory
from orthocast_services.runtime.capacity import BusyError, Capacity
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.settings import Settings
from orthocast_services.runtime.ticket import Ticket
from orthocast_services.runtime.turns import Turns
from orthocast_services.services import load_services
from tests.overload import MIB, UPLOAD, peak_bytes, stalled_uploads, wide_counts
from tests.servers import ADMIN_KEY, eventually, server_in_process, server_process


def gauge(server, name):
    return float(server.probe("/metrics").data.decode().split(f"\northocast_{name} ")[1].split()[0])


def test_work_waits_or_is_refused_and_the_process_stays_within_its_memory(tmp_path):
    budget = 1200 * MIB  # which leaves a project 307 MiB: room to work on 76 MiB
    fits, too_large = wide_counts(400), wide_counts(3000)
    with (
        server_process(tmp_path, "ingestion", "effects", memory_bytes=budget) as server,
        ThreadPoolExecutor() as pool,
    ):

        def outcome(file):
            try:
                return len(server.client(project="p").upload(file)) > 0
            except LimitError as error:
                return error.reason

        outcomes = list(pool.map(outcome, [too_large, too_large, fits, fits, fits]))
        assert outcomes[:2] == ["MEMORY_BYTES"] * 2
        assert outcomes[2:] == [True] * 3  # one at a time
        assert peak_bytes(server.process.pid) < budget
        assert eventually(lambda: gauge(server, "reserved_bytes") == 0)


def test_a_small_stored_dataset_that_unpacks_past_the_budget_is_refused(tmp_path):
    services = load_services(["ingestion", "effects"])
    with server_in_process(tmp_path, services) as roomy:
        name = roomy.client(project="p").upload(wide_counts(300))
    with (
        server_in_process(tmp_path, services, memory_bytes=512 * MIB) as tight,
        pytest.raises(LimitError, match="ORTHOCAST_MEMORY_BYTES"),
    ):
        tight.client(project="p").effects(name)


@pytest.mark.parametrize(("limit", "is_limited"), [("123456789\n", True), ("max\n", False)])
def test_the_budget_is_the_containers_limit(tmp_path, monkeypatch, limit, is_limited):
    (file := tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr(memory, "CGROUP_LIMITS", [file, tmp_path / "absent"])
    assert memory.available_bytes() == 123456789 if is_limited else memory.available_bytes() > 2**30


def test_each_project_leaves_room_for_the_next():
    capacity = Capacity("PLACES", 16, "places", share=1 / 2)
    with ExitStack() as held:
        for project, share in ("a", 8), ("b", 4), ("c", 2), ("d", 1):
            held.enter_context(capacity.claim(project, share))
            with pytest.raises(BusyError, match="ORTHOCAST_PLACES"):
                held.enter_context(capacity.claim(project, 1))
    assert capacity.used == 0


def test_of_two_claims_that_would_wait_for_each_other_one_gives_way():
    capacity, is_waiting = Capacity("BYTES", 10, "bytes", share=1), threading.Event()
    with ThreadPoolExecutor() as pool, capacity.claim("p", 5) as first:
        with capacity.claim("p", 5) as second:
            growing = pool.submit(capacity.grow, first, 8, lambda: is_waiting.set() or True)
            assert is_waiting.wait(60)
            with pytest.raises(BusyError):
                capacity.grow(second, 8, lambda: True)
        growing.result(60)
        assert capacity.used == 8


def test_a_busy_project_runs_no_more_at_once_than_a_light_one():
    turns = Turns(4)

    def impatient():
        raise TimeoutError

    flood = [turns.take("flood", impatient) for _ in range(4)]
    turns.take("light", impatient)
    for end in flood:
        with pytest.raises(TimeoutError):
            turns.take("flood", impatient)
        end()
    turns.take("flood", impatient)


def test_a_long_call_does_not_shut_out_the_rest_of_its_project():
    turns = Turns(1)
    turns.take("p", lambda: None)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(turns.take, "p", lambda: None).result(60)


@pytest.fixture
def process(tmp_path):
    settings = Settings(store=str(tmp_path), max_computing_calls=1)
    with closing(Process(settings, {}, log=None)) as process:
        yield process


def test_threads_of_one_call_that_wait_at_once_leave_no_turn_taken(process):
    def impatient():
        raise TimeoutError

    with ExitStack() as cleanup:
        ticket = Ticket(process, "p", impatient, cleanup)
        with ticket.computing(), ticket.idle(), ticket.idle():
            pass
    assert process.turns.take("p", impatient)


def test_an_artifact_that_many_parts_of_a_call_use_is_buffered_once(process):
    with ExitStack() as cleanup:
        ticket = Ticket(process, "p", lambda: None, cleanup)
        for _ in range(3):
            ticket.hold(100, "an atlas")
            ticket.hold(1)
        assert process.buffers.used == 103


def test_each_thread_of_a_call_gives_back_only_its_own_memory(process):
    with ExitStack() as cleanup, ThreadPoolExecutor(1) as other:
        reserved = Ticket(process, "p", lambda: None, cleanup).memory
        with reserved.passing():
            reserved.add(8 * MIB)
            other.submit(reserved.add, 5 * MIB).result()
        assert process.memory.used == 5 * MIB - memory.UNCOUNTED_BYTES


@pytest.mark.parametrize("with_header", [True, False])
def test_stalled_uploads_shut_out_neither_other_projects_nor_admins(tmp_path, matrix, with_header):
    settings = {"admin_key": ADMIN_KEY, "max_concurrent_calls": 16, "idle_seconds": 600}
    with server_in_process(tmp_path, load_services(["ingestion"]), **settings) as server:
        operator = server.client(project="flood")
        key = operator.create_key("writer")
        with stalled_uploads(server.address, key["secret"], "flood", 16, with_header=with_header):
            eventually(lambda: len(server.log(reason="MAX_CONCURRENT_CALLS")) >= 8)
            other = server.client(project="other").create_key("submitter")["secret"]
            assert server.client(project="other", api_key=other).upload(matrix)
            assert operator.list("datasets") == []
            operator.revoke_key(key["name"])


@pytest.mark.parametrize("with_header", [True, False])
def test_a_caller_that_stops_sending_is_hung_up_on(tmp_path, with_header):
    with (
        server_in_process(tmp_path, load_services(["ingestion"]), idle_seconds=0.3) as server,
        stalled_uploads(server.address, "", "p", 2, with_header=with_header) as calls,
    ):
        assert [call.code() for call in calls] == [grpc.StatusCode.CANCELLED] * 2
        eventually(lambda: len(server.log(reason="IDLE_STREAM")) == 2)
        assert gauge(server, "active_calls") == 0


def test_a_caller_that_stops_reading_is_hung_up_on(tmp_path):
    def endless(call, request):
        return iter(lambda: DownloadArtifactResponse(chunk=bytes(MIB)), None)

    services = {"artifacts": Service({DownloadArtifactRequest: endless})}
    with (
        server_in_process(tmp_path, services, idle_seconds=0.3) as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        download = channel.unary_stream("/orthocast.v1.ArtifactService/DownloadArtifact")
        unread = download(DownloadArtifactRequest(name="projects/p").SerializeToString())
        assert eventually(lambda: server.log(reason="IDLE_STREAM"))
        unread.cancel()


def test_reading_stops_at_the_deadline(tmp_path):
    def read_for_ever(call, request):
        while not threading.Event().wait(0.01):
            limits.GENES.check(0)
        return Artifact()

    services = {"effects": Service({CreateEffectsRequest: read_for_ever})}
    with server_in_process(tmp_path, services) as server:
        with pytest.raises(UnavailableError):
            server.client(timeout=1).call(CreateEffectsRequest(parent="projects/p"))
        (line,) = eventually(lambda: server.log(method="CreateEffects"))
        assert line["reason"] in ("DEADLINE_PASSED", "CANCELLED")


@pytest.mark.parametrize("is_parsed", [False, True])
def test_an_upload_that_is_cancelled_once_sent_is_not_stored(
    server, client, matrix, monkeypatch, is_parsed
):
    arrived, parsed = threading.Event(), []
    open_dataset = ingestion.open_dataset

    def pausing(*arguments, **options):
        if is_parsed:
            parsed.append(open_dataset(*arguments, **options))
        arrived.set()
        with suppress(CancelledError):
            eventually(limits.checkpoint)  # until the server has heard of it
        if not is_parsed:
            parsed.append(open_dataset(*arguments, **options))
        return parsed[0]

    monkeypatch.setattr(ingestion, "open_dataset", pausing)
    content = matrix.read_bytes()
    request = UploadDatasetRequest(
        parent=client.parent, files=[header_of("a.tsv", content)], chunk=content
    )
    with grpc.insecure_channel(server.address) as channel:
        call = channel.unary_stream(UPLOAD)(
            request.SerializeToString(), metadata=[("authorization", f"Bearer {ADMIN_KEY}")]
        )
        assert arrived.wait(60)
        call.cancel()
    eventually(lambda: server.log(resource=client.parent, code="CANCELLED"))
    assert len(parsed) == is_parsed
    assert not (server.log_file.parent / "store" / client.parent).exists()
