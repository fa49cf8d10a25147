"""How much memory the process has, and how much of it one call or operation is promised."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from orthocast import limits
from orthocast_services.runtime.capacity import Capacity, Claim

MIB = 2**20
RESIDENT_BYTES = 640 * MIB  # the code, the bundled tables, and the few calls whose turn it is
CHILD_BYTES = 384 * MIB  # the same for each further process, with its cache
CHILD_CACHE_BYTES = 64 * MIB
LEAST_WORKING_BYTES = 128 * MIB  # enough to predict from an ordinary experiment
WORKING_COPIES = 4  # of a matrix, at the peak of parsing, storing or measuring it
UNCOUNTED_BYTES = MIB  # so that a small call, such as a delete, never waits for memory
CGROUP_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def available_bytes() -> int:
    """The container's limit, or the machine's memory if that is less."""
    texts = (path.read_text().strip() for path in map(Path, CGROUP_LIMITS) if path.exists())
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([machine, *(int(text) for text in texts if text.isdecimal())])


class Reservation:
    """Memory that is promised before it is allocated, and kept until the work ends.

    `checkpoint` raises if the work is no longer wanted. `waits` says whether to go on waiting.
    """

    def __init__(
        self,
        memory: Capacity,
        claim: Claim,
        checkpoint: Callable[[], None],
        waits: Callable[[], bool],
    ) -> None:
        self._memory, self._claim = memory, claim
        self._checkpoint, self._waits = checkpoint, waits
        self._needed: Counter[int] = Counter()  # by thread
        self._lock = threading.Lock()

    def add(self, size: int, *, at_once: bool = False) -> None:
        def waits() -> bool:
            self._checkpoint()
            return not at_once and self._waits()

        with self._lock:
            self._memory.grow(self._claim, self._needed.total() + size - UNCOUNTED_BYTES, waits)
            self._needed[threading.get_ident()] += size

    def needed(self) -> int:
        """By this thread."""
        return self._needed[threading.get_ident()]

    def return_to(self, needed: int) -> None:
        with self._lock:
            self._needed[threading.get_ident()] = needed
            self._memory.shrink(self._claim, max(self._needed.total() - UNCOUNTED_BYTES, 0))

    @contextmanager
    def passing(self) -> Iterator[None]:
        """Give back what this thread adds in the block, because none of its data outlives it."""
        before = self.needed()
        yield
        self.return_to(before)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Make room to work on the largest thing that each thread reads in the block."""
        largest: dict[int, int] = {}

        def supervise(size: int) -> None:
            self._checkpoint()
            if (more := size - largest.get(thread := threading.get_ident(), 0)) > 0:
                self.add(WORKING_COPIES * more)
                largest[thread] = size

        with limits.supervised(supervise):
            yield
