"""GEO's series matrix, GDS and family SOFT files: values, samples and a description."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.grid import Grid
from orthocast.formats.identifiers import named_gene_columns
from orthocast.formats.matrices import check_distinct, read_matrix
from orthocast.formats.numbers import read_numbers
from orthocast.formats.organisms import species_named
from orthocast.formats.platforms import probe_genes
from orthocast.formats.rows import assemble, identify
from orthocast.formats.soft import Section, sections
from orthocast.formats.sources import File, truncated
from orthocast.notes import WarningNote
from orthocast.science.dataset import Dataset, Species
from orthocast.wording import listing

Attributes = Mapping[str, Sequence[str]]

# Where submitters put the name that a sample has in their own files.
_LIBRARY_NAME = re.compile(r"(?i)(?:library|sample|column) name[^:]{0,40}: *(.+)|.*\[([^\[\]]+)\]")
_SAMPLE_FIELDS = {
    "sample_title": "title",
    "sample_source_name_ch1": "source",
    "sample_source_name": "source",
    "sample_organism_ch1": "organism",
    "sample_organism": "organism",
    "sample_platform_id": "platform",
    "sample_description": "description",
}


@dataclass(frozen=True)
class Series:
    """What a GEO file says about its experiment."""

    title: str
    summary: str
    types: tuple[str, ...]
    platforms: tuple[str, ...]
    organisms: tuple[str, ...]
    samples: pd.DataFrame
    files: tuple[str, ...]  # the addresses of the supplementary files, the samples' included
    has_values: bool
    is_two_colour: bool

    @property
    def species(self) -> Species | None:
        found = {species_named(organism) for organism in self.organisms}
        return found.pop() if len(found) == 1 else None

    def check_expression(self, name: str) -> None:
        if self.types and not any("expression" in kind.lower() for kind in self.types):
            raise InputError(
                "NOT_EXPRESSION",
                f"{name} is {listing(self.types).lower()}, and has no table of gene expression; "
                "give a series that measures expression.",
            )

    def describe(self, dataset: Dataset) -> Dataset:
        names = dataset.values.columns
        notes = ["The values are two-colour ratios against a reference."] * self.is_two_colour
        if len(absent := self.samples.index.difference(names, sort=False)):
            message = f"GEO describes {listing(absent)}, but the table has no such column."
            notes.append(WarningNote("SAMPLES_NOT_IN_DATA", message))
        if others := [organism for organism in self.organisms if not species_named(organism)]:
            message = f"The samples are {listing(others)}, but are read as another species' genes."
            notes.append(WarningNote("SPECIES_UNSUPPORTED", message))
        return replace(
            dataset,
            samples=self.samples.reindex(names.rename("sample")).fillna(""),
            species=self.species,
            title=self.title,
            summary=self.summary,
            notes=(*dataset.notes, *notes),
        )


def read_series(file: File) -> Series:
    """The description alone, without reading any values."""
    return _series(list(sections(file)))


def read_geo(file: File, platform: pd.Series | None) -> Dataset:
    seen = []
    columns: list[pd.Series] = []
    dataset = None
    for section in sections(file):
        seen.append(section)
        grid = section.table
        if grid is None or not grid.preview:
            continue
        if section.kind == "sample":
            columns.append(_sample_values(section.name, grid, columns))
            limits.SAMPLES.check(len(columns))
            limits.DECOMPRESSED_BYTES.check(8 * len(columns) * len(columns[0]))
        elif section.kind == "platform" and platform is None:
            platform = probe_genes(grid)
        elif section.kind in ("series", "dataset") and grid.keys[0] == "idref":
            dataset = _matrix(grid, platform)
    series = _series(seen)
    series.check_expression(file.name)
    if columns and len(series.platforms) > 1:
        raise InputError(
            "SEVERAL_PLATFORMS",
            f"{file.name} mixes the platforms {listing(series.platforms)}; "
            "give the series matrix of one of them.",
        )
    if columns:
        dataset = _join_samples(file.name, columns, platform)
    if dataset is None:
        raise _no_values(file.name, seen)
    if platform is None and _are_probes(dataset.values.index):
        raise InputError(
            "NEEDS_PLATFORM",
            f"{file.name} has probes ({listing(dataset.values.index[:2])}), not genes; give "
            f"`platform` the annotation of {listing(series.platforms) or 'its array'}, or use "
            "`orthocast fetch`.",
        )
    return series.describe(dataset)


def _matrix(grid: Grid, platform: pd.Series | None) -> Dataset:
    genes = [0]
    if platform is None and "identifier" in grid.keys:  # a GDS names its probes' genes
        genes = [*named_gene_columns(grid), grid.keys.index("identifier")]
    samples = [i for i, name in enumerate(grid.header) if re.fullmatch(r"GSM\d+", name, re.I)]
    return replace(read_matrix(grid, genes, platform, samples), notes=())


def _sample_values(name: str, grid: Grid, earlier: Sequence[pd.Series]) -> pd.Series:
    labels, values = read_numbers(grid, [grid.position("ID_REF")], [grid.position("VALUE")])
    probes = pd.Index(labels.iloc[:, 0])
    column: pd.Series = pd.Series(values[:, 0], probes, name=name)[probes != ""]
    if earlier and column.index.equals(earlier[0].index):
        return column.set_axis(earlier[0].index)  # one copy of the ids serves all samples
    if column.index.has_duplicates:
        raise InputError("REPEATED_PROBE", f"{grid.name}: sample {name} lists a probe twice.")
    return column


def _join_samples(name: str, columns: list[pd.Series], platform: pd.Series | None) -> Dataset:
    names = [str(column.name) for column in columns]
    check_distinct(name, names)
    probes = columns[0].index
    for column in columns:
        probes = probes.union(column.index, sort=False)
        limits.DECOMPRESSED_BYTES.check(8 * len(probes) * len(columns))
    values = np.column_stack([column.reindex(probes).to_numpy() for column in columns])
    return assemble("matrix", names, values, identify(probes.to_frame(index=False), platform))


def _are_probes(ids: pd.Index) -> bool:
    """Numbers count: in GEO they are a platform's row numbers more often than Entrez ids."""
    return bool(2 * ids.str.contains(r"_|^\d+$").sum() > len(ids))


