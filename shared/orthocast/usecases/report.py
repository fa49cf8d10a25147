"""Gather what a prediction's report shows."""

from typing import TYPE_CHECKING

import pandas as pd

from orthocast.report.prediction import prediction_page
from orthocast.science.effects import Effects
from orthocast.science.translate.prediction import Prediction
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import GeneSets

if TYPE_CHECKING:
    from orthocast.science.matching.index import Index

SIMILAR_STUDIES = 8


def prediction_report(
    effects: Effects,
    prediction: Prediction,
    table: pd.DataFrame,
    *,
    title: str = "",
    gene_sets: GeneSets | None = None,
    index: "Index | None" = None,
) -> bytes:
    """`table` is the prediction's, with any lineages."""
    similar = None if index is None else _similar(effects, prediction, index)
    pathways = None
    if gene_sets is not None:
        from orthocast.usecases.enrichment import enrich_prediction

        pathways = enrich_prediction(prediction, gene_sets, effects=effects)
    return prediction_page(
        title or "Experiment", effects, prediction, table, pathways=pathways, similar=similar
    )


def _similar(effects: Effects, prediction: Prediction, index: "Index") -> pd.DataFrame:
    """Noise has nearest neighbours too, so without a signal only the description is matched."""
    from orthocast.science.matching.records import Record
    from orthocast.usecases.matching.queries import find_matches
    from orthocast.usecases.matching.sources import experiment_record

    has_signal = prediction.applicability.has_signal
    text = f"{effects.title} {effects.summary}".strip()
    if not (has_signal or text):
        return pd.DataFrame()
    record = experiment_record("", effects)[0] if has_signal else Record("")
    hits = find_matches(index, text, record, gene_table(), target="human", top=4 * SIMILAR_STUDIES)
    repeated = hits["title"].duplicated() & (hits["title"] != "")  # contrasts of one study
    return hits[(hits["score"] > 0) & ~repeated].head(SIMILAR_STUDIES)
