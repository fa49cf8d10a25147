"""Recognising a training study without keeping its values."""

import hashlib

import numpy as np

from orthocast.science.arrays import Floats, Ints

GENES = 24  # too many to guess, and few enough that rounding seldom changes which they are


def fingerprint(effect: Floats, log2fc: Floats, entrez: Ints) -> str:
    """A hash of which genes changed most. It is the same for the contrast reversed."""
    change = effect if np.isnan(log2fc).all() else log2fc
    size = np.fmax(np.abs(change, dtype=np.float32), 0)
    largest = np.sort(entrez[size >= np.partition(size, -GENES)[-GENES]])
    return hashlib.sha256(largest.astype("<i8").tobytes()).hexdigest()[:32]
