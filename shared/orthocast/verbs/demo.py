"""The verb `demo`."""

from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd

from orthocast.files import PathLike
from orthocast.usecases.demo import DEMO_TISSUE, demo_dataset, write_demo_inputs
from orthocast.verbs import verb_named
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import TranslationRequest
from orthocast.verbs.options import InputFile
from orthocast.verbs.predict import Predict, PredictionOutputs
from orthocast.verbs.result import Result
from orthocast.verbs.verb import verb


@dataclass(frozen=True, kw_only=True)
class Demo(TranslationRequest, PredictionOutputs):
    inputs: Annotated[
        PathLike | None, InputFile("Also write the tutorial's simulated input files.", "FOLDER")
    ] = None


@verb(Demo)
def demo(request: Demo, context: Context) -> Result[pd.DataFrame]:
    """Translate a simulated mouse colitis experiment."""
    options: dict[str, Any] = {"tissue": DEMO_TISSUE}
    options |= {field.name: value for field, value in request.given()}
    if folder := options.pop("inputs", None):
        write_demo_inputs(folder)
    return context.answer(verb_named("predict"), Predict(demo_dataset(), **options))
