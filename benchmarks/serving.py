"""The server against a bare gRPC echo, under load, and against the same jobs run locally.

The experiment is the demo's: simulated counts for every ortholog. The server checks an API key on
every call, and shares the machine with its clients.
"""

import multiprocessing
import secrets
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import grpc
import numpy as np

import orthocast
from benchmarks.measure import best_seconds, print_header, print_row
from orthocast.usecases.demo import DEMO_TISSUE, demo_experiment
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.v1.prediction_pb2 import PredictRequest
from orthocast.wire.table import table_of
from orthocast_services.http.replies import TABLE_TYPES
from tests.servers import ADMIN_KEY, Http, server_process

SECONDS_UNDER_LOAD = 5


def serve_echo(reply: bytes, ports: Any) -> None:
    """`Same` returns its request, and `Reply` the bytes of a prediction."""
    handlers = {
        "Same": grpc.unary_unary_rpc_method_handler(lambda request, _: request),
        "Reply": grpc.unary_unary_rpc_method_handler(lambda request, _: reply),
    }
    server = grpc.server(
        ThreadPoolExecutor(), [grpc.method_handlers_generic_handler("Echo", handlers)]
    )
    ports.put(server.add_insecure_port("127.0.0.1:0"))
    server.start()
    server.wait_for_termination()


def connect(stack: ExitStack, address: str) -> grpc.Channel:
    """A connection of its own, as a separate client would have."""
    return stack.enter_context(
        grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)])
    )


def median_milliseconds(
    calls: dict[str, Callable[[], object]], rounds: int = 300
) -> dict[str, float]:
    """The calls take turns, so that other load on the machine weighs on them alike."""
    seconds = [[best_seconds(call, 1) for call in calls.values()] for _ in range(rounds)]
    return dict(zip(calls, 1000 * np.median(seconds, axis=0), strict=True))


def latencies_under_load(calls: list[Callable[[], object]]) -> tuple[float, np.ndarray]:
    """Requests per second, and each one's milliseconds, when every client calls without pause."""
    start = time.perf_counter()

    def repeat(call: Callable[[], object]) -> list[float]:
        seconds = []
        while time.perf_counter() < start + SECONDS_UNDER_LOAD:
            seconds.append(best_seconds(call, 1))
        return seconds

    with ThreadPoolExecutor(len(calls)) as pool:
        seconds = np.concatenate(list(pool.map(repeat, calls)))
    return len(seconds) / (time.perf_counter() - start), 1000 * seconds


def inline_predictions(stack: ExitStack, address: str, key: str) -> None:
    effects = orthocast.effects(demo_experiment()).drop(columns=["symbol", "effect"])
    experiment = Experiment(table=table_of(effects))
    message = PredictRequest(parent="projects/speed", experiment=experiment, tissue=DEMO_TISSUE)
    request, metadata = message.SerializeToString(), [("authorization", f"Bearer {key}")]

    def client() -> Callable[[], list[bytes]]:
        predict = connect(stack, address).unary_stream("/orthocast.v1.PredictionService/Predict")
        return lambda: list(predict(request, metadata=metadata))

    reply = b"".join(client()())
    spawning = multiprocessing.get_context("spawn")
    ports = spawning.Queue()
    echo_server = spawning.Process(target=serve_echo, args=(reply, ports))
    echo_server.start()
    stack.callback(echo_server.kill)
    echo = connect(stack, f"127.0.0.1:{ports.get()}").unary_unary
    sizes = f"{len(request) / 1e6:.1f} MB in", f"{len(reply) / 1e6:.1f} MB out"
    times = median_milliseconds(
        {
            f"Predict, {len(effects):,} genes: {', '.join(sizes)}": client(),
            "echo, the same bytes in and out": partial(echo("/Echo/Reply"), request),
            "echo of the request alone": partial(echo("/Echo/Same"), request),
        }
    )
    print_header("call", "median ms", "Predict ÷ this")
    for name, milliseconds in times.items():
        print_row(name, milliseconds, next(iter(times.values())) / milliseconds)

    print_header("clients", "requests/s", "p50 ms", "p99 ms")
    for clients in 1, 8, 64:
        rate, milliseconds = latencies_under_load([client() for _ in range(clients)])
        print_row(clients, rate, *np.percentile(milliseconds, [50, 99]))


def whole_jobs(folder: Path, server: Any) -> None:
    """Each remote run has a new project, so that it finds nothing stored."""
    print_header("from a file", "local ms", "server ms", "ratio")
    counts = demo_experiment()
    for copies in 1, 10:
        path = folder / "counts.tsv"
        wide = counts.join([(counts + n).add_suffix(f"_{n}") for n in range(1, copies)])
        wide.to_csv(path, sep="\t")
        for verb in "effects", "predict":
            local = best_seconds(partial(getattr(orthocast, verb), path))
            remote = min(
                best_seconds(partial(getattr(server.client(), verb), path), 1) for _ in range(5)
            )
            print_row(
                f"{verb}, {wide.shape[1]} samples", 1000 * local, 1000 * remote, remote / local
            )


def over_http(folder: Path, server: Any) -> None:
    """From the file to the whole response, each time in a new project."""
    path = folder / "counts.tsv"
    demo_experiment().to_csv(path, sep="\t")
    client = server.client()

    def project() -> str:
        return f"projects/p{secrets.token_hex(6)}"

    def by_grpc() -> None:
        client.parent = project()
        client.predict(path)

    def by_http(accept: str) -> None:
        assert (
            Http(server, project(), ADMIN_KEY).post(":translate", accept, file=path).status == 200
        )

    calls = {f"HTTP, {name}": partial(by_http, name) for name in list(TABLE_TYPES)[:2]}
    times = median_milliseconds({"gRPC": by_grpc, **calls}, rounds=30)
    print_header("a prediction from a file", "median ms", "÷ gRPC")
    for name, milliseconds in times.items():
        print_row(name, milliseconds, milliseconds / times["gRPC"])


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        services = "ingestion", "effects", "prediction"
        settings = {"admin_key": ADMIN_KEY, "http_listen": "127.0.0.1:0"}
        server = stack.enter_context(server_process(folder, *services, **settings))
        key = server.client(project="speed").create_key("reader")["secret"]
        inline_predictions(stack, server.address, key)
        whole_jobs(folder, server)
        over_http(folder, server)


if __name__ == "__main__":
    main()
