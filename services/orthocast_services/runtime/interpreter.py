"""What each of a server's processes sets for itself."""

import ctypes
import warnings
from typing import Any


def prepare_interpreter(log: Any) -> None:
    # A warning's text may quote a user's data.
    warnings.showwarning = lambda message, category, filename, lineno, file=None, line=None: (
        log.warning("warning", type=category.__name__, place=f"{filename}:{lineno}")
    )
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """glibc returns each large block at once, and faulting it in again is a quarter of a call."""
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(trim_threshold, 128 * 2**20)
        mallopt(mmap_threshold, 16 * 2**20)
        mallopt(arena_max, 2)
