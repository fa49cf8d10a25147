"""Small simulated experiments on real gene symbols, with a known answer."""

import numpy as np
import pandas as pd

from orthocast.science.genes import ortholog_pairs
from orthocast.usecases.genes import gene_table

UP = 200  # the first genes are higher in the cases, and as many after them are lower


def undisputed(animal="mouse"):
    """The 15,000 or so orthologs on which most databases agree."""
    pairs = ortholog_pairs(gene_table().orthologs, animal)
    return pairs[pairs["support"] >= pairs["support"].quantile(0.13)]


def symbols(count, species="mouse"):
    pairs = undisputed("mouse" if species == "human" else species)
    return pairs[f"{species}_symbol"].sample(count, random_state=0).tolist()


def log_matrix(cases=3, controls=3, *, genes=3200, shift=2.0, seed=0, species="mouse"):
    """Genes by samples d_1, d_2, ... c_1, c_2, ... of log2 values."""
    random = np.random.default_rng(seed)
    level, spread = random.normal(8, 2, (genes, 1)), random.gamma(9, 0.03, (genes, 1))
    values = random.normal(level, spread, (genes, cases + controls))
    values[:UP, :cases] += shift
    values[UP : 2 * UP, :cases] -= shift
    names = [f"d_{i + 1}" for i in range(cases)] + [f"c_{i + 1}" for i in range(controls)]
    return pd.DataFrame(values, index=pd.Index(symbols(genes, species), name="gene"), columns=names)


def count_matrix(*arguments, **options):
    logs = log_matrix(*arguments, **options)
    random = np.random.default_rng(options.get("seed", 0))
    depth = random.uniform(0.5, 2, logs.shape[1])
    return logs * 0 + random.poisson(depth * 2**logs)


def result_table(genes=3200, seed=0, species="mouse"):
    """`gene log2fc stat`, where `stat` is a z."""
    stat = np.random.default_rng(seed).normal(0, 2, genes)
    return pd.DataFrame({"gene": symbols(genes, species), "log2fc": stat / 3, "stat": stat})
