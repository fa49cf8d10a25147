"""A result table's numbers as a log2 change and a statistic that agree in direction.

Each step changes `columns`, which has the numbers by role, in place, and gives its notes.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.cells import key
from orthocast.formats.grid import Grid
from orthocast.formats.headers import Header
from orthocast.formats.roles import TESTS, Roles, no_direction
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats
from orthocast.wording import listing

_BASES = {"ln": np.e, "log10": 10}


def to_log2(
    grid: Grid, header: Header, columns: dict[str, Floats], about: pd.DataFrame
) -> list[str]:
    """Derive `log2fc` from whichever way the table states a change."""
    change, name = columns["change"], grid.header[header.position]
    factor, notes = np.log2(_BASES.get(header.measure, 2)), list[str]()
    if header.measure in _BASES:
        base = "natural" if header.measure == "ln" else "base-10"
        notes.append(f"{name} is a {base} logarithm, and was turned into log2.")
    elif header.role == "coefficient":
        notes.append(WarningNote("ASSUMED_LOG2", f"{name} names no base, and was taken as log2."))
    elif header.role == "fold_change" and not _is_linear(change):
        if header.measure == "fold_change":  # the user's own word
            raise InputError(
                "BAD_COLUMNS",
                f"{name} has values between -1 and 0, as only a logarithm does; "
                f"give `columns=log2fc={name}`.",
            )
        message = f"{name} has values between -1 and 0, so it was taken as log2."
        notes.append(WarningNote("ASSUMED_LOG2", message))
    elif header.role == "fold_change":
        change = _log2_ratio(change)
        notes.append(f"{name} is a linear fold change, and was turned into log2.")
    if not (change < 0).any():  # GeneSpring and some pipelines keep the sign in a column of words
        for label, cells in about.items():
            is_down, is_up = (cells.str.lower().str.startswith(way) for way in ("down", "up"))
            if is_down.any() and (is_down | is_up).mean() > 0.9:
                change = np.where(is_down, -change, change)
                notes.append(f"{name} has no sign, and took that of {label}.")
                break
    columns["log2fc"] = factor * change
    if "se" in columns:
        columns["se"] = factor * columns["se"]
    return notes


def _is_linear(change: Floats) -> bool:
    return not ((change < 0) & (change > -1)).any()


def _log2_ratio(change: Floats) -> Floats:
    """A halving is written 0.5, or -2."""
    with np.errstate(divide="ignore"):
        return np.where(change < 0, -1, 1) * np.log2(np.abs(change))


def keep_own_tests(
    grid: Grid, roles: Roles, columns: dict[str, Floats], rivals: Mapping[Header, Floats]
) -> list[str]:
    """Drop what belongs to another comparison than the chosen one, or to all of them."""
    if "log2fc" not in columns:
        return []
    change = columns["log2fc"]
    others = {
        h.comparison: _log2_ratio(each) if h.role == "fold_change" and _is_linear(each) else each
        for h, each in rivals.items()
    }
    # Estimates of one change, shrunken or not, have the same signs.
    differing = {
        name
        for name, other in others.items()
        if (np.sign(change) == -np.sign(other))[change != 0].sum() > 0.02 * len(change)
    }
    if "" in differing:  # the tests stand beside their own change, which has no label either
        for role in roles.borrowed:
            del columns[role]
    elif differing or {"f", "aveexpr"} <= set(grid.keys):  # limma's F
        columns["stat"] = change
        message = "The p-values test several contrasts, so the fold change is the statistic."
        return [WarningNote("SHARED_TEST", message)]
    return []


def complete_tests(used: Mapping[str, Header], columns: dict[str, Floats]) -> list[str]:
    """Derive what s-values or standard errors say of each gene's significance."""
    error = columns.pop("se", None)
    if "qvalue" in columns and used["qvalue"].measure == "svalue":
        columns.setdefault("pvalue", _s_to_p(columns["qvalue"]))
        return ["The s-values, which bound the rate of false signs, serve as q-values."]
    is_wald = "change" in used and used["change"].measure == "ln"  # as in sleuth
    if error is None or "stat" in columns or (columns.keys() & TESTS and not is_wald):
        return []
    columns["stat"] = columns["log2fc"] / np.where(error > 0, error, np.nan)
    columns["se"] = error
    return ["The statistic is the change over its standard error."]


