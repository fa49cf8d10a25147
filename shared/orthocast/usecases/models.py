"""Finding a model: the bundled starter, or one from `train`."""

from functools import cache

from orthocast.artifacts import BUNDLED
from orthocast.artifacts.archive import Kind
from orthocast.files import PathLike
from orthocast.science.translate.model import Model
from orthocast.usecases.first_models import upgrade_model

MODEL = Kind("model", Model, version=2, migrations={1: upgrade_model})
STARTER = "starter"
STARTER_PATH = BUNDLED / "starter-model.orthocast"


def open_model(source: Model | PathLike | None = None) -> Model:
    """The model that `source` is or names; by default the starter."""
    return starter_model() if source in (None, STARTER) else MODEL.resolve(source)


@cache
def starter_model() -> Model:
    return MODEL.load(STARTER_PATH)
