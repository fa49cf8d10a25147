"""How often the interval of `rescue` holds a rescue that is known, in every real matrix.

Half of the diseased animals posing as treated have a rescue of 0, and half of the healthy ones a
rescue of 1. "Naive" is the slope of the measured fold changes, which share the vehicle arm.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import DATA, print_header, print_row
from orthocast.science.arrays import Floats, Mask
from orthocast.science.effects.preparation import prepare
from orthocast.science.genes import resolve
from orthocast.science.rescue import ARMS, overall_rescue
from orthocast.usecases.effects import open_dataset
from orthocast.usecases.genes import gene_table

SPLITS = 10
LARGEST_ARM = 6


def splits(values: Floats, is_ill: Mask) -> Iterator[dict[str, float]]:
    random = np.random.default_rng(0)
    for truth, halved in (0, is_ill), (1, ~is_ill):
        for _ in range(SPLITS if halved.sum() >= 6 else 0):
            whole = random.permutation(np.flatnonzero(~halved))[:LARGEST_ARM]
            own, posing = np.array_split(
                random.permutation(np.flatnonzero(halved))[: 2 * LARGEST_ARM], 2
            )
            sides = [own, whole, posing] if truth else [whole, own, posing]
            arms = np.repeat(ARMS, [len(side) for side in sides])
            [estimate], [low], [high] = overall_rescue(values[np.concatenate(sides)], arms)
            healthy, vehicle, treated = (values[side].mean(axis=0) for side in sides)
            disease = vehicle - healthy
            yield {
                "truth": truth,
                "estimate": estimate,
                "naive": (vehicle - treated) @ disease / (disease @ disease),
                "covers": low <= truth <= high,
                "bounded": np.isfinite(low),
            }


def study(file: str) -> pd.DataFrame:
    matrix = open_dataset(DATA / "studies" / file).values
    is_ill = np.asarray(matrix.columns.str.startswith("d_"))
    values = prepare(matrix, resolve(matrix.index, gene_table()), list(matrix), 1 * is_ill).values
    values = values[:, ~np.isnan(values).any(axis=0)]
    return pd.DataFrame(splits(values - values.mean(axis=0), is_ill)).assign(file=file)


def triples() -> None:
    columns = ["rescue", "rescue_low", "rescue_high", "disease_genes", "genes_left", "genes_new"]
    print_header("study", *columns)
    for file in sorted((DATA / "triples").glob("*.gz")):
        print_row(file.name, *next(orthocast.rescue(file)[columns].itertuples(index=False)))


def main() -> None:
    triples()
    studies = pd.read_csv(DATA / "studies" / "studies.tsv", sep="\t")
    studies = studies.query("kind == 'matrix' and (n_case >= 6 or n_control >= 6)")
    table = pd.concat(map(study, studies["file"]))
    coverage = ("covered", "bounded", "covered if bounded")
    print_header("true rescue", "studies", "splits", "median", "naive median", *coverage)
    for truth, rows in table.groupby("truth"):
        shares = rows["covers"], rows["bounded"], rows["covers"][rows["bounded"]]
        medians = (f"{rows[name].median():.2f}" for name in ("estimate", "naive"))
        sizes = rows["file"].nunique(), len(rows)
        print_row(truth, *sizes, *medians, *(f"{each.mean():.1%}" for each in shares))


if __name__ == "__main__":
    main()
