"""Timing and memory measures that the benchmarks share."""

import compileall
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
DATA = REPOSITORY.parent / "shared" / "data"
ORTHOCAST = Path(sys.executable).with_name("orthocast")
IMPORT_PANDAS = sys.executable, "-c", "import pandas"


def compile_source() -> None:
    """As installing would, so that no process is timed compiling."""
    for part in "shared", "services":
        compileall.compile_dir(REPOSITORY / part, quiet=1)


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs: other load on the machine only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process_cost(command: Sequence[str | Path]) -> tuple[float, float]:
    """The seconds and peak resident megabytes of a whole process, which must succeed."""
    # A child inherits its parent's peak, so a small process stands between this one and it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-S", "-c", launcher, *command], capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1024


def peak_megabytes(command: Sequence[str | Path]) -> float:
    return process_cost(command)[1]


def process_seconds(command: Sequence[str | Path], repeats: int = 5) -> float:
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def print_row(*cells: object) -> None:
    """One row of a Markdown table, ready for docs/performance.md."""
    texts = (
        (f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}") if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
