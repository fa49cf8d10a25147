"""The verb `predict_many`."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

import pandas as pd

from orthocast.runner import EVERY_CORE
from orthocast.science.dataset import ANIMALS
from orthocast.usecases.compare import each_experiment
from orthocast.usecases.predict import as_trained
from orthocast.usecases.screen import Translated, check_screen, screen_table, translate_each
from orthocast.usecases.signatures import blaming
from orthocast.usecases.titles import Experiments
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import TranslationRequest
from orthocast.verbs.options import InputExperiments
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import RunnerOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class PredictMany(TranslationRequest):
    experiments: Annotated[
        Experiments,
        InputExperiments(
            "Animal experiments, stored effects, or a table from contrasts.",
            "INPUT...",
            argument=True,
            species=ANIMALS,
        ),
    ]
    _: KW_ONLY
    runner: RunnerOption = EVERY_CORE


@verb(PredictMany)
def predict_many(request: PredictMany, context: Context) -> Result[pd.DataFrame]:
    """Predict many contrasts at once, as a matrix of human genes by contrasts.

    Each column is the `prediction` of predict. In Python, `attrs["verdicts"]` has each one's
    verdict. With `group`, each level in `case` is compared with `control` on its own.
    """
    model = context.model(request.model)
    method = model.method(request.method)
    contrasts = each_experiment(request.experiments, request.options())
    check_screen([name for name, _, _ in contrasts], model)
    translated = context.in_parts(_translated, replace(request, model=model))
    return Result(screen_table(translated, model, method))


def _translated(request: PredictMany, context: Context) -> dict[str, Translated]:
    model, loaders = context.model(request.model), {}
    options = as_trained(request.options(), model)
    for name, source, contrast in each_experiment(request.experiments, options):
        with blaming(name):
            loaders[name] = context.effects_loader(source, **contrast)
    runner = context.runner(request.runner).here()
    return translate_each(loaders, model, runner, **request.choices(context))
