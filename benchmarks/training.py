"""FIT's trainer against scikit-learn and glmnet, and whole runs against the release.

The pairs are simulated at the paper's size: 16,491 genes, 170 pairs, 15% of the values missing.
Everyone tries 100 penalties in 10 folds and fits 100 resamples. The peers do a sample of the genes.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import (
    DATA,
    ORTHOCAST,
    best_seconds,
    compile_source,
    peak_megabytes,
    print_header,
    print_row,
    process_seconds,
)
from benchmarks.release import released_command, unpack_release
from orthocast.runner import EVERY_CORE, ONE_THREAD, usable_cores
from orthocast.science.arrays import Floats
from orthocast.science.translate.fit import fit
from orthocast.usecases.compendium import COMPENDIUM
from scripts.build_starter_model import public_compendium

GENES, PAIRS, PEER_GENES = 16_491, 170, 30


def simulate(pairs: int, genes: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    mouse, human = rng.standard_normal((2, pairs, genes), dtype=np.float32)
    human += rng.normal(0, 0.3, genes) + rng.normal(0.2, 0.3, genes).astype(np.float32) * mouse
    mouse[rng.random(mouse.shape, dtype=np.float32) < 0.15] = np.nan
    return mouse, human


def scikit_learn(mouse: Floats, human: Floats) -> None:
    from sklearn.linear_model import Lasso, LassoCV

    rng = np.random.default_rng(0)
    for m, h in zip(mouse.T, human.T, strict=True):
        seen = np.isfinite(m)
        x, y = np.c_[np.ones(seen.sum()), m[seen]], (h - m)[seen].astype(float)
        tuned = LassoCV(alphas=100, cv=10, fit_intercept=False).fit(x, y)
        errors, best = tuned.mse_path_.mean(axis=1), tuned.mse_path_.mean(axis=1).argmin()
        penalty = tuned.alphas_[errors <= errors[best] + tuned.mse_path_[best].std() / 3].max()
        for rows in rng.integers(len(y), size=(100, len(y))):
            Lasso(penalty, fit_intercept=False).fit(x[rows], y[rows])


def glmnet_seconds_per_gene(mouse: Floats, human: Floats, folder: Path) -> float:
    paths = folder / "mouse.tsv", folder / "human.tsv"
    for path, values in zip(paths, (mouse, human), strict=True):
        np.savetxt(path, values)
    script = Path(__file__).with_name("glmnet_peer.R")
    return float(subprocess.check_output(["Rscript", script, *paths]))


def against_peers(folder: Path) -> None:
    mouse, human = simulate(PAIRS, GENES)
    sample = mouse[:, :PEER_GENES], human[:, :PEER_GENES]
    ours = best_seconds(partial(fit, mouse, human, seed=0, runner=ONE_THREAD), 9) / GENES
    print_header("trainer", "µs per gene and core", "times slower than Orthocast")
    for name, seconds in {
        "Orthocast": ours,
        "scikit-learn": best_seconds(partial(scikit_learn, *sample), 2) / PEER_GENES,
        "glmnet": glmnet_seconds_per_gene(*sample, folder),
    }.items():
        print_row(name, 1e6 * seconds, seconds / ours)


def growth() -> None:
    print_header("pairs", "genes", "seconds, 1 core", f"seconds, {usable_cores()} cores", "peak MB")
    for pairs, genes in (PAIRS, GENES), (10 * PAIRS, GENES), (PAIRS, 10 * GENES):
        work = partial(fit, *simulate(pairs, genes), seed=0)
        seconds = [best_seconds(partial(work, runner=r), 3) for r in (ONE_THREAD, EVERY_CORE)]
        program = f"from benchmarks.training import *; fit(*simulate({pairs}, {genes}), seed=0)"
        print_row(
            f"{pairs:,}", f"{genes:,}", *seconds, peak_megabytes([sys.executable, "-c", program])
        )


def against_release(folder: Path) -> None:
    """Each works on the real studies that it can read: the release knows only mice and diseases."""
    compile_source()
    release, studies = released_command(unpack_release(folder)), DATA / "studies"
    build = ["compendium", "build", studies / "studies.tsv", "--pairs", studies / "pairs.tsv", "-o"]
    ours, theirs = folder / "ours", folder / "theirs"
    print_header("command", "contrasts", "s", "the release: contrasts", "s", "times faster")

    def compare(name: str, own: list[str | Path], released: list[str | Path]) -> None:
        runs = 2 if name == "train" else 1  # the first compiles the solver
        seconds = [process_seconds(each, runs) for each in ([ORTHOCAST, *own], release + released)]
        sizes = [len(COMPENDIUM.load(path).studies) for path in (ours, theirs)]
        print_row(f"`{name}`", sizes[0], seconds[0], sizes[1], seconds[1], seconds[1] / seconds[0])

    compare("compendium build", [*build, ours], [*build, theirs])
    COMPENDIUM.save(public_compendium(DATA), ours)
    for verb in "train", "evaluate":
        compare(verb, *([verb, path, "-o", folder / "output.json"] for path in (ours, theirs)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        against_peers(Path(folder))
        growth()
        against_release(Path(folder))


if __name__ == "__main__":
    main()
