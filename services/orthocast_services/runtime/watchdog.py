"""Hangs up on callers that keep the server waiting."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Watchdog:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._since: dict[Callable[[], None], float] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def watching(self, hang_up: Callable[[], None]) -> Iterator[None]:
        """Calls `hang_up`, on another thread, if the block takes too long."""
        self._since[hang_up] = time.monotonic()
        try:
            yield
        finally:
            self._since.pop(hang_up, None)

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(self._seconds / 10):
            for hang_up, since in self._since.copy().items():
                if time.monotonic() - since > self._seconds:
                    hang_up()
