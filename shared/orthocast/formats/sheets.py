"""Sample sheets, and telling which of a dataset's samples a name means."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.cells import find_header, key, numbered
from orthocast.formats.grid import is_comment
from orthocast.formats.soft import is_soft
from orthocast.formats.sources import File, Source, file_or_frame
from orthocast.formats.tables import read_table
from orthocast.notes import WarningNote
from orthocast.science.dataset import Dataset
from orthocast.wording import listing

MIXED = "(mixed)"  # the label of a sum whose cells have several
_SAMPLE_HEADER = re.compile(r"(?:sample|library)s?(?:id|name)?|id|name|")
_RUN_HEADER = re.compile(r"fastq|run|lane|file|bam|path|md5|bytes|count|flowcell|barcode")
_FILE_NOISE = re.compile(
    r"(?:^|[._-])(?:htseq|counts?|quant|genes|results|sorted|aligned|sortedbycoord|markdup|dedup"
    r"|readspergene|out|[bs]am|cram|txt|tsv|csv|tab|sf|fastq|fq|gz)(?=$|[._-])",
    re.I,
)


def annotate(dataset: Dataset, sheet: Source) -> Dataset:
    """`dataset` with the sheet's columns in `samples`, for the samples that the sheet lists."""
    samples = list(dataset.values.columns)
    table = _without_commented_rows(_row_per_sample(read_sheet(sheet), dataset), samples)
    column, found = _best_match(table, dataset)
    listed = [name for name in table[column].unique() if name]
    unknown = [name for name in listed if name not in found]
    matched = set(found.values())
    unlisted = [sample for sample in samples if sample not in matched]
    if not found or (unknown and unlisted):
        raise InputError(
            "SHEET_MISMATCH",
            f"The sample sheet does not match the samples: it lists {listing(unknown, 4) or 'none'}"
            f", which the data lacks, and not the data's {listing(unlisted, 4)}. "
            "One of its columns must hold the names of the data's columns.",
        )
    rows = table[table[column].isin(found)]
    rows = _one_row_each(rows.set_axis(pd.Index(rows[column].map(found), name="sample")))
    rows = rows.loc[[sample for sample in samples if sample in matched]]
    known = dataset.samples.drop(columns=rows.columns, errors="ignore")
    notes = []
    if unknown:
        message = f"In the sample sheet but not in the data: {listing(unknown)}."
        notes.append(WarningNote("SAMPLES_NOT_IN_DATA", message))
    if unlisted:
        message = f"Left out, as the sample sheet does not list them: {listing(unlisted)}."
        notes.append(WarningNote("SAMPLES_NOT_IN_SHEET", message))
    return replace(dataset, samples=rows.join(known).fillna(""), notes=(*dataset.notes, *notes))


def read_sheet(source: Source | File) -> pd.DataFrame:
    """A table of samples, or the samples of a GEO file, as text."""
    file = file_or_frame(source)
    if isinstance(file, File) and is_soft(file):
        from orthocast.formats.geo import read_series

        file = read_series(file).samples
    elif isinstance(file, File) and re.match(rb"\s*\d+\s+\d+\s+1\s+#", file.start):
        raise InputError(
            "NOT_A_SHEET",
            f"{file.name} is a GSEA CLS file, which is not read because it names no samples; give "
            "a table with a column of samples and a column of their groups.",
        )
    table = read_table(file)
    names = [name.strip("* ") for name in table.columns]  # GEO's template stars required fields
    if len(set(names)) == len(names):
        table = table.set_axis(names, axis="columns")
    for name, cells in table.items():
        if cells.str.fullmatch(r"-?\d+(?:,\d+)?|NA|").all():
            table[name] = cells.str.replace(",", ".")
    return table


def sample_column(dataset: Dataset, name: str) -> pd.Series:
    """A column of the samples' annotation, named in any case and punctuation."""
    position = find_header(dataset.samples.columns, name)
    if position is None:
        columns = listing(filter(None, dataset.samples.columns), 20)
        raise InputError(
            "MISSING_COLUMN",
            f"The samples have no column {name!r}; "
            + (f"they have {columns}." if columns else "give a sample sheet with `samples`."),
        )
    column = dataset.samples.iloc[:, position]
    if len(mixed := column.index[column == MIXED]):
        raise InputError(
            "MIXED_SAMPLE",
            f"The cells of {listing(mixed)} differ in {column.name}, so they are not one sample "
            "each. Give `columns=sample=COLUMN` a column that tells every sample apart.",
        )
    return column