def _no_values(name: str, seen: Sequence[Section]) -> InputError:
    if any(s.kind in ("platform", "annotation") and s.table for s in seen):
        return InputError(
            "NO_NUMBERS", f"{name} annotates a platform; give it as `platform`, beside the data."
        )
    if not any(section.has_table or section.kind == "sample" for section in seen):
        return truncated(name, "it ends before its table")
    return InputError(
        "EMPTY_SERIES",
        f"{name} has an empty table, as GEO's RNA-seq series do. Give the series' supplementary "
        "file of counts, with this file as `samples`, or use `orthocast fetch`.",
    )


def _series(seen: Sequence[Section]) -> Series:
    about: dict[str, list[str]] = {}
    for section in seen:
        for name, lines in section.attributes.items():
            is_tabbed = section.kind == "series" and not section.name
            cells = [c for line in lines for c in (_cells(line) if is_tabbed else [line.strip()])]
            about.setdefault(name, []).extend(filter(None, cells))

    def distinct(*names: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for name in names for value in about.get(name, ())))

    return Series(
        title=" ".join(distinct("series_title", "dataset_title")),
        summary=" ".join(distinct("series_summary", "dataset_description")),
        types=distinct("series_type"),
        platforms=distinct("sample_platform_id", "dataset_platform"),
        organisms=distinct("sample_organism_ch1", "sample_organism", "dataset_sample_organism"),
        samples=_samples(seen),
        files=distinct(*(name for name in about if "_supplementary_file" in name)),
        has_values=any(s.table and s.table.preview and s.kind != "platform" for s in seen),
        is_two_colour="2" in distinct("sample_channel_count", "dataset_channel_count"),
    )


def _cells(line: str) -> list[str]:
    """What follows an attribute's name starts with the separator, which Excel may change."""
    separator = line[0] if line.startswith((",", ";")) else "\t"
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells[1:]]


def _samples(seen: Sequence[Section]) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for section in seen:
        if section.kind == "sample":
            rows[section.name] = _characteristics(section.attributes)
        elif section.kind == "subset":
            subset = {name: ",".join(lines).strip() for name, lines in section.attributes.items()}
            for sample in subset.get("subset_sample_id", "").split(","):
                row = rows.setdefault(sample.strip(), {})
                row[subset.get("subset_type", "subset")] = subset.get("subset_description", "")
        elif section.kind == "series":
            rows |= {name: _characteristics(each) for name, each in _by_sample(section.attributes)}
        limits.SAMPLES.check(len(rows))
    limits.DECOMPRESSED_BYTES.check(64 * len(rows) * len(set().union(*rows.values())))
    frame = pd.DataFrame(
        list(rows.values()), index=pd.Index(list(rows), name="sample", dtype="str")
    )
    return frame.fillna("").astype("str")


def _by_sample(attributes: Attributes) -> Iterator[tuple[str, Attributes]]:
    """A series matrix has a cell for each sample on each line."""
    lines = {
        name: list(map(_cells, values))
        for name, values in attributes.items()
        if name.startswith("sample_")
    }
    for i, sample in enumerate(lines.get("sample_geo_accession", [[]])[0]):
        if sample:
            yield sample, {n: [r[i] for r in rows if i < len(r)] for n, rows in lines.items()}


def _characteristics(attributes: Attributes) -> dict[str, str]:
    """Each `tag: value` is filed under its tag, since samples list them in different orders."""
    pairs = []
    for name, values in attributes.items():
        for value in values:
            if name in _SAMPLE_FIELDS:
                pairs.append((_SAMPLE_FIELDS[name], value))
                if name.endswith(("title", "description")) and (
                    own := _LIBRARY_NAME.fullmatch(value.strip())
                ):
                    pairs.append(("library name", own[1] or own[2]))
            elif name.startswith("sample_characteristics"):
                tag, colon, text = value.partition(":")
                tag, text = (tag.strip().lower(), text) if colon else ("characteristics", value)
                pairs.append((f"{tag} ch2" if name.endswith("ch2") else tag, text))
    row: dict[str, str] = {}
    for tag, text in pairs:
        if text.strip():
            count = sum(name.partition(" #")[0] == tag for name in row)
            row[f"{tag} #{count + 1}" if count else tag] = text.strip()
    return row
