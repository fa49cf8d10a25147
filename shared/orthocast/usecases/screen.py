"""Many contrasts translated together, of which only the predictions and verdicts are kept."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.limits import will_use
from orthocast.notes import WarningNote, note_about
from orthocast.runner import Runner
from orthocast.science.applicability.verdict import Applicability
from orthocast.science.atlas import Atlas
from orthocast.science.effects import Effects
from orthocast.science.translate.assessment import assess_contrast
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.prediction import predicted_columns
from orthocast.usecases.predict import open_contrast, translation_notes, typical_response
from orthocast.usecases.signatures import blaming

GENE_COLUMNS = ["human_entrez", "human_symbol"]
VERDICT_FIELDS = "verdict", "probability", "expected_r", "tissue"


def translate_many(
    loaders: Mapping[str, Callable[[], Effects]],
    model: Model,
    runner: Runner,
    *,
    tissue: str | None = None,
    method: Method | None = None,
    disease: str | None = None,
    atlas: Atlas | None = None,
) -> pd.DataFrame:
    """GENE_COLUMNS, and a column for each contrast, empty for a gene that it did not measure."""
    if taken := loaders.keys() & GENE_COLUMNS:
        raise InputError("REPEATED_NAME", f"An experiment cannot be named {min(taken)}.")
    names, chosen = list(loaders), model.method(method)
    typical_in = cache(partial(typical_response, disease, atlas, model, chosen))
    will_use(4 * len(names) * len(model.orthologs))
    values = np.empty((len(names), len(model.orthologs)), np.float32)

    def translate(row: int) -> tuple[Applicability, list[str]]:
        with blaming(names[row]):
            contrast = open_contrast(effects := loaders[names[row]](), model, tissue)
        typical = typical_in(contrast.tissue)
        prediction = predicted_columns(model, contrast, chosen, typical)["prediction"]
        values[row] = np.where(contrast.profile.measured, prediction, np.nan)
        verdict = assess_contrast(model, contrast, chosen, typical)
        notes = *translation_notes(effects, model, contrast, typical), *verdict.notes
        return verdict, [note_about(names[row], n) for n in notes if isinstance(n, WarningNote)]

    outcomes = runner.map("Translating contrasts", translate, range(len(names)))
    measured = ~np.isnan(values).all(axis=0)
    table = pd.DataFrame(values.compress(measured, axis=1).T, columns=names, copy=False)
    for place, name in enumerate(GENE_COLUMNS):
        table.insert(place, name, model.orthologs[name].array[measured])
    counts = Counter(verdict.verdict for verdict, _ in outcomes).most_common()
    table.attrs = {
        "notes": [
            *(warning for _, warnings in outcomes for warning in warnings),
            f"Translated {len(names):,} contrasts with the {chosen} method. "
            f"Verdicts: {', '.join(f'{count:,} {verdict}' for verdict, count in counts)}.",
        ],
        "verdicts": {
            name: {field: getattr(verdict, field) for field in VERDICT_FIELDS}
            for name, (verdict, _) in zip(names, outcomes, strict=True)
        },
        "method": chosen,
    }
    return table
