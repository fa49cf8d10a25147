"""Effects that were measured elsewhere, and come as numbers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.gene_tables import bundled_genes
from orthocast.science.arrays import Floats, Ints
from orthocast.science.dataset import ANIMALS, Animal, Species
from orthocast.science.effects import Effects
from orthocast.science.effects.result import effects_table
from orthocast.science.effects.significance import p_to_q

_OPTIONAL_MEASURES = ("log2fc", "pvalue", "qvalue", "mean_expression")
MEASURED_COLUMNS = ("entrez", "statistic", *_OPTIONAL_MEASURES)


def measured_effects(frame: pd.DataFrame, species: Species | None) -> Effects:
    """The genes are Entrez ids already, so no name is looked up."""
    limits.GENES.check(len(frame))
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    if kinds.get("entrez") != "i" or "statistic" not in kinds or set(kinds.values()) - {"i", "f"}:
        raise _bad("needs the columns entrez, of integers, and statistic, and only numbers")
    entrez = pd.array(frame["entrez"].array, "Int64")
    known = np.sort(entrez.dropna().to_numpy(np.int64))
    if (known[1:] == known[:-1]).any():
        raise _bad("repeats a gene")
    measures = {
        name: frame[name].to_numpy(float) if name in kinds else np.full(len(frame), np.nan)
        for name in ("statistic", *_OPTIONAL_MEASURES)
    }
    _check_ranges(measures)
    if "qvalue" not in kinds:
        measures["qvalue"] = p_to_q(measures["pvalue"])
    symbols = pd.array(pa.nulls(len(frame), pa.large_string()), "str")
    genes = pd.DataFrame({"entrez": entrez, "symbol": symbols}, copy=False)
    has_test = bool(np.isfinite(measures["qvalue"]).any())
    table = effects_table(genes, **measures)
    return Effects(table, pd.DataFrame(), species or _animal_of(known), "table", has_test)


def _animal_of(entrez: Ints) -> Animal:
    """The one that has most of the genes; the first, if the bundled table has none of them."""
    table, sample = bundled_genes(), entrez[:: 1 + len(entrez) // 100]
    rows = table.positions(sample)
    return max(
        ANIMALS, key=list(table.genes["species"].array.take(rows[rows >= 0]).to_numpy()).count
    )


def _check_ranges(measures: Mapping[str, Floats]) -> None:
    if np.isnan(measures["statistic"]).any():
        raise _bad("lacks the statistic of a gene")
    if any(np.isinf(values).any() for values in measures.values()):
        raise _bad("has an infinite value")
    if any((np.abs(measures[name] - 0.5) > 0.5).any() for name in ("pvalue", "qvalue")):
        raise _bad("has a pvalue or qvalue outside 0 to 1")


def _bad(fault: str) -> InputError:
    return InputError("BAD_TABLE", f"The table of effects {fault}.")
