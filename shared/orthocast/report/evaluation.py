"""The report of an evaluation."""

from dataclasses import asdict

import pandas as pd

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
    return render(
        "evaluation",
        data,
        title="Accuracy on held-out diseases and treatments",
        best="ensemble" if is_ensemble else "fit",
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


def _verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    if "expected_r" not in verdicts:
        return pd.DataFrame()
    rows = verdicts[verdicts["predictor"] == "ensemble"]
    return rows[["probability"]].assign(useful=rows["r"] >= USEFUL_R)
