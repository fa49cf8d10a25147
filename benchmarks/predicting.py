"""`orthocast predict` as a whole process, against starting Python and importing pandas.

The inputs are simulated whole-genome matrices, written as a scientist would have them.
"""

import compileall
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import ORTHOCAST, best_seconds, print_header, print_row, process_seconds
from orthocast.usecases.genes import gene_table

ROUNDS = 10
WITH_ATLAS = "predict", "targets", "compare"


def simulate(samples: int, scale: str, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng([samples, seed])
    genes = gene_table().genes.query("species == 'mouse'")["symbol"]
    diseased = np.arange(samples) % 2
    levels = rng.normal(7, 2.5, (len(genes), 1)) + rng.normal(0, 0.4, (len(genes), 1)) * diseased
    levels += rng.normal(0, 0.3, levels.shape)
    values = rng.poisson(2**levels) if scale == "counts" else levels.round(4)
    names = [f"{'cd'[side]}_{number}" for number, side in enumerate(diseased)]
    return pd.DataFrame(values, pd.Index(genes, name="gene"), names)


def main() -> None:
    compileall.compile_dir(Path(orthocast.__file__).parent, quiet=1)  # as installing would
    print_header("input", "in Python, ms", "process, ms", "`import pandas`, ms", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "matrix.tsv"), Path(folder, "prediction.tsv")
        for samples, scale in (10, "counts"), (10, "log values"), (100, "counts"):
            matrix = simulate(samples, scale)
            matrix.to_csv(path, sep="\t")
            commands = (
                [ORTHOCAST, "predict", path, "-o", output],
                [sys.executable, "-c", "import pandas"],
            )
            rounds = [[process_seconds(command, 1) for command in commands] for _ in range(ROUNDS)]
            ours, pandas = 1000 * np.min(rounds, axis=0)
            warm = 1000 * best_seconds(partial(orthocast.predict, path))
            print_row(f"{len(matrix):,} × {samples} {scale}", warm, ours, pandas, ours / pandas)

        simulate(10, "counts").to_csv(path, sep="\t")
        verbs = [["predict"], ["compare"], *([verb, "--disease", "nash"] for verb in WITH_ATLAS)]
        commands = [[ORTHOCAST, *verb, path, "-o", output] for verb in verbs]
        rounds = [[process_seconds(command, 1) for command in commands] for _ in range(ROUNDS)]
        times = 1000 * np.min(rounds, axis=0)
        print_header("command", "process, ms", "ratio to `predict`")
        for verb, time in zip(verbs, times, strict=True):
            print_row(" ".join(verb), time, time / times[0])


if __name__ == "__main__":
    main()
