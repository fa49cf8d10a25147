"""10x Genomics' three files: a Matrix Market matrix, its barcodes and its features."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import sparse

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.single_cell.matrix import CellMatrix
from orthocast.formats.sources import File, truncated
from orthocast.science.pseudobulk import Block

_PART = re.compile(r"(.*?)[._/-]?(?:(barcodes|features|genes)\.tsv|(?:matrix)?\.(mtx))(?:\.gz)?")
_PREAMBLE = re.compile(
    r"%%MatrixMarket matrix coordinate (?:integer|real) general\s*\n(?:%.*\n)*"
    r"\s*(\d+)\s+(\d+)\s+(\d+)\s*?\n"
)


def tenx_matrices(files: Sequence[File]) -> tuple[list[CellMatrix], list[File]]:
    """A matrix for each folder or prefix, and the files that are part of none."""
    sets = defaultdict[str, dict[str, File]](dict)
    others = []
    for file in files:
        if match := _PART.fullmatch(file.name):
            sets[match[1]][(match[2] or match[3]).replace("genes", "features")] = file
        else:
            others.append(file)
    shared = {
        part: file for each in sets.values() if "mtx" not in each for part, file in each.items()
    }
    return [_matrix(name, shared | each) for name, each in sets.items() if "mtx" in each], others


def _matrix(name: str, parts: dict[str, File]) -> CellMatrix:
    if lacking := {"barcodes", "features"} - parts.keys():
        raise InputError(
            "INCOMPLETE_10X",
            f"{parts['mtx'].name} comes without its {min(lacking)}.tsv; give the folder that holds "
            "matrix.mtx, barcodes.tsv and features.tsv.",
        )
    barcodes, features = (_rows(parts[part]) for part in ("barcodes", "features"))
    genes = features.iloc[:, :3].rename(columns={0: "id", 1: "gene_name", 2: "feature_types"})
    cells = pd.DataFrame(index=pd.Index(barcodes[0]).rename(None))
    blocks = partial(_blocks, parts["mtx"], len(genes), len(cells))
    return CellMatrix(name or "The 10x folder", cells, genes.set_index("id"), blocks)


def _rows(file: File) -> pd.DataFrame:
    limits.will_hold(8 * file.check_whole())
    rows = list(filter(None, csv.reader(file.lines(), delimiter="\t")))
    if not rows:
        raise InputError("EMPTY_FILE", f"{file.name} is empty.")
    return pd.DataFrame(rows, dtype="str")


def _blocks(file: File, genes: int, cells: int) -> Iterator[Block]:
    texts = file.blocks()
    start = next(texts, "")
    if (preamble := _PREAMBLE.match(start)) is None:
        raise InputError("NOT_A_TABLE", f"{file.name} is not a sparse Matrix Market file.")
    rows, columns, entries = map(int, preamble.groups())
    if sorted((rows, columns)) != sorted((genes, cells)):
        raise InputError(
            "INCOMPLETE_10X",
            f"{file.name} is {rows:,} by {columns:,}, but there are {genes:,} features and "
            f"{cells:,} barcodes. Give the three files of one run, without header rows.",
        )
    names = ["gene", "cell", "count"] if rows == genes else ["cell", "gene", "count"]
    for text in filter(str.strip, chain([start[preamble.end() :]], texts)):
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.replace("\t", " ").encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=" "),
            pyarrow.csv.ConvertOptions(
                column_types={"gene": "int32", "cell": "int32", "count": "float64"}, null_values=[]
            ),
        )
        gene, cell, count = (np.asarray(table[name]) for name in ("gene", "cell", "count"))
        entries -= len(count)
        yield Block(sparse.csr_array((count, (cell - 1, gene - 1)), shape=(cells, genes)))
    if entries:
        raise truncated(file.name, "it does not hold as many counts as it states")
