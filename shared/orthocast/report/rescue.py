"""The report of what drugs do to a disease."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from orthocast.report.directory import gene_directory
from orthocast.report.findings import with_set_names
from orthocast.report.names import condition_name
from orthocast.report.page import packed, render
from orthocast.report.samples import other_warnings, sample_doubts
from orthocast.science.dataset import Species
from orthocast.science.genes import GeneTable

MOST_GENE_ROWS = 30_000
MOST_SET_ROWS = 8_000


def rescue_page(
    title: str,
    drugs: pd.DataFrame,
    pathways: pd.DataFrame,
    genes: pd.DataFrame,
    *,
    arms: Mapping[str, int],
    animal: Species,
    disease: str,
    known: GeneTable,
) -> bytes:
    """The tables are those of the verb. `arms` counts the healthy, vehicle and treated animals."""
    notes, pathways = drugs.attrs["notes"], with_set_names(pathways)
    listed = _within(genes, MOST_GENE_ROWS)
    measured = genes.drop_duplicates("symbol")
    rows = measured[["entrez"]].assign(
        id=measured["symbol"], reason="measured, but among the least changed"
    )
    directory = gene_directory(known, animal, rows, "not in the input, or too low to test")
    sets = {
        drug: rows.groupby("status")["name"].agg(list).to_dict()
        for drug, rows in pathways.groupby("treated")
    }
    data = {
        "animal": animal,
        "drugs": drugs,
        "pathways": _within(pathways, MOST_SET_ROWS),
        "genes": listed,
        "packed": packed(**directory),
    }
    return render(
        "rescue",
        data,
        title=title,
        animal=animal,
        disease=condition_name(disease),
        arms=arms,
        drugs=drugs.assign(reading=_readings(drugs))
        .sort_values("rescue", ascending=False)
        .to_dict("records"),
        sets=sets,
        unlisted=len(genes) - len(listed),
        doubts=sample_doubts(notes),
        warnings=other_warnings(notes),
        notes=notes,
        provenance=None,
    )


def _readings(drugs: pd.DataFrame) -> list[str]:
    low, high = drugs["rescue_low"], drugs["rescue_high"]
    cases = {"unbounded": np.isinf(low), "rescues": low > 0, "worsens": high < 0}
    return list(np.select(list(cases.values()), list(cases), "unclear").tolist())


def _within(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """Each drug's rows that have a status, and then the others, in their order, up to its share."""
    ordered = table.iloc[np.argsort(table["status"] == "", kind="stable")]
    return ordered.groupby("treated").head(most // table["treated"].nunique()).sort_index()
