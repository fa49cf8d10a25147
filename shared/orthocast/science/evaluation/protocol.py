"""Hold out each disease or treatment in turn, and gather the measures."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from scipy.sparse import csr_array

from orthocast.errors import InputError
from orthocast.runner import Runner
from orthocast.science.evaluation import measures
from orthocast.science.evaluation.holdout import Trial, hold_out
from orthocast.science.evaluation.measures import Outcome, Row
from orthocast.science.evaluation.results import Evaluation
from orthocast.science.scoring.thresholds import finds_more
from orthocast.science.translate.ensemble_training import MIN_DISEASES, supports_ensemble
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.studies import Pair, Studies


def leave_one_disease_out(
    studies: Studies,
    pairs: list[Pair],
    *,
    full: bool,
    seed: int,
    pathways: csr_array | None,
    base: Model | None = None,
    runner: Runner,
) -> Evaluation:
    """Score `pairs`. `full` adds the paper's classifier. `pathways` is (sets, orthologs).

    With `base`, each model is that one grown, and `base` itself is scored beside it.
    """
    diseases = sorted({pair.disease for pair in pairs})
    rests = [studies.without([disease]) for disease in diseases]
    if not rests or not all(rest.pairs for rest in rests):
        raise InputError(
            "TOO_FEW_DISEASES",
            "Evaluation needs pairs of two or more diseases from separate studies.",
        )
    method: Method = "ensemble" if base or all(map(supports_ensemble, rests)) else "fit"
    species = set(studies.compendium.studies["species"].iloc[[pair.animal for pair in pairs]])
    score = partial(
        _fold,
        studies=studies,
        method=method,
        full=full,
        seed=seed,
        pathways=pathways,
        base=base,
        baseline=species.pop() if len(species) == 1 else "animal",
    )
    held_out = [[pair for pair in pairs if pair.disease == disease] for disease in diseases]
    folds = runner.map("Holding out each disease", score, held_out)
    tables: dict[str, Any] = {
        name: pd.concat([fold[name] for fold in folds], ignore_index=True) for name in folds[0]
    }
    notes = ("There are too few diseases to evaluate the ensemble.",) if method == "fit" else ()
    evaluation = Evaluation(**tables, notes=notes)
    return replace(evaluation, notes=tuple(_against_base(evaluation))) if base else evaluation


def _against_base(evaluation: Evaluation) -> Iterable[str]:
    for gain in evaluation.differences().query("over == 'base'").to_dict("records"):
        diseases = evaluation.scores["disease"][evaluation.scores["design"] == gain["design"]]
        is_clear = diseases.nunique() >= MIN_DISEASES and gain["r_low"] * gain["r_high"] > 0
        verdict = ("beats" if gain["r"] > 0 else "loses to") if is_clear else "is not shown to beat"
        yield (
            f"On held-out {gain['design']}s, the grown model {verdict} its base: r changes by "
            f"{gain['r']:+.3f} ({gain['r_low']:+.3f} to {gain['r_high']:+.3f})."
        )


def _fold(
    pairs: list[Pair],
    *,
    studies: Studies,
    method: Method,
    full: bool,
    seed: int,
    pathways: csr_array | None,
    base: Model | None,
    baseline: str,
) -> dict[str, pd.DataFrame]:
    model, trials = hold_out(studies, pairs, method=method, seed=seed, assess_fit=full, base=base)
    ids, species = (studies.compendium.studies[name].to_numpy() for name in ("id", "species"))
    tables: dict[str, list[Row]] = defaultdict(list)
    for own, trial in trials:
        for pair in own:
            labels = {
                "disease": pair.disease,
                "animal": ids[pair.animal],
                "human": ids[pair.human],
                "design": pair.design,
                "species": species[pair.animal],
            }
            for name, rows in _measure(trial, pair, model, studies, pathways, baseline).items():
                tables[name] += [labels | row for row in rows]
    tables["same_species"] += measures.same_species(studies, pairs[0].disease)
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _measure(
    trial: Trial,
    pair: Pair,
    model: Model,
    studies: Studies,
    pathways: csr_array | None,
    baseline: str,
) -> dict[str, Iterable[Row]]:
    genes = studies.shared_genes(pair.animal, pair.human)
    animal, human = studies.observed(pair.animal, pair.human)
    outcome = Outcome(trial, genes, animal, human, baseline)
    tables: dict[str, Iterable[Row]] = {
        "scores": measures.agreement(outcome, None if pathways is None else pathways[:, genes]),
        "confusions": measures.confusions(outcome),
        "discoveries": measures.discoveries(outcome),
    }
    if model.ensemble is None:
        return tables
    facts: Row = {"tissue": pair.tissue, "inferred_tissue": trial.inferred_tissue}
    if forecast := model.ensemble.calibration.forecast:
        facts["base_rate"] = forecast.base_rate
    if model.classifier:
        votes = model.classifier.votes(studies.compendium.effect[pair.animal])
        truth = finds_more(outcome.prediction("fit"), animal, human)
        facts |= {"paper_accuracy": (votes == truth).mean(), "fit_finds_more": truth.mean()}
    return tables | {
        "intervals": measures.interval_quality(outcome),
        "directions": measures.directions(outcome),
        "verdicts": [row | facts for row in measures.verdicts(outcome)],
    }
