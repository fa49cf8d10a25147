"""GCT 1.2 and 1.3: a matrix that states its size, and may describe its rows and columns."""

import csv
import re
from dataclasses import replace
from itertools import chain

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.delimited import find_separator, text_grid
from orthocast.formats.grid import Expected
from orthocast.formats.identifiers import gene_columns
from orthocast.formats.matrices import read_matrix
from orthocast.formats.sources import File, truncated
from orthocast.science.dataset import Dataset

_PREAMBLE = re.compile(r'[\s,;]*"?#1\.[23]\W*\n((?:[^\w\n]*\d{1,9}\b){2,4})\W*\n(.*\n?)')


def is_gct(file: File) -> bool:
    return re.match(rb"\W*#1\.[23][^\w\r\n]*[\r\n]", file.start) is not None


def read_gct(file: File, platform: pd.Series | None, gene: str | None) -> Dataset:
    blocks = file.blocks()
    block = next(blocks)
    preamble = _PREAMBLE.match(block)
    if preamble is None:
        raise InputError("BAD_GCT", f"{file.name} does not give its size on its second line.")
    sizes = list(map(int, re.findall(r"\d+", preamble[1])))
    rows, columns, row_fields, column_fields = sizes if len(sizes) == 4 else (*sizes[:2], 1, 0)
    *described, body = (block[preamble.end() :] + "\n").split("\n", column_fields)
    header = preamble[2]
    separator = find_separator([header])
    text = header + "\n" * len(described) + body[:-1]  # blank lines keep the row numbers true
    first_row = block.count("\n", 0, preamble.start(2)) + 1
    grid = text_grid(
        file.name,
        chain([text], blocks),
        Expected(numbers=True),
        first_row=first_row,
        separator=separator,
    )
    samples = [i for i, name in enumerate(grid.header) if name and i > row_fields]
    dataset = read_matrix(
        grid,
        gene_columns(grid, gene),
        platform,
        samples,
        by_content=gene is None and platform is None,
    )
    found = len(dataset.values) + len(dataset.dropped)
    if found < rows or len(samples) < columns:
        raise truncated(
            file.name,
            f"it states {rows:,} rows by {columns:,} samples but has {found:,} by {len(samples):,}",
        )
    fields = {
        row[0].strip(): [row[i].strip() if i < len(row) else "" for i in samples]
        for row in csv.reader(described, delimiter=separator)
        if row
    }
    if not fields or not samples:
        return dataset
    return replace(dataset, samples=pd.DataFrame(fields, dataset.values.columns.rename("sample")))
