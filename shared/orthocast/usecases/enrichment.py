"""The pathways and the cell types of a prediction, for their tables and for its report."""

import numpy as np
import pandas as pd

from orthocast.notes import WarningNote
from orthocast.science.effects import Effects
from orthocast.science.pathways.camera import (
    MARKER_CORRELATION,
    PATHWAY_CORRELATION,
    change_pvalues,
)
from orthocast.science.pathways.enrichment import GAINED, enrich
from orthocast.science.pathways.sets import MAX_GENES, MIN_GENES, Pathways
from orthocast.science.translate.prediction import Prediction
from orthocast.usecases.genesets import DEFAULT_COLLECTION, GeneSets, open_pathways
from orthocast.usecases.markers import ANY_TISSUE, tissue_markers

_NO_SIGNAL = "The experiment shows no signal, so no set is marked."
_NO_TEST = WarningNote(
    "SETS_WITHOUT_PVALUES",
    "The table has no p-values to tell a change from noise, so only the strongest sets can be "
    "found, and less surely. Give the table with its p-values, or the matrix.",
)


def enrich_prediction(
    prediction: Prediction, gene_sets: GeneSets = DEFAULT_COLLECTION, *, effects: Effects
) -> pd.DataFrame:
    offered = open_pathways(gene_sets, prediction.table)
    table = _tested(effects, prediction, offered, PATHWAY_CORRELATION)
    table.attrs["notes"].insert(
        0,
        f"Tested {len(table):,} of {len(offered.names):,} gene sets: those with {MIN_GENES} to "
        f"{MAX_GENES} measured genes.",
    )
    return table


def enrich_cell_types(
    prediction: Prediction, tissue: str | None = None, *, effects: Effects
) -> pd.DataFrame:
    """The same test on the markers of the tissue's cell types: the stated one, else the model's."""
    markers = tissue_markers(tissue or prediction.provenance.parameters["tissue"])
    table = _tested(effects, prediction, markers.on(prediction.table), MARKER_CORRELATION)
    notes, tissue = table.attrs["notes"], markers.sets["tissue"].iloc[0]
    table = table.drop(columns=table.filter(like="putative").columns)
    table = table.rename(columns={"pathway": "cell_type"})
    scope = (
        "immune, vascular and stromal cell types; no others are known for this tissue"
        if tissue == ANY_TISSUE
        else f"cell types of the {tissue}"
    )
    table.attrs["notes"] = [
        f"Tested {len(table)} {scope}. Markers rise as cells grow in number or in activity.",
        *notes,
    ]
    return table


def _tested(
    effects: Effects, prediction: Prediction, offered: Pathways, correlation: float
) -> pd.DataFrame:
    has_signal = prediction.applicability.has_signal
    sets = offered.testable(np.arange(len(prediction.table)))
    genes = effects.on_orthologs(prediction.table)
    pvalue = genes["pvalue"] if effects.has_test else None
    changed = change_pvalues(genes["effect"], pvalue, sets, correlation)
    table = enrich(prediction.table, changed, sets, animal=effects.species, has_signal=has_signal)
    caveats = [] if effects.has_test else [_NO_TEST]
    table.attrs["notes"] = [*caveats, _gains(table) if has_signal else _NO_SIGNAL]
    return table


def _gains(table: pd.DataFrame) -> str:
    gained = table[table["status"] == GAINED]
    sentence = f"Enriched only after translation: {len(gained):,}."
    if "typical" not in gained or not gained["typical"].any():
        return sentence
    typical = (gained["typical"].abs() > gained["specific"].abs()).sum()
    return f"{sentence} Of those, {typical:,} owe more to the disease than to this experiment."
