"""Commands as whole processes, against `import pandas`, the release and `predict`.

The inputs are simulated whole-genome matrices, written as a scientist would have them.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import (
    IMPORT_PANDAS,
    ORTHOCAST,
    compile_source,
    print_header,
    print_row,
    process_seconds,
)
from benchmarks.release import released_command, unpack_release
from orthocast.usecases.genes import gene_table

ROUNDS = 10
IN_RELEASE = "--help", "predict"
COMMANDS = (
    *IN_RELEASE,
    "predict --disease nash",
    "targets --disease nash",
    "compare --disease nash",
    "compare",
)


def simulate(samples: int, scale: str, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng([samples, seed])
    genes = gene_table().genes.query("species == 'mouse'")["symbol"]
    diseased = np.arange(samples) % 2
    levels = rng.normal(7, 2.5, (len(genes), 1)) + rng.normal(0, 0.4, (len(genes), 1)) * diseased
    levels += rng.normal(0, 0.3, levels.shape)
    values = rng.poisson(2**levels) if scale == "counts" else levels.round(4)
    names = [f"{'cd'[side]}_{number}" for number, side in enumerate(diseased)]
    return pd.DataFrame(values, pd.Index(genes, name="gene"), names)


def main(folder: Path) -> None:
    compile_source()
    simulate(10, "counts").to_csv(matrix := folder / "matrix.tsv", sep="\t")
    release = released_command(unpack_release(folder))

    def arguments(command: str) -> list[str | Path]:
        return [*command.split(), matrix, "-o", folder / "output.tsv"]

    commands = {
        "`import pandas`": IMPORT_PANDAS,
        **{f"`{each}`": [ORTHOCAST, *arguments(each)] for each in COMMANDS},
        **{f"`{each}` of the release": [*release, *arguments(each)] for each in IN_RELEASE},
    }
    rounds = [[process_seconds(each, 1) for each in commands.values()] for _ in range(ROUNDS)]
    times = dict(zip(commands, 1000 * np.min(rounds, axis=0), strict=True))
    print_header("on 10 samples", "ms", "÷ `import pandas`", "÷ `predict`")
    for name, time in times.items():
        print_row(name, time, time / times["`import pandas`"], time / times["`predict`"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
