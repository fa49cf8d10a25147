"""The report of a comparison of experiments with patients."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from orthocast.report.directory import gene_directory, input_rows
from orthocast.report.findings import Targets, likeness, with_conditions
from orthocast.report.page import packed, render
from orthocast.report.samples import Samples, other_warnings, sample_doubts
from orthocast.science.effects import Effects
from orthocast.science.genes import GeneTable


def comparison_page(
    title: str,
    table: pd.DataFrame,
    animals: Mapping[str, Effects],
    signature: str,
    targets: Targets | None,
    known: GeneTable,
) -> bytes:
    """`signature` says what the experiments were compared with; it is empty for the whole atlas.

    `targets` are those of the first row's experiment.
    """
    notes, closest = table.attrs["notes"], animals[table["experiment"][0]]
    data: dict[str, Any] = {
        "animal": closest.species,
        "comparisons": with_conditions(table) if "disease" in table else table,
        "ranksDiseases": not signature,
    }
    if targets:
        directory = gene_directory(known, closest.species, input_rows(closest))
        data |= targets.data() | {"packed": packed(**directory)}
    by_experiment = () if signature else table.groupby("experiment", sort=False)
    return render(
        "comparison",
        data,
        title=title,
        animal=closest.species,
        signature=signature,
        rows=table.to_dict("records"),
        likenesses={name: likeness(rows) for name, rows in by_experiment},
        experiments={name: Samples.of(effects) for name, effects in animals.items()},
        checked=sum(effects.contrast is not None for effects in animals.values()),
        doubts=sample_doubts(notes),
        species=list(dict.fromkeys(effects.species for effects in animals.values())),
        targets=targets,
        warnings=other_warnings(notes),
        notes=notes,
        provenance=None,
    )
