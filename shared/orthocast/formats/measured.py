"""Effects that were measured elsewhere, and come as numbers."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.gene_tables import bundled_genes
from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.dataset import ANIMALS, Animal, Species
from orthocast.science.effects import Effects
from orthocast.science.effects.result import effects_table
from orthocast.science.effects.significance import p_to_q
from orthocast.science.frames import text_column
from orthocast.science.genes.table import UNKNOWN

_OPTIONAL_MEASURES = ("log2fc", "pvalue", "qvalue", "mean_expression")
MEASURED_COLUMNS = ("entrez", "statistic", *_OPTIONAL_MEASURES)
_NONE = pd.DataFrame()


def measured_effects(columns: Mapping[str, Any], species: Species | None) -> Effects:
    """`columns` are arrays. The genes are Entrez ids already, so no name is looked up."""
    kinds = {name: values.dtype.kind for name, values in columns.items()}
    if kinds.get("entrez") != "i" or "statistic" not in kinds or set(kinds.values()) - {"i", "f"}:
        raise _bad("needs the columns entrez, of integers, and statistic, and only numbers")
    entrez = pd.array(columns["entrez"], "Int64")
    limits.GENES.check(count := len(entrez))
    known = np.sort(entrez.to_numpy(np.int64, na_value=UNKNOWN)[~entrez.isna()])
    if (known[1:] == known[:-1]).any():
        raise _bad("repeats a gene")
    measures = {
        name: np.asarray(columns[name], float) if name in kinds else np.full(count, np.nan)
        for name in ("statistic", *_OPTIONAL_MEASURES)
    }
    _check_ranges(measures)
    if "qvalue" not in kinds:
        measures["qvalue"] = p_to_q(measures["pvalue"])
    symbols = text_column(pa.nulls(count))
    has_test = bool(np.isfinite(measures["qvalue"]).any())
    table = effects_table({"entrez": entrez, "symbol": symbols}, **measures)
    return Effects(table, _NONE, species or _animal_of(known), "table", has_test, quality=_NONE)


def _animal_of(entrez: Ints) -> Animal:
    """The one that has most of the genes; the first, if the bundled table has none of them."""
    rows = bundled_genes().positions(entrez[:: 1 + len(entrez) // 100])
    return ANIMALS[int(_are_of_animals()[:, rows[rows >= 0]].sum(axis=1).argmax())]


@cache
def _are_of_animals() -> Mask:
    """(animals, genes of the bundled table)."""
    return np.array([bundled_genes().genes["species"] == animal for animal in ANIMALS])


def _check_ranges(measures: Mapping[str, Floats]) -> None:
    if np.isnan(measures["statistic"]).any():
        raise _bad("lacks the statistic of a gene")
    if any(np.isinf(values).any() for values in measures.values()):
        raise _bad("has an infinite value")
    if any((np.abs(measures[name] - 0.5) > 0.5).any() for name in ("pvalue", "qvalue")):
        raise _bad("has a pvalue or qvalue outside 0 to 1")


def _bad(fault: str) -> InputError:
    return InputError("BAD_TABLE", f"The table of effects {fault}.")
