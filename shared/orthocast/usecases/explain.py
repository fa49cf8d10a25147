"""Why one gene has the prediction that it has."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import NotFoundError
from orthocast.notes import WarningNote
from orthocast.science.arrays import descending
from orthocast.science.atlas import Atlas
from orthocast.science.compendium import Compendium
from orthocast.science.dataset import Animal
from orthocast.science.effects import Effects
from orthocast.science.genes import animals_of, lookup, ortholog_pairs
from orthocast.science.translate.contrast import (
    OTHER_DISEASE,
    AnimalContrast,
    Typical,
    calibration_of,
    evidence_of,
    read_contrast,
    require_ensemble,
)
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.prediction import Prediction
from orthocast.science.translate.profile import read_profile
from orthocast.usecases.atlas import bundled_atlas
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import locate_genes
from orthocast.usecases.predict import open_contrast, translate, typical_response

Row = tuple[str, str, float, str]

RESPONSES_SHOWN = 4
_NO_EXPERIMENT = "No experiment was given, so this is only what the model knows of the gene."
_PREDICTION = {
    "typical": "what is expected of a stated disease, without seeing the animal",
    "specific": "what this experiment adds",
    "prediction": "the predicted human effect",
    "low": "lower end of the 90% prediction interval",
    "high": "upper end of the 90% prediction interval",
    "p_direction": "probability that a human study shows the same sign",
    "percentile": "rank by size among this experiment's predictions; 100 is the largest",
}
_FIT = {
    "fit_prediction": "intercept + slope × the animal's effect",
    "fit_low": "5th percentile over the bootstrap lines",
    "fit_high": "95th percentile over the bootstrap lines",
}


def explain_gene(
    gene: str,
    effects: Effects | None,
    model: Model,
    *,
    tissue: str | None,
    method: Method | None,
    compendium: Compendium | None,
    disease: str | None,
    atlas: Atlas | None,
) -> pd.DataFrame:
    """`attrs` has the `gene`, its consensus in the `atlas`, FIT's `lines` and any `pairs`."""
    method, at = model.method(method), _find(gene.strip(), model)
    species = _species(model, at, gene, effects)
    ortholog = _ortholog(model, at, species)
    predicted: dict[Any, float] = {}
    if effects is None:
        contrast, verdict = _unmoved_contrast(model, species, tissue), None
        notes = list(filter(None, [contrast.tissue_note, _NO_EXPERIMENT]))
    else:
        prediction = translate(
            effects, model, tissue=tissue, method=method, disease=disease, atlas=atlas
        )
        contrast, verdict = open_contrast(effects, model, tissue), prediction.applicability.verdict
        predicted, notes = _predicted(effects, prediction, ortholog[f"{species}_entrez"])
    typical = typical_response(disease, atlas, model, method, contrast.tissue)
    pairs = [] if compendium is None else _pairs(compendium, ortholog["human_entrez"])
    if compendium is not None and len(pairs) != model.lines.pairs[at]:
        message = "The model was not trained on this compendium: its pairs differ."
        notes.insert(0, WarningNote("OTHER_COMPENDIUM", message))

    def measures(section: str, meanings: dict[str, str]) -> list[Row]:
        known = (name for name in meanings if np.isfinite(predicted.get(name, np.nan)))
        return [(section, name, predicted[name], meanings[name]) for name in known]

    names = f"{species} {ortholog[f'{species}_symbol']} is human {ortholog['human_symbol']}"
    measured = {
        f"{species}_log2fc": f"log2 fold change in the {species}",
        f"{species}_effect": "its test statistic, in standard deviations over genes",
    }
    rows = [
        ("ortholog", "support", ortholog["support"], f"databases which say that {names}"),
        *measures(species, measured),
        *_patients(atlas, disease, ortholog["human_entrez"]),
        *(_typical(typical, at) if typical else ()),
        *(_specific(model, contrast, typical, at) if "specific" in predicted else ()),
        *measures("prediction", _PREDICTION),
        *(_human_responses(model, at) if method == "ensemble" and not predicted else ()),
        *_lines(model, at),
        *measures("fit", _FIT),
        *map(_pair_row, pairs),
    ]
    table = pd.DataFrame(rows, columns=["section", "item", "value", "meaning"])
    table.attrs = {
        "notes": notes,
        "gene": ortholog,
        "species": species,
        "verdict": verdict,
        "tissue": contrast.tissue,
        "lines": np.c_[model.lines.intercepts[at], model.lines.slopes[at]].tolist(),
        "pairs": pairs,
        "atlas": _conditions(atlas or bundled_atlas(), ortholog["human_entrez"]),
        "model": asdict(model.provenance),
    }
    return table


