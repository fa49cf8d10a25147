"""Testing Reactome in real colitis: against `predict`, GSEApy's prerank and limma's camera."""

import subprocess
import tempfile
from pathlib import Path

import gseapy
import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import (
    DATA,
    ORTHOCAST,
    best_seconds,
    compile_source,
    print_header,
    print_row,
    process_seconds,
)
from orthocast.science.pathways.camera import change_pvalues, set_tests
from orthocast.usecases.genesets import open_pathways
from tests.gene_sets import write_gmt

COLITIS = DATA / "studies" / "mouse_ibd_GSE131032_dss_d7_8.tsv.gz"
REACTOME = DATA / "genesets" / "ReactomePathways.gmt"


def compare(job: str, ours: float, peer: str, theirs: float) -> None:
    print_row(job, 1000 * ours, peer, 1000 * theirs, theirs / ours)


def whole_processes() -> None:
    compile_source()
    predict = process_seconds([ORTHOCAST, "predict", COLITIS])
    for name, sets in ("bundled", "reactome"), ("a GMT file", REACTOME):
        ours = process_seconds([ORTHOCAST, "pathways", COLITIS, "--gene-sets", sets])
        compare(f"the command, {name}", ours, "`predict`", predict)


def tests_alone(folder: Path) -> None:
    """Each tests one ranking, on the same genes and sets."""
    counts = pd.read_table(COLITIS, index_col=0).groupby(level=0).sum()
    genes = orthocast.predict(COLITIS)
    genes = genes[genes["mouse_symbol"].isin(counts.index)].reset_index(drop=True)
    symbols, effect = genes["mouse_symbol"].to_numpy(), genes["mouse_effect"].to_numpy()
    pvalue = orthocast.effects(COLITIS).groupby("symbol")["pvalue"].min()[symbols].to_numpy()
    sets = open_pathways(REACTOME, genes).testable(np.arange(len(genes)))
    ours = best_seconds(lambda: set_tests(effect, sets, change_pvalues(effect, pvalue, sets)))

    members = np.split(symbols[sets.genes], sets.starts[1:])
    lists = {name: list(names) for name, names in zip(sets.names, members, strict=True)}
    job, ranking = f"{len(lists):,} sets", pd.Series(effect, symbols)
    compare(job, ours, "`prerank`", best_seconds(lambda: gseapy.prerank(ranking, lists), 1))
    counts.loc[symbols].to_csv(folder / "counts.tsv", sep="\t")
    files = folder / "counts.tsv", write_gmt(folder / "sets.gmt", lists)
    printed = subprocess.check_output(
        ["Rscript", Path(__file__).with_name("camera_peer.R"), *files]
    )
    for peer, seconds in zip(("`camera`", "`cameraPR`"), printed.split(), strict=True):
        compare(job, ours, peer, float(seconds))


if __name__ == "__main__":
    print_header("job", "ours, ms", "peer", "its ms", "its time over ours")
    whole_processes()
    with tempfile.TemporaryDirectory() as scratch:
        tests_alone(Path(scratch))
