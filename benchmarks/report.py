"""The colitis study's report: its size, what it adds to `orthocast predict`, and its opening."""

import resource
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.measure import (
    DATA,
    ORTHOCAST,
    compile_source,
    print_header,
    print_row,
    process_seconds,
)
from tests.browsers import launch

ROUNDS = 5
COLITIS = DATA / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz"
AFTER_PAINT = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def timed(command: list[str | Path]) -> tuple[float, float]:
    """Seconds on the clock and on the CPU."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = process_seconds(command, 1)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def opening_ms(browser: Browser, report: Path) -> float:
    """From the start of navigation until every figure is painted, with nothing cached."""
    with browser.new_page() as page:
        page.goto(report.as_uri())
        return float(page.evaluate(f"{AFTER_PAINT}.then(() => performance.now())"))


def main() -> None:
    compile_source()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        reports = Path(folder, "plain.html"), Path(folder, "pathways.html")
        predict = [ORTHOCAST, "predict", COLITIS, "-o", Path(folder, "prediction.tsv")]
        commands = {
            "`predict`": predict,
            "with `--report`": [*predict, "--report", reports[0]],
            "and the GO sets": [*predict, "--report", reports[1], "--gene-sets", "go"],
        }
        times = np.min([list(map(timed, commands.values())) for _ in range(ROUNDS)], axis=0)
        browser = launch(playwright, "chromium")
        pages = [
            (report.stat().st_size / 1e6, min(opening_ms(browser, report) for _ in range(ROUNDS)))
            for report in reports
        ]
    print_header("command", "ms", "CPU ms", "added CPU over `predict`'s", "MB", "opens in, ms")
    for name, (clock, cpu), page in zip(commands, times, [("", ""), *pages], strict=True):
        print_row(name, 1000 * clock, 1000 * cpu, cpu / times[0, 1] - 1, *page)


if __name__ == "__main__":
    main()
