"""The memory of reading a large matrix of simulated counts, and writing tables, against pandas."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import best_seconds, peak_megabytes, print_header, print_row
from orthocast.formats.writing import write_table

GENES = 60_000


def simulate(path: Path, samples: int) -> None:
    """Repeats a block of rows under new gene names, so that making the file takes little."""
    counts = np.random.default_rng(0).negative_binomial(1, 0.002, (500, samples))
    rows = ["\t".join(map(str, row)) for row in counts.tolist()]
    with path.open("w") as file:
        print("gene", *(f"s{i}" for i in range(samples)), sep="\t", file=file)
        file.writelines(f"g{i}\t{rows[i % len(rows)]}\n" for i in range(GENES))


def megabytes(statement: str) -> float:
    imports = "import pandas; from orthocast.formats.datasets import read_dataset"
    return peak_megabytes([sys.executable, "-c", f"{imports}; {statement}"])


def main(folder: Path) -> None:
    large = {samples: folder / f"{samples}.tsv" for samples in (200, 2000)}
    for samples, path in large.items():
        simulate(path, samples)

    print_header("read, peak memory", "float64 MB", "Orthocast, copies", "pandas, copies")
    idle = megabytes("pass")
    for samples, path in large.items():
        size = GENES * samples * 8 / 2**20
        ours = megabytes(f"read_dataset({str(path)!r})")
        peer = megabytes(f"pandas.read_csv({str(path)!r}, sep='\\t', index_col=0)")
        print_row(f"{GENES:,} x {samples:,}", size, (ours - idle) / size, (peer - idle) / size)

    print_header("write 15,000 x 16", "Orthocast ms", "pandas ms", "times faster")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(15_000, 12))).add_prefix("x")
    table = table.assign(a=table.index, b=table.index, c="Actb", d="ACTB")
    peers = {"tsv": partial(table.to_csv, sep="\t"), "xlsx": table.to_excel}
    for extension, peer_writer in peers.items():
        path = folder / f"table.{extension}"
        ours = best_seconds(partial(write_table, table, path), 3)
        peer = best_seconds(partial(peer_writer, path, index=False), 3)
        print_row(extension, 1000 * ours, 1000 * peer, peer / ours)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
