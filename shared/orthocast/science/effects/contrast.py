"""Which samples are compared, and what the comparison is adjusted for."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.missing import GAPS, MAY_BE_LEVELS
from orthocast.notes import WarningNote
from orthocast.science.dataset import Contrast
from orthocast.wording import listing

MIN_SAMPLES = 3
PREFIXES = ("d_", "c_")


def choose_contrast(
    names: list[str],
    *,
    case: Sequence[str] = (),
    control: Sequence[str] = (),
    group: "pd.Series[str] | None" = None,
    covariates: Sequence["pd.Series[str]"] = (),
) -> Contrast:
    """`case` and `control` are sample names, or levels of `group`, a column of a sample sheet.

    Without them, names that start with d_ are cases and those with c_ controls.
    """
    if group is not None:
        levels = group[group != ""].reindex(names).dropna()
        if not (case and control):
            raise InputError(
                "NO_CONTRAST",
                f"Give `case` and `control`, from {group.name}: {listing(levels.unique())}.",
            )
        # `DSS` and `dss` are one level, unless they are what is being compared.
        by_case = bool({*map(str.lower, case)} & {*map(str.lower, control)})
        what = f"the levels of {group.name}"
        sides = [samples_having(levels, side, what, by_case=by_case) for side in (case, control)]
    elif case and control:
        own = pd.Series(names, index=names)
        what = "the samples (a level needs `group`)"
        sides = [samples_having(own, side, what, by_case=True) for side in (case, control)]
    else:
        sides = _prefixed(names)
        if case or control or not any(sides):
            raise InputError(
                "NO_CONTRAST",
                "Say which samples to compare: give both `case` and `control`, or start their "
                f"names with d_ and c_. The samples are {listing(names)}.",
            )
    cases, controls = sides
    if shared := sorted(set(cases) & set(controls)):
        raise InputError("GROUPS_OVERLAP", f"The groups overlap: {listing(shared)} in both.")
    require_enough_samples(len(cases), len(controls), None if group is None else levels)
    return Contrast(cases, controls, covariate_table(covariates, [*cases, *controls]))


def covariate_table(covariates: Sequence["pd.Series[str]"], samples: list[str]) -> pd.DataFrame:
    if not covariates:
        return pd.DataFrame()
    columns = {column.name: column.reindex(samples) for column in covariates}
    table = pd.DataFrame(columns)
    is_gap = table.isin([gap for gap in GAPS if gap.lower() not in MAY_BE_LEVELS])
    for name, cells in table.where(is_gap).items():
        for sample, cell in cells.dropna().items():
            if cell.endswith("!"):  # a spreadsheet's error
                message = f"{name} of {sample} is {cell!r}; correct that cell of the sheet."
                raise InputError("BAD_COVARIATE", message)
    return table.mask(is_gap)


def require_enough_samples(
    cases: int, controls: int, levels: "pd.Series[str] | None" = None
) -> None:
    """`levels` are shown with their sizes, among which a misspelt one stands out."""
    if min(cases, controls) < MIN_SAMPLES:
        shown = ""
        if levels is not None:
            sizes = (f"{level} ({size})" for level, size in levels.value_counts().items())
            shown = f" The levels of {levels.name} are {listing(sizes, 12)}."
        raise InputError(
            "TOO_FEW_SAMPLES",
            f"Too few samples: each group needs at least {MIN_SAMPLES}, and there are "
            f"{cases} case and {controls} control.{shown}",
        )


def misspelt_levels(group: "pd.Series[str]", contrast: Contrast) -> list[str]:
    """Warnings of each sample that is left out for a level of its own, much like a compared one."""
    compared = group[[*contrast.case, *contrast.control]]
    lone = group.drop(compared.index).drop_duplicates(keep=False)
    return [
        WarningNote(
            "LEVEL_MISSPELT",
            f"{sample} was left out, as it alone has the {group.name} {level!r}; is it {near!r}?",
        )
        for sample, level in lone.items()
        if (near := _nearest(level, compared, 0.8))
        and re.findall("[1-9]", level) == re.findall("[1-9]", near)  # day 1 is not day 7
    ]


def _nearest(label: str, labels: "pd.Series[str]", likeness: float) -> str | None:
    def plain(text: str) -> str:
        return re.sub(r"[\s_.]", "", text.lower()).replace("0", "o")

    known = {plain(each): each for each in labels.unique()}
    return next(map(known.get, get_close_matches(plain(label), known, 1, likeness)), None)


def follows_prefixes(names: Sequence[str]) -> bool:
    return all(_prefixed(names))


def _prefixed(names: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(name for name in names if name.lower().startswith(start)) for start in PREFIXES]


def samples_having(
    labels: "pd.Series[str]", wanted: Sequence[str], what: str, *, by_case: bool
) -> tuple[str, ...]:
    """The samples whose label is among `wanted`. With `by_case`, an exact match stands alone."""
    if whole := set(labels) & {",".join(wanted), ", ".join(wanted)}:  # a label that holds commas
        wanted = list(whole)
    chosen = np.zeros(len(labels), bool)
    exact = labels.to_numpy(object)
    folded = labels.str.strip().str.lower().to_numpy(object)
    for label in wanted:
        matches = exact == label if by_case and label in exact else folded == label.strip().lower()
        if not matches.any():
            hint = f" Did you mean {near!r}?" if (near := _nearest(label, labels, 0.6)) else ""
            raise InputError(
                "UNKNOWN_SAMPLE",
                f"{label!r} is not among {what}: {listing(labels.unique(), 12)}.{hint}",
            )
        chosen |= matches
    return tuple(labels.index[chosen])
