"""Opening a model of format 1, whose prediction was mostly its tissue's usual response."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from orthocast.artifacts.archive import Decoder
from orthocast.notes import WarningNote
from orthocast.science.applicability.classifier import (
    Components,
    PaperClassifier,
    component_count,
    fit_classifier,
)
from orthocast.science.arrays import Floats
from orthocast.science.translate.calibration import Calibration
from orthocast.science.translate.ensemble import ANY_TISSUE, Ensemble, Projection, Tissue
from orthocast.science.translate.model import Model
from orthocast.science.translate.modules import Modules
from orthocast.science.translate.profile import read_profile
from orthocast.science.translate.responses import Responses
from orthocast.science.translate.tissue_markers import TissueMarkers

Stored = dict[str, Any]

_RETRAIN = WarningNote(
    "OLD_MODEL",
    "Model: it was trained by release 0.1.0, and knows one human response for each tissue. "
    "Training it again predicts better, and gives a verdict.",
)


def upgrade_model(stored: Stored, decode: Decoder) -> Model:
    """FIT is unchanged. Each tissue's typical response stays, and serves as its one response."""
    kept = {name: stored[name] for name in stored.keys() - {"ensemble", "assessor"}}
    model: Model = decode(kept, Model)
    model = replace(model, studies=model.studies.assign(design="disease", fingerprint=""))
    if stored["ensemble"] is None:
        return model
    ensemble = Ensemble(
        _projection(stored["ensemble"], model.studies, decode),
        decode(stored["ensemble"]["markers"], TissueMarkers),
        decode(stored["ensemble"]["modules"], Modules),
        Calibration(),
        Calibration(specific_weight=0.5),
    )
    classifier = _classifier(stored["assessor"], model.studies, decode)
    return replace(model, ensemble=ensemble, classifier=classifier, notes=(*model.notes, _RETRAIN))


def _projection(ensemble: Stored, studies: pd.DataFrame, decode: Decoder) -> Projection:
    counts = studies[studies["species"] == "human"].groupby("tissue")["study"].nunique()
    tissues = {}
    for name in sorted({ANY_TISSUE, *counts.index[counts >= 2]}):
        patterns = ensemble["tissues"][name]
        blend = ensemble["supported" if patterns["support"] else "unsupported"]
        candidates, ratio, size = (
            decode(patterns[key], np.ndarray).astype(float)
            for key in ("candidates", "leverage", "spread")
        )
        weights = decode(blend["weights"], np.ndarray)[: len(candidates)]
        usual = weights @ candidates * ratio ** blend["leverage_power"]
        arrays = np.array([usual, ratio * size, size], dtype=np.float16)
        tissues[name] = Tissue(arrays[0], arrays[1], arrays[2], patterns["support"])
    usuals = (tissue.usual.astype(float) for tissue in tissues.values())
    profiles = [read_profile(usual, usual, usual * np.nan, usual * np.nan) for usual in usuals]
    members = pd.DataFrame({"response": range(len(tissues)), "tissue": list(tissues)})
    responses = Responses(
        members.assign(disease="disease", design="disease", share=1.0),
        np.array([profile.response for profile in profiles], dtype=np.float16),
        np.array([profile.tails for profile in profiles], dtype=np.float16),
    )
    return Projection(responses, tissues)


def _classifier(assessor: Stored, studies: pd.DataFrame, decode: Decoder) -> PaperClassifier | None:
    """Linear machines learn the radial ones' votes, and then the studies' coordinates can go."""
    if assessor["machines"] is None:
        return None
    machines: dict[str, Floats] = decode(assessor["machines"], dict[str, np.ndarray])
    points = machines["points"]
    distances = np.array([np.square(points - point).sum(axis=1) for point in points])
    decisions = [
        np.exp(-gamma * distances) @ duals
        for gamma, duals in zip(machines["gammas"], machines["duals"], strict=True)
    ]
    old: Components = decode(assessor["components"], Components)
    count = component_count(studies[studies["species"] != "human"]["study"].nunique())
    genes = slice(None if count else 0)
    components = Components(old.genes[genes], old.mean[genes], old.axes[:count, genes])
    votes = np.transpose(decisions) + machines["offsets"] > 0
    return fit_classifier(components, points[:, :count], votes)
