"""Simulated human cohorts, as a table of studies."""

import pandas as pd

from tests.experiments import log_matrix


def write_cohorts(folder, *rows):
    """Each row has an `id`, and may have `shift`, `genes` and any column of a table of studies."""
    studies = []
    for row in rows:
        study = {
            "species": "human",
            "disease": "gout",
            "tissue": "joint",
            "design": "disease",
        } | row
        options = {name: study.pop(name) for name in ("shift", "genes") if name in study}
        matrix = log_matrix(5, 5, species=study["species"], seed=[*row["id"].encode()], **options)
        matrix.to_csv(folder / f"{row['id']}.tsv", sep="\t")
        studies.append(study | {"file": f"{row['id']}.tsv"})
    pd.DataFrame(studies).to_csv(folder / "cohorts.tsv", sep="\t", index=False)
    return folder / "cohorts.tsv"
