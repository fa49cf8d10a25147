"""What one admitted call holds of its process: a place, memory, and at times a turn to compute."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from orthocast_services.runtime.memory import Reservation
from orthocast_services.runtime.process import Process

MEMORY_WAIT_SECONDS = 60


class Ticket:
    """All is counted against `account`, as a rule the project, and given back with `cleanup`."""

    def __init__(
        self, process: Process, account: str, checkpoint: Callable[[], None], cleanup: ExitStack
    ) -> None:
        self._process, self._account, self._checkpoint = process, account, checkpoint
        self._end_turn: Callable[[], None] | None = None
        self._waiting_since: float | None = None
        self._artifacts: set[str] = set()
        self._lock = threading.Lock()  # a call's threads share its one turn
        cleanup.enter_context(process.calls.claim(account, 1))
        self._buffered = cleanup.enter_context(process.buffers.claim(account))
        claim = cleanup.enter_context(process.memory.claim(account))
        self.memory = Reservation(process.memory, claim, checkpoint, self._waits)

    def expect(self, size: int) -> None:
        """Refuse now what `hold` could never allow. A mere declaration takes no room."""
        self._process.buffers.check(size)
        self._process.memory.check(size)

    def hold(self, size: int, artifact: str = "") -> None:
        """An `artifact` is among the buffered bytes once, however many parts of the call use it."""
        with self._lock:
            if artifact not in self._artifacts:
                self._process.buffers.grow(self._buffered, self._buffered.amount + size)
            if artifact:
                self._artifacts.add(artifact)
        self.memory.add(size)

    @contextmanager
    def computing(self) -> Iterator[None]:
        self.take_turn()
        try:
            yield
        finally:
            self.give_turn()

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Within `computing`: let others compute while this call waits for the network."""
        self.give_turn()
        yield
        self.take_turn()

    def take_turn(self) -> None:
        with self._lock:
            if not self._end_turn:
                self._end_turn = self._process.turns.take(self._account, self._checkpoint)

    def give_turn(self) -> None:
        with self._lock:
            if end := self._end_turn:
                self._end_turn = None
                end()

    def _waits(self) -> bool:
        self._waiting_since = self._waiting_since or time.monotonic()
        return time.monotonic() - self._waiting_since < MEMORY_WAIT_SECONDS