def _find(name: str, model: Model) -> int:
    """An exact symbol comes first: in upper case, an animal's may be another human gene's alias."""
    orthologs = model.orthologs
    for species in "human", *animals_of(orthologs):
        if name and len(exact := np.flatnonzero(orthologs[f"{species}_symbol"] == name)):
            return int(exact[0])
    if (at := locate_genes([name], orthologs)[0]) < 0:
        raise NotFoundError(
            "NO_SUCH_GENE", f"{name[:80]!r} is not a gene with a one-to-one ortholog in the model."
        )
    return int(at)


def _species(model: Model, at: int, name: str, effects: Effects | None) -> Animal:
    """The experiment's or, without one, the first that has the gene, under this name if any has."""
    if effects is not None and effects.species != "human":
        return effects.species
    row, table = model.orthologs.iloc[at], gene_table()
    animals = [animal for animal in animals_of(model.orthologs) if row[f"{animal}_entrez"]]
    return max(animals, key=lambda one: lookup([name], table, one)[0] == row[f"{one}_entrez"])


def _ortholog(model: Model, at: int, species: Animal) -> dict[Any, Any]:
    if not (found := ortholog_pairs(model.orthologs.iloc[[at]], species).to_dict("records")):
        symbol = model.orthologs["human_symbol"].iloc[at]
        raise NotFoundError("NO_SUCH_GENE", f"{symbol} has no one-to-one {species} ortholog.")
    return found[0]


def _unmoved_contrast(model: Model, species: Animal, tissue: str | None) -> AnimalContrast:
    """An experiment in which no gene moves."""
    zero, unknown = (np.full(len(model.orthologs), value) for value in (0.0, np.nan))
    profile = read_profile(zero, unknown, unknown, unknown)
    return read_contrast(model, species, zero, unknown, profile, tissue)


def _predicted(
    effects: Effects, prediction: Prediction, entrez: int
) -> tuple[dict[Any, float], list[str]]:
    """The gene's row of the prediction, if it has one, and notes that end with the main point."""
    table, account = prediction.table, effects.account
    if rows := table[table[f"{effects.species}_entrez"] == entrez].to_dict("records"):
        return rows[0], [*prediction.notes, f"Verdict: {prediction.applicability.summary}"]
    reasons = account["reason"][account["entrez"] == entrez] if len(account) else ()
    reason = next(iter(reasons), "it is not in the input")
    return {}, [*prediction.notes, f"The gene has no prediction: {reason}."]


def _patients(atlas: Atlas | None, disease: str | None, entrez: int) -> Iterator[Row]:
    """The gene's consensus in a named disease, and its change in each cohort that is kept."""
    if not disease or disease.strip().lower() == OTHER_DISEASE:
        return
    atlas = atlas or bundled_atlas()
    row = atlas.find(disease)
    table = atlas.consensus(row).join(atlas.study_values(row))
    for gene in table[table["entrez"] == entrez].to_dict("records"):
        meaning = (
            f"log2 fold change over {gene['studies']} studies, of which {gene['agreement']:.0%} "
            f"have this sign; q = {gene['qvalue']:.2g}"
        )
        yield "patients", "consensus", gene["log2fc"], meaning
        for name in atlas.contrasts["id"]:
            if np.isfinite(change := gene.get(f"{name}_log2fc", np.nan)):
                yield (
                    "patients",
                    name,
                    change,
                    f"log2 fold change; q = {gene[f'{name}_qvalue']:.2g}",
                )


