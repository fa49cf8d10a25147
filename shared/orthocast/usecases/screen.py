"""Many contrasts translated together, of which only the predictions and verdicts are kept."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.limits import will_use
from orthocast.notes import WarningNote, note_about
from orthocast.runner import Runner
from orthocast.science.arrays import Floats
from orthocast.science.atlas import Atlas
from orthocast.science.effects import Effects
from orthocast.science.translate.assessment import assess_contrast
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.prediction import predicted_columns
from orthocast.usecases.predict import open_contrast, translation_notes, typical_response
from orthocast.usecases.signatures import blaming

GENE_COLUMNS = ["human_entrez", "human_symbol"]
VERDICT_FIELDS = "verdict", "probability", "expected_r", "tissue"


class Translated(NamedTuple):
    prediction: Floats  # (orthologs,), NaN where not measured
    verdict: dict[str, Any]  # VERDICT_FIELDS
    warnings: list[str]


def translate_each(
    loaders: Mapping[str, Callable[[], Effects]],
    model: Model,
    runner: Runner,
    *,
    tissue: str | None = None,
    method: Method | None = None,
    disease: str | None = None,
    atlas: Atlas | None = None,
) -> dict[str, Translated]:
    chosen = model.method(method)
    typical_in = cache(partial(typical_response, disease, atlas, model, chosen))

    def translate(name: str) -> Translated:
        with blaming(name):
            contrast = open_contrast(effects := loaders[name](), model, tissue)
        typical = typical_in(contrast.tissue)
        prediction = predicted_columns(model, contrast, chosen, typical)["prediction"]
        verdict = assess_contrast(model, contrast, chosen, typical)
        notes = *translation_notes(effects, model, contrast, typical), *verdict.notes
        return Translated(
            np.where(contrast.profile.measured, prediction.astype(np.float32), np.nan),
            {field: getattr(verdict, field) for field in VERDICT_FIELDS},
            [note_about(name, note) for note in notes if isinstance(note, WarningNote)],
        )

    translated = runner.map("Translating contrasts", translate, list(loaders))
    return dict(zip(loaders, translated, strict=True))


def check_screen(names: Collection[str], model: Model) -> None:
    """Before any of the work."""
    if taken := {*names} & {*GENE_COLUMNS}:
        raise InputError("REPEATED_NAME", f"An experiment cannot be named {min(taken)}.")
    will_use(4 * len(names) * len(model.orthologs))


def screen_table(
    translated: Mapping[str, Translated], model: Model, method: Method
) -> pd.DataFrame:
    """GENE_COLUMNS, and a column for each contrast, empty for a gene that it did not measure."""
    predictions, verdicts, warnings = zip(*translated.values(), strict=True)
    measured = np.flatnonzero(~np.isnan(reduce(np.fmax, predictions)))
    values = np.empty((len(predictions), len(measured)), np.float32)
    for row, prediction in zip(values, predictions, strict=True):
        row[:] = prediction[measured]
    table = pd.DataFrame(values.T, columns=list(translated), copy=False)
    for place, name in enumerate(GENE_COLUMNS):
        table.insert(place, name, model.genes[name][measured])
    counts = Counter(verdict["verdict"] for verdict in verdicts).most_common()
    table.attrs = {
        "notes": [
            *chain.from_iterable(warnings),
            f"Translated {len(translated):,} contrasts with the {method} method. "
            f"Verdicts: {', '.join(f'{count:,} {verdict}' for verdict, count in counts)}.",
        ],
        "verdicts": dict(zip(translated, verdicts, strict=True)),
        "method": method,
    }
    return table
