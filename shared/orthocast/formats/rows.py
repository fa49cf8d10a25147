"""Which gene each row stands for, and the rows that stand for none."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orthocast.errors import InputError
from orthocast.missing import GAPS
from orthocast.science.arrays import Floats, Mask
from orthocast.science.dataset import Dataset
from orthocast.wording import listing

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
SEVERAL = r"///|[,;]"
_SUMMARY = (
    r"__.*|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"  # HTSeq
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)|(?i:(?:grand )?totals?|sum)"
)
# Spreadsheets and frames turn `Sept2` into a date, and an Entrez id into a float.
_DATE = r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d(?:[ T]00:00:00[.0]*)?"
_FLOAT = r"\d+\.0|\d(?:\.\d+)?e\+0\d"
_UNUSUAL = rf'^(?:|{_SUMMARY}|{_DATE}|{_FLOAT})$|{SEVERAL}|"'


class Rows(NamedTuple):
    """`ids` as written and `genes` have an entry for each row; `reasons` for each row to drop."""

    ids: pd.Series
    genes: pd.Series
    reasons: dict[int, str]


def identify(labels: pd.DataFrame, platform: pd.Series | None) -> Rows:
    """`labels` has the columns that may name a row's gene or probe, best first."""
    ids = first_identifier(labels)
    genes = ids.copy() if platform is None else _mapped(ids, platform)
    blank = "no gene identifier" if platform is None else "probe without a gene"
    unusual = np.flatnonzero(pc.match_substring_regex(pa.array(genes, pa.large_string()), _UNUSUAL))
    cells = genes.iloc[unusual].tolist()
    meanings = {cell: _meaning(cell, blank) for cell in set(cells)}
    if any(gene != cell for cell, (gene, _) in meanings.items()):
        genes.iloc[unusual] = [meanings[cell][0] for cell in cells]
    reasons = {int(i): why for i, c in zip(unusual, cells, strict=True) if (why := meanings[c][1])}
    return Rows(ids, genes, reasons)


def first_identifier(labels: pd.DataFrame) -> pd.Series:
    """Each row's first identifier that is there, or ""."""
    found = labels.iloc[:, 0]
    if not (blank := np.asarray(pc.is_in(pa.array(found), pa.array(GAPS)))).any():
        return found
    return found.mask(blank, first_identifier(labels.iloc[:, 1:]) if labels.shape[1] > 1 else "")


def assemble(
    kind: Literal["matrix", "table"], names: Sequence[str], values: Floats, rows: Rows
) -> Dataset:
    """The rows without a reason to drop them. `values` (rows, names) is reused in place."""
    aside = np.array(sorted(rows.reasons), dtype=int)
    kept = np.ones(len(values), dtype=bool)
    kept[aside] = False
    # A blank line is not a row that anyone lost.
    unnamed = aside[rows.ids.array[aside] == ""]
    aside = np.setdiff1d(aside, [row for row in unnamed if np.isnan(values[row]).all()])
    dropped = pd.DataFrame(
        {"id": rows.ids.array[aside], "reason": [rows.reasons[row] for row in aside]}, dtype="str"
    )
    index = pd.Index(rows.genes.array[kept] if rows.reasons else rows.genes.array, name="gene")
    frame = pd.DataFrame(_keep_rows(values, kept), index=index, columns=list(names), copy=False)
    return Dataset(kind, frame, dropped=dropped)


def _mapped(probes: pd.Series, platform: pd.Series) -> pd.Series:
    genes = platform.reindex(pd.Index(probes)).fillna("").astype("str").set_axis(probes.index)
    if 20 * (genes != "").sum() < (probes != "").sum():
        raise InputError(
            "PLATFORM_MISMATCH",
            f"The platform has hardly any of the data's probes ({listing(probes.head(3))}); its "
            f"own are like {listing(platform.index[:3])}. Give `platform` its own annotation.",
        )
    return genes


def _meaning(cell: str, blank: str) -> tuple[str, str]:
    """A cell's gene, and the reason why it has none, or ""."""
    genes = {part.strip(' "') for part in re.split(SEVERAL, cell)} - {"", "---"}
    if len(genes) != 1:
        return cell, "maps to several genes" if genes else blank
    gene = genes.pop()
    if re.fullmatch(_SUMMARY, gene):
        return cell, "summary row, not a gene"
    if re.fullmatch(_DATE, gene):
        return f"{int(gene[8:10])}-{_MONTHS[int(gene[5:7]) - 1]}", ""
    return f"{float(gene):.0f}" if re.fullmatch(_FLOAT, gene) else gene, ""


def _keep_rows(values: Floats, kept: Mask) -> Floats:
    if kept.all():
        return values
    if not values.flags.writeable:  # the caller's own frame
        return values[kept]
    rows = np.flatnonzero(kept)
    for start in range(0, len(rows), 1024):
        some = rows[start : start + 1024]
        values[start : start + len(some)] = values[some]
    return values[: len(rows)]
