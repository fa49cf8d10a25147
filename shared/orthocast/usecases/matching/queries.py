"""The experiments in an index that resemble a text, an experiment or both."""

from typing import Unpack

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.options import require_choice, require_top
from orthocast.runner import ONE_THREAD
from orthocast.science.dataset import Species
from orthocast.science.genes.table import OTHER_SPECIES
from orthocast.science.matching.index import Index
from orthocast.science.matching.records import Record, gather_profiles, list_values
from orthocast.science.matching.search import expression_query, search, text_query
from orthocast.usecases.effects import (
    Experiment,
    ExperimentOptions,
    Names,
    check_options,
    split_names,
)
from orthocast.usecases.genes import gene_table
from orthocast.usecases.matching.indexing import encoder_of, open_index
from orthocast.usecases.matching.sources import experiment_record


def match(
    source: Experiment | None = None,
    *,
    index: Index | PathLike,
    text: str | None = None,
    up: Names | None = None,
    down: Names | None = None,
    target: Species | None = None,
    top: int = 10,
    opposite: bool = False,
    **options: Unpack[ExperimentOptions],
) -> pd.DataFrame:
    """`id score text_score expression_score title` and what explains each hit, best first.

    The expression comes from `source`, or from lists of genes that go `up` and `down`. `target` is
    by default the other species than the query's, which is mouse unless it is detected or given.
    With `opposite`, expression that runs against the query's scores highest.
    """
    require_top(top)
    check_options(options)
    require_choice("target", target, Species)
    text, up, down = (text or "").strip(), split_names(up), split_names(down)
    if options.get("flip"):
        up, down = down, up
    notes: list[str] = []
    species = options.get("species") or OTHER_SPECIES[target or "human"]
    record = Record("", species, genes=up + down, values=list_values(up, down))
    if source is not None:
        if up or down:
            raise InputError("TWO_PROFILES", "Give an experiment or lists of genes, not both.")
        record, notes = experiment_record("", source, **options)
        species = record.species or species
    if not (text or len(record.genes)):
        raise InputError("EMPTY_QUERY", "The query is empty; give text, an experiment or genes.")
    if opposite and not len(record.genes):
        raise InputError("OPPOSITE_OF_TEXT", "Only expression has an opposite; give some.")

    opened = open_index(index)
    if target is None:
        target = OTHER_SPECIES[species]
        if not len(opened.candidates(target).records):
            notes.append(f"The index has no {target} records, so its {species} ones were searched.")
            target = species
    candidates = opened.candidates(target)
    if not len(candidates.records):
        raise InputError("NO_TARGET_RECORDS", f"The index has no {target} records.")
    words = text_query(candidates, text, encoder_of(opened, ONE_THREAD)) if text else None
    signature = None
    if len(record.genes):
        profile = gather_profiles([record], gene_table(options.get("genes")))
        signature = expression_query(candidates, profile)
    hits = search(candidates, words, signature, top=top, opposite=opposite)
    hits.attrs["notes"] = notes
    return hits
