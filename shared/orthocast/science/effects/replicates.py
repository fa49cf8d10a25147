"""Columns that pass for replicates and are not: single cells, copies, and lanes of one library.

Each makes the variation between animals look smaller than it is, and every test too sure.

Where half the samples differ only by counting noise, the signal counts as not tested.
"""

import re
from collections.abc import Sequence

import numpy as np

from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats, Ints
from orthocast.wording import listing

GENES_COMPARED = 500
# The chance that a gene seen in one sample is seen in another: 0.88 or more in the bulk studies
# that we have, about 0.4 in single cells, and 0.7 in the deepest.
SEEN_IN_CELLS = 0.5
SEEN_IN_BULK = 0.75
MANY_SAMPLES = 30
LARGEST_CELL = 50_000  # counts
_BARCODE = re.compile("[ACGT]{12,}")

SAME = 1e-3  # in log2 units
NEAR_COPY = 0.2  # of the usual distance to the nearest sample; real pairs reach 0.3
COUNTING_NOISE = 1.6  # times the Poisson variance; real animals differ by over 4
_MEDIAN_CHI_SQUARED = 0.455


def refuse_single_cells(values: Floats, names: Sequence[str], *, are_counts: bool) -> None:
    """`values` are (samples, genes) as given, for cells keep their zeros when normalised."""
    inspected = values[:: -(-len(values) // 100)]
    seen = np.count_nonzero(inspected, axis=0).astype(float)
    seen_again = seen @ (seen - 1) / (seen.sum() * (len(inspected) - 1))
    are_many = len(values) >= MANY_SAMPLES
    if seen_again < (SEEN_IN_BULK if are_many else SEEN_IN_CELLS):
        sign = f"{1 - seen_again:.0%} of the genes seen in one are at zero in another"
    elif are_many and all(map(_BARCODE.search, names)):
        sign = "they are named by barcodes"
    elif are_many and are_counts and (depth := np.median(np.nansum(inspected, 1))) < LARGEST_CELL:
        sign = f"each has only about {depth:,.0f} counts"
    else:
        return
    raise InputError(
        "SINGLE_CELLS",
        f"The {len(values):,} columns look like single cells, or sums of very few: {sign}. Cells "
        "of one animal are not replicates; give each animal's summed counts, or AnnData or a 10x "
        "folder to be summed.",
    )


def check_replicates(
    values: Floats, names: Sequence[str], libraries: Floats | None
) -> tuple[list[WarningNote], bool]:
    """Refuse a copied sample, and name pairs that are too alike. Also: can the tests be believed?

    `values` are (samples, genes) log2 values, which are log2 CPM if `libraries` are given.
    """
    partner, distance = _nearest(values[:, :: -(-values.shape[1] // GENES_COMPARED)])

    def pairs(samples: Ints) -> str:
        found = sorted({(min(each, partner[each]), max(each, partner[each])) for each in samples})
        return listing(f"{names[first]} and {names[second]}" for first, second in found)

    if len(copies := _copies(values, partner, distance)):
        raise InputError(
            "COPIED_SAMPLE",
            f"These samples are identical: {pairs(copies)}. A copy is no replicate; put the "
            "right sample in its place, or leave it out.",
        )
    if libraries is not None:
        noise = _noise_ratio(values, libraries, partner)
        if len(lanes := np.flatnonzero(noise < COUNTING_NOISE)):
            message = (
                f"These replicates vary only as counting noise does: {pairs(lanes)}. If they are "
                "lanes or runs of one library, p-values are far too small; add them up by animal."
            )
            return [WarningNote("TECHNICAL_REPLICATES", message)], 2 * len(lanes) < len(values)
    if len(twins := np.flatnonzero(distance < NEAR_COPY * np.quantile(distance, 0.75))):
        message = (
            f"These samples are far more alike than the others: {pairs(twins)}. If they are one "
            "animal measured twice, p-values are too small; keep one of each pair."
        )
        return [WarningNote("NEAR_COPY", message)], True
    return [], True


def _nearest(values: Floats) -> tuple[Ints, Floats]:
    """Each sample's nearest, and the standard deviation of their differences."""
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    centred -= centred.mean(axis=1, keepdims=True)
    products = centred @ centred.T / centred.shape[1]
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    np.fill_diagonal(squares, np.inf)
    return squares.argmin(axis=1), np.sqrt(np.abs(squares.min(axis=1)))


def _copies(values: Floats, partner: Ints, distance: Floats) -> Ints:
    """Those that seem identical on the genes that were compared, confirmed on all."""
    suspects = np.flatnonzero(distance < SAME)
    return suspects[[np.nanstd(values[each] - values[partner[each]]) < SAME for each in suspects]]


def _noise_ratio(log_cpm: Floats, libraries: Floats, partner: Ints) -> Floats:
    """How far each sample is from its partner, over what Poisson noise explains.

    It is judged on the best-counted genes, where any variation between animals stands out most.
    """
    level = np.nan_to_num(log_cpm.mean(axis=0), nan=-np.inf)
    count = min(GENES_COMPARED, -(-len(level) // 4))
    ours = 2 ** log_cpm[:, np.argpartition(level, -count)[-count:]] * (libraries[:, None] / 1e6)
    theirs = ours[partner]
    depth = np.median(theirs / ours, axis=1, keepdims=True)
    chi_squared = (ours * depth - theirs) ** 2 / (depth * (ours + theirs))
    ratio: Floats = np.median(chi_squared, axis=1) / _MEDIAN_CHI_SQUARED
    return ratio
