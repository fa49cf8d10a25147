"""From profiles and standards to a ranking of every gene."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from orthocast.notes import WarningNote
from orthocast.provenance import Provenance
from orthocast.runner import Runner, one_blas_thread
from orthocast.science.lineage.ensemble import fit_ensembles
from orthocast.science.lineage.precision import estimate_precision
from orthocast.science.lineage.profiles import Profiles
from orthocast.science.lineage.standards import Method, Standards, describe_dropped
from orthocast.science.lineage.svm import fit_svms
from orthocast.science.lineage.tiers import Validation, score_tiers
from orthocast.wording import listing

REPORTED_SAMPLES = 20
NAMED_STANDARDS = 200


@dataclass(frozen=True)
class Ranking:
    lineage: str
    table: pd.DataFrame  # `gene score rank precision standard`, best first
    tiers: pd.DataFrame  # see `score_tiers`
    samples: pd.DataFrame  # `sample weight`, by absolute weight; the squares add up to 1
    dropped: pd.DataFrame  # `gene reason`, for the standards that could not be used
    notes: tuple[str, ...]
    provenance: Provenance

    def __post_init__(self) -> None:
        if not {"gene", "score", "rank"} <= set(self.table) or set(self.dropped) != {
            "gene",
            "reason",
        }:
            raise ValueError("its tables lack columns")

    def frame(self) -> pd.DataFrame:
        frame = self.table.assign(lineage=self.lineage)
        frame.attrs = {
            "notes": list(self.notes),
            "tiers": self.tiers.dropna(axis="columns").to_dict("records"),
            "samples": self.samples.head(REPORTED_SAMPLES).to_dict("records"),
            "dropped": self.dropped.groupby("reason")["gene"].agg(list).to_dict(),
        }
        return frame


def rank_genes(
    profiles: Profiles,
    standards: Standards,
    *,
    method: Method,
    validation: Validation | None = None,
    seed: int,
    runner: Runner,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The `table`, `tiers` and `samples` of a `Ranking`."""
    with one_blas_thread():
        if method == "ensemble":
            fits = fit_ensembles(profiles, standards, seed=seed, runner=runner)
        else:
            fits = fit_svms(profiles, standards, seed=seed)
    tiers = score_tiers(fits, standards, validation)
    chosen = int(tiers["chosen"].argmax())
    fit = fits[chosen]

    scores = np.pad(fit.scores.astype(float), (0, len(profiles.flat)), "minimum")
    order = np.argsort(-scores, kind="stable")
    roles = np.zeros(len(scores), int)
    roles[standards.positives[: standards.pooled_sizes[chosen]]] = 1
    roles[standards.negatives] = 2
    table = pd.DataFrame(
        {
            "gene": profiles.genes.append(profiles.flat)[order],
            "score": scores[order],
            "rank": np.arange(1, len(order) + 1),
            "precision": estimate_precision(roles[order] == 1),
            "standard": pd.Index(["", "positive", "negative"]).take(roles[order]),
        }
    )
    weights = fit.sample_weights.astype(float) / (np.linalg.norm(fit.sample_weights) or 1)
    samples = pd.DataFrame({"sample": profiles.samples, "weight": weights})
    return table, tiers, samples.sort_values("weight", key=abs, ascending=False, ignore_index=True)


def describe(
    standards: Standards, tiers: pd.DataFrame, samples: pd.DataFrame, dropped: pd.DataFrame
) -> list[str]:
    """What a reader of the ranking should know, a sentence each."""
    notes = describe_dropped(dropped, limit=NAMED_STANDARDS)
    sets = [f"{name} ({len(genes)})" for name, genes in standards.negative_sets.items()]
    notes.append(f"Negative sets: {listing(sets) or 'none'}.")
    for row in tiers.to_dict("records"):
        validated = "" if np.isnan(z := row["validation_z"]) else f", validation z {z:.1f}"
        notes.append(
            f"Tier {row['tier']}{' (chosen)' if row['chosen'] else ''}: "
            f"positives {row['positives']}, "
            f"cross-validated AUROC {row['auroc']:.3f}, z {row['z']:.1f}, p {row['pvalue']:.1g}, "
            f"p of its own genes {row['added_pvalue']:.1g}{validated}."
        )
    chosen = tiers[tiers["chosen"]].iloc[0]
    if chosen["positives"] == 1:
        notes.append("One marker cannot be cross-validated, so there is no estimate of precision.")
    elif chosen["pvalue"] > 0.01:
        doubt = "The positives hardly stand out in this data; do not rely on the ranking."
        notes.append(WarningNote("MARKERS_INDISTINCT", doubt))
    strongest = [f"{name} ({weight:+.2f})" for name, weight in samples.head(5).to_numpy()]
    return [*notes, f"Samples that carry most signal: {listing(strongest)}."]
