"""From groups and a sample sheet's covariates to a design."""

from dataclasses import replace

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.arrays import Floats, Ints
from orthocast.science.dataset import Contrast
from orthocast.science.effects.linear import Design, fit
from orthocast.wording import listing


def two_group_design(contrast: Contrast) -> tuple[Design, list[str]]:
    """For the cases, which are group 0, followed by the controls."""
    groups = np.repeat([0, 1], [len(contrast.case), len(contrast.control)])
    return group_design(groups, np.array([[1.0, -1.0]]), contrast.covariates)


def group_design(
    groups: Ints, contrasts: Floats, covariates: pd.DataFrame
) -> tuple[Design, list[str]]:
    """The design, and how each covariate was read. Each of (contrasts, groups) adds up to zero."""
    factors, slopes, readings = _read_covariates(covariates)
    design = _design(groups, factors, slopes)
    return _checked(replace(design, contrasts=contrasts @ design.offsets), readings), readings


def slope_design(doses: Floats, covariates: pd.DataFrame) -> tuple[Design, list[str]]:
    """One group, whose contrast is the change for each unit of `doses`."""
    factors, slopes, readings = _read_covariates(covariates)
    design = _design(np.zeros(len(doses), np.intp), factors, [*slopes, _standardised(doses)])
    per_unit = np.eye(design.offsets.shape[1])[-1:] / doses.std()
    return _checked(replace(design, contrasts=per_unit), readings), readings


def _design(groups: Ints, factors: list[Ints], slopes: list[Floats]) -> Design:
    strata = max([groups, *factors], key=np.max)
    others = [codes for codes in (groups, *factors) if codes is not strata]
    levels = [codes == level for codes in others for level in range(1, codes.max() + 1)]
    columns = np.array([*levels, *slopes], float).reshape(-1, len(groups)).T
    count, parameters = groups.max() + 1, strata.max() + 1 + columns.shape[1]
    offsets = np.eye(count, parameters, k=0 if strata is groups else strata.max())
    offsets[0] *= strata is groups  # the first level has no column of its own
    offsets -= offsets[0].copy()
    return Design(strata, columns, groups, offsets, offsets)


def _checked(design: Design, readings: list[str]) -> Design:
    trial = fit(design, np.zeros((len(design.groups), 1)))
    if np.isnan(trial.unscaled_variance).any() or trial.freedom[0] < 1:
        raise InputError(
            "CONFOUNDED_DESIGN",
            f"The groups are confounded with {listing(readings)}: adjusting leaves nothing to "
            "compare. Drop a covariate.",
        )
    return design


def _read_covariates(covariates: pd.DataFrame) -> tuple[list[Ints], list[Floats], list[str]]:
    factors, slopes, readings = [], [], []
    for name, text in covariates.items():
        if text.isna().any():
            raise InputError(
                "MISSING_COVARIATE", f"{name} is empty for {listing(text.index[text.isna()])}."
            )
        numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").to_numpy(float)
        is_number = np.isfinite(numbers)
        if is_number.mean() < 0.5 or not _is_measurement(numbers[is_number]):
            codes, levels = text.factorize()
            factors.append(codes)
            readings.append(f"{name} ({len(levels)} levels)")
        elif is_number.all():
            slopes.append(_standardised(numbers))
            readings.append(f"{name} (a number)")
        else:
            cells = (f"{name} of {sample} is {cell!r}" for sample, cell in text[~is_number].items())
            raise InputError("BAD_COVARIATE", f"{listing(cells)}, where the others are numbers.")
    return factors, slopes, readings


def _is_measurement(numbers: Floats) -> bool:
    """Numbers such as ages, as opposed to the whole numbers that label batches or pairs."""
    values, repeats = np.unique(numbers, return_counts=True)
    labels = (values == np.rint(values)).all() and 2 * np.count_nonzero(repeats > 1) >= len(values)
    return len(values) > 2 and not labels


def _standardised(numbers: Floats) -> Floats:
    standardised: Floats = (numbers - numbers.mean()) / numbers.std()
    return standardised
