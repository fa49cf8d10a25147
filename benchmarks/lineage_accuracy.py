"""How well lineage rankings find markers that they were not given."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC

from benchmarks.lineage_tasks import (
    SCORED,
    marker_folds,
    markers,
    negative_sets,
    quality,
    scored_matrix,
    standards_table,
)
from benchmarks.measure import print_header, print_row
from orthocast.science.arrays import Floats, Mask
from orthocast.science.dataset import Dataset
from orthocast.science.lineage.ranking import Ranking
from orthocast.usecases.lineage import rank_by_lineage

METHODS = ("ensemble", "nanodissection")
RANDOM_GENES = 200
LEFT_OUT = ["NPHS2", "PTPRO", "PLCE1", "MAGI2", "CLIC5"]


def cell_types() -> Iterator[tuple[Dataset, str, dict[str, list[str]], Mask]]:
    for name, types in SCORED.items():
        dataset = scored_matrix(name)
        for cell_type in types.split(", "):
            negatives = negative_sets(name, cell_type)
            is_negative = dataset.values.index.isin(set().union(*negatives.values()))
            yield dataset, cell_type, negatives, is_negative


def in_matrix_order(ranking: Ranking, dataset: Dataset) -> Floats:
    return ranking.table.set_index("gene")["score"][dataset.values.index].to_numpy()


def baselines(dataset: Dataset, positive: Mask, negative: Mask) -> dict[str, Floats]:
    values = dataset.values.to_numpy()
    centred = values - values.mean(axis=1, keepdims=True)
    patterns = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    correlations = patterns @ patterns[positive].T
    known = positive | negative
    svm = LinearSVC(class_weight="balanced").fit(patterns[known], positive[known])
    return {
        "linear SVM": svm.decision_function(patterns),
        "correlation with the mean marker": correlations.mean(axis=1),
        "three nearest markers": np.sort(correlations)[:, -3:].mean(axis=1),
    }


def held_out_markers() -> pd.DataFrame:
    """Five folds; the held-out markers are ranked among all genes that were not trained on."""
    results = []
    for dataset, cell_type, negatives, is_negative in cell_types():
        genes = dataset.values.index
        for known, held_out in marker_folds(genes, cell_type):
            table = standards_table([known], negatives)
            rankings = {
                method: rank_by_lineage([dataset], table, method=method) for method in METHODS
            }
            rankings["ensemble, one marker alone"] = rank_by_lineage(
                [dataset], standards_table([known[:1]], {})
            )
            scores = {name: in_matrix_order(ranking, dataset) for name, ranking in rankings.items()}
            scores |= baselines(dataset, genes.isin(known), is_negative)
            remaining = ~genes.isin(known) & ~is_negative
            for method, score in scores.items():
                results.append(
                    {"method": method, **quality(score, genes.isin(held_out), remaining)}
                )
    return pd.DataFrame(results)


def random_tier() -> pd.DataFrame:
    """Half of the markers are tier 1, the other half is held out, and tier 2 is random."""
    generator = np.random.default_rng(0)
    results = []
    for dataset, cell_type, negatives, is_negative in cell_types():
        genes = dataset.values.index
        is_marker = genes.isin(markers(cell_type))
        known, held_out = map(list, np.array_split(generator.permutation(genes[is_marker]), 2))
        noise = list(
            generator.choice(genes[~is_marker & ~is_negative], RANDOM_GENES, replace=False)
        )
        remaining = ~genes.isin(known + noise) & ~is_negative
        designs = {
            "markers": [known],
            "random tier added": [known, noise],
            "tiers merged": [known + noise],
        }
        for method in METHODS:
            for design, tiers in designs.items():
                ranking = rank_by_lineage(
                    [dataset], standards_table(tiers, negatives), method=method
                )
                measured = quality(
                    in_matrix_order(ranking, dataset), genes.isin(held_out), remaining
                )
                first = float(ranking.tiers["chosen"][0])
                results.append({"method": f"{method}, {design}", **measured, "chose tier 1": first})
    return pd.DataFrame(results)


def calibration() -> pd.DataFrame:
    """Given a third of the markers: the estimate, and the share that PanglaoDB lists at all."""
    generator = np.random.default_rng(0)
    results = []
    for dataset, cell_type, negatives, _ in cell_types():
        present = generator.permutation(sorted(markers(cell_type) & set(dataset.values.index)))
        table = rank_by_lineage([dataset], standards_table([list(present[::3])], negatives)).table
        for rank in (20, 100, 500):
            listed = table["gene"][:rank].isin(present).mean()
            estimate = table["precision"][rank - 1]
            results.append({"method": f"top {rank}", "estimated": estimate, "listed": listed})
    return pd.DataFrame(results)


def print_means(title: str, results: pd.DataFrame) -> None:
    means = results.groupby("method", sort=False).mean()
    print_header(title, *means.columns)
    for row in means.itertuples():
        print_row(*row)


def print_podocyte_ranks() -> None:
    dataset = scored_matrix("glomeruli_GSE30528")
    known = sorted(markers("Podocytes") - set(LEFT_OUT))
    table = standards_table([known], negative_sets("glomeruli_GSE30528", "Podocytes"))
    print_header(f"rank of {len(dataset.values):,}", *LEFT_OUT)
    for method in METHODS:
        ranks = rank_by_lineage([dataset], table, method=method).table.set_index("gene")["rank"]
        print_row(method, *ranks[LEFT_OUT])


if __name__ == "__main__":
    print_means("mean of 14 cell types", held_out_markers())
    print_means(f"with {RANDOM_GENES} random genes", random_tier())
    print_means("precision", calibration())
    print_podocyte_ranks()
