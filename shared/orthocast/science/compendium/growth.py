"""The next version of a compendium. The first version grows from an empty one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.arrays import Floats
from orthocast.science.compendium.collection import (
    ARRAYS,
    HALF_PRECISION,
    PAIR_COLUMNS,
    STUDY_COLUMNS,
    Compendium,
)
from orthocast.science.compendium.pairing import pair_automatically
from orthocast.science.effects import Statistic

_COUNTS = dict.fromkeys(["n_case", "n_control", "n_orthologs"], "Int64")


@dataclass(frozen=True)
class Entry:
    """What one study adds to a compendium, or the `reason` why it is left out."""

    reason: str = ""
    arrays: dict[str, Floats] = field(default_factory=dict)  # its row of each of ARRAYS
    facts: dict[str, Any] = field(default_factory=dict)  # cells for its row of the studies
    covariation: Floats = field(default_factory=lambda: np.empty((0, 0)))  # (factors, orthologs)


def empty_compendium(orthologs: pd.DataFrame, statistic: Statistic) -> Compendium:
    studies = pd.DataFrame(columns=list(STUDY_COLUMNS), dtype="str")
    pairs = pd.DataFrame(columns=list(PAIR_COLUMNS), dtype="str")
    arrays: dict[str, Any] = dict.fromkeys(ARRAYS, np.empty((0, len(orthologs)), np.float32))
    arrays["covariation"] = np.empty((0, len(orthologs)), np.float16)
    arrays["covariation_study"] = np.empty(0, np.int64)
    return Compendium(studies, pairs, orthologs, statistic, version=0, **arrays)


def grow(
    base: Compendium, offered: pd.DataFrame, entries: Sequence[Entry], pairs: pd.DataFrame | None
) -> Compendium:
    """Add the `offered` studies, an entry each, and their `pairs` or else automatic ones."""
    reasons = pd.Series([entry.reason for entry in entries], dtype="str")
    left_out = offered[["id"]].assign(reason=reasons)[reasons != ""]
    kept = [entry for entry in entries if not entry.reason]
    if not kept:
        raise InputError("NO_STUDIES", f"Every study was left out; the first: {reasons[0]}")
    facts = pd.DataFrame([entry.facts for entry in kept]).astype(_COUNTS)
    added = offered[reasons == ""].reset_index(drop=True)
    added[facts.columns] = facts
    studies = pd.concat([base.studies, added], ignore_index=True)
    studies = studies.fillna({name: "" for name in studies.columns if name not in _COUNTS})

    if pairs is None:
        pairs = pair_automatically(studies, base.pairs, set(added["id"]))
    whole = pairs["animal"].isin(studies["id"]) & pairs["human"].isin(studies["id"])
    pairs = pd.concat([base.pairs, pairs[whole]]).drop_duplicates(ignore_index=True)
    unpaired = len(studies) - pairs["animal"].nunique() - pairs["human"].nunique()
    still_out = base.excluded[~base.excluded["id"].isin(offered["id"])]
    arrays: dict[str, Any] = {
        name: np.vstack(
            [getattr(base, name), *(entry.arrays[name] for entry in kept)],
            dtype=np.float16 if name in HALF_PRECISION else np.float32,
        )
        for name in ARRAYS
    }
    factors = [entry.covariation for entry in kept]
    owners = np.repeat(np.arange(len(base.studies), len(studies)), list(map(len, factors)))
    return replace(
        base,
        studies=studies,
        pairs=pairs,
        covariation=np.vstack([base.covariation, *factors]),
        covariation_study=np.concatenate([base.covariation_study, owners]),
        excluded=pd.concat([still_out, left_out], ignore_index=True).astype("str"),
        version=base.version + 1,
        notes=(
            *(f"Left out {name}. {reason}" for name, reason in left_out.to_numpy()),
            f"Compendium version {base.version + 1}: {len(studies):,} contrasts, and "
            f"{len(pairs):,} pairs over {pairs['disease'].nunique():,} diseases and treatments. "
            f"Contrasts without a partner: {unpaired:,}.",
        ),
        **arrays,
    )
