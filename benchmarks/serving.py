"""The server against a bare gRPC echo, under load, and against the same jobs run locally.

The experiment is the demo's: simulated counts for every ortholog. The server checks an API key on
every call, and shares the machine with its clients. Name parts to run only those.
"""

import multiprocessing
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Any
from unittest.mock import patch

import grpc
import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import ORTHOCAST, best_seconds, print_header, print_row
from benchmarks.release import importing_from, unpack_release
from orthocast.usecases.demo import DEMO_TISSUE, demo_experiment
from orthocast.usecases.effects import EFFECTS, measure_effects
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.v1.prediction_pb2 import PredictRequest
from orthocast.wire.table import frame_of, table_of
from orthocast_services.http.replies import TABLE_TYPES
from tests.servers import ADMIN_KEY, Http, server_process

SECONDS_UNDER_LOAD = 5
SERVICES = "ingestion", "effects", "prediction"


def serve_echo(replies: list[bytes], ports: Any) -> None:
    """The method `Reply0` returns the first of `replies`, and so on."""
    handlers = {
        f"Reply{at}": grpc.unary_unary_rpc_method_handler(lambda request, _, at=at: replies[at])
        for at in range(len(replies))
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


@cache
def inline_request(*fields: str) -> bytes:
    effects = orthocast.effects(demo_experiment()).drop(columns=["symbol", "effect"])
    experiment = Experiment(table=table_of(effects))
    message = PredictRequest(parent="projects/speed", experiment=experiment, tissue=DEMO_TISSUE)
    message.read_mask.paths.extend(fields)
    return message.SerializeToString()


def predictor(stack: ExitStack, server: Any, *fields: str) -> Callable[[], list[bytes]]:
    key = server.client(project="speed").create_key("reader")["secret"]
    method = connect(stack, server.address).unary_stream("/orthocast.v1.PredictionService/Predict")
    request = inline_request(*fields)
    return lambda: list(method(request, metadata=[("authorization", f"Bearer {key}")]))


def echo(stack: ExitStack, folder: Path, server: Any) -> None:
    whole, masked = predictor(stack, server), predictor(stack, server, "prediction")
    request, replies = inline_request(), [b"".join(whole()), b"".join(masked())]
    spawning = multiprocessing.get_context("spawn")
    ports = spawning.Queue()
    echo_server = spawning.Process(target=serve_echo, args=(replies, ports))
    echo_server.start()
    stack.callback(echo_server.kill)
    method = connect(stack, f"127.0.0.1:{ports.get()}").unary_unary
    echoes = {f"echo {at}": partial(method(f"/Echo/Reply{at}"), request) for at in (0, 1)}
    times = median_milliseconds({"whole": whole, "masked": masked, **echoes})
    print_header("Predict", "MB in", "MB out", "ms", "÷ echo of its bytes", "÷ echo of the whole")
    for at, name in enumerate(["whole", "masked"]):
        sizes, own = (len(request) / 1e6, len(replies[at]) / 1e6), times[name]
        print_row(name, *sizes, own, own / times[f"echo {at}"], own / times["echo 0"])


def released_server(stack: ExitStack, folder: Path) -> Any:
    with patch.dict(os.environ, importing_from(root := unpack_release(folder))):
        return stack.enter_context(server_process(root, *SERVICES, admin_key=ADMIN_KEY))


def throughput(stack: ExitStack, folder: Path, server: Any) -> None:
    """The two servers take turns, and each is given its better round."""
    servers = released_server(stack, folder), server
    print_header("clients", "release, requests/s", "requests/s", "ratio", "p50 ms", "p99 ms")
    for clients in 1, 8, 64:
        crowds = [[predictor(stack, each) for _ in range(clients)] for each in servers]
        rounds = [[latencies_under_load(crowd) for crowd in crowds] for _ in range(2)]
        (old, _), (new, waits) = (max(own, key=itemgetter(0)) for own in zip(*rounds, strict=True))
        print_row(clients, old, new, new / old, *np.percentile(waits, [50, 99]))


def whole_jobs(stack: ExitStack, folder: Path, server: Any) -> None:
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


def over_http(stack: ExitStack, folder: Path, server: Any) -> None:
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


def batch(stack: ExitStack, folder: Path, server: Any) -> None:
    """Each run has a new folder and a new project, so that it finds nothing done."""
    files = [folder / f"sample{number}.tsv" for number in range(30)]
    for number, file in enumerate(files):
        (demo_experiment() + number).to_csv(file, sep="\t")
    rows = {"id": [file.stem for file in files], "file": [file.name for file in files]}
    pd.DataFrame(rows).to_csv(manifest := folder / "manifest.csv", index=False)

    def run(*options: str) -> None:
        name = f"p{secrets.token_hex(6)}"
        variables = {"ORTHOCAST_API_KEY": ADMIN_KEY, "ORTHOCAST_PROJECT": name}
        command: list[Any] = [ORTHOCAST, "batch", manifest, "-o", folder / name, *options]
        subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)

    times = median_milliseconds(
        {"local": run, "server": partial(run, "--server", server.address)}, 5
    )
    print_header("batch", "local ms", "--server ms", "ratio")
    print_row(f"{len(files)} experiments", *times.values(), times["server"] / times["local"])


def many(stack: ExitStack, folder: Path, server: Any) -> None:
    """Each contrast is the demo's with noise added, stored by itself, and new to the cache."""
    client, base = server.client(), measure_effects(demo_experiment())
    rng = np.random.default_rng(0)

    def stored() -> str:
        noise = rng.normal(size=len(base.table))
        moved = {name: base.table[name] + noise for name in ("statistic", "effect", "log2fc")}
        return str(client.stored(EFFECTS, replace(base, table=base.table.assign(**moved))))

    names = [stored() for _ in range(1000)]

    def unstored(name: str) -> None:
        request = PredictRequest(parent=client.parent, experiment=Experiment(effects=name))
        frame_of(part.table for part in client.call(request))

    def each(call: Callable[[str], object], chosen: list[str]) -> float:
        return best_seconds(lambda: [call(name) is None for name in chosen], 1)

    together = best_seconds(partial(client.predict_many, names), 2)
    print_header("stored contrasts", "seconds", "1,000 in one call ÷ this")
    print_row("1,000 in one call", together, 1)
    for title, seconds in (
        ("100 calls of Translate", each(client.predict, names[:100])),
        ("100 calls of Predict", each(unstored, names[100:200])),
    ):
        print_row(title, seconds, together / seconds)


PARTS = {part.__name__: part for part in (echo, throughput, whole_jobs, over_http, batch, many)}


def main(*parts: str) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"admin_key": ADMIN_KEY, "http_listen": "127.0.0.1:0"}
        server = stack.enter_context(server_process(folder, *SERVICES, **settings))
        for name in parts or PARTS:
            with ExitStack() as own:
                PARTS[name](own, folder, server)


if __name__ == "__main__":
    main(*sys.argv[1:])
