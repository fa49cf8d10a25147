"""Applying a model to one animal contrast, held as arrays over the model's orthologs."""

from dataclasses import dataclass

import numpy as np

from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats
from orthocast.science.dataset import Animal
from orthocast.science.tissues import find_tissue, require_spelling
from orthocast.science.translate.calibration import Calibration, Evidence
from orthocast.science.translate.ensemble import ANY_TISSUE, Ensemble, Specific
from orthocast.science.translate.model import Model
from orthocast.science.translate.profile import Profile
from orthocast.science.translate.signal import signal_strength, tested_strength
from orthocast.wording import listing

OTHER_DISEASE = "other"


@dataclass(frozen=True)
class AnimalContrast:
    """An experiment as one model sees it."""

    species: Animal
    effect: Floats  # (orthologs,), NaN where not measured
    log2fc: Floats
    profile: Profile
    strength: float  # of the signal, from 0 for noise to 1
    specific: Specific | None = None  # the rest needs an ensemble
    tissue: str = ANY_TISSUE
    tissue_note: str = ""


@dataclass(frozen=True)
class Typical:
    """What is expected of a stated disease without seeing the animal."""

    values: Floats  # (orthologs,)
    calibration: Calibration  # of these values together with an experiment
    description: str  # such as "the usual response of liver to disease"
    notes: tuple[str, ...] = ()


def read_contrast(
    model: Model,
    species: Animal,
    effect: Floats,
    log2fc: Floats,
    profile: Profile,
    tissue: str | None,
) -> AnimalContrast:
    if not isinstance(tissue, str | None):
        raise InputError("BAD_OPTION", f"`tissue` is a name or None, not {tissue!r}.")
    if (ensemble := model.ensemble) is None:
        return AnimalContrast(species, effect, log2fc, profile, tested_strength(profile))
    strength = signal_strength(profile, ensemble.modules)
    tissue, note = _choose_tissue(model, profile, tissue)
    specific = ensemble.projection.specific(profile, tissue)
    return AnimalContrast(species, effect, log2fc, profile, strength, specific, tissue, note)


def usual_response(model: Model, tissue: str) -> Typical:
    """For a disease that is stated but not named."""
    ensemble = require_ensemble(model)
    where = tissue.replace("_", " ") if tissue in ensemble.projection.tissues else ""
    return Typical(
        ensemble.projection.tissue(tissue).usual.astype(float),
        ensemble.disease_calibration,
        f"the usual response of human {where or 'tissue'} to disease",
    )


def calibration_of(model: Model, typical: Typical | None) -> Calibration:
    return typical.calibration if typical else require_ensemble(model).calibration


def evidence_of(contrast: AnimalContrast, typical: Typical | None) -> Evidence:
    specific, measured = contrast.specific, contrast.profile.measured
    assert specific is not None
    values = typical.values if typical else np.zeros(len(contrast.effect))
    return Evidence(values, specific.mixed, specific.own, contrast.strength, measured)


def ensemble_columns(
    model: Model, contrast: AnimalContrast, typical: Typical | None = None
) -> dict[str, Floats]:
    """`prediction low high p_direction typical specific`, each (orthologs,)."""
    tissue = require_ensemble(model).projection.tissue(contrast.tissue)
    evidence = evidence_of(contrast, typical)
    return calibration_of(model, typical).columns(evidence, tissue.effect_size)


def require_ensemble(model: Model) -> Ensemble:
    if model.ensemble is None:
        raise InputError("NO_SUCH_METHOD", "This needs the ensemble, and the model has FIT alone.")
    return model.ensemble


def _choose_tissue(model: Model, profile: Profile, name: str | None) -> tuple[str, str]:
    """The tissue to predict in, and a sentence that says why."""
    markers = require_ensemble(model).markers
    everywhere = "so the prediction rests on all tissues together"
    if not name or not name.strip():
        if seen := markers.recognise(profile):
            return seen, f"Tissue: assumed {seen}, from its marker genes; see `tissue`."
        return ANY_TISSUE, f"Tissue: not given and not clear from the data, {everywhere}."
    if not (found := find_tissue(name, model.tissues)):
        require_spelling(name, model.tissues)
        return ANY_TISSUE, WarningNote(
            "UNKNOWN_TISSUE",
            f"Tissue: the model has not seen {name[:80]!r}, {everywhere}. "
            f"It knows {listing(model.tissues, 40)}.",
        )
    if seen := markers.contradiction(profile, found):
        doubt = f"Tissue: {found}, as given, but its marker genes point to {seen}."
        return found, WarningNote("TISSUE_MISMATCH", doubt)
    return found, f"Tissue: {found}."
