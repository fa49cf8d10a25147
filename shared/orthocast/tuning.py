"""What `orthocast` and `orthocast-server` set for their own process, as a library must not."""

import ctypes
import os


def tune_process(heaps: int = 2) -> None:
    """Call it before NumPy is imported. Threads share the `heaps`, and each keeps spare memory."""
    # Or BLAS's idle threads spin after each product, on cores that other work needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Arrow's own allocator keeps a heap for each thread that ever used it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    _keep_freed_memory(heaps)


def _keep_freed_memory(heaps: int) -> None:
    """glibc returns each large block at once, and faulting it in again is a quarter of a job."""
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(trim_threshold, 128 * 2**20)
        mallopt(mmap_threshold, 16 * 2**20)
        mallopt(arena_max, heaps)
