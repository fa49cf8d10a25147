"""Mapping a function over items on a Dask cluster."""

import pickle
import time
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from sys import getsizeof
from typing import Any, TypeVar

from distributed import Client, KilledWorker, wait

from orthocast.cluster.settings import SCHEDULER, Cluster
from orthocast.errors import PreconditionError, UnavailableError
from orthocast.version import VERSION

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 120  # long enough for a killed worker's pod to come back
RESULTS_PER_FETCH = 64
# These bound what the caller, the scheduler and the workers hold, however many or large the items.
TASKS_AHEAD = 1024
BYTES_AHEAD = 2**27

# The shared function is large on purpose; see `_submit`.
warnings.filterwarnings("ignore", "Sending large graph")


class Parcel:
    """A pickled value, which Dask can neither take apart nor quote in a log."""

    def __init__(self, value: object) -> None:
        self._version, self._content = VERSION, pickle.dumps(value, protocol=5)

    def __sizeof__(self) -> int:
        return len(self._content)

    def open(self) -> Any:
        if self._version != VERSION:
            raise UnavailableError(
                "CLUSTER_VERSION",
                f"Orthocast {self._version} sent work to a Dask worker that runs {VERSION}.",
            )
        return pickle.loads(self._content)


def map_on(
    cluster: Cluster, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[list[Result]]:
    """Batches of results, in order. An empty one comes each idle second, so the caller can stop.

    Leaving closes the connection, on which the scheduler drops the rest of the work.
    """
    try:
        with Client(
            cluster.url, security=cluster.security(), timeout=CONNECT_SECONDS, set_as_default=False
        ) as client:
            yield from _collect(client, _submit(client, function, items))
    except KilledWorker as error:
        raise PreconditionError(
            "WORKERS_DIED", "Several Dask workers died on one task; they may need more memory."
        ) from error
    except _TaskError as failure:
        raise failure.args[0] from None
    except (OSError, CancelledError) as error:
        raise UnavailableError(
            "CLUSTER_UNAVAILABLE",
            f"The Dask scheduler at {cluster.address} does not answer, or refuses the "
            f"certificate; check {SCHEDULER} and ORTHOCAST_DASK_TLS_*.",
        ) from error


class _TaskError(Exception):
    """Carries the function's own error, even an OSError, past the handling of Dask's."""


def _submit(
    client: Client, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Any, int]]:
    """A future and a size for each item. Left to itself, Dask would run them in any order."""
    # As the result of a task, the function is copied from worker to worker once each. Unlike
    # scattered data, it can also be made again if every worker that held it dies.
    shared = client.submit(Parcel.open, Parcel(function), pure=False)
    for place, item in enumerate(items):
        parcel = Parcel(item)
        yield client.submit(_run, shared, parcel, priority=-place, pure=False), getsizeof(parcel)


def _run(function: Callable[[Any], object], item: Parcel) -> Parcel:
    """The result or the error. Raised here, an error would put users' text in the worker's log."""
    try:
        return Parcel(function(item.open()))
    except Exception as error:
        error.add_note(f"On a Dask worker:\n{''.join(traceback.format_tb(error.__traceback__))}")
        return Parcel(_TaskError(error))


def _collect(client: Client, tasks: Iterator[tuple[Any, int]]) -> Iterator[list[Any]]:
    pending: deque[tuple[Any, int]] = deque()
    last_alive = time.monotonic()
    while _top_up(pending, tasks):
        yield (results := _take_finished(client, pending))
        if results or client.nthreads():
            last_alive = time.monotonic()
        elif time.monotonic() > last_alive + WORKERLESS_SECONDS:
            raise UnavailableError("NO_WORKERS", "The Dask scheduler has no workers; start some.")


def _top_up(pending: deque[tuple[Any, int]], tasks: Iterator[tuple[Any, int]]) -> bool:
    """Submit tasks up to the bounds, and say whether any is pending."""
    room = BYTES_AHEAD - sum(size for _, size in pending)
    while room > 0 and len(pending) < TASKS_AHEAD and (task := next(tasks, None)):
        pending.append(task)
        room -= task[1]
    return bool(pending)


def _take_finished(client: Client, pending: deque[tuple[Any, int]]) -> list[Any]:
    """The results at the head of `pending`, which the workers may then forget."""
    with suppress(TimeoutError), client.as_current():
        wait(pending[0][0], timeout=1)
    finished: list[Any] = []
    while pending and pending[0][0].done() and len(finished) < RESULTS_PER_FETCH:
        finished.append(pending.popleft()[0])
    results = [parcel.open() for parcel in client.gather(finished)]
    if failures := [result for result in results if isinstance(result, _TaskError)]:
        raise failures[0]
    return results
