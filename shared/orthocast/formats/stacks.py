"""Result tables with one comparison under another, told by genes that repeat across labels."""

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
_VERDICTS = {"up", "down", "yes", "no", "true", "false", "ns", "upregulated", "downregulated"}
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
    columns = _stacking_columns(genes[named], labels[named])
    if not columns:
        _refuse_unlabelled(name, genes[named], changes[named])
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
        and not set(map(key, levels)) & _VERDICTS >= {"up", "down"}
        and not set(map(key, levels)) <= _VERDICTS | {""}
    }
    chosen, pervasive = [], []
    while codes:
        splits = {name: pd.factorize(groups * len(genes) + each)[0] for name, each in codes.items()}
        # On a tie, a label has fewer levels, or stands in longer runs.
        best = max(
            codes, key=lambda c: (splits[c].max(), -codes[c].max(), (np.diff(codes[c]) == 0).sum())
        )
        if splits[best].max() - groups.max() <= 0.02 * repeats:
            break
        chosen.append(best)
        if (pd.Series(codes.pop(best)).groupby(genes.to_numpy()).nunique() > 1).mean() > 0.8:
            pervasive.append(best)
        groups = splits[best]
    is_explained = len(genes) - groups.max() - 1 <= 0.1 * repeats and repeats > 0.05 * len(genes)
    return [name for name in labels if name in (chosen if is_explained else pervasive)]


def _refuse_unlabelled(name: str, genes: pd.Series, changes: pd.Series) -> None:
    """Tables pasted under one another: the list of genes starts over, with other results."""
    distinct = genes.nunique()
    if distinct < 100 or len(genes) < 1.8 * distinct or genes[:distinct].nunique() < 0.9 * distinct:
        return
    if (changes.groupby(genes).nunique() > 1).mean() > 0.8:
        raise InputError(
            "SEVERAL_CONTRASTS",
            f"{name} lists its genes over again with other results, as if it held several "
            "comparisons; keep the rows of one, or add a column that names each row's comparison.",
        )
