"""The verb `train`."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

from orthocast.errors import InputError
from orthocast.runner import EVERY_CORE
from orthocast.science.translate.fit import Penalty
from orthocast.science.translate.growth import check_growth, grow_model
from orthocast.science.translate.model import Model
from orthocast.science.translate.studies import view_studies
from orthocast.science.translate.training import Folds, train_model
from orthocast.usecases.compendium import COMPENDIUM, learnt_from
from orthocast.usecases.models import MODEL
from orthocast.verbs.context import Context
from orthocast.verbs.options import Option
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import (
    BaseModel,
    CompendiumArgument,
    MethodOption,
    RunnerOption,
    Seed,
)
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Train(Request):
    compendium: CompendiumArgument
    _: KW_ONLY
    base: BaseModel = None
    method: MethodOption = None
    seed: Seed = 0
    penalty: Annotated[
        Penalty, Option("FIT's λ: the largest within a standard error of the best, or the best.")
    ] = "one-se"
    folds: Annotated[Folds, Option("What FIT's cross-validation holds out.")] = "pairs"
    runner: RunnerOption = EVERY_CORE

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.base is not None and (
            self.method == "fit" or (self.penalty, self.folds) != ("one-se", "pairs")
        ):
            raise InputError(
                "BAD_OPTION", "With `base`, FIT is not trained again; leave out its options."
            )


@verb(Train)
def train(request: Train, context: Context) -> Result[Model]:
    """Train a model on a compendium.

    It has FIT and, unless `method=fit`, the ensemble.
    """

    def make() -> Model:
        compendium, seed = context.open(COMPENDIUM, request.compendium), request.seed
        base = None if request.base is None else context.model(request.base)
        provenance, studies = learnt_from(compendium, base, seed=seed), view_studies(compendium)
        del compendium  # `studies` needs only three quarters of it
        choices: dict[str, Any] = {}
        if base:
            check_growth(base, studies)
            model = grow_model(base, studies)
        else:
            choices = {"penalty": request.penalty, "folds": request.folds}
            runner = context.runner(request.runner)
            model = train_model(studies, method=request.method, seed=seed, runner=runner, **choices)
        parameters = {"method": model.method(), **choices}
        return replace(model, provenance=replace(provenance, parameters=parameters))

    return Result(context.keep(MODEL, make))
