"""How many gene sets are found between healthy animals, and how many in real diseases."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import DATA, print_header, print_row

SPLITS = 6  # of each matrix: half into three against three, half into the largest equal groups
TESTS = {
    "Hallmark": orthocast.pathways,
    "Reactome": partial(orthocast.pathways, gene_sets="reactome"),
    "cell types": orthocast.cell_types,
}
TABLES = {
    "table with p-values": ["log2fc", "statistic", "pvalue", "qvalue"],
    "table of statistics": ["statistic"],
    "table of fold changes": ["log2fc"],
}


def mouse_matrices() -> Iterator[pd.DataFrame]:
    studies = pd.read_table(DATA / "studies" / "studies.tsv")
    for file in studies.query("species == 'mouse' and kind == 'matrix'")["file"]:
        matrix = pd.read_table(DATA / "studies" / file, index_col=0)
        yield matrix.set_axis(matrix.index.astype(str))


def control_splits(matrix: pd.DataFrame, count: int) -> Iterator[pd.DataFrame]:
    controls, rng = matrix.filter(regex="^c_"), np.random.default_rng(0)
    for split in range(count if controls.shape[1] >= 6 else 0):
        size = controls.shape[1] // 2 if split % 2 else 3
        chosen = controls.iloc[:, rng.permutation(controls.shape[1])[: 2 * size]]
        yield chosen.set_axis([f"{side}_{n}" for side in "dc" for n in range(size)], axis=1)


def shares(matrix: pd.DataFrame, *, as_tables: bool) -> Iterator[dict[str, object]]:
    """The share of sets at q < 0.05, for each way to give the experiment."""
    forms = {"matrix": matrix}
    if as_tables:
        effects = orthocast.effects(matrix)
        forms |= {name: effects[["symbol", *columns]] for name, columns in TABLES.items()}
    for form, source in forms.items():
        for name, test in TESTS.items():
            found = test(source)[["mouse_qvalue", "prediction_qvalue"]].lt(0.05).mean()
            yield {"input": form, "sets": name, "mouse": found.iloc[0], "prediction": found.iloc[1]}


def main() -> None:
    noise, diseases = [], []
    for number, matrix in enumerate(mouse_matrices()):
        diseases += shares(matrix, as_tables=False)
        for split in control_splits(matrix, SPLITS):
            noise += [row | {"matrix": number} for row in shares(split, as_tables=True)]
    sides = ["mouse", "prediction"]
    print_header("controls split at random", "sets", "splits", *sides, "worst matrix", "any set")
    for (form, name), rows in pd.DataFrame(noise).groupby(["input", "sets"], sort=False):
        worst = rows.groupby("matrix")[sides].mean().max(axis=None)
        figures = *rows[sides].mean(), worst, rows[sides].any(axis=1).mean()
        print_row(form, name, len(rows), *(f"{figure:.1%}" for figure in figures))
    print_header("disease against health", "matrices", *sides)
    for name, rows in pd.DataFrame(diseases).groupby("sets", sort=False):
        print_row(name, len(rows), *(f"{share:.1%}" for share in rows[sides].mean()))


if __name__ == "__main__":
    main()
