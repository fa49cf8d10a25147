"""What to call an experiment in a table or a report."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from orthocast.errors import InputError
from orthocast.formats.sources import Upload
from orthocast.options import several
from orthocast.usecases.effects import Experiment

Experiments = Mapping[str, Experiment] | Sequence[Experiment] | Experiment


def named_experiments(experiments: Experiments, alone: str = "") -> dict[str, Experiment]:
    """By their keys or their files' names, which are numbered if they repeat."""
    if isinstance(experiments, Mapping):
        names, sources = [str(name) for name in experiments], list(experiments.values())
    else:
        sources = several(experiments)
        names = [file_title(source) or f"experiment {n}" for n, source in enumerate(sources, 1)]
        if alone and len(sources) == 1:
            names = [alone]
        if len(set(names)) < len(names):
            names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    if not sources:
        raise InputError("NO_EXPERIMENTS", "There is no experiment to compare.")
    return dict(zip(names, sources, strict=True))


def file_title(source: object) -> str:
    """The name of a single file without its extensions; empty for anything else."""
    if isinstance(source, list | tuple):
        return file_title(source[0]) if len(source) == 1 else ""
    if isinstance(source, Upload):
        source = source.name
    if not isinstance(source, str | os.PathLike):
        return ""
    return re.sub(r"(?<=.)\.[A-Za-z]{2,7}(\.gz)?$", "", Path(source).name)
