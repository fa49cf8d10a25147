"""The effects of one contrast in a matrix of samples."""

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.dataset import Contrast
from orthocast.science.effects.covariation import covariation_factors
from orthocast.science.effects.design import two_group_design
from orthocast.science.effects.moderated import moderated_t
from orthocast.science.effects.preparation import Prepared, prepare
from orthocast.science.effects.quality import (
    comparable_genes,
    quality_notes,
    sample_quality,
    separation,
)
from orthocast.science.effects.result import Collapse, Effects, Statistic, effects_table
from orthocast.science.effects.scale import Scale
from orthocast.science.effects.significance import Comparison, p_to_q
from orthocast.science.effects.ztest import z_test
from orthocast.science.frames import frame_around
from orthocast.science.genes import Resolution
from orthocast.science.genes.merging import account, gene_columns
from orthocast.wording import listing


def matrix_effects(
    matrix: pd.DataFrame,
    resolution: Resolution,
    contrast: Contrast,
    *,
    statistic: Statistic,
    scale: Scale | None = None,
    collapse: Collapse = "highest-mean",
    with_covariation: bool = False,
) -> Effects:
    """Compare the contrast's columns of a genes × samples frame."""
    design, adjusted_for = two_group_design(contrast)
    if adjusted_for and statistic == "ztest":
        raise InputError("COVARIATES_UNSUPPORTED", "Covariates need `statistic=moderated`.")
    samples = [*contrast.case, *contrast.control]
    prepared = prepare(
        matrix,
        resolution,
        samples,
        design.groups,
        statistic=statistic,
        scale=scale,
        collapse=collapse,
    )
    values = prepared.values
    if statistic == "ztest":
        test = z_test(values, design.groups == 0)
    else:
        [test] = moderated_t(values, design, prepared.libraries)
    tested = np.isfinite(test.statistic)
    quality = sample_quality(*comparable_genes(values, design), contrast)
    rows = prepared.rows
    covariation = None
    if with_covariation and (orthologs := resolution.has_ortholog[rows] & tested).any():
        factors = covariation_factors(values[:, orthologs], design)
        covariation = np.zeros((len(factors), tested.sum()))
        covariation[:, orthologs[tested]] = factors
    return Effects(
        table=effects_table(
            gene_columns(resolution, rows[tested]),
            log2fc=test.log2fc[tested],
            statistic=test.statistic[tested],
            pvalue=test.pvalue[tested],
            qvalue=p_to_q(test.pvalue[tested]),
            mean_expression=prepared.means()[tested],
        ),
        account=gene_account(prepared, resolution, [test]),
        species=resolution.species,
        statistic=statistic,
        has_test=prepared.has_replicates,
        scale=prepared.scale,
        contrast=contrast,
        quality=frame_around(quality),
        covariation=covariation,
        notes=(
            *prepared.notes,
            f"Contrast: positive is higher in {len(contrast.case)} case samples "
            f"({listing(contrast.case)}) than in {len(contrast.control)} controls "
            f"({listing(contrast.control)}).",
            *unused_notes(matrix, samples),
            f"Statistic: {statistic}"
            + (f", adjusted for {listing(adjusted_for)}." if adjusted_for else "."),
            *dict.fromkeys([separation(quality), *quality_notes(quality)]),
        ),
    )


def gene_account(
    prepared: Prepared, resolution: Resolution, tests: list[Comparison]
) -> pd.DataFrame:
    tested = np.any([np.isfinite(test.statistic) for test in tests], axis=0)
    is_untested = np.zeros(len(prepared.merged.rows) + 1, bool)  # the last is for rows left out
    is_untested[prepared.kept] = ~tested
    untested = is_untested[prepared.merged.gene_of_row]
    dropped = prepared.dropped | {"its missing values confound it with a covariate": untested}
    return account(resolution, prepared.merged, merge_reason=prepared.merge_reason, dropped=dropped)


def unused_notes(matrix: pd.DataFrame, samples: list[str]) -> list[str]:
    compared = set(samples)
    unused = [name for name in matrix.columns.tolist() if name not in compared]
    return [f"Not compared: {listing(unused)}."] if unused else []