def find_samples(dataset: Dataset, names: Sequence[str]) -> tuple[str, ...]:
    """The dataset's own names for `names`. One that means no single sample stays as it is."""
    found = _match(names, dataset)
    return tuple(found.get(name, name) for name in names)


def _row_per_sample(table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """A sheet may have a column for each sample, and then its first column names its rows."""
    across = len(_match(list(table.columns[1:]), dataset))
    if across < 2 or any(
        len(_match(cells.tolist(), dataset)) >= across for _, cells in table.items()
    ):
        return table
    names = numbered([str(table.columns[0]), *table.iloc[:, 0]])
    return table.iloc[:, 1:].T.reset_index().set_axis(names, axis="columns")


def _without_commented_rows(table: pd.DataFrame, samples: Sequence[str]) -> pd.DataFrame:
    """`#s3` leaves s3 out, unless a sample has that very name or every row starts so."""
    kept = [not is_comment(row) or row[0] in samples for row in table.to_numpy().tolist()]
    return table[kept] if any(kept) else table


def _best_match(table: pd.DataFrame, dataset: Dataset) -> tuple[str, dict[str, str]]:
    """The column that names the most samples, and the sample that each of its cells means."""
    matches = {str(name): _match(cells.tolist(), dataset) for name, cells in table.items()}

    def merit(column: str) -> tuple[int, bool]:
        return len(matches[column]), _SAMPLE_HEADER.fullmatch(key(column)) is not None

    if not matches:
        raise InputError("EMPTY_FILE", "The sample sheet is empty.")
    best = max(matches, key=merit)
    for rival, found in matches.items():
        means = table[rival].map(found), table[best].map(matches[best])
        if found and merit(rival) == merit(best) and not means[0].equals(means[1]):
            raise InputError(
                "SHEET_MISMATCH",
                f"The sample sheet's columns {best!r} and {rival!r} both name the samples, in "
                "different rows; call the right one 'sample'.",
            )
    return best, matches[best]


def _match(names: Sequence[str], dataset: Dataset) -> dict[str, str]:
    """Pairs names with samples one to one, by ever looser spellings."""
    samples = set(dataset.values.columns)
    found = {name: name for name in names if name in samples}
    titles = dataset.samples["title"].to_dict() if "title" in dataset.samples else {}
    spellings: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
        (_words, _words),
        (_stem, _stem),
        (_folder, _stem),
        (_words, lambda sample: _words(titles.get(sample, ""))),
    ]
    for spell_name, spell_sample in spellings:
        if found.keys() >= set(names):
            break
        left = _unique(set(names) - found.keys(), spell_name)
        right = _unique(samples - set(found.values()), spell_sample)
        found |= {left[spelling]: right[spelling] for spelling in left.keys() & right.keys()}
    return found


def _unique(names: set[str], spell: Callable[[str], str]) -> dict[str, str]:
    spelled = defaultdict(list)
    for name in names:
        spelled[spell(name)].append(name)
    return {spelling: same[0] for spelling, same in spelled.items() if spelling and not same[1:]}


def _words(name: str) -> str:
    """Undoes R's `make.names` and a spreadsheet's loss of leading zeros. `1-11` is not `11-1`."""
    name = re.sub(r"^X(?=[\d.])", "", name).casefold()
    return " ".join(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", name))


def _stem(path: str) -> str:
    name = re.split(r"[/\\]", path)[-1]
    return _words(_FILE_NOISE.sub("", re.sub(r"(?<=\w)Aligned\.", ".", name)))


def _folder(path: str) -> str:
    return _words(["", *re.split(r"[/\\]", path)][-2])


def _one_row_each(rows: pd.DataFrame) -> pd.DataFrame:
    """nf-core sheets have a row for each run of a sample. The rest must agree."""
    if rows.index.has_duplicates:
        for name, counts in rows.groupby(level=0).nunique().items():
            if counts.max() > 1 and not _RUN_HEADER.search(key(str(name))):
                raise InputError(
                    "REPEATED_SAMPLE",
                    f"The sample sheet lists {counts.idxmax()} more than once, with different "
                    f"values of {name!r}; keep one row for each sample.",
                )
    return rows[~rows.index.duplicated()]