def _s_to_p(svalue: Floats) -> Floats:
    """An s-value is the running mean of the chance of a false sign, which is half a p-value."""
    order = np.argsort(svalue)[: np.count_nonzero(~np.isnan(svalue))]
    ranks = np.arange(1, len(order) + 1)
    totals = np.concatenate([[0], ranks * svalue[order]])
    steps = 1 + ranks // 50  # wide enough that rounding does not show
    pvalue = np.full(len(svalue), np.nan)
    pvalue[order] = np.maximum.accumulate(2 * (totals[ranks] - totals[ranks - steps]) / steps)
    return pvalue.clip(max=1)


def check_direction(
    grid: Grid, used: Mapping[str, Header], columns: dict[str, Floats]
) -> list[str]:
    """Keep `stat` only if its sign is the direction of the change."""
    if "stat" not in columns or "stat" not in used:
        return []
    stat = columns["stat"]
    if "log2fc" not in columns:
        if (stat > 0).sum() > 20 and not (stat < 0).any():
            raise no_direction(grid.name)
        return []
    change_name, stat_name = (grid.header[used[role].position] for role in ("change", "stat"))
    agreement = np.sign(stat) * np.sign(columns["log2fc"])
    if (stat < 0).sum() < (agreement < 0).sum() / 10 and (columns["log2fc"] < 0).any():
        del columns["stat"]  # of a likelihood-ratio, F or rank-sum test
        return [f"{stat_name} has no sign, so it was not used."]
    # Near zero, two honest measures of one change often differ in sign.
    weights = np.minimum(np.abs(stat), 10)
    along, against = weights[agreement > 0].sum(), weights[agreement < 0].sum()
    is_cuffdiff = used["change"].measure == "ln" or {"sample1", "value1"} & {*grid.keys}
    if against > 20 * along and key(stat_name) == "teststat" and is_cuffdiff:
        columns["stat"] = -stat
        return [
            f"{stat_name} has the opposite sign, as early Cuffdiff writes it, and was reversed."
        ]
    if against > 20 * along or (len(stat) >= 100 and against > along / 2):
        raise InputError(
            "SIGNS_DISAGREE",
            f"{grid.name}: {stat_name} and {change_name} have opposite signs for "
            f"{(agreement < 0).sum():,} of {len(stat):,} genes, so one is reversed or belongs to "
            "another comparison. Leave out the wrong one, with `columns=log2fc=none` or "
            "`columns=stat=none`.",
        )
    return []


def bound_infinities(columns: dict[str, Floats], ids: pd.Series) -> list[str]:
    """An infinite result, from a p-value or a mean of zero, becomes just the largest one.

    Without a test, an infinite fold change may be a single read against none, and is left out.
    """
    has_test = bool(columns.keys() & TESTS) and columns.get("stat") is not columns.get("log2fc")
    is_bounded = np.zeros(len(ids), bool)
    for role, values in columns.items():
        is_infinite = np.isinf(values)
        largest = np.abs(values[np.isfinite(values)]).max(initial=0)
        bound = 1.0001 * largest if has_test and role in ("stat", "log2fc") else np.nan
        columns[role] = np.where(is_infinite, np.sign(values) * bound, values)
        is_bounded |= is_infinite & has_test
    if "stat" in columns:
        is_bounded &= ~np.isnan(columns["stat"])
    message = f"Infinite results count as the largest finite one: {listing(ids[is_bounded])}."
    return [message] if is_bounded.any() else []
