"""Summing simulated single cells from an .h5ad file, against scanpy's aggregation.

`uv run --with scanpy python -m benchmarks.cells [CELLS]`. The default of 500,000 cells by 20,000
genes, with 1,000 counts stored for each cell, makes a file of 4 GB, which scanpy reads whole.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd

from benchmarks.measure import best_seconds, peak_megabytes, print_header, print_row
from orthocast.formats.datasets import read_dataset

GENES, PER_CELL, ANIMALS, TYPES = 20_000, 1000, 12, 15


def simulate(path: Path, cells: int) -> None:
    """Repeats a block of cells under new labels, so that making the file takes little."""
    random = np.random.default_rng(0)
    block = np.sort(random.permuted(np.tile(np.arange(GENES), (1000, 1)), axis=1)[:, :PER_CELL])
    counts = random.geometric(0.4, block.size)

    def labels(prefix: str, count: int) -> pd.Index:
        return pd.Index([f"{prefix}{i}" for i in range(count)], dtype=object)

    obs = pd.DataFrame(index=labels("cell", cells))
    for name, levels in (("mouse", ANIMALS), ("type", TYPES)):
        obs[name] = pd.Categorical.from_codes(
            random.integers(levels, size=cells), labels("", levels)
        )
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=labels("g", GENES))).write_h5ad(path)
    with h5py.File(path, "r+") as file:
        matrix = file.create_group("X")
        matrix.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0"})
        matrix.attrs["shape"] = cells, GENES
        matrix["indptr"] = np.arange(cells + 1, dtype="int32") * PER_CELL
        for name, kind, values in (("data", "f4", counts), ("indices", "i4", block.ravel())):
            array = matrix.create_dataset(name, (cells * PER_CELL,), kind)
            for start in range(0, len(array), len(values)):
                array[start : start + len(values)] = values[: len(array) - start].astype(kind)


def ours(path: str) -> pd.DataFrame:
    return read_dataset(path, columns={"sample": "mouse", "cell_type": "type"}).values.T


def peer(path: str) -> pd.DataFrame:
    import scanpy

    sums = scanpy.get.aggregate(scanpy.read_h5ad(path), ["mouse", "type"], "sum")
    return pd.DataFrame(sums.layers["sum"], sums.obs_names.str.replace("_", " | "))


def main(path: Path, cells: int) -> None:
    simulate(path, cells)
    ways = {"Orthocast": ours, "scanpy": peer}
    calls = (
        f"from benchmarks.cells import *; {way.__name__}({str(path)!r})" for way in ways.values()
    )
    peaks = [peak_megabytes([sys.executable, "-c", call]) for call in calls]
    sums = ours(str(path))
    np.testing.assert_array_equal(sums, peer(str(path)).loc[sums.index])
    seconds = [best_seconds(partial(way, str(path)), 3) for way in ways.values()]
    print_header(f"{cells:,} cells", "seconds", "of scanpy's", "peak MB")
    for name, time, peak in zip(ways, seconds, peaks, strict=True):
        print_row(name, time, time / seconds[1], peak)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "cells.h5ad", int(sys.argv[1]) if sys.argv[1:] else 500_000)
