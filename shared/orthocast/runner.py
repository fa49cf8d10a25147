"""Where long work runs, and who hears of its progress."""

import math
import os
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from orthocast.cluster.settings import chosen_cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total). Raising from it cancels the work."""


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Those that the process may run on, and no more than its container's limit, rounded up."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    files = (cgroup / name for name in ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
    match [word for file in files if file.exists() for word in file.read_text().split()]:
        case [quota, period] if quota.isdecimal():
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from fighting a runner for cores, and its rounding from varying with their number.

    The limit holds for the whole process, so overlapping users share it and the last one lifts it.
    """
    from threadpoolctl import threadpool_limits

    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


@dataclass(frozen=True)
class Runner:
    """Maps a function over shards of work.

    With a number of `threads`, the work stays in this process. Without, it goes to the Dask cluster
    that ORTHOCAST_DASK_SCHEDULER names or, if there is none, to every core.
    """

    threads: int | None = None
    progress: Progress = lambda stage, done, total: None

    def here(self) -> "Runner":
        """For work that needs what only this process has, or is not worth the journey."""
        return replace(self, threads=self.threads or usable_cores())

    def map(
        self, stage: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Results in the order of `items`, or the first of their errors.

        For a cluster, `function` must be importable, or a partial of such a function. What all
        items share belongs in that partial, which travels to each worker once.
        """
        results: list[Result] = []
        self.progress(stage, 0, len(items))
        if items:
            with closing(self._batches(partial(_on_one_core, function), items)) as batches:
                for batch in batches:
                    results += batch
                    self.progress(stage, len(results), len(items))
        return results

    def _batches(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[list[Result], None, None]:
        if self.threads is None and (cluster := chosen_cluster()):
            from orthocast.cluster.mapping import map_on

            yield from map_on(cluster, function, items)
            return
        pool = ThreadPoolExecutor(self.threads or usable_cores())
        context = copy_context()  # so that the shards answer to whoever supervises this thread
        with one_blas_thread():  # held throughout, because it is slow to take and lift
            try:
                results = pool.map(lambda item: context.copy().run(function, item), items)
                yield from ([result] for result in results)
            finally:
                pool.shutdown(cancel_futures=True)


def _on_one_core(function: Callable[[Item], Result], item: Item) -> Result:
    with one_blas_thread():
        return function(item)


EVERY_CORE = Runner()
ONE_THREAD = Runner(threads=1)
