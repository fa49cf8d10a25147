"""The verb `applicability`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from orthocast.science.applicability.verdict import Classifier
from orthocast.usecases.predict import assess
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import AnimalInput, TranslationRequest
from orthocast.verbs.options import Option
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Assess(TranslationRequest):
    source: AnimalInput
    _: KW_ONLY
    classifier: Annotated[
        Classifier,
        Option("Our calibrated probability, or the votes of the FIT paper's classifier."),
    ] = "calibrated"


@verb(Assess)
def applicability(request: Assess, context: Context) -> Result[dict[str, Any]]:
    """Say how well an experiment is expected to carry over to patients, and why (JSON)."""
    verdict = assess(
        *request.effects_and_model(request.source, context),
        **request.choices(context),
        classifier=request.classifier,
    )
    return Result(verdict.document())
