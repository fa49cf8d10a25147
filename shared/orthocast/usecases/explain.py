"""Why one gene has the prediction that it has."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import NotFoundError
from orthocast.science.compendium import Compendium
from orthocast.science.effects import Effects
from orthocast.science.translate.blend import PARTS, TYPICAL_PARTS
from orthocast.science.translate.model import Method, Model
from orthocast.science.translate.prediction import Prediction
from orthocast.science.translate.profile import read_profile
from orthocast.science.translate.subject import Subject, ensemble_parts, read_subject
from orthocast.usecases.genesets import locate_genes
from orthocast.usecases.predict import open_subject, translate

Row = tuple[str, str, float, str]

_NO_EXPERIMENT = "No experiment was given, so this is only what the model knows of the gene."
_MOUSE = {
    "mouse_log2fc": "log2 fold change in the mouse",
    "mouse_effect": "its test statistic, in standard deviations over genes",
}
_PARTS = {
    "tissue_average": "from the gene's mean effect in the tissue's human diseases",
    "human_covariation": "from all human diseases' effects on genes that vary with it",
    "mouse_covariation": "from the effects on those genes in the tissue's training mice",
    "lasso_covariation": "from FIT's intercepts for those genes",
    "own_response": "from the gene's own response in this experiment, as far as that carries over",
    "module_response": "from this experiment's response in genes that move with it, likewise",
}
_PREDICTION = {
    "typical": "what would be expected without seeing the mouse",
    "specific": "what this experiment adds",
    "prediction": "the predicted human effect",
    "low": "lower end of the 90% prediction interval",
    "high": "upper end of the 90% prediction interval",
    "p_direction": "probability that a human study shows the same sign",
    "percentile": "rank by size among this experiment's predictions; 100 is the largest",
}
_FIT = {
    "fit_prediction": "intercept + slope × mouse effect",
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
) -> pd.DataFrame:
    """`attrs` has the `gene`, FIT's bootstrap `lines` and, from a compendium, its `pairs`."""
    method, at = model.method(method), _find(gene.strip(), model)
    (ortholog,) = model.orthologs.iloc[[at]].to_dict("records")
    predicted: dict[Any, float]
    if effects is None:
        subject, predicted, verdict = _unmoved_subject(model, tissue), {}, None
        notes = list(filter(None, [subject.tissue_note, _NO_EXPERIMENT]))
    else:
        prediction = translate(effects, model, tissue=tissue, method=method)
        subject, _ = open_subject(effects, model, tissue)
        predicted, notes = _predicted(effects, prediction, ortholog["mouse_entrez"])
        verdict = prediction.applicability.verdict
    pairs = [] if compendium is None else _pairs(compendium, ortholog)
    if compendium is not None and len(pairs) != model.lines.pairs[at]:
        notes.insert(0, "The model was not trained on this compendium: its pairs differ.")

    def measures(section: str, meanings: dict[str, str]) -> list[Row]:
        known = (name for name in meanings if np.isfinite(predicted.get(name, np.nan)))
        return [(section, name, predicted[name], meanings[name]) for name in known]

    names = f"mouse {ortholog['mouse_symbol']} is human {ortholog['human_symbol']}"
    rows = [
        ("ortholog", "support", ortholog["support"], f"databases which say that {names}"),
        *measures("mouse", _MOUSE),
        *(_parts(model, subject, at, measured=bool(predicted)) if method == "ensemble" else ()),
        *measures("prediction", _PREDICTION),
        *_lines(model, at),
        *measures("fit", _FIT),
        *map(_pair_row, pairs),
    ]
    table = pd.DataFrame(rows, columns=["section", "item", "value", "meaning"])
    table.attrs = {
        "notes": notes,
        "gene": ortholog,
        "verdict": verdict,
        "tissue": subject.tissue,
        "lines": np.c_[model.lines.intercepts[at], model.lines.slopes[at]].tolist(),
        "pairs": pairs,
        "model": asdict(model.provenance),
    }
    return table


def _find(name: str, model: Model) -> int:
    """An exact symbol comes first: in upper case, a mouse's may be another human gene's alias."""
    orthologs = model.orthologs
    exact = np.flatnonzero((orthologs[["mouse_symbol", "human_symbol"]] == name).any(axis=1))
    at = exact[0] if len(exact) else locate_genes([name], orthologs)[0]
    if at < 0:
        raise NotFoundError(
            "NO_SUCH_GENE",
            f"{name[:80]!r} is not a mouse or human gene with a one-to-one ortholog in the model.",
        )
    return int(at)


def _unmoved_subject(model: Model, tissue: str | None) -> Subject:
    """An experiment in which no gene moves."""
    zero, unknown = (np.full(len(model.orthologs), value) for value in (0.0, np.nan))
    return read_subject(model, zero, read_profile(zero, unknown, unknown, unknown), tissue)


def _predicted(
    effects: Effects, prediction: Prediction, entrez: int
) -> tuple[dict[Any, float], list[str]]:
    """The gene's row of the prediction, if it has one, and notes that end with the main point."""
    table, account = prediction.table, effects.account
    if rows := table[table["mouse_entrez"] == entrez].to_dict("records"):
        return rows[0], [*prediction.notes, f"Verdict: {prediction.applicability.summary}"]
    reasons = account["reason"][account["entrez"] == entrez] if len(account) else ()
    reason = next(iter(reasons), "it is not in the input")
    return {}, [*prediction.notes, f"The gene has no prediction: {reason}."]


def _parts(model: Model, subject: Subject, at: int, *, measured: bool) -> Iterator[Row]:
    for name, value in zip(PARTS, ensemble_parts(model, subject)[:, at], strict=True):
        if name in TYPICAL_PARTS or measured:
            section = "typical" if name in TYPICAL_PARTS else "specific"
            yield section, name, value, _PARTS.get(name, "")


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


def _pairs(compendium: Compendium, ortholog: dict[Any, Any]) -> list[dict[Any, Any]]:
    """`disease mouse human mouse_effect human_effect` for each pair that measured the gene."""
    gene = np.flatnonzero(compendium.orthologs["mouse_entrez"] == ortholog["mouse_entrez"])
    if not len(gene):
        return []
    effect = pd.Series(compendium.effect[:, gene[0]], index=compendium.studies["id"], dtype=float)
    pairs = compendium.pairs[["disease", "mouse", "human"]]
    sides = {f"{side}_effect": pairs[side].map(effect) for side in ("mouse", "human")}
    return pairs.assign(**sides).dropna().to_dict("records")


def _pair_row(pair: dict[str, Any]) -> Row:
    meaning = f"effect in {pair['human']}, where {pair['mouse']} had {pair['mouse_effect']:+.2f}"
    return "training pair", pair["disease"], pair["human_effect"], meaning
