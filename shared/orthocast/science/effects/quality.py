"""Samples that sit apart from the rest, or among the other group.

An outlier is OUTLIER_RATIO times as far from both groups as the rest of its group are from each
other, on the most variable genes or on ordinary ones. A sample that is nearer the other group's
centre, on the genes that best separate the other samples, is always named, and is a warning from
CLEARLY_NEARER times nearer. It is probably swapped if moving it separates the groups.
"""

from typing import Any

import numpy as np
import pandas as pd

from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats, Mask, median
from orthocast.science.dataset import Contrast
from orthocast.science.effects.blocks import by_gene_blocks
from orthocast.science.effects.linear import Design, without_covariates
from orthocast.science.frames import text_column
from orthocast.wording import listing

GENES_COMPARED = 500
CANDIDATE_GENES = 2000
TELLING_GENES = 50
OUTLIER_RATIO = 2
TRADED_RATIO = 1.3
DEEP_RATIO = 2.5
CLEARLY_NEARER = 1.35
MOST_SWAPPED = 20
MOST_NAMED = 50


def sample_quality(variable: Floats, ordinary: Floats, contrast: Contrast) -> dict[str, Any]:
    """`check_samples`, for plotting: with `pc1 pc2`, and the `_share` of the variance in each."""
    columns = check_samples(variable, ordinary, contrast)
    columns |= {name: text_column(columns[name]) for name in ("sample", "group", "flag")}
    flag = columns.pop("flag")
    pc1, pc2 = _principal_components(variable[:, :GENES_COMPARED])
    total = np.square(variable[:, :GENES_COMPARED]).sum() or 1
    shares = {
        name: np.full(len(pc), pc @ pc / total)
        for name, pc in (("pc1_share", pc1), ("pc2_share", pc2))
    }
    return columns | {"pc1": pc1, "pc2": pc2, **shares, "flag": flag}


def check_samples(variable: Floats, ordinary: Floats, contrast: Contrast) -> dict[str, Any]:
    """Columns with a row per sample, from `comparable_genes`.

    The distances are those of `group_distances`, once any swap is undone. `flag` is outlier,
    swapped, nearer (to the other group) or empty.
    """
    is_case = np.arange(len(variable)) < len(contrast.case)
    swapped, (own, other) = _swapped(variable, is_case, group_distances(variable, is_case))
    findings = {
        # Damage to a sample shows best in ordinary genes, where biology does not drown it.
        "outlier": _outliers(variable[:, :GENES_COMPARED], is_case) | _outliers(ordinary, is_case),
        "swapped": swapped,
        "nearer": other < own,
    }
    return {
        "sample": [*contrast.case, *contrast.control],
        "group": np.where(is_case, "case", "control"),
        "distance_own": own,
        "distance_other": other,
        "flag": np.select(list(findings.values()), list(findings), ""),
    }


