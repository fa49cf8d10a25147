"""The report of one gene's explanation."""

import pandas as pd

from orthocast.notes import WarningNote
from orthocast.report.findings import with_conditions
from orthocast.report.names import response_name
from orthocast.report.page import render

_ATLAS_COLUMNS = ["disease", "log2fc", "low", "high", "studies"]


def gene_page(explanation: pd.DataFrame) -> bytes:
    """`explanation` is what `explain` returns."""
    attrs = explanation.attrs
    rows, animal = explanation[explanation["section"] != "training pair"], attrs["species"]
    value = dict(zip(rows["item"], rows["value"], strict=True))
    parts = rows[rows["section"].isin(["typical", "specific"])]
    patients = with_conditions(pd.DataFrame(attrs["atlas"], columns=_ATLAS_COLUMNS))
    # FIT's lines would contradict a number that they did not make.
    shows_fit = "specific" not in value
    data = {
        "rows": rows,
        "animal": animal,
        "parts": parts.assign(name=parts["item"].map(response_name)),
        "patients": patients,
        "lines": attrs["lines"] if shows_fit else [],
        "pairs": pd.DataFrame(attrs["pairs"]),
    }
    return render(
        "gene",
        data,
        title=attrs["gene"]["human_symbol"],
        gene=attrs["gene"],
        animal=animal,
        value=value,
        shows_fit=shows_fit,
        has_pairs=bool(attrs["pairs"]),
        has_parts=not parts.empty,
        conditions=len(patients),
        changed=patients[patients["low"] * patients["high"] > 0].to_dict("records"),
        verdict=attrs["verdict"],
        remarks=[note for note in attrs["notes"] if note.startswith(("Contrast:", "Tissue:"))],
        warnings=[WarningNote(**warning) for warning in attrs["warnings"]],
        notes=attrs["notes"],
        provenance=attrs["model"],
    )
