"""The report of an evaluation."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from orthocast.report.names import condition_name
from orthocast.report.page import render
from orthocast.science.applicability.forecast import USEFUL_R
from orthocast.science.evaluation.results import Evaluation


def evaluation_page(evaluation: Evaluation) -> bytes:
    document, summary = evaluation.document(), evaluation.summary()
    design = summary["design"][0]  # the figures show diseases, if there are any
    is_ensemble = "direction" in document
    data = {
        "baseline": evaluation.baseline,
        "summary": summary[summary["design"] == design],
        "differences": evaluation.differences(),
        "diseases": evaluation.frame(),
        "thresholds": evaluation.thresholds().filter(
            ["predictor", "qvalue", "fold_change_share", "tp", "tp_ratio"]
        ),
        "calibration": evaluation.calibration() if is_ensemble else pd.DataFrame(),
        "verdicts": _verdicts(evaluation.verdicts),
    }
    best = "ensemble" if is_ensemble else "fit"
    return render(
        "evaluation",
        data,
        title="Accuracy on held-out diseases and treatments",
        best=best,
        failures=failures(evaluation, best),
        useful_r=USEFUL_R,
        baseline=evaluation.baseline,
        design=design,
        scores={
            name: rows.set_index("predictor").to_dict("index")
            for name, rows in summary.groupby("design")
        },
        document=document,
        diseases=evaluation.scores["disease"].nunique(),
        pairs=len(evaluation.scores[["animal", "human"]].drop_duplicates()),
        notes=evaluation.notes,
        provenance=asdict(evaluation.provenance),
    )


def failures(evaluation: Evaluation, predictor: str) -> dict[str, Any]:
    """The conditions on which the predictor is of no use, or loses to the animal; worst first."""
    r = evaluation.frame().pivot_table("r", "disease", "predictor")
    scores = pd.DataFrame({"r": r[predictor], "animal": r[evaluation.baseline]})
    scores = scores.assign(
        name=scores.index.map(condition_name), gain=scores["r"] - scores["animal"]
    )
    return {
        "weak": scores[scores["r"] < USEFUL_R].sort_values("r").to_dict("records"),
        "worse": scores[scores["gain"] < 0].sort_values("gain").to_dict("records"),
    }


def _verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    if "expected_r" not in verdicts:
        return pd.DataFrame()
    rows = verdicts[verdicts["predictor"] == "ensemble"]
    return rows[["probability"]].assign(useful=rows["r"] >= USEFUL_R)
