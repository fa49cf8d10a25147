"""Moderated t against R's limma, and edgeR with voom, on the same simulated matrices.

Both sides start from a matrix in memory and end with a table of t, p and q. "Whole job" adds what
R is not asked to do: identifying genes, accounting for every row, and checking the samples.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import best_seconds, peak_megabytes, print_header, print_row
from orthocast.science.arrays import Floats
from orthocast.science.dataset import Contrast, Dataset
from orthocast.science.effects import normalisation
from orthocast.science.effects.design import two_group_design
from orthocast.science.effects.moderated import moderated_t
from orthocast.science.effects.significance import p_to_q
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.genes import gene_table

GENES = 25_000
LARGE = (60_000, 2_000)
PEER = """
suppressMessages(library(edgeR))
a <- commandArgs(TRUE); n <- as.integer(a[2]); genes <- file.size(a[1]) / 8 / n
x <- matrix(readBin(a[1], "double", genes * n), genes)
design <- cbind(1, rep(1:0, each = n / 2))
job <- function() {
  if (a[3] == "counts") {
    y <- DGEList(x)
    x <- voom(calcNormFactors(y[filterByExpr(y, design), , keep.lib.sizes = FALSE]), design)
  }
  topTable(eBayes(lmFit(x, design)), 2, Inf, sort.by = "none")
}
seconds <- function() { start <- Sys.time(); job(); as.numeric(Sys.time() - start, units = "secs") }
cat(min(replicate(as.integer(a[4]), seconds())))
"""


def simulate(scale: str, genes: int, samples: int) -> Floats:
    """(samples, genes), filled a sample at a time so that no temporary is large."""
    random = np.random.default_rng(0)
    level, spread = random.normal(6, 3, genes), random.gamma(4, 0.1, genes)
    values = np.empty((samples, genes))
    for sample in values:
        logs = random.normal(level, spread)
        sample[:] = random.poisson(2**logs) if scale == "counts" else logs + 6
    return values


def as_dataset(values: Floats) -> Dataset:
    samples, genes = values.shape
    known = gene_table().genes.query("species == 'mouse'")["symbol"].tolist()
    ids = (known + [f"Novel{number}" for number in range(genes)])[:genes]
    names = [f"{'d' if 2 * i < samples else 'c'}_{i}" for i in range(samples)]
    return Dataset("matrix", pd.DataFrame(values.T, index=ids, columns=names, copy=False))


def statistics_only(values: Floats, scale: str) -> None:
    group = ("",) * (len(values) // 2)
    design, _ = two_group_design(Contrast(group, group))
    libraries = None
    if scale == "counts":
        values = values.compress(normalisation.well_counted(values, len(group)), axis=1)
        libraries = normalisation.effective_libraries(values)
        normalisation.to_log_cpm(values, libraries)
    p_to_q(moderated_t(values, design, libraries)[0].pvalue)


def peer_seconds(values: Floats, scale: str, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        matrix, script = Path(folder, "matrix"), Path(folder, "peer.R")
        values.tofile(matrix)
        script.write_text(PEER)
        command = ["Rscript", str(script), str(matrix), str(len(values)), scale, str(repeats)]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)


def compare(scale: str, peer: str, samples: int) -> None:
    values = simulate(scale, GENES, samples)
    dataset = as_dataset(values)
    repeats = 15 if samples < 100 else 2
    theirs = peer_seconds(values, scale, repeats)
    same = best_seconds(lambda: statistics_only(values, scale), repeats)
    whole = best_seconds(lambda: measure_effects(dataset), repeats)
    print_row(peer, samples, 1e3 * theirs, 1e3 * same, theirs / same, 1e3 * whole, theirs / whole)


def many_contrasts(scale: str) -> None:
    """Thirteen arms of three, against one contrast of all the samples, and one of six of them."""
    values = as_dataset(simulate(scale, GENES, 39)).values.round(4)
    names = [f"arm{i // 3}_{i}" for i in range(39)]
    dataset = Dataset("matrix", values.set_axis(names, axis=1))
    with tempfile.TemporaryDirectory() as folder:
        dataset.values.to_csv(file := Path(folder, "matrix.tsv"), sep="\t")
        for place, source in ("a file", file), ("memory", dataset):
            jobs = (
                partial(orthocast.contrasts, source, control="arm0"),
                partial(orthocast.effects, source, case=names[3:], control=names[:3]),
                partial(orthocast.effects, source, case=names[3:6], control=names[:3]),
            )
            twelve, whole, pair = (1e3 * best_seconds(job) for job in jobs)
            print_row(f"{scale}, from {place}", twelve, whole, twelve / whole, pair, twelve / pair)


def main() -> None:
    print_header("peer", "samples", "R, ms", "same work, ms", "ratio", "whole job, ms", "ratio")
    for scale, peer in (("counts", "edgeR and voom"), ("log", "limma")):
        for samples in (6, 600):
            compare(scale, peer, samples)

    print_header("values", "twelve, ms", "one, ms", "ratio", "one of six samples, ms", "ratio")
    for scale in ("counts", "log"):
        many_contrasts(scale)

    size = LARGE[0] * LARGE[1] * 8 / 2**20
    print_header(f"{LARGE[0]:,} by {LARGE[1]:,}", "peak of the process, MB", "times the matrix")
    for scale in ("counts", "log"):
        peak = peak_megabytes([sys.executable, "-m", "benchmarks.effects", scale])
        print_row(scale, peak, peak / size)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure_effects(as_dataset(simulate(sys.argv[1], *LARGE)))
    else:
        main()
