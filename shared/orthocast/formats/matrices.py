"""Expression matrices: a row per gene, and samples among columns of annotation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.grid import Grid
from orthocast.formats.identifiers import (
    LABEL,
    best_identifiers,
    named_gene_columns,
    numbers_rows,
    spare_columns,
)
from orthocast.formats.numbers import read_numbers
from orthocast.formats.rows import assemble, identify
from orthocast.science.dataset import Dataset
from orthocast.wording import listing

_ANNOTATION = re.compile(
    r"(?:gene|transcript|tx|exon|exonic|eff|effective|feature)?"
    r"(?:length|len|width|size|start|end|stop|strand|chr|chrom|chromosome|seqnames?|biotype|type"
    r"|description|title|locus)(?:bp|kb|name|pos|position)?"
    r"|(?:percentage)?(?:gene)?gc(?:content|percent)?|gi|taxid|hgncid|mgiid|unnamed\d+|index"
    r"|(?:row|base)?(?:total|sum|mean|average|median)|.*detectionp\d*"
    r"|(?!.*log).*(?:pval|qval|padj).*|.*foldchange.*|fdr|log2?fc"
)
_FILE_ENDING = re.compile(
    r"(?:[._-]?(?:Aligned|sortedByCoord|sorted|markdup|dedup)|[._]out)*\.(?:bam|sam|cram)$", re.I
)


def read_matrix(
    grid: Grid,
    genes: Sequence[int],
    platform: pd.Series | None,
    samples: Sequence[int] = (),
    *,
    by_content: bool = False,
    may_rank: bool = False,
) -> Dataset:
    """`genes` and `samples` are column positions; by default the samples are found.

    With `by_content`, the genes come from the column whose values resolve. With `may_rank`, a
    lone column keeps its infinities.
    """
    samples = samples or sample_columns(grid, genes)
    if not samples:
        raise no_measurements(grid)
    limits.SAMPLES.check(len(samples))
    names = _sample_names(grid, samples)
    spare = spare_columns(grid, genes) if by_content else []
    labels, values = read_numbers(
        grid, [*genes, *spare], samples, are_results=may_rank and len(samples) == 1
    )
    notes: list[str] = []
    if by_content:
        labels, notes = best_identifiers(grid, labels, genes, spare)
    dataset = assemble("matrix", names, values, identify(labels, platform))
    used = {*genes, *labels, *samples}
    others = [name for i, name in enumerate(grid.header) if name and i not in used]
    if others:
        notes.append(f"Columns that are not samples: {listing(others, 100)}.")
    return replace(dataset, notes=tuple(notes))


def sample_columns(grid: Grid, genes: Sequence[int]) -> list[int]:
    other_genes = {*genes, *named_gene_columns(grid)}

    def is_sample(column: int) -> bool:
        if column in other_genes or _ANNOTATION.fullmatch(grid.keys[column]):
            return False
        if column < genes[0] and (cells := grid.examples(column)):
            is_label = LABEL.fullmatch(grid.keys[column])
            if is_label or numbers_rows(cells):
                return False
        return not grid.holds_text(column) and bool(grid.header[column] or grid.examples(column))

    return [column for column in range(len(grid.header)) if is_sample(column)]


def no_measurements(grid: Grid) -> InputError:
    return InputError(
        "NO_NUMBERS",
        f"{grid.name} has no column of measurements among {listing(grid.header)}; "
        "give a matrix of genes by samples, or a table of results.",
    )


def short_names(names: Sequence[str]) -> list[str]:
    """Paths of alignment files, as featureCounts writes them, cut to the part that differs."""
    if not all(_FILE_ENDING.search(name) for name in names):
        return list(names)
    paths = [re.split(r"[/\\]", _FILE_ENDING.sub("", name))[::-1] for name in names]
    for parts in zip(*paths, strict=False):
        if all(parts) and len(set(parts)) == len(names):
            return list(parts)
    return list(names)


def _sample_names(grid: Grid, columns: Sequence[int]) -> list[str]:
    names = [grid.header[column] for column in columns]
    if "" in names:
        raise InputError(
            "UNNAMED_SAMPLE",
            f"{grid.name}: column {columns[names.index('')] + 1} has numbers but no name; "
            "add a header row that names the gene column and every sample.",
        )
    check_distinct(grid.name, names)
    return short_names(names)


def check_distinct(where: str, samples: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(samples).items() if count > 1]:
        raise InputError(
            "REPEATED_SAMPLE",
            f"{where} has several samples named {listing(repeated)}; give each its own name.",
        )
