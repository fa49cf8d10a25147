"""Judging one prediction, with the reasons in plain words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.science.applicability.forecast import USEFUL_R, USUAL_SIZE, Forecast
from orthocast.science.applicability.verdict import (
    CLEAR_SIGNAL,
    NO_SIGNAL,
    Applicability,
    Classifier,
    verdict_of,
)
from orthocast.science.translate.contrast import (
    AnimalContrast,
    Typical,
    calibration_of,
    evidence_of,
)
from orthocast.science.translate.ensemble import Projection
from orthocast.science.translate.fingerprint import fingerprint
from orthocast.science.translate.model import Method, Model

LOW_COVERAGE = 0.45
NOTABLE_WEIGHT = 0.05  # of a human response in the mix
FEW_PAIRS = 10


def assess_contrast(
    model: Model,
    contrast: AnimalContrast,
    method: Method,
    typical: Typical | None = None,
    classifier: Classifier = "calibrated",
) -> Applicability:
    """Its `notes` are the warnings among its reasons."""
    measured = contrast.profile.measured
    coverage = np.count_nonzero(measured) / np.count_nonzero(
        model.genes[f"{contrast.species}_entrez"]
    )
    clues = {"signal": contrast.strength, "coverage": float(coverage)}
    reasons = [_signal(contrast), _coverage(clues["coverage"]), *_training_data(model, contrast)]
    forecast, size = None, float(USUAL_SIZE)
    if model.ensemble:
        calibration, evidence = calibration_of(model, typical), evidence_of(contrast, typical)
        clues["size"] = calibration.size(evidence)
        forecast = model.fit_forecast
        if method == "ensemble":
            forecast, size = calibration.forecast, calibration.trusted_size(evidence)
        reasons += _resemblance(model.ensemble.projection, contrast)
        if typical:
            clues["typical_r"] = evidence.typical_r
        if typical and evidence.is_opposed:
            reasons.insert(0, _opposition(typical, evidence.typical_r))

    warnings = tuple(reason for reason in reasons if isinstance(reason, WarningNote))
    unknown = Applicability(
        None, verdict_of(contrast.strength, None), (*reasons,), contrast.tissue, clues, (), warnings
    )
    if classifier == "paper":
        return _by_paper(unknown, model, contrast)
    if forecast is None:
        lack = "Track record: none; train the ensemble to learn one."
        return replace(unknown, reasons=(*reasons, lack))
    low, high = forecast.interval(size)
    return replace(
        unknown,
        probability=forecast.probability(size),
        verdict=verdict_of(contrast.strength, forecast.probability(size)),
        reasons=(*reasons, _track_record(forecast)),
        expected_r=forecast.expected_r(size),
        expected_r_low=low,
        expected_r_high=high,
    )


def _by_paper(unknown: Applicability, model: Model, contrast: AnimalContrast) -> Applicability:
    if model.classifier is None:
        raise InputError("NO_SUCH_METHOD", "Only an ensemble model has the paper's classifier.")
    votes = model.classifier.votes(contrast.effect)
    share = float(votes.mean())
    verdict = verdict_of(contrast.strength, share)
    return replace(unknown, probability=share, verdict=verdict, votes=tuple(votes.tolist()))


def _signal(contrast: AnimalContrast) -> str:
    if contrast.strength < NO_SIGNAL:
        none = "Signal: none; the groups differ no more than noise would make them."
        return WarningNote("NO_SIGNAL", none)
    if not contrast.profile.is_tested:
        need = "Signal: not tested. Telling a response from noise takes fold changes and p-values."
        return WarningNote("SIGNAL_NOT_TESTED", need)
    if contrast.strength < CLEAR_SIGNAL:
        weak = f"Signal: weak, so the experiment counts for {contrast.strength:.0%} of its weight."
        return WarningNote("WEAK_SIGNAL", weak)
    return "Signal: clear; the groups differ well beyond noise."


def _coverage(coverage: float) -> str:
    text = f"Gene coverage: {coverage:.0%} of the model's orthologs were measured"
    if coverage < LOW_COVERAGE:
        return WarningNote("LOW_COVERAGE", f"{text}, fewer than in almost any training study.")
    return f"{text}."


def _training_data(model: Model, contrast: AnimalContrast) -> Iterator[str]:
    yield from (note for note in model.notes if isinstance(note, WarningNote))
    entrez = model.genes["human_entrez"]
    if name := model.training_studies.get(fingerprint(contrast.effect, contrast.log2fc, entrez)):
        yield WarningNote(
            "TRAINING_STUDY",
            f"Training data: this is {name}, one of the model's training studies, so the "
            "prediction may look better than a new experiment's will.",
        )
    if model.ensemble and (pairs := model.pairs.get(contrast.species, 0)) < FEW_PAIRS:
        yield f"Species: only {pairs} of the model's training pairs are {contrast.species}."


def _resemblance(projection: Projection, contrast: AnimalContrast) -> Iterator[str]:
    assert contrast.specific is not None
    weights, names = contrast.specific.weights, projection.responses.names
    if contrast.strength >= NO_SIGNAL:
        leading = [at for at in np.argsort(-abs(weights))[:3] if abs(weights[at]) >= NOTABLE_WEIGHT]
        likenesses = (
            f"{'like' if weights[at] > 0 else 'opposite to'} {names[at]}" for at in leading
        )
        yield f"Human responses: {'; '.join(likenesses) or 'like none that the model knows'}."
    if contrast.tissue and (known := projection.tissues.get(contrast.tissue)):
        yield f"Tissue support: {known.contrasts} human contrasts in {contrast.tissue}."
    else:
        yield "Tissue support: under two human studies, so all tissues stand in for it."


def _opposition(typical: Typical, r: float) -> str:
    return WarningNote(
        "AGAINST_DISEASE",
        f"Direction: this experiment runs against {typical.description} (r = {r:.2f}). If case and "
        "control are swapped, use `flip`; for a treatment or a recovery, leave out `disease`.",
    )


def _track_record(forecast: Forecast) -> str:
    return (
        f"Track record: r reached {USEFUL_R} in {forecast.base_rate:.0%} of trials on "
        f"{forecast.diseases} held-out diseases and treatments."
    )
