"""An evaluation, and its summaries. Means go over a disease's pairs, and then over diseases."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from orthocast.provenance import Provenance
from orthocast.science.applicability.forecast import USEFUL_R
from orthocast.science.scoring.agreement import correlation
from orthocast.science.scoring.thresholds import GRID, OUTCOMES

BOOTSTRAP_RESAMPLES = 10_000
CONFIDENT = 0.9
_GROUPS = ["design", "predictor"]


@dataclass(frozen=True)
class Evaluation:
    """Every table but `same_species` starts with a held-out pair.

    Those columns are `disease animal human design species`; a treatment's name is its `disease`.
    """

    scores: pd.DataFrame
    confusions: pd.DataFrame
    discoveries: pd.DataFrame
    same_species: pd.DataFrame
    # These are empty where the ensemble could not be trained.
    intervals: pd.DataFrame = field(default_factory=pd.DataFrame)
    directions: pd.DataFrame = field(default_factory=pd.DataFrame)
    verdicts: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def baseline(self) -> str:
        """The predictor that is the animal's own fold change: its species, or "animal"."""
        return str(self.scores["predictor"].iloc[0])

    def frame(self) -> pd.DataFrame:
        """`disease predictor r overlap specific_r design`."""
        table = _by_disease(self.scores, *_GROUPS).reset_index()
        table = table[[*table.columns.drop("design"), "design"]]
        table.attrs["notes"] = list(self.notes)
        return table

    def summary(self) -> pd.DataFrame:
        """A row per design and predictor: each score, with a 95% interval over diseases."""
        groups = _by_disease(self.scores, *_GROUPS).groupby(_GROUPS, sort=False)
        rows = [dict(zip(_GROUPS, key, strict=True)) | _bootstrap(scores) for key, scores in groups]
        return pd.DataFrame(rows).sort_values("design", kind="stable", ignore_index=True)

    def differences(self) -> pd.DataFrame:
        """The same for the gain of one predictor over another, disease by disease."""
        groups = _by_disease(self.scores, *_GROUPS).groupby(_GROUPS)
        scores = {key: table.droplevel([*_GROUPS]) for key, table in groups}
        comparisons = (
            ("fit", self.baseline),
            *(("ensemble", other) for other in (self.baseline, "fit_minimum_error")),
            *(("ensemble", other) for other in ("ensemble_wrong_animal", "base")),
            ("ensemble_disease_other", "tissue_average"),
        )
        return pd.DataFrame(
            {"design": design, "predictor": one, "over": other}
            | _bootstrap(scores[design, one] - scores[design, other])
            for design in sorted(self.scores["design"].unique())
            for one, other in comparisons
            if (design, one) in scores and (design, other) in scores
        )

    def thresholds(self) -> pd.DataFrame:
        """A row per predictor and threshold: mean counts, rates, and ratios to the animal's."""
        keys, outcomes = ["predictor", *GRID], list(OUTCOMES)
        tp, fp, fn, tn = (self.confusions[name] for name in OUTCOMES)
        rates = self.confusions.assign(
            tp_fraction=tp / (tp + fp), sensitivity=tp / (tp + fn), specificity=tn / (tn + fp)
        )
        means = _mean(rates, *keys)
        direct = _mean(rates[rates["predictor"] == self.baseline], *GRID)[outcomes]
        ratios = means[outcomes] / np.tile(direct.where(direct > 0), (len(means) // len(direct), 1))
        return means.join(ratios.add_suffix("_ratio")).reset_index()

    def calibration(self, predictor: str = "ensemble") -> pd.DataFrame:
        """A row per band of `p_direction`. In the shares, each disease's pairs count as one."""
        rows, sums = _of(self.directions, predictor), ["genes", "agreeing", "expected"]
        bands = _mean(rows, "p_direction_from")[sums].query("genes > 0")
        shares = bands[["agreeing", "expected"]].div(bands["genes"], axis=0)
        return (
            rows.groupby("p_direction_from")[["genes"]]
            .sum()
            .join(shares, how="inner")
            .reset_index()
        )

    def document(self) -> dict[str, Any]:
        """Everything above as plain JSON."""
        classes = self.discoveries.groupby("predictor")["performance"]
        tables = {
            "summary": self.summary(),
            "differences": self.differences(),
            "species": _mean(self.scores, "species", *_GROUPS).reset_index(),
            "diseases": self.frame(),
            "pairs": self.scores,
            "thresholds": self.thresholds(),
            "performance_classes": classes.value_counts().reset_index(name="pairs"),
            "putative_genes": _mean(self.discoveries, "predictor").reset_index(),
        }
        if len(self.same_species):
            ceiling = _mean(self.same_species, "design", "species")
            tables["same_species_ceiling"] = ceiling.reset_index()
        document: dict[str, Any] = {name: _records(table) for name, table in tables.items()}
        if len(self.verdicts):
            document |= self._trust("ensemble")
            if "ensemble_disease_other" in {*self.verdicts["predictor"]}:
                document["disease_other"] = self._trust("ensemble_disease_other")
        return document | {"notes": list(self.notes), "provenance": asdict(self.provenance)}

    def _trust(self, predictor: str) -> dict[str, Any]:
        """Whether the predictor's intervals, signs and verdicts are as sure as they say."""
        directions, verdicts = _of(self.directions, predictor), _of(self.verdicts, predictor)
        confident = directions[directions["p_direction_from"] >= CONFIDENT]
        genes = int(confident["genes"].sum())
        return {
            "intervals": _by_disease(_of(self.intervals, predictor)).mean().to_dict(),
            "direction": {
                "confident_genes": genes,
                "confident_share": genes / int(directions["genes"].sum()),
                "confident_agreement": float(confident["agreeing"].sum()) / genes
                if genes
                else None,
                "bands": _records(self.calibration(predictor)),
            },
            # The verdicts of release 0.1.0 forecast no r.
            "applicability": (verdict_scores(verdicts) if "expected_r" in verdicts else {})
            | {"pairs": _records(verdicts)},
        }


def verdict_scores(verdicts: pd.DataFrame) -> dict[str, Any]:
    """`verdicts` has a row per pair. An experiment's r is the mean over its pairs."""
    is_useful = (verdicts["r"] >= USEFUL_R).astype(float)
    errors = verdicts[["probability", "base_rate"]].sub(is_useful, axis=0) ** 2
    brier = _by_disease(errors.assign(disease=verdicts["disease"]))
    is_covered = verdicts["r"].between(verdicts["expected_r_low"], verdicts["expected_r_high"])
    shares = verdicts.filter(["disease", "paper_accuracy", "fit_finds_more"])
    means = _by_disease(shares.assign(useful=is_useful, r_coverage=is_covered)).mean()
    experiments = verdicts.groupby(["animal", "verdict"])[["expected_r", "r"]].mean()
    by_verdict = experiments.groupby("verdict")["r"].agg(experiments="size", r="mean")
    return {str(name): mean for name, mean in means.items()} | {
        "spearman": _spearman(experiments),
        "spearman_over_pairs": _spearman(verdicts),
        "brier": brier.mean().to_dict(),
        "brier_gain_over": _bootstrap(brier[["base_rate"]].sub(brier["probability"], axis=0)),
        "verdicts": _records(by_verdict.reset_index()),
    }


def _spearman(table: pd.DataFrame) -> float:
    return correlation(*table[["expected_r", "r"]].rank().to_numpy().T)


def _of(table: pd.DataFrame, predictor: str) -> pd.DataFrame:
    return table[table["predictor"] == predictor]


def _by_disease(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return table.groupby(["disease", *keys], sort=False).mean(numeric_only=True)


def _mean(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return _by_disease(table, *keys).groupby(list(keys), sort=False).mean()


def _bootstrap(by_disease: pd.DataFrame) -> dict[str, float]:
    figures: dict[str, float] = {}
    for name, column in by_disease.dropna(axis=1, how="all").items():
        values = column.dropna().to_numpy()
        resamples = np.random.default_rng(0).choice(values, (BOOTSTRAP_RESAMPLES, len(values)))
        low, high = np.quantile(resamples.mean(axis=1), [0.025, 0.975]).tolist()
        figures |= {str(name): float(values.mean()), f"{name}_low": low, f"{name}_high": high}
    return figures


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = json.loads(table.to_json(orient="records"))
    return records
