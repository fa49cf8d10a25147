"""What kind of numbers a matrix holds."""

from typing import Literal

import numpy as np

from orthocast.science.arrays import Floats

Scale = Literal["counts", "linear", "log", "centred"]

INSPECTED_SAMPLES = 4
LARGEST_LOG = 40  # 2^40 is far beyond any intensity or count
WHOLE_ARRAY = 5000  # genes
SMALLEST_LIBRARY = 2e6  # TPM and CPM add up to a million, and FPKM to about as much or less


def detect_scale(values: Floats) -> Scale:
    """Judge a (samples, genes) matrix from a few of its samples."""
    inspected = values[:: -(-len(values) // INSPECTED_SAMPLES)]
    numbers = inspected[np.isfinite(inspected)]
    size = max(numbers.size, 1)
    negative = np.count_nonzero(numbers < 0) / size
    zero = np.count_nonzero(numbers == 0) / size
    whole = np.count_nonzero(numbers == np.rint(numbers)) / size
    small = np.count_nonzero(numbers > LARGEST_LOG) / size < 0.001
    # Subtracting an array's background also leaves many negatives, but only slight ones.
    if negative > 0.4 and (small or numbers.max() < -20 * numbers.min()):
        return "centred"
    if whole == 1 and not negative:
        return "linear" if not zero and _are_too_steady(inspected) else "counts"
    if small:
        return "linear" if not negative and _are_ratios(inspected) else "log"
    # Counts estimated by salmon, kallisto or RSEM: many are whole, or the library is large and
    # some genes have no reads, which an array never reports.
    deep = numbers.sum() / len(inspected) > SMALLEST_LIBRARY
    estimated = whole - zero > 0.3 * (1 - zero) or (deep and zero > 0.01)
    return "counts" if estimated and not negative else "linear"


def _are_too_steady(values: Floats) -> bool:
    """A rounded array's faintest genes vary far less than counting noise would make them."""
    if len(values) < 3 or values.shape[1] < WHOLE_ARRAY:
        return False
    means = values.mean(axis=0)
    faint = means <= np.nanquantile(means, 0.25)
    return bool(np.median(values[:, faint].var(axis=0, ddof=1) / means[faint]) < 0.5)


def _are_ratios(values: Floats) -> bool:
    """Each gene over its own mean or control lies about 1, where logged levels spread widely."""
    means = values.mean(axis=0)
    means = means[means > 0]
    if not means.size:
        return False
    low, middle, high = np.quantile(means, [0.15, 0.5, 0.85])
    return bool(low > 0.5 and 0.8 < middle < 1.25 and high < 2)
