"""The bundled markers of cell types. Within a tissue, no gene marks two types."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.standards import standards_from_sets
from orthocast.science.arrays import Mask
from orthocast.science.genes import GeneTable, lookup
from orthocast.science.tissues import find_tissue
from orthocast.usecases.genesets import Collection, bundled_collection

MARKERS = "cell-markers"
ANY_TISSUE = ""  # has the immune, vascular and stromal cells alone


def tissue_markers(tissue: str | None) -> Collection:
    markers = bundled_collection(MARKERS)
    tissues = markers.sets["tissue"]
    return markers.where(tissues == (find_tissue(tissue or "", set(tissues)) or ANY_TISSUE))


def marker_standards(
    positive: Sequence[str], negative: Sequence[str], genes: GeneTable
) -> pd.DataFrame:
    """`gene role set tier`. Unless named, the negatives are the tissue's other cell types."""
    if not positive:
        raise InputError(
            "NO_POSITIVE_SET", "Name a cell type with `positive`, or give your own `standards`."
        )
    markers = bundled_collection(MARKERS)
    names = list(markers.sets["name"].unique())
    positive, negative = ([_cell_type(n, names) for n in side] for side in (positive, negative))
    # Each type is taken from the first's tissue, if it is there.
    home = markers.sets["tissue"][markers.sets["name"] == positive[0]].iloc[0]
    at_home = markers.sets["tissue"] == home
    others = {*positive, *negative} - {*markers.sets["name"][at_home]}
    markers = markers.where(
        at_home | (markers.sets["name"].isin(others) & ~markers.sets["name"].duplicated())
    )
    symbols = genes.genes.set_index("entrez")["symbol"].reindex(markers.genes["entrez"])
    sets = np.repeat(markers.sets["name"].to_numpy(), markers.sets["size"])
    collection = pd.DataFrame({"gene": symbols.fillna("").array, "set": sets, "organ": home})
    return standards_from_sets(collection, positive, negative)


def marks_another_type(symbols: "pd.Index[str]", members: Mask, genes: GeneTable) -> Mask:
    """Whether each human gene marks only cell types that are rare among a lineage's `members`.

    Cell types that grow together in a disease cannot be told apart by co-expression alone.
    """
    markers, entrez = bundled_collection(MARKERS), lookup(symbols, genes, "human")
    listed = markers.genes["entrez"].to_numpy()
    types = np.repeat(np.arange(len(markers.sets)), markers.sets["size"])
    counts = np.bincount(types, np.isin(listed, entrez[members]))
    like_lineage = (counts >= counts.max() / 4)[types]
    return np.isin(entrez, listed) & ~np.isin(entrez, listed[like_lineage])


def _cell_type(wanted: str, names: list[str]) -> str:
    """The type with these words, such as "kupffer cell"; the one with no others, if several."""
    words = _words(wanted)
    matches = [name for name in names if words and words <= _words(name)]
    matches = [name for name in matches if words == _words(name)] or matches
    if len(matches) == 1:
        return matches[0]
    offered = matches or get_close_matches(wanted[:80].capitalize(), names) or sorted(names)
    raise InputError(
        "UNKNOWN_SET",
        f"No one bundled cell type is called {wanted[:80]!r}; give your own `standards`, or one "
        f"of: {', '.join(offered)}.",
    )


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in name.lower().replace("_", " ").split()} - {"cell"}
