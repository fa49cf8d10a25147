"""From a mouse experiment to the predicted human effect of each gene."""

from dataclasses import replace

from orthocast.artifacts.archive import Kind
from orthocast.errors import InputError
from orthocast.provenance import Provenance
from orthocast.science.applicability.verdict import Applicability, Classifier
from orthocast.science.arrays import Floats
from orthocast.science.effects import Effects
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.prediction import Prediction, prediction_table
from orthocast.science.translate.profile import profile_of
from orthocast.science.translate.subject import Subject, assess_subject, read_subject
from orthocast.usecases.effects import ExperimentOptions

PREDICTION = Kind("prediction", Prediction)


def as_trained(options: ExperimentOptions, model: Model) -> ExperimentOptions:
    """The options that measure an experiment as the model's training data were."""
    return ExperimentOptions(species="mouse", statistic=model.statistic) | options


def translate(
    effects: Effects, model: Model, *, tissue: str | None = None, method: Method | None = None
) -> Prediction:
    method = model.method(method)
    subject, log2fc = open_subject(effects, model, tissue)
    table = prediction_table(model, subject, log2fc, method)
    count = (
        f"Translated {len(table):,} genes with the {method} method; "
        f"the other {len(effects.table) - len(table):,} have no ortholog in the model."
    )
    provenance = Provenance(
        inputs=effects.provenance.inputs | {"model": model.fingerprint},
        parameters=effects.provenance.parameters | {"method": method, "tissue": subject.tissue},
        seed=model.provenance.seed,
        ortholog_version=model.provenance.ortholog_version,
    )
    notes = (*_notes(effects, model, subject), count)
    return Prediction(table, assess_subject(model, subject, method), method, notes, provenance)


def assess(
    effects: Effects,
    model: Model,
    *,
    tissue: str | None = None,
    method: Method | None = None,
    classifier: Classifier = "calibrated",
) -> Applicability:
    subject, _ = open_subject(effects, model, tissue)
    verdict = assess_subject(model, subject, model.method(method), classifier)
    return replace(verdict, notes=_notes(effects, model, subject))


def open_subject(effects: Effects, model: Model, tissue: str | None) -> tuple[Subject, Floats]:
    """The experiment on the model's orthologs, and its fold changes there."""
    if effects.species != "mouse":
        raise InputError(
            "WRONG_SPECIES", f"This is {effects.species} data; translation needs mouse."
        )
    measures = effects.on_orthologs(model.orthologs)
    subject = read_subject(model, measures["effect"], profile_of(effects, measures), tissue)
    return subject, measures["log2fc"]


def _notes(effects: Effects, model: Model, subject: Subject) -> tuple[str, ...]:
    notes = [*effects.notes, subject.tissue_note]
    if effects.statistic not in ("table", model.statistic):
        notes.append(
            f"The model was trained on {model.statistic} effects, not {effects.statistic}."
        )
    return tuple(filter(None, notes))
