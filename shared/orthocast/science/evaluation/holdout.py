"""One disease held out: train on the rest, and predict each of its pairs with every predictor."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from orthocast.runner import ONE_THREAD
from orthocast.science.applicability.verdict import Applicability
from orthocast.science.arrays import Floats
from orthocast.science.translate.assessment import assess_contrast
from orthocast.science.translate.contrast import (
    AnimalContrast,
    ensemble_columns,
    read_contrast,
    usual_response,
)
from orthocast.science.translate.fit import fit_pairs
from orthocast.science.translate.growth import can_grow, grow_model
from orthocast.science.translate.lines import Lines
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.studies import Pair, Studies
from orthocast.science.translate.training import train_model


@dataclass(frozen=True)
class Trial:
    """What was predicted from a held-out animal, by predictor. Arrays cover all orthologs."""

    predictions: dict[str, Floats]
    # From the contrast reversed, where that is not simply the negation.
    reversed: dict[str, Floats]
    intervals: dict[str, Floats]  # (2, orthologs)
    tissue_average: Floats
    # The rest need the ensemble.
    p_direction: dict[str, Floats] = field(default_factory=dict)
    verdicts: dict[str, Applicability] = field(default_factory=dict)
    inferred_tissue: str = ""


def hold_out(
    studies: Studies,
    pairs: list[Pair],
    *,
    method: Method,
    seed: int,
    assess_fit: bool = False,
    base: Model | None = None,
) -> tuple[Model, Iterator[tuple[list[Pair], Trial]]]:
    """The model that has not seen the disease of `pairs`, and each animal's pairs and trial."""
    rest = studies.without([pairs[0].disease])  # it still holds their rows, but learns from none
    if base:
        model = grow_model(base, rest) if can_grow(rest) else base
    else:
        animals = {pair.animal for pair in (*rest.pairs, *pairs)}
        model = train_model(
            rest,
            method=method,
            seed=seed,
            assess_fit=assess_fit,
            with_modules=not all(studies.profile(row).is_tested for row in animals),
            runner=ONE_THREAD,
        )
    minimum = fit_pairs(rest, seed=seed, penalty="minimum", runner=ONE_THREAD)
    averages = {tissue: human_averages(rest, tissue) for tissue in {pair.tissue for pair in pairs}}

    def trials() -> Iterator[tuple[list[Pair], Trial]]:
        for animal in dict.fromkeys(pair.animal for pair in pairs):
            own = [pair for pair in pairs if pair.animal == animal]
            trial = _trial(own[0], rest, model, minimum, averages[own[0].tissue])
            if base:
                plain = _contrast(base, rest, animal, own[0].tissue)
                trial.predictions["base"] = ensemble_columns(base, plain)["prediction"]
            yield own, _with_ensemble(trial, own[0], rest, model) if model.ensemble else trial

    return model, trials()


def human_averages(studies: Studies, tissue: str) -> dict[str, Floats]:
    """The baselines that ignore the animal: diseases' mean effect, overall and in `tissue`."""
    sums, counts = np.zeros((2, 2, len(studies.compendium.orthologs)), np.float32)
    for row in np.flatnonzero(studies.humans & studies.is_disease):
        effect, scopes = studies.compendium.effect[row], 1 + (studies.tissue[row] == tissue)
        measured = np.isfinite(effect)
        sums[:scopes] += np.where(measured, effect, 0)
        counts[:scopes] += measured
    overall = sums[0] / np.maximum(counts[0], 1)
    return {"human_average": overall, "tissue_average": sums[1] / (counts[1] + 2) + overall / 2}


def _trial(
    pair: Pair, studies: Studies, model: Model, minimum: Lines, averages: dict[str, Floats]
) -> Trial:
    """FIT and the baselines. `minimum` is FIT at the penalty of least error."""
    effect = studies.compendium.effect[pair.animal]
    fits = {"fit": model.lines, "fit_minimum_error": minimum}
    return Trial(
        predictions={name: lines.predict(effect) for name, lines in fits.items()}
        | (averages if pair.design == "disease" else {}),
        reversed={name: lines.predict(-effect) for name, lines in fits.items()},
        intervals={"fit": model.lines.interval(effect)},
        tissue_average=averages["tissue_average"],
    )


def _with_ensemble(trial: Trial, pair: Pair, studies: Studies, model: Model) -> Trial:
    told, untold = (_contrast(model, studies, pair.animal, name) for name in (pair.tissue, None))
    wrong = studies.pairs[pair.animal % len(studies.pairs)].animal  # of another disease
    typicals = {"ensemble": None} | (
        {"ensemble_disease_other": usual_response(model, told.tissue)}
        if pair.design == "disease"
        else {}
    )
    columns = {name: ensemble_columns(model, told, typical) for name, typical in typicals.items()}
    controls = {
        "ensemble_tissue_not_given": untold,
        "ensemble_wrong_animal": _contrast(model, studies, wrong, pair.tissue),
    }
    predictions = columns | {name: ensemble_columns(model, one) for name, one in controls.items()}
    return replace(
        trial,
        predictions=trial.predictions | {n: c["prediction"] for n, c in predictions.items()},
        intervals=trial.intervals
        | {n: np.array([c["low"], c["high"]]) for n, c in columns.items()},
        p_direction={name: each["p_direction"] for name, each in columns.items()},
        verdicts={n: assess_contrast(model, told, "ensemble", t) for n, t in typicals.items()},
        inferred_tissue=untold.tissue,
    )


def _contrast(model: Model, studies: Studies, row: int, tissue: str | None) -> AnimalContrast:
    source, tissue = studies.compendium, tissue if tissue in model.tissues else None
    measures = source.effect[row], source.log2fc[row], studies.profile(row)
    return read_contrast(model, source.studies["species"].iloc[row], *measures, tissue)
