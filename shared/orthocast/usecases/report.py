"""Gather what the reports of a prediction and of a comparison show."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from orthocast.errors import InputError
from orthocast.report.comparison import comparison_page
from orthocast.report.findings import Targets
from orthocast.report.names import condition_name
from orthocast.report.prediction import Findings, Parts, prediction_page
from orthocast.science.atlas import Atlas
from orthocast.science.comparison import MIN_R
from orthocast.science.effects import Effects
from orthocast.science.genes import GeneTable, ortholog_positions
from orthocast.science.translate.contrast import OTHER_DISEASE, require_ensemble
from orthocast.science.translate.model import Model
from orthocast.science.translate.prediction import Prediction
from orthocast.science.translate.profile import profile_of
from orthocast.science.translate.shifts import shifts
from orthocast.usecases.atlas import bundled_atlas
from orthocast.usecases.compare import compare_effects
from orthocast.usecases.enrichment import enrich_cell_types, enrich_prediction
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import GeneSets
from orthocast.usecases.models import starter_model
from orthocast.usecases.signatures import from_atlas
from orthocast.usecases.targets import target_table
from orthocast.wording import listing

if TYPE_CHECKING:
    from orthocast.science.matching.index import Index

SIMILAR_STUDIES = 8


def prediction_report(
    effects: Effects,
    prediction: Prediction,
    table: pd.DataFrame,
    *,
    title: str = "",
    model: Model | None = None,
    atlas: Atlas | None = None,
    genes: GeneTable | None = None,
    tissue: str | None = None,
    gene_sets: GeneSets | None = None,
    index: "Index | None" = None,
) -> bytes:
    """`table` is the prediction's, with any lineages. Noise gets no findings.

    A stored prediction outlives its `model`; the report then lacks what only that can tell.
    """
    title, genes, verdict = title or "Experiment", genes or gene_table(), prediction.applicability
    if model is None and starter_model().fingerprint == prediction.provenance.inputs.get("model"):
        model = starter_model()
    similar = None if index is None else _similar(effects, prediction, index, genes)
    pathways = (
        _if_testable(lambda: enrich_prediction(prediction, effects=effects))
        if gene_sets is None
        else enrich_prediction(prediction, gene_sets, effects=effects)
    )
    findings = Findings(similar=similar)
    if verdict.has_signal:
        cell_types = _if_testable(lambda: enrich_cell_types(prediction, tissue, effects=effects))
        diseases, targets, named = None, None, _named_disease(prediction, atlas)
        if model and model.ensemble:
            atlas = atlas or bundled_atlas()
            everything = from_atlas(atlas, None, model.orthologs)
            diseases = compare_effects({title: effects}, everything, model, atlas)
            if disease := named or closest_condition(diseases, atlas, verdict.tissue):
                targets = _targets(effects, atlas, disease, genes, is_stated=bool(named))
        findings = Findings(diseases, targets, pathways, cell_types, similar)
    if "direction" not in table:  # as release 0.1.0 stored it
        sides = table[["prediction", f"{effects.species}_effect", f"{effects.species}_log2fc"]]
        table = table.assign(**shifts(*sides.to_numpy().T, has_signal=verdict.has_signal))
    parts = None if model is None else _parts(effects, model, prediction)
    return prediction_page(title, effects, prediction, table, parts, findings, genes)


def comparison_report(
    table: pd.DataFrame,
    animals: Mapping[str, Effects],
    atlas: Atlas,
    genes: GeneTable,
    *,
    title: str | None,
    disease: str | None,
    cohorts: Sequence[str],
) -> bytes:
    """With a `disease`, it also has the targets of the closest experiment."""
    closest, targets = table.iloc[0], None
    if disease is None:
        own = f"the mean of {listing(cohorts)}" if cohorts[1:] else "the human signature"
        signature = own if cohorts else "" if "disease" in table else "the listed genes"
    else:
        signature = condition_name(closest["disease"])
        if closest["reading"] != "no signal":
            effects = animals[closest["experiment"]]
            targets = _targets(effects, atlas, disease, genes, is_stated=True)
    title = title or f"Comparison with {signature or 'human conditions'}"
    return comparison_page(title, table, animals, signature, targets, genes)


def _named_disease(prediction: Prediction, atlas: Atlas | None) -> str | None:
    """Unless it was looked up in an atlas that is no longer at hand."""
    made = prediction.provenance
    disease = str(made.parameters.get("disease", OTHER_DISEASE))
    is_lost = atlas is None and "atlas" in made.inputs
    return None if is_lost or disease.strip().lower() == OTHER_DISEASE else disease


def closest_condition(diseases: pd.DataFrame, atlas: Atlas, tissue: str) -> str | None:
    """Of those that the experiment is like. A disease of another tissue is the last resort."""
    alike = diseases["disease"][diseases["r"] >= MIN_R]
    conditions = atlas.conditions.set_index("disease").loc[alike]
    is_near = (conditions["tissue"] == tissue) | (conditions["design"] != "disease")
    return next(iter([*(conditions.index[is_near] if tissue else ()), *alike]), None)


def _targets(
    effects: Effects, atlas: Atlas, disease: str, genes: GeneTable, *, is_stated: bool
) -> Targets:
    row = atlas.find(disease)
    condition = atlas.conditions.loc[row].to_dict()
    return Targets(target_table(effects, atlas, row, genes), condition, is_stated)


def _if_testable(enrich: Callable[[], pd.DataFrame]) -> pd.DataFrame | None:
    """Bundled sets that too few measured genes fall in are no reason to refuse a report."""
    try:
        return enrich()
    except InputError as error:
        if error.reason != "NO_USABLE_GENE_SET":
            raise
        return None


def _parts(effects: Effects, model: Model, prediction: Prediction) -> Parts:
    table = prediction.table
    rows = ortholog_positions(model.orthologs, table["human_entrez"], "human")
    if prediction.method == "fit":
        own = model.lines.slope[rows] * table[f"{effects.species}_effect"].to_numpy()
        return Parts(own, ["FIT's intercept"], model.lines.intercept[None, rows])
    projection, tissue = require_ensemble(model).projection, prediction.applicability.tissue
    profile = profile_of(effects, effects.on_orthologs(model.orthologs))
    specific, responses = projection.specific(profile, tissue), projection.responses
    # The calibration and the strength of the signal scale every part alike.
    whole = (specific.own + specific.mixed)[rows]
    weight = table["specific"].to_numpy() @ whole / (whole @ whole or 1)
    mix = specific.weights[:, None] * responses.effects[:, rows] * specific.gene_scale[rows]
    return Parts(weight * specific.own[rows], responses.names, weight * mix)


def _similar(
    effects: Effects, prediction: Prediction, index: "Index", genes: GeneTable
) -> pd.DataFrame:
    """Noise has nearest neighbours too, so without a signal only the description is matched."""
    from orthocast.science.matching.records import Record
    from orthocast.usecases.matching.queries import find_matches
    from orthocast.usecases.matching.sources import experiment_record

    has_signal = prediction.applicability.has_signal
    text = f"{effects.title} {effects.summary}".strip()
    if not (has_signal or text):
        return pd.DataFrame()
    record = experiment_record("", effects)[0] if has_signal else Record("")
    hits = find_matches(index, text, record, genes, target="human", top=4 * SIMILAR_STUDIES)
    repeated = hits["title"].duplicated() & (hits["title"] != "")  # contrasts of one study
    return hits[(hits["score"] > 0) & ~repeated].head(SIMILAR_STUDIES)
