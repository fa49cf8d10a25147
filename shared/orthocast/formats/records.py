"""Experiments to index, as JSON lines or as a frame with the same fields."""

import json
from collections.abc import Mapping
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.organisms import species_named
from orthocast.formats.sources import File, Source, Upload, load
from orthocast.science.dataset import SPECIES
from orthocast.science.matching.records import Record, list_values

_TEXT_FIELDS = ("id", "accession", "disease", "title", "summary")


def read_records(source: Source | File) -> list[Record]:
    """Field names may have any case. Blank lines and unknown fields are passed over."""
    source = as_json_lines(source) if isinstance(source, pd.DataFrame) else source
    file = source if isinstance(source, File) else load(source)
    records = []
    for number, line in enumerate(file.lines(), 1):
        try:
            if line.strip():
                records.append(_record(json.loads(line)))
        except (ValueError, OverflowError, RecursionError) as error:
            cause = error if type(error) is ValueError else "it is not one valid JSON object"
            raise InputError("BAD_RECORD", f"Line {number} of {file.name}: {cause}.") from error
    if not records:
        raise InputError("NO_RECORDS", f"There are no records in {file.name}.")
    return records


def as_json_lines(frame: pd.DataFrame) -> Upload:
    text = frame.to_json(orient="records", lines=True, double_precision=15)
    return Upload("the frame", text.encode())


def _record(document: Any) -> Record:
    if not isinstance(document, dict):
        raise ValueError("it is not one valid JSON object")
    fields = {key.strip().lower(): value for key, value in document.items() if value is not None}
    text = {name: _text(fields, name) for name in _TEXT_FIELDS}
    if not text["id"]:
        raise ValueError("it has no id")
    species = _text(fields, "species").lower()
    if species and not species_named(species):
        raise ValueError(f"the species must be one of {', '.join(SPECIES)}, not {species[:40]!r}")
    up, down, profile = _genes(fields, "up"), _genes(fields, "down"), fields.get("profile", {})
    if not isinstance(profile, dict) or {*map(type, profile.values())} - {int, float, NoneType}:
        raise ValueError("the profile must map genes to numbers")
    genes = list(profile) or up + down
    "".join([*text.values(), *genes]).encode()  # JSON can spell half a character; Arrow cannot
    values = np.array([*profile.values()], float) if profile else list_values(up, down)
    return Record(**text, species=species_named(species), genes=genes, values=values)


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name, "")
    if type(value) not in (str, int):
        raise ValueError(f"the {name} must be text")
    return str(value).strip()


def _genes(fields: Mapping[str, Any], name: str) -> list[str]:
    genes = fields.get(name, [])
    if not isinstance(genes, list) or {*map(type, genes)} - {str, int}:
        raise ValueError(f"{name} must be a list of genes")
    return list(map(str, genes))