def _conditions(atlas: Atlas, entrez: int) -> list[dict[Any, Any]]:
    """The gene's consensus in each condition that has one, with a 95% interval; highest first."""
    if not len(gene := np.flatnonzero(atlas.genes["human_entrez"] == entrez)):
        return []
    log2fc, margin = atlas.log2fc[:, gene[0]].astype(float), 1.96 * atlas.standard_error[:, gene[0]]
    table = atlas.conditions[["disease"]].assign(
        log2fc=log2fc, low=log2fc - margin, high=log2fc + margin, studies=atlas.studies[:, gene[0]]
    )
    return table.dropna().sort_values("log2fc", ascending=False).to_dict("records")


def _typical(typical: Typical, at: int) -> Iterator[Row]:
    value = typical.calibration.typical_weight * typical.values[at]
    yield "typical", "usual response", value, f"from {typical.description}"


def _specific(
    model: Model, contrast: AnimalContrast, typical: Typical | None, at: int
) -> Iterator[Row]:
    """The rows add up to the gene's `specific`."""
    specific, responses = contrast.specific, require_ensemble(model).projection.responses
    assert specific is not None
    weight = calibration_of(model, typical).specific_weight * evidence_of(contrast, typical).credit
    meaning = f"from the gene's own change in the {contrast.species}"
    yield "specific", "own change", weight * specific.own[at], meaning
    effects = responses.effects[:, at].astype(float)
    parts = weight * specific.gene_scale[at] * specific.weights * effects
    order = descending(np.abs(parts))
    for one in order[:RESPONSES_SHOWN]:
        likeness = "resembles" if specific.weights[one] > 0 else "is opposite to"
        course = "up" if effects[one] > 0 else "down"
        meaning = f"the experiment {likeness} this human response, in which the gene goes {course}"
        yield "specific", responses.names[one], parts[one], meaning
    if len(rest := order[RESPONSES_SHOWN:]):
        meaning = f"from the other {len(rest)} human responses together"
        yield "specific", "other responses", parts[rest].sum(), meaning


def _human_responses(model: Model, at: int) -> Iterator[Row]:
    responses = require_ensemble(model).projection.responses
    effects = responses.effects[:, at].astype(float)
    for one in descending(np.abs(effects))[: min(RESPONSES_SHOWN, np.count_nonzero(effects))]:
        yield (
            "human",
            responses.names[one],
            effects[one],
            "the gene's effect in this human response",
        )


def _lines(model: Model, at: int) -> Iterator[Row]:
    lines = model.lines
    yield "fit", "pairs", lines.pairs[at], "training pairs that measured the gene in both species"
    for name, mean, values in (
        ("intercept", lines.intercept[at], lines.intercepts[at]),
        ("slope", lines.slope[at], lines.slopes[at]),
    ):
        low, high = np.quantile(values, [0.05, 0.95])
        spread = f"90% of them from {low:.2f} to {high:.2f}"
        yield "fit", name, mean, f"mean of {len(values)} bootstrap lines, {spread}"


def _pairs(compendium: Compendium, human_entrez: int) -> list[dict[Any, Any]]:
    """`disease animal human animal_effect human_effect` for each pair that measured the gene."""
    gene = np.flatnonzero(compendium.orthologs["human_entrez"] == human_entrez)
    if not len(gene):
        return []
    effect = pd.Series(compendium.effect[:, gene[0]], index=compendium.studies["id"], dtype=float)
    pairs = compendium.pairs[["disease", "animal", "human"]]
    sides = {f"{side}_effect": pairs[side].map(effect) for side in ("animal", "human")}
    return pairs.assign(**sides).dropna().to_dict("records")


def _pair_row(pair: dict[str, Any]) -> Row:
    meaning = f"effect in {pair['human']}, where {pair['animal']} had {pair['animal_effect']:+.2f}"
    return "training pair", pair["disease"], pair["human_effect"], meaning
