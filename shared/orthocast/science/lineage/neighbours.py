"""Co-expression as an embedding in which a gene has neighbours."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Ints
from orthocast.science.lineage.profiles import row_lengths

DIMENSIONS = 200
WHITENED = 25
# In widths. Uncapped, a near copy of one marker, such as its paralogue, outranks a gene near many.
NEAREST = 5
CELLS_PER_BLOCK = 2**20


@dataclass(frozen=True)
class Embedding:
    points: Floats  # (genes, dimensions) rows of length 1
    width: float  # the root mean square cosine of two genes


def embed(patterns: Floats, *, seed: int) -> Embedding:
    """Level the leading components, so that a rare cell type counts as much as the disease.

    Component i is divided by √(λᵢ + λ₂₅): whitening the rest too would only amplify noise.
    """
    if patterns.shape[1] > DIMENSIONS:
        patterns = patterns @ _leading_subspace(patterns, seed)
    variances, axes = np.linalg.eigh(patterns.T @ patterns)
    variances = np.maximum(variances, 1e-4 * variances[-1])
    floor = variances[-1 - min(WHITENED, (len(variances) - 1) // 2)]
    points = patterns @ (axes / np.sqrt(variances + floor))
    points /= row_lengths(points)[:, None]
    return Embedding(points, float(np.linalg.norm(points.T @ points)) / len(points))


def _leading_subspace(patterns: Floats, seed: int) -> Floats:
    """(samples, DIMENSIONS), by randomised subspace iteration: linear in the samples."""
    basis = np.random.default_rng(seed).standard_normal((patterns.shape[1], DIMENSIONS), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(patterns.T @ (patterns @ basis)).Q
    return basis


def kernel_sums(embedding: Embedding, references: Ints, weights: Floats, runner: Runner) -> Floats:
    """Σ weight·exp(k·min(cosine / width, NEAREST)) over the references other than the gene itself.

    `weights` is (2, references, sums) and the result (2, genes, sums): first for the wide kernel,
    k = 1, then for the narrow one, k = 2.
    """
    slots = np.full(len(embedding.points), -1)
    slots[references] = np.arange(len(references))
    step = max(CELLS_PER_BLOCK // len(references), 1)
    blocks = [
        (embedding.points[start : start + step], slots[start : start + step])
        for start in range(0, len(slots), step)
    ]
    work = partial(
        _block_sums, embedding.points[references].T / embedding.width, weights.astype(np.float32)
    )
    return np.concatenate(runner.here().map("comparing genes", work, blocks), axis=1, dtype=float)


def _block_sums(references: Floats, weights: Floats, block: tuple[Floats, Ints]) -> Floats:
    points, slots = block
    kernel = points @ references
    np.exp(np.minimum(kernel, NEAREST, out=kernel), out=kernel)
    kernel[slots >= 0, slots[slots >= 0]] = 0
    wide = kernel @ weights[0]
    return np.stack([wide, np.square(kernel, out=kernel) @ weights[1]])