def comparable_genes(values: Floats, design: Design) -> tuple[Floats, Floats]:
    """Without the covariates' effects: the most variable genes in order, and ordinary ones."""
    [variance] = by_gene_blocks(lambda block: [block.var(axis=0)], values)
    if np.isnan(variance).mean() > 0.5:  # too few genes are complete to keep to those
        [variance] = by_gene_blocks(lambda block: [np.nanvar(block, axis=0)], values)
    by_variance = np.argsort(-variance)
    ordinary = by_variance[:: -(-len(variance) // GENES_COMPARED)]
    chosen = np.concatenate([by_variance[:CANDIDATE_GENES], ordinary])
    # `take` would first copy all of `values`, which is a slice of a wider array.
    adjusted = without_covariates(np.ascontiguousarray(values[:, chosen]), design)
    return adjusted[:, : -len(ordinary)], adjusted[:, -len(ordinary) :]


def group_distances(profiles: Floats, is_case: Mask) -> Floats:
    """(2, samples): from the centre of the sample's own group, and from that of the other.

    Each is a root mean square, in standard deviations, over the genes that best tell the groups
    apart. The sample itself has no say in the centres, the deviations or the genes.
    """
    group = is_case.astype(np.intp)
    centres = np.array([profiles[~is_case].mean(axis=0), profiles[is_case].mean(axis=0)])
    size = np.bincount(group)[group, None]
    residuals = profiles - centres[group]
    own, other = residuals * (size / (size - 1)), profiles - centres[1 - group]
    squares = np.square(residuals).sum(axis=0)
    spread = (squares - residuals * own + max(median(squares), 1e-12)) / (2 * len(group) - 5)
    count = min(TELLING_GENES, profiles.shape[1])
    telling = np.argpartition(np.square(own - other) / spread, -count, axis=1)[:, -count:]
    own, other, spread = (np.take_along_axis(each, telling, 1) for each in (own, other, spread))
    distances: Floats = np.sqrt((np.square([own, other]) / spread).mean(axis=2))
    return distances


def separation(quality: pd.DataFrame | dict[str, Any]) -> str:
    """Whether the groups separate, naming each sample that is nearer the other."""
    own, other = (np.asarray(quality[f"distance_{group}"]) for group in ("own", "other"))
    nearer = other < own
    names = listing(np.asarray(quality["sample"])[nearer], MOST_NAMED)
    if not nearer.any():
        return "The groups separate: every sample is nearer its own group than the other."
    if "swapped" in np.asarray(quality["flag"]):
        return WarningNote(
            "PROBABLE_SWAP",
            f"Probably swapped, being nearer the other group than their own: {names}. The groups "
            "separate only if those change sides.",
        )
    if nearer.mean() >= 0.25:
        return WarningNote(
            "GROUPS_NOT_SEPARATED",
            f"The groups do not separate: {nearer.sum():,} of {len(nearer):,} samples are nearer "
            f"the other group than their own ({names}). They differ little, or labels are wrong.",
        )
    if not (own > CLEARLY_NEARER * other).any():  # as a mild case is, in any large study
        return f"The groups separate. Between them, a little nearer the other group: {names}."
    return WarningNote(
        "NEARER_OTHER_GROUP",
        f"The groups separate, but for samples nearer the other group than their own: {names}. "
        "They may be mislabelled, or not have responded.",
    )


def quality_notes(quality: pd.DataFrame | dict[str, Any]) -> list[WarningNote]:
    """Only the warnings."""
    outliers = np.asarray(quality["sample"])[np.asarray(quality["flag"]) == "outlier"]
    notes = [separation(quality)]
    if len(outliers):
        names = listing(outliers, MOST_NAMED)
        notes.append(WarningNote("OUTLIER_SAMPLE", f"Outliers, far from both groups: {names}."))
    return [note for note in notes if isinstance(note, WarningNote)]


def _outliers(profiles: Floats, is_case: Mask) -> Mask:
    """Samples much farther from both groups than the rest of their own are from each other."""
    own, other = _distances(profiles, is_case)
    group = is_case.astype(np.intp)
    rest = (np.bincount(group, own**2)[group] - 2 * own**2) / (np.bincount(group)[group] - 2)
    # In a group of three the rest is one pair, which may be close by chance.
    usual = np.sqrt(np.maximum(rest, _typical(own, is_case).min() ** 2))
    outliers: Mask = np.minimum(own, other) > OUTLIER_RATIO * usual
    return outliers


def _swapped(profiles: Floats, is_case: Mask, distances: Floats) -> tuple[Mask, Floats]:
    """The few samples whose moving across separates the groups, and the distances after it.

    A mild case is nearer the controls too, so a sample must either have traded places with
    another, or sit deep inside the other group.
    """
    moved, (own, other) = is_case.copy(), distances
    is_hopeless = np.count_nonzero(other < own) > 0.1 * len(moved) + 4 * MOST_SWAPPED
    for _ in range(0 if is_hopeless else min(MOST_SWAPPED, max(2, len(moved) // 6))):
        worst = np.argmax(own / (own + other + 1e-12))
        if other[worst] >= own[worst] or np.sum(moved == moved[worst]) < 3:
            break
        moved[worst] ^= True
        own, other = group_distances(profiles, moved)
    swapped = moved != is_case
    ratio = TRADED_RATIO if moved.sum() == is_case.sum() else DEEP_RATIO
    if (other > own).mean() > 0.9 and (other > ratio * own)[swapped].all():
        return swapped, np.where(swapped, [other, own], [own, other])
    return np.zeros_like(swapped), distances


def _typical(distance: Floats, is_case: Mask) -> Floats:
    """For each sample, the median of its group."""
    return np.where(is_case, median(distance[is_case]), median(distance[~is_case]))


def _distances(profiles: Floats, is_case: Mask) -> Floats:
    """(2, samples): from the sample's own group, and from the other."""
    to_case, to_control = (_distance_to(profiles, group) for group in (is_case, ~is_case))
    return np.where(is_case, [to_case, to_control], [to_control, to_case])


def _distance_to(profiles: Floats, group: Mask) -> Floats:
    """Each sample's distance from the group's members other than itself, without forming pairs."""
    from_centre = np.square(profiles - profiles[group].mean(axis=0)).mean(axis=1)
    total = group.sum() * from_centre + from_centre[group].sum()
    distance: Floats = np.sqrt(total / (group.sum() - group))
    return distance


def _principal_components(profiles: Floats) -> Floats:
    """(2, samples) scores by subspace iteration, which is exact for up to twelve samples."""
    basis = np.linalg.qr(profiles[:, :12])[0]
    for _ in range(6 if len(profiles) > 12 else 0):
        basis = np.linalg.qr(profiles @ (profiles.T @ basis))[0]
    reduced = basis.T @ profiles
    squares, rotation = np.linalg.eigh(reduced @ reduced.T)
    scores = (basis @ rotation * np.sqrt(np.maximum(squares, 0))).T[[-1, -2]]
    oriented: Floats = scores * np.where(scores[:, :1] < 0, -1, 1)  # the first case is positive
    return oriented
