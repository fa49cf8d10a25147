"""One weighted linear model per gene, fitted for many genes and contrasts at once."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from orthocast.science.arrays import Floats, Ints

NEGLIGIBLE = 1e-10  # the share of a column's squared length below which nothing of it is left


@dataclass(frozen=True)
class Design:
    """expression = a mean per stratum + `columns` · γ. The parameters are those means, then γ.

    The strata are the levels of the factor that has most, such as the donor. Removing their means
    costs the same for any number of levels, which a column per level would not.
    """

    strata: Ints  # (samples,) counted from zero
    columns: Floats  # (samples, columns)
    groups: Ints  # (samples,) counted from zero
    offsets: Floats  # (groups, parameters): each group's mean less the first's
    contrasts: Floats  # (contrasts, parameters): what is tested


class Fit(NamedTuple):
    coefficient: Floats  # (contrasts, genes) β, the log fold change
    unscaled_variance: Floats  # (contrasts, genes) var(β) / σ², NaN where β cannot be estimated
    variance: Floats  # (genes,) σ²
    freedom: Floats  # (genes,) residual degrees of freedom
    residuals: Floats  # (samples, genes)


def fit(design: Design, values: Floats, weights: Floats | None = None) -> Fit:
    """Least squares on (samples, genes) by Gram-Schmidt. The contrasts are exact for any weights.

    A missing value has weight zero. Without weights all genes share one column of ones, so the
    design is orthogonalised only once.
    """
    samples, genes = values.shape
    weights = np.ones((samples, 1)) if weights is None else weights
    freedom = np.full(genes, float(samples))
    missing = np.isnan(values)
    if missing.any():
        values, weights = np.where(missing, 0, values), np.where(missing, 0, weights)
        freedom -= missing.sum(axis=0)

    members = (design.strata == np.arange(design.strata.max() + 1)[:, None]).astype(float)
    on_strata, on_columns = np.hsplit(design.contrasts, [len(members)])
    stratum_weight = members @ weights
    empty = stratum_weight == 0
    freedom -= len(members) - empty.sum(axis=0)
    stratum_weight[empty] = np.inf
    unscaled = np.square(on_strata) @ (1 / stratum_weight)
    unknown = np.abs(on_strata) @ empty > 0

    def centred(column: Floats) -> tuple[Floats, Floats]:
        """Without its strata's means, and the contrasts of those."""
        means: Floats = members @ (weights * column) / stratum_weight
        return column - means[design.strata], on_strata @ means

    residuals, coefficient = centred(values)
    # `loading` is what a unit of an orthogonalised column adds to each contrast.
    basis: list[tuple[Floats, Floats, Floats]] = []
    for raw, direct in zip(design.columns.T, on_columns.T, strict=True):
        column, absorbed = centred(raw[:, None])
        loading = direct[:, None] - absorbed
        for earlier, projector, earlier_loading in basis:
            overlap = _dot(projector, column)
            column -= earlier * overlap
            loading -= earlier_loading * overlap
        weighted = weights * column
        length = _dot(weighted, column)
        independent = length > NEGLIGIBLE * (raw**2 @ weights)
        length[~independent] = np.inf
        weighted /= length
        basis.append((column, weighted, loading))
        slope = _dot(weighted, residuals)
        residuals -= column * slope
        coefficient += loading * slope
        unscaled += loading**2 / length
        unknown |= ~independent & (loading**2 > NEGLIGIBLE)
        freedom -= independent

    unscaled = np.broadcast_to(np.where(unknown, np.nan, unscaled), coefficient.shape)
    variance = _dot(weights * residuals, residuals) / np.where(freedom > 0, freedom, np.nan)
    return Fit(coefficient, unscaled, variance, freedom, residuals)


def without_covariates(values: Floats, design: Design, *, unshrunk: bool = False) -> Floats:
    """(samples, genes), centred, with the groups' differences kept. A gap gets its group's mean.

    Fitting covariates also takes some noise out of the residuals; `unshrunk` puts as much back.
    """
    model = fit(replace(design, contrasts=design.offsets), values)
    residuals = np.where(np.isnan(values), 0, model.residuals)
    if unshrunk:
        residuals *= np.sqrt((len(values) - len(design.offsets)) / np.maximum(model.freedom, 1))
    means = model.coefficient[design.groups]
    adjusted: Floats = residuals + means - means.mean(axis=0)
    return adjusted


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("sg,sg->g", left, right)
    return products
