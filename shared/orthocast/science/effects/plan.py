"""The contrasts of a study with many arms: levels against a reference, trends and interactions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.missing import GAPS, MAY_BE_LEVELS
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats
from orthocast.science.effects.contrast import MIN_SAMPLES, covariate_table, samples_having
from orthocast.science.effects.design import group_design, slope_design
from orthocast.science.effects.linear import Design
from orthocast.wording import listing

MIN_DOSES = 3
_NO_LEVEL = [gap for gap in GAPS if gap.lower() not in MAY_BE_LEVELS]
_AMOUNT = re.compile(r"(\D*?)((?<!\w)-)?(\d+(?:[.,]\d+)?(?:e-?\d+)?)(\D*)")

Cell = tuple[str, str]  # a level of the groups, and one of the factor that they are compared within
Weights = dict[Cell, float]


@dataclass(frozen=True)
class Plan:
    samples: list[str]
    design: Design
    names: list[str]  # of the design's contrasts
    notes: list[str]
    # The case and the control group of each contrast that is between two groups.
    pairs: dict[str, list[int]] = field(default_factory=dict)
    fewest: int | None = None  # samples that must express a gene, if not the smallest group


def plan_levels(
    group: "pd.Series[str]",
    control: str,
    *,
    case: Sequence[str] = (),
    within: "pd.Series[str] | None" = None,
    baseline: str | None = None,
    trend: "pd.Series[str] | None" = None,
    covariates: Sequence["pd.Series[str]"] = (),
) -> Plan:
    """Each level in `case`, or else every other level, against `control`, in one model.

    That is done at each level of `within`, and `baseline`, one of those, adds how the others'
    responses differ from its own. All series are indexed by the matrix's samples.
    """
    group, notes = tidy_levels(group)
    control = find_level(group, control)
    others = [find_level(group, level) for level in case] or list(group.unique())
    others = [level for level in dict.fromkeys(others) if level != control]
    factor = pd.Series("", group.index)
    if within is not None:
        factor, more = tidy_levels(within)
        notes += more
    cells: dict[Cell, list[str]] = {}
    for sample, level in group[group.isin([control, *others])].items():
        if sample in factor:
            cells.setdefault((level, factor[str(sample)]), []).append(str(sample))

    strata = list(dict.fromkeys(stratum for _, stratum in cells))
    wanted = dict(_differences(others, control, strata))
    if baseline is not None:
        wanted |= _interactions(others, control, strata, find_level(factor, baseline))
    small = {
        cell for each in wanted.values() for cell in each if len(cells.get(cell, ())) < MIN_SAMPLES
    }
    contrasts = {name: weights for name, weights in wanted.items() if not small & weights.keys()}
    sizes = listing(
        (f"{_named(*cell)} has {len(cells.get(cell, ()))}" for cell in sorted(small)), 30
    )
    shortage = f"a group needs {MIN_SAMPLES} samples, and {sizes or 'there is only the control'}"
    if not contrasts:
        raise InputError("TOO_FEW_SAMPLES", f"Nothing can be compared: {shortage}.")
    if small:
        skipped = listing((name for name in wanted if name not in contrasts), 30)
        notes.append(WarningNote("LEVEL_SKIPPED", f"Skipped {skipped}: {shortage}."))
    cells = {cell: cells[cell] for weights in contrasts.values() for cell in weights}
    positions = {cell: position for position, cell in enumerate(cells)}
    pairs = {
        name: [positions[cell] for cell in weights]
        for name, weights in contrasts.items()
        if len(weights) == 2
    }
    if trend is not None:
        contrasts |= _trends(trend, cells, control, notes)

    samples = [sample for members in cells.values() for sample in members]
    groups = np.repeat(np.arange(len(cells)), [len(members) for members in cells.values()])
    matrix = np.array(
        [[weights.get(cell, 0.0) for cell in cells] for weights in contrasts.values()]
    )
    design, adjusted_for = group_design(groups, matrix, covariate_table(covariates, samples))
    sizes = listing((f"{_named(*cell)} ({len(members)})" for cell, members in cells.items()), 30)
    notes += [f"Groups: {sizes}.", *_adjusting(adjusted_for)]
    return Plan(samples, design, list(contrasts), notes, pairs)


def plan_trend(trend: "pd.Series[str]", covariates: Sequence["pd.Series[str]"] = ()) -> Plan:
    """A straight line through the samples that have a dose or time, which need not repeat."""
    trend = trend[~trend.isin(_NO_LEVEL)]
    doses, samples = _amounts(trend), list(trend.index)
    repeats = np.unique(doses, return_counts=True)[1]
    if len(repeats) < MIN_DOSES or len(samples) < 2 * MIN_SAMPLES:
        raise InputError(
            "TOO_FEW_SAMPLES",
            f"A trend needs {2 * MIN_SAMPLES} samples and {MIN_DOSES} values of {trend.name}; "
            f"there are {len(samples)} and {len(repeats)}.",
        )
    design, adjusted_for = slope_design(doses, covariate_table(covariates, samples))
    notes = [_slope_note(trend, doses), *_adjusting(adjusted_for)]
    fewest = max(int(repeats.min()), MIN_SAMPLES)
    return Plan(samples, design, [f"trend over {trend.name}"], notes, fewest=fewest)


def tidy_levels(column: "pd.Series[str]") -> tuple["pd.Series[str]", list[str]]:
    """Without blanks. A stray `dss` joins `DSS`, but whole groups of `AA` and `aa` stay apart."""
    column = column[~column.isin(_NO_LEVEL)]
    counts = column.value_counts()
    usual = {str(level).lower(): level for level in counts.index[::-1]}
    strays = {level: usual[level.lower()] for level in counts.index[counts < MIN_SAMPLES]}
    notes: list[str] = [
        WarningNote("LEVEL_MISSPELT", f"{stray!r} was read as {level!r}.")
        for stray, level in strays.items()
        if stray != level
    ]
    return column.replace(strays), notes


def find_level(column: "pd.Series[str]", wanted: str) -> str:
    """The column's own spelling of a level."""
    return str(
        column[samples_having(column, [wanted], f"the levels of {column.name}", by_case=True)[0]]
    )


