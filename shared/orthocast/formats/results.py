"""Tables of differential expression, from any tool, as one comparison in log2."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.cells import key, numbered
from orthocast.formats.changes import (
    bound_infinities,
    check_direction,
    complete_tests,
    keep_own_tests,
    to_log2,
)
from orthocast.formats.grid import Grid
from orthocast.formats.headers import Header, words
from orthocast.formats.identifiers import best_identifiers, spare_columns
from orthocast.formats.numbers import read_numbers
from orthocast.formats.roles import TESTS, Roles
from orthocast.formats.rows import assemble, identify
from orthocast.formats.stacks import label_columns, one_comparison
from orthocast.science.arrays import Floats
from orthocast.science.dataset import Dataset
from orthocast.wording import listing

_COLUMNS = ("log2fc", *TESTS, "mean_expression")
_LARGEST = 1e300  # early Cuffdiff writes the largest float for infinity


def read_results(
    grid: Grid,
    genes: Sequence[int],
    roles: Roles,
    platform: pd.Series | None,
    *,
    by_content: bool,
    comparison: str | None,
) -> Dataset:
    """With `by_content`, the genes come from the column whose values resolve."""
    used = dict(roles.used)
    rivals = [h for h in roles.comparisons if roles.borrowed and h not in used.values()]
    numbers = [h.position for h in (*used.values(), *rivals)]
    if overlap := set(genes) & set(numbers):
        raise InputError(
            "BAD_COLUMNS", f"{grid.header[min(overlap)]!r} cannot hold both genes and results."
        )
    spare = spare_columns(grid, genes) if by_content else []
    genes, spare = ([roles.own_column(grid, i) for i in each] for each in (genes, spare))
    context = label_columns(grid, numbers)
    labels, values = read_numbers(
        grid, list(dict.fromkeys([*genes, *spare, *context])), numbers, are_results=True
    )
    identifiers, notes = (
        best_identifiers(grid, labels, genes, spare) if by_content else (labels[genes], [])
    )
    about = labels[context].set_axis(numbered([grid.header[i] or "row" for i in context]), axis=1)
    rows = identify(identifiers, platform)
    if len(roles.comparisons) > 1 and comparison and key(words(comparison)) in _names(roles):
        comparison = None  # it has chosen among the columns
    ids = rows.ids.mask(rows.ids.index.isin(list(rows.reasons)), "")
    kept, left = one_comparison(grid.name, ids, about, pd.Series(values[:, 0]), comparison)
    values = np.where(np.abs(values) > _LARGEST, np.copysign(np.inf, values), values)
    values[[row for row, why in rows.reasons.items() if why.startswith("summary")]] = np.nan
    for (role, header), column in zip(used.items(), values.T, strict=False):
        if role in ("pvalue", "qvalue"):
            column[:] = _probabilities(grid, header, column, rows.ids)
    if not kept.all():
        values, about = values[kept], about[kept].reset_index(drop=True)
        rows = identify(identifiers[kept].reset_index(drop=True), platform)
    notes += left + _cuffdiff(about, rows.ids, rows.reasons)
    columns = dict(zip(used, values.T, strict=False))
    if "change" in used:
        notes += to_log2(grid, used["change"], columns, about)
    notes += keep_own_tests(
        grid, roles, columns, dict(zip(rivals, values.T[len(used) :], strict=True))
    )
    notes += complete_tests(used, columns)
    notes += check_direction(grid, used, columns)
    notes += bound_infinities(columns, rows.ids)
    names = [role for role in _COLUMNS if role in columns]
    dataset = assemble("table", names, np.column_stack([columns[role] for role in names]), rows)
    used = {role: h for role, h in used.items() if role in columns}
    return replace(dataset, notes=(*_account(grid, used, [*genes, *spare]), *notes))


def _names(roles: Roles) -> set[str]:
    return {key(header.comparison) for header in roles.comparisons}


def _account(grid: Grid, used: Mapping[str, Header], genes: Sequence[int]) -> list[str]:
    """What each column was taken for, and the columns of numbers that were not used."""
    read_as = [
        grid.header[at] + f" as {role}" * (grid.header[at] != role)
        for at, role in sorted((h.position, h.role) for h in used.values())
    ]
    taken = {*genes, *(header.position for header in used.values())}
    unused = [
        name
        for i, name in enumerate(grid.header)
        if name and i not in taken and not grid.holds_text(i) and grid.examples(i)
    ]
    notes = [f"Read a result table: {', '.join(read_as)}."]
    return notes + [f"Columns of numbers that were not used: {listing(unused, 100)}."] * bool(
        unused
    )


def _cuffdiff(about: pd.DataFrame, ids: pd.Series, reasons: dict[int, str]) -> list[str]:
    """Give its untested rows a reason to be dropped, and echo its direction."""
    cells = {key(str(name)): column[ids != ""] for name, column in about.items()}
    if not {"sample1", "sample2"} <= cells.keys() or cells["sample1"].empty:
        return []
    if "status" in cells:
        untested = cells["status"].index[cells["status"].str.upper() != "OK"]
        reasons.update(dict.fromkeys(untested.tolist(), "not tested"))
    return [f"The table compares {cells['sample2'].iloc[0]} with {cells['sample1'].iloc[0]}."]


def _probabilities(grid: Grid, header: Header, values: Floats, ids: pd.Series) -> Floats:
    if header.is_logged:
        # Without a base or a minus sign it is R's `log`, as scran writes it.
        is_natural = "log 10" not in header.method and not (values > 0).any()
        return np.power(np.e if is_natural else 10, -np.abs(values))
    values = np.where(np.isinf(values), np.nan, values)
    if len(wrong := np.flatnonzero((values < 0) | (values > 1 + 1e-9))):
        row = int(wrong[0])
        raise InputError(
            "NOT_A_PROBABILITY",
            f"{grid.name}, row {grid.first_row + row:,} ({ids.iloc[row][:40]}), column "
            f"{grid.header[header.position]}: {values[row]:g} is not between 0 and 1.",
        )
    return values
