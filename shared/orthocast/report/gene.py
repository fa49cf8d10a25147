"""The report of one gene's explanation."""

import pandas as pd

from orthocast.report.page import render


def gene_page(explanation: pd.DataFrame) -> bytes:
    """`explanation` is what `explain` returns."""
    attrs = explanation.attrs
    rows, animal = explanation[explanation["section"] != "training pair"], attrs["species"]
    return render(
        "gene",
        {
            "rows": rows,
            "animal": animal,
            "lines": attrs["lines"],
            "pairs": pd.DataFrame(attrs["pairs"]),
        },
        title=attrs["gene"]["human_symbol"],
        gene=attrs["gene"],
        animal=animal,
        value=dict(zip(rows["item"], rows["value"], strict=True)),
        has_pairs=bool(attrs["pairs"]),
        has_parts=rows["section"].isin(["typical", "specific"]).any(),
        verdict=attrs["verdict"],
        tissue=attrs["tissue"],
        remarks=[note for note in attrs["notes"] if note.startswith(("Contrast:", "Tissue:"))],
        notes=attrs["notes"],
        provenance=attrs["model"],
    )