def _named(name: str, stratum: str) -> str:
    return f"{name} in {stratum}" if stratum else name


def _differences(
    levels: list[str], control: str, strata: list[str]
) -> Iterator[tuple[str, Weights]]:
    for stratum in strata:
        for level in levels:
            yield (
                _named(f"{level} vs {control}", stratum),
                {(level, stratum): 1, (control, stratum): -1},
            )


def _interactions(
    levels: list[str], control: str, strata: list[str], baseline: str
) -> dict[str, Weights]:
    return {
        f"{level} vs {control}, {stratum} minus {baseline}": {
            (level, stratum): 1,
            (control, stratum): -1,
            (level, baseline): -1,
            (control, baseline): 1,
        }
        for stratum in strata
        for level in levels
        if stratum != baseline
    }


def _trends(
    trend: "pd.Series[str]", cells: dict[Cell, list[str]], control: str, notes: list[str]
) -> dict[str, Weights]:
    """The least-squares slope through the groups' means, each weighted by its size."""
    text = {}
    for cell, members in cells.items():
        if len(found := trend[members].unique()) > 1:
            raise InputError(
                "BAD_TREND",
                f"{trend.name} varies within {_named(*cell)}: {listing(found)}. For a trend "
                "through the samples, leave out `group` and `control`.",
            )
        is_untreated = cell[0] == control and not _AMOUNT.fullmatch(found[0])
        text[cell] = "0" if is_untreated else found[0]
    doses = dict(zip(cells, _amounts(pd.Series(text.values(), name=trend.name)), strict=True))
    notes.append(_slope_note(trend, np.array(list(doses.values()))))
    trends = {}
    for stratum in dict.fromkeys(stratum for _, stratum in cells):
        name, own = (
            _named(f"trend over {trend.name}", stratum),
            [c for c in cells if c[1] == stratum],
        )
        dose, size = np.array([(doses[cell], len(cells[cell])) for cell in own]).T
        if len(set(dose)) < MIN_DOSES:
            message = f"Skipped {name}: it needs {MIN_DOSES} values, and has {len(set(dose))}."
            notes.append(WarningNote("LEVEL_SKIPPED", message))
            continue
        centred = dose - np.average(dose, weights=size)
        trends[name] = dict(zip(own, size * centred / (size @ centred**2), strict=True))
    return trends


def _amounts(text: "pd.Series[str]") -> Floats:
    """The numbers in cells such as `2.5`, `10 mg/kg` or `day_7`, which must share their unit."""
    numbers, units = [], set()
    for cell in text:
        if not (parts := _AMOUNT.fullmatch(cell)):
            raise InputError("BAD_TREND", f"A trend needs numbers, and {text.name} has {cell!r}.")
        before, sign, number, after = parts.groups("")
        numbers.append(float(sign + number.replace(",", ".")))
        if numbers[-1]:
            units.add(re.sub(r"[\s_]|s$", "", (before + after).lower()))
    if len(units) > 1:
        raise InputError(
            "BAD_TREND", f"{text.name} mixes units ({listing(text.unique())}); give it in one."
        )
    return np.array(numbers)


def _slope_note(trend: "pd.Series[str]", doses: Floats) -> str:
    values = listing((f"{dose:g}" for dose in np.unique(doses)), 12)
    return f"Trend: log2fc is the change for each unit of {trend.name} ({values})."


def _adjusting(readings: list[str]) -> list[str]:
    return [f"Adjusted for {listing(readings)}."] if readings else []
