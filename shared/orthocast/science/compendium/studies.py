"""The table that describes each contrast."""

import pandas as pd

from orthocast.errors import InputError
from orthocast.science.compendium.collection import DESIGNS, STUDY_COLUMNS
from orthocast.science.dataset import SPECIES
from orthocast.science.tissues import usual_name
from orthocast.wording import listing

_SIZES = ("n_case", "n_control")
# A blank cell of the first column is filled from the second.
_DEFAULTS = (("id", "file"), ("id", "accession"), ("study", "accession"), ("study", "id"))


def checked_studies(table: pd.DataFrame) -> pd.DataFrame:
    """`table` as text, with every one of STUDY_COLUMNS and labels in one spelling."""
    if table.empty:
        raise InputError("NO_STUDIES", "The table of studies has no rows.")
    absent = {name: "" for name in (*STUDY_COLUMNS, "accession", *_SIZES) if name not in table}
    studies = table.astype("str").fillna("").assign(**absent).reset_index(drop=True)
    for name, default in _DEFAULTS:
        if default in studies:
            studies[name] = studies[name].mask(studies[name] == "", studies[default])
    studies["tissue"] = studies["tissue"].map(usual_name).astype("str")
    studies["design"] = studies["design"].replace("", "disease")
    for name in ("species", "disease", "tissue", "design"):
        labels = studies[name].str.normalize("NFKC").str.strip(" .").str.lower()
        studies[name] = labels.str.replace(r"\s+", "_", regex=True)
    faults = {
        "need an id, a file or an accession": studies["id"] == "",
        "repeat an id": studies["id"].duplicated(),
        f"need one of {listing(SPECIES)} as their species": ~studies["species"].isin(SPECIES),
        f"need {' or '.join(DESIGNS)} as their design": ~studies["design"].isin(DESIGNS),
        "need a disease": studies["disease"] == "",
    }
    for fault, rows in faults.items():
        if rows.any():
            names = (
                name or f"row {row + 1}" for row, name in enumerate(studies["id"]) if rows[row]
            )
            raise InputError("BAD_STUDIES", f"These studies {fault}: {listing(names)}.")
    for name in _SIZES:
        sizes = pd.to_numeric(studies[name], errors="coerce")
        studies[name] = sizes.where(sizes.between(0, 1e9)).round().astype("Int64")
    return studies
