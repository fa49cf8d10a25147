"""An evaluation as an artifact."""

from dataclasses import replace
from typing import Any

from orthocast.artifacts.archive import Decoder, Kind
from orthocast.notes import WarningNote
from orthocast.science.evaluation.results import Evaluation

_ONE_WAY = WarningNote(
    "OLD_EVALUATION",
    "Release 0.1.0 scored its own ensemble, one way only, which rewards ignoring the experiment. "
    "Evaluate again for today's figures.",
)


def _upgrade(stored: dict[str, Any], decode: Decoder) -> Evaluation:
    """Format 1 held only mice, only diseases, and one ensemble."""
    old: Evaluation = decode(stored, Evaluation)
    tables: dict[str, Any] = {"same_species": old.same_species.assign(design="disease")}
    for name in "scores", "confusions", "discoveries", "intervals", "directions", "verdicts":
        if len(table := getattr(old, name)):
            labels = {"design": "disease", "species": "mouse"}
            labels |= {} if "predictor" in table else {"predictor": "ensemble"}
            tables[name] = table.rename(columns={"mouse": "animal"}).assign(**labels)
    return replace(old, **tables, notes=(*old.notes, _ONE_WAY))


EVALUATION = Kind("evaluation", Evaluation, version=2, migrations={1: _upgrade})
