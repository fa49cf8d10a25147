"""From an animal experiment to the predicted human effect of each gene."""

from collections.abc import Container
from dataclasses import replace

from orthocast.artifacts.archive import Kind
from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.provenance import Provenance
from orthocast.science.applicability.verdict import Applicability, Classifier
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.typical import expected_effects
from orthocast.science.effects import Effects
from orthocast.science.genes.species import not_an_animal
from orthocast.science.translate.assessment import assess_contrast
from orthocast.science.translate.contrast import (
    OTHER_DISEASE,
    AnimalContrast,
    Typical,
    read_contrast,
    require_ensemble,
    usual_response,
)
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.prediction import Prediction, prediction_table
from orthocast.science.translate.profile import profile_of
from orthocast.usecases.atlas import ATLAS, bundled_atlas, condition_notes
from orthocast.usecases.effects import ExperimentOptions

PREDICTION = Kind("prediction", Prediction, version=2)


def as_trained(options: ExperimentOptions, model: Model) -> ExperimentOptions:
    """The options that measure an experiment as the model's training data were."""
    return ExperimentOptions(statistic=model.statistic) | options


def translate(
    effects: Effects,
    model: Model,
    *,
    tissue: str | None = None,
    method: Method | None = None,
    disease: str | None = None,
    atlas: Atlas | None = None,
    only: Container[str] | None = None,
) -> Prediction:
    """With `only` some of its columns, it is not fit to be stored."""
    method, contrast = model.method(method), open_contrast(effects, model, tissue)
    typical = typical_response(disease, atlas, model, method, contrast.tissue)
    table = prediction_table(model, contrast, method, typical, only)
    verdict = assess_contrast(model, contrast, method, typical)
    count = (
        f"Translated {len(table):,} genes with the {method} method; "
        f"the other {len(effects.table) - len(table):,} have no ortholog in the model."
    )
    choices = {"method": method, "tissue": contrast.tissue} | (
        {"disease": disease} if typical else {}
    )
    provenance = Provenance(
        inputs=effects.provenance.inputs
        | {"model": model.fingerprint}
        | ({"atlas": ATLAS.digest(atlas)} if atlas else {}),
        parameters=effects.provenance.parameters | choices,
        seed=model.provenance.seed,
        ortholog_version=model.provenance.ortholog_version,
    )
    notes = (*translation_notes(effects, model, contrast, typical), count, *verdict.notes)
    return Prediction(table, verdict, method, notes, provenance)


def assess(
    effects: Effects,
    model: Model,
    *,
    tissue: str | None = None,
    method: Method | None = None,
    disease: str | None = None,
    atlas: Atlas | None = None,
    classifier: Classifier = "calibrated",
) -> Applicability:
    method, contrast = model.method(method), open_contrast(effects, model, tissue)
    typical = typical_response(disease, atlas, model, method, contrast.tissue)
    verdict = assess_contrast(model, contrast, method, typical, classifier)
    return replace(
        verdict, notes=(*translation_notes(effects, model, contrast, typical), *verdict.notes)
    )


def open_contrast(effects: Effects, model: Model, tissue: str | None) -> AnimalContrast:
    """The experiment on the model's orthologs."""
    if effects.species == "human":
        raise not_an_animal()
    measures = effects.on_orthologs(model.orthologs)
    profile = profile_of(effects, measures)
    return read_contrast(
        model, effects.species, measures["effect"], measures["log2fc"], profile, tissue
    )


def typical_response(
    disease: str | None, atlas: Atlas | None, model: Model, method: Method, tissue: str
) -> Typical | None:
    """Nothing is expected of a contrast unless it is stated to be a disease against health."""
    if not disease:
        if atlas is not None:
            raise InputError(
                "BAD_OPTION", "`atlas` serves only a named disease; give `disease=NAME`."
            )
        return None
    if method == "fit":
        raise InputError("BAD_OPTION", "`disease` needs the ensemble; FIT takes no account of it.")
    if disease.strip().lower() == OTHER_DISEASE:
        return usual_response(model, tissue)
    atlas = atlas or bundled_atlas()
    row = atlas.find(disease)
    name = atlas.conditions["disease"][row]
    return Typical(
        expected_effects(atlas, row, require_ensemble(model).projection, model.orthologs),
        atlas.calibration,
        f"the human consensus of {name}",
        tuple(condition_notes(atlas, row, tissue)),
    )


def translation_notes(
    effects: Effects, model: Model, contrast: AnimalContrast, typical: Typical | None
) -> tuple[str, ...]:
    notes = [*effects.notes, contrast.tissue_note]
    if typical:
        notes.append(
            f"Disease: stated, so the prediction includes {typical.description}. It and its "
            "verdict mostly reflect those patients; the compare verb judges the animal."
        )
        notes += typical.notes
    if effects.statistic not in ("table", model.statistic):
        mixed = f"The model was trained on {model.statistic} effects, not {effects.statistic}."
        notes.append(WarningNote("OTHER_STATISTIC", mixed))
    return tuple(filter(None, notes))
