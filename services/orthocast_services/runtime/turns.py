"""Whose calls compute now. Calls that ran all at once would share the processor by their number."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

ACTIVE_SECONDS = 1  # a project still counts between one of its calls and the next
PACE_SECONDS = 0.02  # between a flood's calls: most of a small call's cost falls outside its turn
POLL_SECONDS = 1
# Array code lets go of the interpreter's lock thousands of times in a call. At Python's 5 ms to get
# it back from a busy thread, a turn would be worth nothing.
SWITCH_SECONDS = 0.0002


@dataclass
class _Line:
    waiting: deque[threading.Event] = field(default_factory=deque)
    starts: list[float] = field(default_factory=list)  # of the calls that run, oldest first
    last_start: float = 0
    last_end: float = 0

    @property
    def demand(self) -> int:
        return len(self.waiting) + len(self.starts)

    def wake(self) -> None:
        if self.waiting:
            self.waiting[0].set()


class Turns:
    """Each project's calls start in order. None runs more at once than the lightest project."""

    def __init__(self, total: int) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self._total = total
        self._lines: dict[str, _Line] = {}
        self._lock = threading.Lock()

    def take(self, project: str, checkpoint: Callable[[], None]) -> Callable[[], None]:
        """Wait for a turn, unless `checkpoint` raises first. Returns what ends the turn."""
        called = threading.Event()
        with self._lock:
            line = self._lines.setdefault(project, _Line())
            line.waiting.append(called)
        try:
            while True:
                with self._lock:
                    called.clear()
                    is_first, start = line.waiting[0] is called, time.monotonic()
                    if is_first and self._has_room(line, start):
                        line.starts.append(start)
                        line.last_start = start
                        break
                called.wait(PACE_SECONDS if is_first else POLL_SECONDS)
                checkpoint()
        finally:
            with self._lock:
                line.waiting.remove(called)
                line.wake()

        def end() -> None:
            with self._lock:
                line.starts.remove(start)
                line.last_end = time.monotonic()
                line.wake()

        return end

    def _has_room(self, line: _Line, now: float) -> bool:
        self._lines = {
            project: each
            for project, each in self._lines.items()
            if each.demand or now - each.last_end < ACTIVE_SECONDS
        }
        demands = [each.demand for each in self._lines.values()]
        is_flood = line.demand > self._total * max(1, min(demands))
        if is_flood and len(demands) > 1 and now - line.last_start < PACE_SECONDS:
            return False
        excess = len(line.starts) + 1 - max(1, min(self._total // len(demands), *demands))
        # Long calls must not shut out their project's short ones, so more start, ever more slowly.
        return excess <= 0 or now - line.starts[-1] > excess**2
