"""Saving and opening the values that verbs return, such as a model or a compendium."""

from pathlib import Path
from typing import Any

from orthocast.artifacts.archive import Kind, kind_name
from orthocast.errors import PreconditionError
from orthocast.files import PathLike
from orthocast.usecases.atlas import ATLAS
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.effects import DATASET, EFFECTS
from orthocast.usecases.evaluate import EVALUATION
from orthocast.usecases.genes import GENES
from orthocast.usecases.lineage import RANKING
from orthocast.usecases.matching import INDEX
from orthocast.usecases.matching.stored import RECORDS, SUGGESTIONS
from orthocast.usecases.models import MODEL
from orthocast.usecases.predict import PREDICTION

KINDS: tuple[Kind[Any], ...] = (
    *(ATLAS, COMPENDIUM, DATASET, EFFECTS, EVALUATION, GENES),
    *(INDEX, MODEL, PREDICTION, RANKING, RECORDS, SUGGESTIONS),
)


def save(value: object, path: PathLike) -> None:
    for kind in KINDS:
        if isinstance(value, kind.schema):
            return kind.save(value, path)
    raise TypeError(f"a {type(value).__name__} is not an Orthocast artifact")


def load(path: PathLike) -> Any:
    name = kind_name(Path(path))
    for kind in KINDS:
        if kind.name == name:
            return kind.load(path)
    raise PreconditionError(
        "NEWER_FORMAT", f"This release cannot open a {name}; upgrade Orthocast."
    )
