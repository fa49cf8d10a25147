"""The effects of many contrasts in one matrix, with one normalisation and one variance fit."""

import numpy as np
import pandas as pd

from orthocast.notes import WarningNote, note_about
from orthocast.science.arrays import descending
from orthocast.science.dataset import Contrast
from orthocast.science.effects.from_matrix import gene_account, unused_notes
from orthocast.science.effects.moderated import moderated_t
from orthocast.science.effects.plan import Plan
from orthocast.science.effects.preparation import Prepared, prepare
from orthocast.science.effects.quality import check_samples, comparable_genes, quality_notes
from orthocast.science.effects.result import MEASURES, standardised_effect
from orthocast.science.effects.scale import Scale
from orthocast.science.effects.significance import p_to_q
from orthocast.science.frames import frame_around, text_column
from orthocast.science.genes import Resolution
from orthocast.science.genes.merging import gene_columns


def plan_effects(
    matrix: pd.DataFrame, resolution: Resolution, plan: Plan, scale: Scale | None = None
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """`contrast entrez symbol` and MEASURES, each contrast's strongest genes first; the account of
    the matrix's rows; and the notes."""
    prepared = prepare(
        matrix, resolution, plan.samples, plan.design.groups, fewest=plan.fewest, scale=scale
    )
    tests = moderated_t(prepared.values, plan.design, prepared.libraries)
    mean, sizes = prepared.means(), [np.isfinite(test.statistic).sum() for test in tests]
    genes, measures = np.empty(sum(sizes), np.intp), np.empty((len(MEASURES), sum(sizes)))
    found = []
    for name, test, end, size in zip(plan.names, tests, np.cumsum(sizes), sizes, strict=True):
        tested = np.flatnonzero(np.isfinite(test.statistic))
        effect, qvalue = standardised_effect(test.statistic[tested]), p_to_q(test.pvalue)
        order = descending(np.abs(effect))
        genes[end - size : end] = ranked = tested[order]
        own = test._asdict() | {"qvalue": qvalue, "mean_expression": mean}
        for row, measure in zip(measures[:, end - size : end], MEASURES, strict=True):
            row[:] = effect[order] if measure == "effect" else own[measure][ranked]
        found.append(f"{name}: {np.count_nonzero(qvalue < 0.05):,}")

    table = frame_around(
        {
            "contrast": text_column(plan.names).take(np.repeat(np.arange(len(sizes)), sizes)),
            **gene_columns(resolution, prepared.rows[genes]),
            **dict(zip(MEASURES, measures, strict=True)),
        }
    )
    notes = [*prepared.notes, *plan.notes, *unused_notes(matrix, plan.samples)]
    for name, warnings in check_pairs(prepared, plan).items():
        notes += [note_about(name, warning) for warning in warnings]
    notes.append(f"Genes at q < 0.05: {'; '.join(found)}.")
    return table, gene_account(prepared, resolution, tests), notes


def check_pairs(prepared: Prepared, plan: Plan) -> dict[str, list[WarningNote]]:
    """What the sample checks find in each contrast between two groups."""
    variable, ordinary = comparable_genes(prepared.values, plan.design)
    checks = {}
    for name, pair in plan.pairs.items():
        sides = [np.flatnonzero(plan.design.groups == group) for group in pair]
        case, control = (tuple(plan.samples[row] for row in side) for side in sides)
        rows = np.concatenate(sides)
        found = check_samples(variable[rows], ordinary[rows], Contrast(case, control))
        checks[name] = quality_notes(found)
    return checks


def long_table(tables: dict[str, pd.DataFrame], column: str = "contrast") -> pd.DataFrame:
    """The tables one after another, named in a first column. A note that all have stands once."""
    own = {name: each.attrs.get("notes", ()) for name, each in tables.items()}
    # An indented note belongs to the one before it.
    first = (note for note in next(iter(own.values())) if not note.startswith(" "))
    shared = [note for note in first if all(note in each for each in own.values())]
    notes = shared + [
        note_about(name, note) for name in own for note in own[name] if note not in shared
    ]
    table = pd.concat(
        [pd.DataFrame(each, copy=False) for each in tables.values()], ignore_index=True
    )
    rows = np.repeat(np.arange(len(tables)), [len(each) for each in tables.values()])
    table.insert(0, column, pd.Index(list(tables), dtype="str").take(rows))
    table.attrs = {"notes": notes}
    return table
