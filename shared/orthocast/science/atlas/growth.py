"""Adding human contrasts to an atlas. The bundled one grows from an empty one.

Contrasts of one study are averaged. Each study's fold changes are centred, and scaled to the
geometric mean of the studies' spreads. A consensus's `effect` is the mean of the studies' effects.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.science.arrays import Floats
from orthocast.science.atlas.collection import (
    CONDITION_COLUMNS,
    CONTRAST_ARRAYS,
    CONTRAST_COLUMNS,
    COUNTS,
    ESTIMATES,
    Atlas,
)
from orthocast.science.atlas.meta_analysis import Pooled, random_effects, stand_ins, standard_errors
from orthocast.science.atlas.names import usual_condition
from orthocast.science.effects import Effects

SEVERAL_TISSUES = "several cell types"
MIN_GENES = 3000


def empty_atlas() -> Atlas:
    arrays: dict[str, Any] = dict.fromkeys((*ESTIMATES, *CONTRAST_ARRAYS), np.empty((0, 0)))
    arrays |= dict.fromkeys(COUNTS, np.empty((0, 0), np.uint16))
    return Atlas(
        genes=pd.DataFrame({"human_entrez": np.empty(0, np.int64), "human_symbol": ""}),
        conditions=pd.DataFrame(columns=CONDITION_COLUMNS),
        contrasts=pd.DataFrame(columns=CONTRAST_COLUMNS, dtype="str"),
        **arrays,
    )


def contrast_values(effects: Effects) -> pd.DataFrame:
    """`symbol log2fc standard_error effect qvalue` by Entrez id: what a contrast contributes."""
    table = effects.table[effects.table["entrez"].notna() & np.isfinite(effects.table["log2fc"])]
    if len(table) < MIN_GENES:
        raise InputError(
            "TOO_FEW_GENES",
            f"{len(table):,} known genes have a log2 fold change, and the atlas needs "
            f"{MIN_GENES:,}; give the whole genome, with fold changes.",
        )
    errors = standard_errors(table["log2fc"].to_numpy(), table["pvalue"].to_numpy())
    values: pd.DataFrame = table[["symbol", "log2fc", "effect", "qvalue"]].assign(
        standard_error=errors
    )
    return values.set_axis(table["entrez"].to_numpy(np.int64))


def grow(base: Atlas, contrasts: pd.DataFrame, values: Mapping[str, pd.DataFrame]) -> Atlas:
    """`contrasts` has `id disease design tissue study accession`, and `values` those of each id."""
    contrasts = contrasts.assign(disease=_conditions_of(contrasts, base.conditions))
    symbols = [base.genes.set_index("human_entrez")["human_symbol"]]
    genes = pd.concat(symbols + [values[name]["symbol"] for name in contrasts["id"]])
    genes = genes[~genes.index.duplicated()].astype("str")
    conditions = {row["disease"]: row for row in base.conditions.to_dict("records")}
    rows = {
        name: {
            array: _widened(getattr(base, array)[at], len(genes)) for array in ESTIMATES + COUNTS
        }
        for at, name in enumerate(conditions)
    }
    for name, own in contrasts.groupby("disease"):
        studies = [
            _study([values[one] for one in ids], genes.index)
            for _, ids in own.groupby("study")["id"]
        ]
        conditions[name] = _condition(conditions.get(name), own, studies)
        rows[name] = _consensus(rows.get(name), studies, conditions[name]["spread"])

    names = sorted(conditions)
    arrays: dict[str, Any] = {
        array: np.array([rows[name][array] for name in names], dtype)
        for group, dtype in ((ESTIMATES, np.float32), (COUNTS, np.uint16))
        for array in group
    }
    for array in CONTRAST_ARRAYS:
        column = array.removeprefix("contrast_")
        added = [values[name][column].reindex(genes.index) for name in contrasts["id"]]
        earlier = _widened(getattr(base, array), len(genes))
        arrays[array] = np.vstack([earlier, *added], dtype=np.float32)
    return replace(
        base,
        genes=pd.DataFrame({"human_entrez": genes.index, "human_symbol": genes.array}),
        conditions=pd.DataFrame([conditions[name] for name in names], columns=CONDITION_COLUMNS),
        contrasts=pd.concat([base.contrasts, contrasts[CONTRAST_COLUMNS]], ignore_index=True),
        **arrays,
    )


def already_pooled(atlas: Atlas, contrasts: pd.DataFrame) -> "pd.Series[bool]":
    """Which contrasts come from a study that their condition has, and would count it twice."""
    pooled = atlas.conditions.set_index("disease")["accessions"].str.split(r", |\+").map(set)
    kept = atlas.contrasts.groupby("disease")["study"].agg(set)
    conditions = _conditions_of(contrasts, atlas.conditions)
    return pd.Series(
        [
            bool({study, accession} & (pooled.get(name, set()) | kept.get(name, set())))
            for name, (study, accession) in zip(
                conditions, contrasts[["study", "accession"]].to_numpy(), strict=True
            )
        ],
        index=contrasts.index,
        dtype=bool,
    )


def _conditions_of(contrasts: pd.DataFrame, known: pd.DataFrame) -> list[str]:
    """A disease in a further tissue is a further condition. A treatment is pooled over cell types.

    The plain name goes to the tissue that has it already, or else to the one with most studies.
    """
    diseases = contrasts["disease"].map(usual_condition)
    located = contrasts.assign(disease=diseases)[contrasts["tissue"] != ""]
    counts = located.groupby(["disease", "tissue"])["study"].nunique().sort_values(kind="stable")
    home = dict(counts.index.tolist()) | dict(known[["disease", "tissue"]].to_numpy().tolist())
    treatments = {*diseases[contrasts["design"] == "treatment"]}
    treatments |= {*known["disease"][known["design"] == "treatment"]}
    return [
        disease
        if disease in treatments or not tissue or home[disease] in (tissue, "")
        else f"{disease}_{tissue}"
        for disease, tissue in zip(diseases, contrasts["tissue"], strict=True)
    ]


def _widened(values: Floats, genes: int) -> Floats:
    margins = [(0, 0)] * (values.ndim - 1) + [(0, genes - values.shape[-1])]
    absent = np.nan if values.dtype.kind == "f" else 0
    return np.pad(values.astype(float), margins, constant_values=absent)


def _study(contrasts: Sequence[pd.DataFrame], genes: pd.Index) -> pd.DataFrame:
    """Contrasts of one study may share samples, so their mean is taken to be no surer than one."""
    centred = [one.assign(log2fc=one["log2fc"] - one["log2fc"].median()) for one in contrasts]
    columns = pd.concat(centred)[["log2fc", "standard_error", "effect"]]
    return columns.groupby(level=0).mean().reindex(genes)


def _condition(
    earlier: dict[Any, Any] | None, contrasts: pd.DataFrame, studies: Sequence[pd.DataFrame]
) -> dict[Any, Any]:
    accessions = contrasts["accession"].mask(contrasts["accession"] == "", contrasts["study"])
    known = earlier or {
        "disease": contrasts["disease"].iloc[0],
        "design": contrasts["design"].iloc[0],
        "tissue": "",
        "studies": 0,
        "accessions": "",
        "spread": np.exp(np.mean([np.log(study["log2fc"].std()) for study in studies])),
    }
    tissues = {known["tissue"], *contrasts["tissue"]} - {""}
    return known | {
        "tissue": SEVERAL_TISSUES if len(tissues) > 1 else "".join(tissues),
        "studies": known["studies"] + len(studies),
        "accessions": ", ".join(sorted({*known["accessions"].split(", "), *accessions} - {""})),
    }


def _consensus(
    earlier: dict[str, Floats] | None, studies: Sequence[pd.DataFrame], spread: float
) -> dict[str, Floats]:
    """Platforms compress fold changes unequally, so each study's are scaled to `spread`."""
    log2fc, errors, effect = np.transpose([study.to_numpy() for study in studies], (2, 0, 1))
    scale = spread / np.nanstd(log2fc, axis=1, ddof=1, keepdims=True)
    log2fc, variances = scale * log2fc, (scale * errors) ** 2
    rising, effects = np.sum(log2fc > 0, axis=0), np.nansum(effect, axis=0)
    if earlier is not None:
        pooled = Pooled(earlier["log2fc"], earlier["standard_error"], earlier["heterogeneity"])
        values, their_variances = stand_ins(pooled, earlier["studies"])
        log2fc, variances = np.vstack([values, log2fc]), np.vstack([their_variances, variances])
        rising = rising + earlier["rising"]
        effects += np.nan_to_num(earlier["effect"]) * earlier["studies"]
    counts = np.isfinite(log2fc).sum(axis=0)
    estimates = *random_effects(log2fc, variances), effects / np.where(counts, counts, np.nan)
    return dict(zip(ESTIMATES + COUNTS, (*estimates, counts, rising), strict=True))
