"""The paper's expression view: d² = Σ over genes of (w[rank in animal] − w[rank in human])².

Summed over a set of pairs, d² is wᵀLw, where L is the Laplacian of a table that counts how often
a gene has rank r in the animal and rank s in the human. So that table is all that learning needs.
"""

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.sparse import Sparse

GENES = 500
SMOOTHING = 1.0


def variable_genes(animal: Sparse, human: Sparse) -> Ints:
    """The GENES columns with the largest product of variances within the two species."""
    variances = [side.power(2).mean(axis=0) - side.mean(axis=0) ** 2 for side in (animal, human)]
    spread = variances[0].clip(0) * variances[1].clip(0)
    widest: Ints = np.argsort(-spread, kind="stable")[: min(GENES, np.count_nonzero(spread))]
    return widest


def rank_genes(values: Floats) -> Ints:
    """Ranks from 0 within each row. Ties share their middle rank, rounded down."""
    ranks: Floats = pd.DataFrame(values).rank(axis="columns").to_numpy()
    return (ranks - 1).astype(np.int16)


def pair_counts(animal: Ints, human: Ints) -> Ints:
    """The (rank, rank) table of the pairs that are row i of `animal` with row i of `human`."""
    genes = animal.shape[1]
    cells = animal.astype(np.intp) * genes + human
    return np.bincount(cells.ravel(), minlength=genes**2).reshape(genes, genes)


def all_pair_counts(animal: Ints, human: Ints) -> Floats:
    """The table of every pair, from how often each gene has each rank in each species."""
    gene = np.arange(animal.shape[1])
    a, b = (pair_counts(np.broadcast_to(gene, side.shape), side) for side in (animal, human))
    counts: Floats = a.T.astype(float) @ b
    return counts


def laplacian(counts: Floats | Ints) -> Floats:
    both_ways = (counts + counts.T).astype(float)
    matrix: Floats = np.diag(both_ways.sum(axis=1)) - both_ways
    return matrix


def learn_weights(known: Ints, everything: Floats) -> Floats:
    """The w that maximises mean d² of the other pairs over (mean d² of the known + roughness).

    Roughness is Σ (w[r + 1] − w[r])², times `genes` as d² is. Without it, all the weight goes to
    the tied rank of the genes that a platform lacks. The mean d² of all pairs is scaled to 1.
    """
    genes = len(known)
    far = laplacian(everything - known)
    roughness = laplacian(np.eye(genes, k=1))
    # A constant added to w changes no distance; the last term rules it out.
    near = laplacian(known) / known.sum() + SMOOTHING * roughness + 1 / genes
    whitening = np.linalg.inv(np.linalg.cholesky(near))
    weights: Floats = np.linalg.eigh(whitening @ far @ whitening.T).eigenvectors[:, -1] @ whitening
    mean_distance = weights @ laplacian(everything) @ weights / (everything.sum() / genes)
    return weights / float(np.sqrt(max(mean_distance, 1e-12)))


def factors(weights: Floats, animal: Ints, human: Ints) -> tuple[Floats, Floats]:
    """Animal and human rows whose products are 1 − d²: 1 for equal ranks, and 0 on average."""
    a, b = (weights.astype(np.float32)[side] for side in (animal, human))
    a_squared, b_squared = (np.einsum("ij,ij->i", side, side) for side in (a, b))
    return (
        np.column_stack([2 * a, 1 - a_squared, np.ones_like(a_squared)]),
        np.column_stack([b, np.ones_like(b_squared), -b_squared]),
    )
