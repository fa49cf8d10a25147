"""Result tables with one comparison under another, told by genes that repeat across labels."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.cells import key
from orthocast.formats.choices import ask
from orthocast.formats.grid import Grid
from orthocast.science.arrays import Mask
from orthocast.wording import listing

# They sort rows by their result, so in mirrored comparisons they would pass for the label.
_DIRECTIONS = {"up", "down", "upregulated", "downregulated"}
_VERDICTS = {"yes", "no", "true", "false", "ns", ""}
_LOCATION = re.compile("chr|seqname|strand|biotype|genetype")  # X and Y share some genes
_MOST_COLUMNS = 24


def label_columns(grid: Grid, results: Collection[int]) -> list[int]:
    """Columns that may name a row's comparison: text, or few numbers such as clusters and doses."""
    others = [i for i in range(len(grid.header)) if i not in results]
    texts = [i for i in others if grid.holds_text(i)]
    most = max(len(grid.preview) // 4, 2)
    few = [i for i in others if i not in texts and len({row[i] for row in grid.preview}) <= most]
    return [*texts[:_MOST_COLUMNS], *few[:_MOST_COLUMNS]]


def one_comparison(
    name: str, genes: pd.Series, labels: pd.DataFrame, changes: pd.Series, wanted: str | None
) -> tuple[Mask, list[str]]:
    """The rows of the comparison that is `wanted` or alone, and a note if others were left."""
    named = genes != ""
    labels = labels.apply(_filled_down) if labels.size else labels
    columns = _stacking_columns(genes[named], labels[named]) or _block_column(
        genes[named], labels[named]
    )
    if not columns:
        _refuse_unlabelled(name, genes[named], labels[named], changes[named])
        if wanted is not None and not (labels[named] == wanted).all().any():
            raise InputError("UNKNOWN_COMPARISON", f"{name} has no comparison {wanted!r}.")
        return np.ones(len(genes), bool), []
    levels = labels[columns[0]].str.cat(labels[columns[1:]], sep=" / ")
    # `KO` and `ko.` are one comparison, unless each has the same genes.
    plain = levels.str.normalize("NFKC").str.lower().str.strip(". ")
    if plain.nunique() < levels.nunique() and _repeats(genes, plain) == _repeats(genes, levels):
        levels = plain.map(levels.groupby(plain).agg(lambda same: same.mode()[0]))
    choices = list(levels[named].unique())
    found = [level for level in choices if level == wanted] or [
        level for level in choices if wanted is not None and key(level) == key(wanted)
    ]
    problem = f"{name} holds several comparisons, by {' / '.join(columns)} ({listing(choices, 30)})"
    if wanted is None:
        raise ask("SEVERAL_CONTRASTS", problem, "comparison", choices)
    if len(found) != 1:
        raise InputError("UNKNOWN_COMPARISON", f"{problem}, and {wanted!r} is not one of them.")
    note = (
        f"Read the rows whose {' / '.join(columns)} is {found[0]}, of {len(choices)} comparisons."
    )
    return (levels == found[0]).to_numpy(), [note]


def _filled_down(cells: pd.Series) -> pd.Series:
    """A merged cell has its label in the first of its rows only."""
    is_blank = cells == ""
    return cells.mask(is_blank).ffill() if cells.iloc[0] and is_blank.mean() > 0.9 else cells


def _repeats(genes: pd.Series, levels: pd.Series) -> int:
    return int(pd.DataFrame({"gene": genes, "level": levels})[genes != ""].duplicated().sum())


def _stacking_columns(genes: pd.Series, labels: pd.DataFrame) -> list[str]:
    """The fewest columns that together tell a gene's rows apart.

    Probes and transcripts repeat genes too. But no column of few levels accounts for all of those
    repeats, or for some of nearly every gene.
    """
    groups, distinct = pd.factorize(genes)
    repeats = len(genes) - len(distinct)
    if repeats <= 0.01 * len(genes):
        return []
    codes = {
        str(name): pd.factorize(cells)[0]
        for name, cells in labels.items()
        if 1 < len(levels := cells.unique()) <= max(len(genes) // 20, 3)
        and not set(map(key, levels)) & _DIRECTIONS
    }
    is_verdict = {name: set(map(key, labels[name].unique())) <= _VERDICTS for name in codes}
    chosen, pervasive = [], []
    while codes:
        splits = {name: pd.factorize(groups * len(genes) + each)[0] for name, each in codes.items()}
        # On a tie, a label has fewer levels, or stands in longer runs.
        best = max(
            codes, key=lambda c: (splits[c].max(), -codes[c].max(), (np.diff(codes[c]) == 0).sum())
        )
        if is_verdict[best] and splits[best].max() + 1 < len(genes) - 0.02 * repeats:
            del codes[best]  # it marks the significant ones among a gene's probes
            continue
        if splits[best].max() - groups.max() <= 0.02 * repeats:
            break
        chosen.append(best)
        if (pd.Series(codes.pop(best)).groupby(genes.to_numpy()).nunique() > 1).mean() > 0.8:
            pervasive.append(best)
        groups = splits[best]
    is_explained = len(genes) - groups.max() - 1 <= 0.1 * repeats and repeats > 0.05 * len(genes)
    return [name for name in labels if name in (chosen if is_explained else pervasive)]


def _block_column(genes: pd.Series, labels: pd.DataFrame) -> list[str]:
    """Comparisons that share few genes, such as clusters' markers, stand in a block each."""
    repeats = int(genes.duplicated().sum())
    for name, cells in labels.items():
        is_named = key(str(name)) in ("contrast", "comparison")
        if is_named or (repeats >= 5 and not _LOCATION.search(key(str(name)))):
            blocks = (cells != cells.shift()).sum()
            is_blocked = 1 < blocks <= max(len(genes) // 20, 3) and blocks == cells.nunique()
            if is_blocked and (is_named or not _repeats(genes, cells)):
                return [str(name)]
    return []


def _refuse_unlabelled(
    name: str, genes: pd.Series, labels: pd.DataFrame, changes: pd.Series
) -> None:
    """Tables pasted under one another, whose genes come again with other results."""
    distinct = genes.nunique()
    if distinct < 100:
        return
    # R keeps row names distinct as Actb1, Actb.1 or Actb...7. The first two have one ending for a
    # whole table, which tells them from genes that are merely numbered.
    last = genes.iloc[-100:]
    parts = last.str.extract(r"^(\D.*?)(\.+\d+|\d)$")
    stems = parts[0].where(parts[1].isin(parts[1].mode()[:1]))
    earlier = genes[genes.isin(stems.dropna())]  # `isin` is slow in the length of its argument
    is_renamed = (stems.isin(earlier) | last.str.contains(r"\.\.\.\d")).mean() > 0.7
    is_repeated = len(genes) >= 1.8 * distinct and (
        genes[:distinct].nunique() >= 0.9 * distinct  # the list starts over
        or (
            genes.value_counts().value_counts(normalize=True).iloc[0] > 0.9
            and labels.nunique().to_numpy().max(initial=0) < 1.5 * distinct  # as probes would
        )
    )
    if is_renamed or (is_repeated and (changes.groupby(genes).nunique() > 1).mean() > 0.8):
        raise InputError(
            "SEVERAL_CONTRASTS",
            f"{name} lists its genes over again, as in {last.iloc[-1]}, as if it held several "
            "comparisons; keep the rows of one, or give each row its plain gene and a column "
            "that names its comparison.",
        )
