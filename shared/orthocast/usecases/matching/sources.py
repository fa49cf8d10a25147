"""Records from whatever an index is built of: files of records, compendia and experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.records import read_records
from orthocast.formats.sources import Source, load
from orthocast.science.compendium import Compendium
from orthocast.science.dataset import Dataset
from orthocast.science.effects import Effects
from orthocast.science.genes import GeneTable, resolve
from orthocast.science.matching.index import PAIR_COLUMNS
from orthocast.science.matching.records import Record
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.effects import Experiment, ExperimentOptions, measure_effects, open_dataset
from orthocast.usecases.genes import gene_table

IndexSource = Source | Compendium | Mapping[str, Dataset | Effects]
"""Records as JSON lines or a frame, a compendium or its file, or experiments by their ids."""


@dataclass(frozen=True)
class Gathered:
    records: list[Record]
    pairs: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=PAIR_COLUMNS))
    notes: Sequence[str] = ()


def gather(source: IndexSource, genes: GeneTable) -> Gathered:
    if isinstance(source, Mapping):
        return _from_experiments(source, genes)
    if not isinstance(source, Compendium | pd.DataFrame):
        file = load(source)
        if not file.start.startswith(b"PK\x03\x04"):  # a zip file, as every artifact is
            return Gathered(read_records(file))
        source = COMPENDIUM.unpack(file.content())
    if isinstance(source, Compendium):
        return _from_compendium(source)
    return Gathered(read_records(source))


def experiment_record(
    name: str, source: Experiment, **options: Unpack[ExperimentOptions]
) -> tuple[Record, list[str]]:
    """An experiment as a record, and the notes on reading it."""
    if not isinstance(source, Effects):
        source, options["samples"] = open_dataset(source, **options), None
    record = Record(name, title=source.title, summary=source.summary)
    try:
        effects = measure_effects(source, **options)
    except InputError as error:
        if error.reason != "FILTERED_TABLE" or isinstance(source, Effects):
            raise
        return _signature(record, source, options)
    genes, values = effects.table["symbol"], effects.table["statistic"].to_numpy()
    if genes.hasnans:  # effects that a server is sent inline have only Entrez ids
        genes = effects.table["entrez"].astype("str").fillna("")
    return replace(record, species=effects.species, genes=genes, values=values), [*effects.notes]


def _signature(
    record: Record, dataset: Dataset, options: ExperimentOptions
) -> tuple[Record, list[str]]:
    """A table cut to significant genes has no effects to standardise, but is enough to match."""
    table, species = dataset.values, options.get("species") or dataset.species
    found = resolve(table.index, gene_table(options.get("genes")), species=species)
    sign = -1 if options.get("flip") else 1
    values = sign * np.sign(table["stat" if "stat" in table else "log2fc"].to_numpy())
    note = "The table has only changed genes, so it is read as lists of up and down genes."
    record = replace(record, species=found.species, genes=found.symbols.to_series(), values=values)
    return record, [*dataset.notes, *found.notes, note]


def _from_compendium(compendium: Compendium) -> Gathered:
    """A contrast's disease, tissue and model are part of its text, and often all of it."""
    columns = ["id", "species", "accession", "disease", "tissue", "model", "title", "summary"]
    studies = compendium.studies.reindex(columns=columns).astype("str").fillna("")
    records = []
    for study, values in zip(studies.to_dict("records"), compendium.statistic_values, strict=True):
        labels = ", ".join(filter(None, map(study.pop, ("tissue", "model"))))
        labels = f"{study['disease']}, {labels}".replace("_", " ")
        title, summary = study.pop("title"), study.pop("summary")
        records.append(
            Record(
                **{str(name): value for name, value in study.items()},
                title=title or labels,
                summary=f"{labels}. {summary}" if title else summary,
                genes=compendium.orthologs[f"{study['species']}_symbol"],
                values=values,
            )
        )
    return Gathered(records, compendium.pairs[PAIR_COLUMNS])


def _from_experiments(experiments: Mapping[str, Dataset | Effects], genes: GeneTable) -> Gathered:
    records, notes = [], []
    for name, experiment in experiments.items():
        try:
            records.append(experiment_record(name, experiment, genes=genes)[0])
        except InputError as error:
            title, summary = experiment.title, experiment.summary
            records.append(Record(name, experiment.species, title=title, summary=summary))
            notes.append(f"Indexed {name} without its expression. {error}")
    return Gathered(records, notes=notes)
