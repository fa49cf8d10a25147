"""One project's predictions on a quiet server, and while another project floods it.

The experiment is the demo's: simulated counts for every ortholog. A prediction is the whole job,
from the file to the table. The flood comes from another process, on the server's machine.
"""

import multiprocessing
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measure import best_seconds, print_header, print_row
from orthocast.client import Client
from orthocast.errors import LimitError
from orthocast.usecases.demo import demo_experiment
from tests.overload import stalled_uploads, wide_counts
from tests.servers import ADMIN_KEY, server_process

CLIENTS, PREDICTIONS = 64, 21
FLOODS = "predictions", "large uploads", "oversized uploads", "lists", "stalled uploads"


def flood(kind: str, address: str, key: str, file: Path, started: Any) -> None:
    client = Client(address, project="flood", api_key=key)
    if kind == "stalled uploads":
        with stalled_uploads(address, key, "flood", 256):
            started.set()
            threading.Event().wait()
    job: Callable[[], object] = partial(client.list, "datasets")
    if kind == "predictions":
        job = partial(client.predict, file)
    elif kind.endswith("uploads"):
        job = partial(client.upload, wide_counts(500 if kind == "large uploads" else 7000))

    def repeat() -> None:
        while True:
            with suppress(LimitError):
                job()

    for _ in range(CLIENTS):
        threading.Thread(target=repeat).start()
    started.set()


@contextmanager
def flooding(*arguments: Any) -> Iterator[None]:
    spawning = multiprocessing.get_context("spawn")
    started = spawning.Event()
    process = spawning.Process(target=flood, args=(*arguments, started))
    process.start()
    try:
        if not started.wait(300):
            raise TimeoutError("The flood did not start.")
        time.sleep(2)
        yield
    finally:
        process.kill()


def milliseconds(client: Client, file: Path) -> float:
    predict = partial(client.predict, file)
    return 1000 * median(best_seconds(predict, 1) for _ in range(PREDICTIONS))


def main(*floods: str) -> None:
    services = "ingestion", "effects", "prediction"
    with (
        tempfile.TemporaryDirectory() as folder,
        server_process(Path(folder), *services, admin_key=ADMIN_KEY, memory_bytes=2**32) as server,
    ):
        demo_experiment().to_csv(file := Path(folder) / "counts.tsv", sep="\t")
        ours, theirs = (
            server.client(project=project).create_key("submitter")["secret"]
            for project in ("quiet", "flood")
        )
        client = server.client(project="quiet", api_key=ours)
        print_header("flood of", "quiet ms", "flooded ms", "ratio")
        for kind in floods or FLOODS:
            quiet = milliseconds(client, file)
            with flooding(kind, server.address, theirs, file):
                flooded = milliseconds(client, file)
            print_row(kind, quiet, flooded, flooded / quiet)


if __name__ == "__main__":
    main(*sys.argv[1:])
