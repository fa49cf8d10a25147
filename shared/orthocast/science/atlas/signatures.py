"""The atlas as signatures to compare an experiment with, and as a yardstick for any other.

Arrays are (rows, orthologs), with NaN for what was not measured.
"""

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Mask
from orthocast.science.atlas.collection import MIN_STUDIES, Atlas
from orthocast.science.comparison import correlations
from orthocast.science.translate.profile import clipped

FAINT = 1  # in standard deviations
RELATED_R = 0.3
NOT_SPECIFIC = 3  # unrelated conditions that are closer
ELSEWHERE = 0.5  # of the score of a disease that is not of the animal's tissue


def standardised(rows: Floats) -> Floats:
    known = np.isfinite(rows)
    return np.where(known, [*map(clipped, rows, known)], np.nan)


def signatures(atlas: Atlas, orthologs: pd.DataFrame, rows: slice = slice(None)) -> Floats:
    """The fold changes of the genes that two studies measured, or a condition's only study."""
    enough = atlas.conditions["studies"].to_numpy()[rows, None].clip(max=MIN_STUDIES)
    log2fc = np.where(atlas.studies[rows] >= enough, atlas.log2fc[rows], np.nan)
    return standardised(atlas.on_orthologs(log2fc, orthologs))


def strong_changes(human: Floats) -> Floats:
    """Diseases share their faint changes, and differ in the strong ones."""
    strong: Floats = np.nan_to_num(human - human.clip(-FAINT, FAINT))
    return strong


def closeness(animals: Floats, human: Floats) -> Floats:
    """(animals, signatures): r with the strong changes, over all genes so that all are alike."""
    return correlations(np.nan_to_num(animals), strong_changes(human))


def has_own_tissue(conditions: pd.DataFrame) -> Mask:
    """A treatment acts on many kinds of cell, so only a disease is tied to its tissue."""
    return ((conditions["design"] == "disease") & (conditions["tissue"] != "")).to_numpy()


def tissue_weights(conditions: pd.DataFrame, tissue: str) -> Floats:
    """Inflamed tissues look alike, but a liver is a poor model of a joint. "" is unknown."""
    elsewhere = has_own_tissue(conditions) & (conditions["tissue"] != tissue) & bool(tissue)
    return np.where(elsewhere, ELSEWHERE, 1)


def yardstick(
    atlas: Atlas, known: Floats, animals: Floats, human: Floats, tissues: list[str]
) -> pd.DataFrame:
    """The `closeness` as `score`, and how unrelated conditions fare.

    There is a row for each animal and signature, animal by animal.
    `known` is the atlas's `signatures`. A condition is unrelated if it is of another tissue, and
    unlike the signature. For an animal that runs against the signature, all is mirrored.
    """
    elsewhere = atlas.conditions["tissue"].to_numpy() != np.array([[t or None] for t in tissues])
    unrelated = elsewhere & (np.abs(correlations(human, known)) < RELATED_R)
    score = closeness(animals, human)
    sign = np.where(correlations(animals, human) < 0, -1, 1)[..., None]
    lead = sign * (closeness(animals, known)[:, None] - score[..., None])
    lead = np.where(unrelated, lead, -np.inf)
    best = lead.argmax(axis=-1)
    closest = {
        "unrelated_disease": atlas.conditions["disease"].array[best.ravel()],
        "unrelated_r": np.take_along_axis(correlations(animals, known), best, axis=1).ravel(),
    }
    table = pd.DataFrame(
        {"score": score.ravel(), "unrelated_closer": (lead > 0).sum(axis=-1).ravel()}
    )
    return table.join(pd.DataFrame(closest)[np.isfinite(lead).any(axis=-1).ravel()])
