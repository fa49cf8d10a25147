"""A table of studies: where each one's data is, and what to compare in it."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, cast

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.tables import Source, read_table
from orthocast.science.compendium.studies import checked_studies
from orthocast.science.dataset import ANIMALS, Dataset
from orthocast.usecases.effects import ExperimentOptions, open_dataset
from orthocast.usecases.fetch import fetch_dataset

# A batch's manifest has these columns too.
FILE_COLUMNS = ("file", "samples", "platform")
OPTION_COLUMNS = ("case", "control", "group", "covariates", "scale", "flip")

_LABELS = ("id", "tissue", "design", "study", "accession", "technology", "title", "summary")
_FLAGS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}


def read_studies(source: Source) -> tuple[pd.DataFrame, dict[str, Callable[[], Dataset]]]:
    """The checked table, and a function that reads each id's data. Paths are relative to it."""
    optional = (*_LABELS, *FILE_COLUMNS, *OPTION_COLUMNS, "n_case", "n_control")
    table = read_table(source, required=("species", "disease"), optional=optional)
    # Other columns are the user's own, but without these two a result is silently wrong.
    refuse_near_misses(table.columns, {"flip", "covariates"} - {*table.columns}, "BAD_STUDIES")
    table = checked_studies(table)
    folder = folder_of(source)
    return table, {row["id"]: partial(_open, row, folder) for row in table.to_dict("records")}


def read_pairs(source: Source) -> pd.DataFrame:
    """`animal human`. The first column may be named after the species instead."""
    table = read_table(source, required=("human",), optional=("animal", *ANIMALS))
    if not (named := [name for name in ("animal", *ANIMALS) if name in table]):
        raise InputError("MISSING_COLUMN", "The table of pairs needs the column animal, or mouse.")
    pairs = table.melt(["human"], named, value_name="id")
    return pairs[pairs["id"] != ""].rename(columns={"id": "animal"})[["animal", "human"]]


def folder_of(table: Source) -> Path:
    """Where a table's paths start. It is absolute, for a cluster's workers run somewhere else."""
    is_file = isinstance(table, str | os.PathLike)
    return Path(str(table)).expanduser().absolute().parent if is_file else Path.cwd()


def study_options(study: Mapping[str, Any]) -> ExperimentOptions:
    """The options that a row sets. None of them names a file."""
    flip = _FLAGS.get(study.get("flip", "").lower())
    if flip is None:
        raise InputError("BAD_STUDIES", f"flip is yes or no, not {study['flip']!r}.")
    options = {name: study.get(name) or None for name in ("species", *OPTION_COLUMNS)}
    return cast(ExperimentOptions, options | {"flip": flip})


def refuse_near_misses(headers: Iterable[str], known: Iterable[str], reason: str) -> None:
    for header, name in product(headers, known):
        if _resembles(header, name):
            raise InputError(
                reason,
                f"The column {header!r} would not be used. Name it {name!r} if it means that, "
                "and something less like it if not.",
            )


def _resembles(header: str, known: str) -> bool:
    """As `flipped`, `filp` and `flp` do `flip`. A LIMS's `cage` and `case_id` are not `case`."""
    letters = re.sub("[^a-z]", "", header.lower())
    return (
        (letters.removeprefix("is").startswith(known) and not letters.endswith("id"))
        or sorted(letters) == sorted(known)
        or SequenceMatcher(None, letters, known).ratio() > 0.8
    )


def _open(study: Mapping[Any, Any], folder: Path) -> Dataset:
    paths = {name: folder / study[name] for name in FILE_COLUMNS if study.get(name)}
    file, samples, platform = map(paths.get, FILE_COLUMNS)
    if file is not None:
        return open_dataset(file, samples=samples, platform=platform, control=study.get("control"))
    if not study["accession"]:
        raise InputError("NO_STUDY_DATA", "It has neither a file nor an accession.")
    series = fetch_dataset(study["accession"], platform=study.get("platform") or None)
    return open_dataset(series, samples=samples)
